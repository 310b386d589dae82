"""What the benchmarks share: the product's binary, the data files and the printing of tables."""

import functools
import gzip
import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "bench"


def output(command: Sequence[object]) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


@functools.cache
def binary() -> Path:
    """The binary that SKEWSTREAM_BINARY names, else a fresh release build."""
    if given := os.environ.get("SKEWSTREAM_BINARY"):
        return Path(given)
    subprocess.run(
        ["cargo", "build", "--quiet", "--release", "--workspace", "--bins", "--examples"], cwd=ROOT, check=True
    )
    return ROOT / "target" / "release" / "skewstream"


def compare(stream: object, learners: Iterable[str], *options: object) -> list[dict[str, Any]]:
    named = [word for learner in learners for word in ("-l", learner)]
    results: list[dict[str, Any]] = json.loads(output([binary(), "compare", stream, "--json", *named, *options]))
    return results


def data_file(folder: Path, name: str) -> Path:
    found = [path for ending in ("arff", "arff.gz", "csv") if (path := folder / f"{name}.{ending}").exists()]
    if not found:
        raise SystemExit(f"{folder} has no file for the stream {name}")
    return found[0]


def stream_options(name: str) -> list[str]:
    """A call's length is known only once it has ended, so in the bank's data it gives the label away."""
    return ["--ignore", "duration"] if name == "bank-marketing" else []


def plain_arff(folder: Path, name: str) -> Path:
    """A stream as an uncompressed ARFF file, which MOA needs. A name with brackets is a generator's spec."""
    WORK.mkdir(parents=True, exist_ok=True)
    if "(" in name:
        target = WORK / f"{''.join(filter(str.isalnum, name))}.arff"
        output([binary(), "generate", name, "--seed", 2027, "-o", target])
        return target
    source, target = data_file(folder, name), WORK / f"{name}.arff"
    if source.suffix == ".arff":
        return source
    if source.suffix == ".gz":
        with gzip.open(source) as packed, target.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
    else:
        import pandas

        frame = pandas.read_csv(source, sep=None, engine="python").drop(columns=stream_options(name)[1:])
        label = frame.columns[-1]
        kinds = [
            "numeric"
            if column != label and values.dtype.kind in "if"
            else "{" + ",".join(map(str, sorted(set(values)))) + "}"
            for column, values in frame.items()
        ]
        header = "".join(f"@attribute {column} {kind}\n" for column, kind in zip(frame.columns, kinds, strict=True))
        target.write_text(f"@relation {name}\n{header}@data\n{frame.to_csv(header=False, index=False)}")
    return target


def print_row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))

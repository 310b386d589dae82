"""Whole commands, readers, writers and generators, beside MOA and pyarrow."""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from common import WORK, binary, compare, output, plain_arff, print_header, print_row
from peers import HAT, moa, moa_jar

GENERATORS = {
    "sine1": "generators.SineGenerator",
    "sea": "generators.SEAGenerator",
    "stagger": "generators.STAGGERGenerator",
    "led": "generators.LEDGenerator",
    "agrawal": "generators.AgrawalGenerator",
    "hyperplane": "generators.HyperplaneGenerator",
    "random_rbf": "generators.RandomRBFGenerator",
    "random_tree": "generators.RandomTreeGenerator",
    "clusters": None,
}


def measure(command: Sequence[object], repeats: int = 3) -> tuple[float, float]:
    """The best wall-clock seconds of a command, and its peak memory in MB."""
    words, best = [str(word) for word in command], float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        best = min(best, time.perf_counter() - start)
    # A child of this process would be charged with its parent's memory, so a small program starts it.
    output(["time", "-f", "%M", "-o", WORK / "peak", *words])
    return best, float((WORK / "peak").read_text()) * 1.024e-3


def best_of(work: Callable[[], object], repeats: int = 5) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def drain(stream: object, *options: object) -> dict[str, float]:
    """The rows of a stream and the best seconds that the library takes to produce them."""
    result: dict[str, float] = json.loads(output([binary().parent / "examples" / "drain", stream, *options]))
    return result


def whole_command(args: argparse.Namespace) -> None:
    print_header("hat, whole command", "rows", "ours, s", "MOA, s", "ratio", "ours, MB", "MOA, MB", "ratio")
    for stream, rows in (("kdd99", 10**9), ("elec", 1000)):
        path = plain_arff(args.data, stream)
        task = f"EvaluatePrequential -l {HAT} -s (ArffFileStream -f {path}) -i {rows}"
        peer = measure(["java", "-cp", moa_jar(), "moa.DoTask", task], 2)
        own = measure([binary(), "compare", path, "-l", "hat", "--rows", rows], 7)
        print_row(
            stream,
            rows if rows < 10**9 else "all",
            own[0],
            peer[0],
            peer[0] / own[0],
            own[1],
            peer[1],
            peer[1] / own[1],
        )


def threads(args: argparse.Namespace) -> None:
    print_header("stream", "learners", "one thread, s", "two, s", "ratio")
    for stream in ("gmsc", "pakdd"):
        for learners in (["hat", "oob", "weob2", "arf"], ["oza_bag(size=100)"], ["oob(size=100)"], ["arf(size=100)"]):
            command = [binary(), "compare", plain_arff(args.data, stream), *(f"-l{spec}" for spec in learners)]
            one, two = (measure([*command, "--threads", count], 2)[0] for count in (1, 2))
            print_row(stream, ", ".join(learners), one, two, one / two)


def readers(args: argparse.Namespace) -> None:
    import pyarrow
    import pyarrow.csv
    import pyarrow.json
    import pyarrow.parquet

    pyarrow.set_cpu_count(1)
    print_header("file", "ours, µs a row", "peer", "peer, µs", "ratio")

    def report(path: Path, peer: str, seconds: Callable[[float], float], *options: object) -> None:
        own = drain(path, *options)
        per_row, peer_per_row = own["seconds"] / own["rows"], seconds(own["rows"])
        print_row(path.name, per_row * 1e6, peer, peer_per_row * 1e6, peer_per_row / per_row)

    def against_pyarrow(path: Path, read: Callable[[Path], object], label: str) -> None:
        report(path, "pyarrow", lambda rows: best_of(lambda: read(path)) / rows, label)

    def read_csv(path: Path) -> object:
        parsing = pyarrow.csv.ParseOptions(delimiter=";" if "bank" in path.name else ",")
        return pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(use_threads=False), parsing)

    for stream in ("kdd99", "gmsc", "pakdd", "spam", "agrawal()"):
        path = plain_arff(args.data, stream)
        report(path, "MOA", lambda _, path=path: moa("read", path)[0][0])  # type: ignore[misc]
        header, rows = path.read_text().split("@data\n")
        names = [line.split()[1] for line in header.splitlines() if line.startswith("@attribute")]
        table = WORK / f"{path.stem}.csv"
        table.write_text(",".join(names[:-1]) + ",the_label\n" + rows.replace("?", "").lstrip())
        against_pyarrow(table, read_csv, "the_label")
    against_pyarrow(args.data / "bank-marketing.csv", read_csv, "y")
    for ending, read in (
        ("jsonl", lambda path: pyarrow.json.read_json(path, pyarrow.json.ReadOptions(use_threads=False))),
        ("parquet", lambda path: pyarrow.parquet.read_table(path, use_threads=False)),
    ):
        output([binary(), "generate", "agrawal", "--rows", 500_000, "-o", WORK / f"agrawal.{ending}"])
        against_pyarrow(WORK / f"agrawal.{ending}", read, "class")


def generators(_: argparse.Namespace) -> None:
    print_header("generator", "ours, ns a row", "MOA, ns", "ratio", "hat, ns", "to CSV, ns", "MOA to ARFF, ns", "ratio")
    for name, peer in GENERATORS.items():
        own, hat = drain(name), compare(name, ["hat"], "--threads", 1)[0]
        per_row, learning = own["seconds"] / own["rows"] * 1e9, hat["cpu_seconds"] / hat["rows"] * 1e9
        writing = measure([binary(), "generate", name, "--rows", 10**6, "-o", os.devnull])[0] * 1e3
        if peer is None:
            print_row(name, per_row, "", "", learning, writing, "", "")
            continue
        making, saving = (moa(job, peer, os.devnull)[0][0] * 1e9 for job in ("generate", "write"))
        print_row(name, per_row, making, making / per_row, learning, round(writing), round(saving), saving / writing)


def growth(args: argparse.Namespace) -> None:
    """Whether time per row and memory stay flat along a drifting stream."""
    stream = "imbalance(base=random_rbf(step=0.0001), minority=0.1)"
    sizes = (100_000, 1_000_000) if args.rows >= 10**9 else (args.rows // 10, args.rows)
    print_header("learner", *(f"{what} at {rows:,}" for what in ("µs a row", "MB") for rows in sizes))
    for learner in args.learners or [
        "c_smote",
        "rebalance_stream",
        "esos_elm",
        "ddcw",
        "dwm",
        "awe",
        "knn",
        "oza_boost",
    ]:
        runs = [compare(stream, [learner], "--rows", rows, "--threads", 1)[0] for rows in sizes]
        print_row(
            learner,
            *(run["cpu_seconds"] / run["rows"] * 1e6 for run in runs),
            *(run["peak_bytes"] / 1e6 for run in runs),
        )

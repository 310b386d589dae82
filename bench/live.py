"""The time from a row into a pipe to its answer out, beside a River loop. Run as a script, it is that loop."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from statistics import quantiles

import river_peer
from common import binary, plain_arff, print_header, print_row


def latencies(command: Sequence[object], lines: list[bytes]) -> list[float]:
    """Microseconds for each line after the first, which waits for the program to start."""
    taken = []
    with subprocess.Popen(
        [*map(str, command)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        assert child.stdin and child.stdout
        for line in lines:
            start = time.perf_counter()
            child.stdin.write(line)
            child.stdin.flush()
            if not child.stdout.readline():
                raise SystemExit(f"{command[0]} stopped answering")
            taken.append((time.perf_counter() - start) * 1e6)
    return taken[1:]


def run(args: argparse.Namespace) -> None:
    rows = river_peer.read_rows(plain_arff(args.data, "elec"), 10_000)
    lines = [json.dumps(x | {"class": y}).encode() + b"\n" for x, y in rows]
    print_header("on a pipe", "median, µs", "99th percentile, µs")
    with tempfile.TemporaryDirectory() as folder:
        learn = [binary(), "learn", "-", "--format", "jsonl", "--label", "class"]
        commands = {name: [*learn, "-l", name, "--model", f"{folder}/{name}"] for name in ("auto", "oob")}
        commands |= {f"River's {name}": [sys.executable, __file__, name] for name in ("oza_bag", "hoeffding_tree")}
        for name, command in commands.items():
            cuts = quantiles(latencies(command, lines), n=100)
            print_row(name, cuts[49], cuts[98])


def answer_with_river(name: str) -> None:
    model = river_peer.LEARNERS[name]()
    for line in sys.stdin:
        x = json.loads(line)
        y = x.pop("class")
        print(json.dumps(model.predict_proba_one(x)), flush=True)
        model.learn_one(x, y)


if __name__ == "__main__":
    answer_with_river(sys.argv[1])

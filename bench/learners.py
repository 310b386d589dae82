"""Time per row of each learner on one thread, beside the faster of MOA and River."""

import argparse
import csv
from pathlib import Path
from statistics import geometric_mean

import river_peer
from common import compare, plain_arff, print_header, print_row
from peers import MOA_LEARNERS, moa

STREAMS = ["elec", "pakdd", "kdd99", "gmsc", "sine1-pyx"]
# MOA's jar lacks these. Their cost is its oza_bag's, scaled as in the reference results.
SCALED = ["oob", "uob", "improved_oob", "improved_uob", "weob1", "weob2", "csarf", "rose"]
# These have no peer, and are set against MOA's oza_bag as it is.
WITHOUT_PEER = ["esos_elm", "ddcw", "auto"]
LEARNERS = [*MOA_LEARNERS, "logistic", *SCALED, *WITHOUT_PEER]
# MOA would take hours on all the rows of a long stream.
MOST_ROWS = {"knn": 20_000, "c_smote": 20_000, "rebalance_stream": 50_000}
TWO_CLASSES_ONLY = ("c_smote", "rebalance_stream", "esos_elm")


def ours(path: Path, learner: str, rows: int) -> tuple[float, float]:
    """The best of a few runs' seconds per row, and the G-mean."""
    runs = [compare(path, [learner], "--threads", 1, "--rows", rows)[0]]
    while len(runs) < 3 and runs[0]["cpu_seconds"] < 1:
        runs += compare(path, [learner], "--threads", 1, "--rows", rows)
    return min(run["cpu_seconds"] / run["rows"] for run in runs), runs[0]["gmean"]


def time_peers(path: Path, learners: list[str], rows: int) -> dict[str, tuple[str, float, float]]:
    """For each learner that a peer has: the faster peer, its seconds per row and its G-mean."""
    peers = {}
    for learner in learners:
        limit, found = min(rows, MOST_ROWS.get(learner, rows)), []
        if learner in MOA_LEARNERS:
            seconds, gmean = moa("learn", path, limit, MOA_LEARNERS[learner])[0]
            found.append(("MOA", seconds, gmean))
        if river := river_peer.time_learner(learner, path, limit):
            found.append(("River", *river))
        if found:
            peers[learner] = min(found, key=lambda peer: peer[1])
    return peers


def run(args: argparse.Namespace) -> None:
    reference = {}
    if args.reference:
        with args.reference.open() as file:
            reference = {(row["stream"], row["learner"]): row for row in csv.DictReader(file)}
    streams, ratios = args.streams or STREAMS, {}
    print_header("stream", "learner", "ours, µs", "peer", "peer, µs", "ratio", "our G-mean", "peer's")
    for stream in streams:
        path = plain_arff(args.data, stream)
        classes = len(compare(path, ["majority"])[0]["recall"])
        learners = [name for name in args.learners or LEARNERS if classes == 2 or name not in TWO_CLASSES_ONLY]
        needs_bag = any(name in SCALED + WITHOUT_PEER for name in learners)
        peers = time_peers(path, list(dict.fromkeys(learners + ["oza_bag"] * needs_bag)), args.rows)
        for learner in learners:
            if learner in SCALED and (row := reference.get((stream, learner))):
                scale = float(row["microseconds_per_row"]) / float(reference[stream, "oza_bag"]["microseconds_per_row"])
                peers[learner] = ("MOA, scaled", scale * peers["oza_bag"][1], float(row["gmean"]))
            elif learner in WITHOUT_PEER:
                peers[learner] = ("MOA's oza_bag", *peers["oza_bag"][1:])
            if learner in peers:
                seconds, gmean = ours(path, learner, min(args.rows, MOST_ROWS.get(learner, args.rows)))
                peer, peer_seconds, peer_gmean = peers[learner]
                ratios[learner, stream] = peer_seconds / seconds
                print_row(
                    stream, learner, seconds * 1e6, peer, peer_seconds * 1e6, peer_seconds / seconds, gmean, peer_gmean
                )
    print_header("learner", *streams, "geometric mean")
    for learner in dict.fromkeys(learner for learner, _ in ratios):
        cells = [ratios.get((learner, stream)) for stream in streams]
        print_row(learner, *(cell or "" for cell in cells), geometric_mean(filter(None, cells)))

"""The Python package: row by row beside River, and whole data frames beside the Rust library."""

import argparse
import os
import sys
from functools import partial

import pandas
import river_peer
from commands import best_of
from common import ROOT, output, plain_arff, print_header, print_row
from learners import STREAMS, ours

LEARNERS = ("hoeffding_tree", "hat", "oza_bag")


def run(args: argparse.Namespace) -> None:
    if "SKEWSTREAM_BINARY" not in os.environ:
        output([sys.executable, "-m", "pip", "install", "--quiet", "--force-reinstall", "--no-deps", ROOT])
    import skewstream

    def learn_frame(learner: str, features: pandas.DataFrame, labels: pandas.Series) -> None:
        skewstream.learner(learner).test_then_train(features, labels)

    print_header("stream", "learner", "dicts, µs", "River, µs", "ratio", "frame, µs", "Rust library, µs")
    for stream in args.streams or STREAMS:
        path = plain_arff(args.data, stream)
        rows = river_peer.read_rows(path, min(args.rows, 100_000))
        features, labels = pandas.DataFrame([x for x, _ in rows]), pandas.Series([y for _, y in rows])
        for learner in args.learners or LEARNERS:
            peer, _, done = river_peer.run_loop(river_peer.LEARNERS[learner](), rows, seconds=2)
            own = min(river_peer.run_loop(skewstream.learner(learner), rows[:done])[0] for _ in range(3))
            frame = best_of(partial(learn_frame, learner, features, labels), 3) / len(rows)
            library = ours(path, learner, len(rows))[0]
            print_row(stream, learner, own * 1e6, peer * 1e6, peer / own, frame * 1e6, library * 1e6)

"""River's form of our learners, and a test-then-train loop on dicts that serves both libraries."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from river import ensemble, forest, linear_model, naive_bayes, preprocessing, tree

Rows = list[tuple[dict[str, Any], str]]


plain = tree.HoeffdingTreeClassifier
adaptive = partial(tree.HoeffdingAdaptiveTreeClassifier, seed=1)

LEARNERS: dict[str, Callable[[], Any]] = {
    "naive_bayes": naive_bayes.GaussianNB,
    "logistic": lambda: preprocessing.StandardScaler() | linear_model.LogisticRegression(),
    "hoeffding_tree": plain,
    "hat": adaptive,
    "oza_bag": lambda: ensemble.BaggingClassifier(adaptive(), seed=1),
    "oza_boost": lambda: ensemble.AdaBoostClassifier(plain(), seed=1),
    "leveraging_bag": lambda: ensemble.LeveragingBaggingClassifier(plain(), seed=1),
    "arf": lambda: forest.ARFClassifier(max_features=0.6, seed=1),
    "srp": lambda: ensemble.SRPClassifier(plain(grace_period=50, delta=0.01), seed=1),
}


def read_rows(path: Path, limit: int) -> Rows:
    """The first rows of a plain, dense ARFF file.

    Categories become numbers and gaps 0, because only then do River's trees take their path in Rust.
    """
    columns: dict[str, dict[str, float] | None] = {}
    rows: Rows = []

    def number(cell: str, codes: dict[str, float] | None) -> float:
        return codes.setdefault(cell, float(len(codes))) if codes is not None else 0.0 if cell == "?" else float(cell)

    with path.open() as file:
        for line in file:
            if line.lower().startswith("@attribute"):
                columns[line.split()[1]] = {} if "{" in line else None
            elif line.lower().startswith("@data"):
                break
        for line in islice(filter(str.strip, file), limit):
            *cells, label = line.strip().rstrip(",").split(",")
            rows.append(
                ({name: number(cell, columns[name]) for name, cell in zip(columns, cells, strict=False)}, label)
            )
    return rows


def run_loop(model: Any, rows: list[Any], seconds: float = 3.0) -> tuple[float, float, int]:
    """CPU seconds per row, the G-mean, and the rows done before the time ran out."""
    predictions = []
    start = time.process_time()
    for first in range(0, len(rows), 500):
        for x, y in rows[first : first + 500]:
            predictions.append(model.predict_one(x))
            model.learn_one(x, y)
        if time.process_time() - start > seconds:
            break
    taken = time.process_time() - start
    labels = [y for _, y in rows[: len(predictions)]]
    right = Counter(y for y, predicted in zip(labels, predictions, strict=True) if y == predicted)
    recalls = [right[y] / count for y, count in Counter(labels).items()]
    return taken / len(predictions), geometric_mean(recalls) if all(recalls) else 0.0, len(predictions)


def time_learner(name: str, path: Path, limit: int) -> tuple[float, float] | None:
    """River's seconds per row and G-mean, if it has this learner for this stream."""
    if name not in LEARNERS:
        return None
    rows: list[Any] = read_rows(path, min(limit, 100_000))
    if name == "logistic":
        if len({y for _, y in rows}) > 2:
            return None
        rows = [(x, y != rows[0][1]) for x, y in rows]
    return run_loop(LEARNERS[name](), rows, seconds=1.0)[:2]

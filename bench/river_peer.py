"""River's form of our learners, and a test-then-train loop on dicts that serves both libraries."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from river import ensemble, forest, linear_model, naive_bayes, preprocessing, tree

Rows = list[tuple[dict[str, Any], str]]


def plain(nominal: list[str], **options: float) -> Any:
    return tree.HoeffdingTreeClassifier(nominal_attributes=nominal, **options)


def adaptive(nominal: list[str]) -> Any:
    return tree.HoeffdingAdaptiveTreeClassifier(nominal_attributes=nominal, seed=1)


# Each takes the names of the nominal features.
LEARNERS: dict[str, Callable[[Any], Any]] = {
    "naive_bayes": lambda _: naive_bayes.GaussianNB(),
    "logistic": lambda _: preprocessing.StandardScaler() | linear_model.LogisticRegression(),
    "hoeffding_tree": plain,
    "hat": adaptive,
    "oza_bag": lambda nominal: ensemble.BaggingClassifier(adaptive(nominal), seed=1),
    "oza_boost": lambda nominal: ensemble.AdaBoostClassifier(plain(nominal), seed=1),
    "leveraging_bag": lambda nominal: ensemble.LeveragingBaggingClassifier(plain(nominal), seed=1),
    "arf": lambda nominal: forest.ARFClassifier(max_features=0.6, nominal_attributes=nominal, seed=1),
    "srp": lambda nominal: ensemble.SRPClassifier(plain(nominal, grace_period=50, delta=0.01), seed=1),
}
NUMERIC_ONLY = ("naive_bayes", "logistic")


def read_rows(path: Path, limit: int, *, numeric: bool = False) -> Rows:
    """The first rows of a plain, dense ARFF file. With `numeric`, each category is a feature of its own."""
    columns: list[tuple[str, bool]] = []
    rows: Rows = []
    with path.open() as file:
        for line in file:
            if line.lower().startswith("@attribute"):
                columns.append((line.split()[1], "{" not in line))
            elif line.lower().startswith("@data"):
                break
        for line in filter(str.strip, file):
            *cells, label = line.strip().rstrip(",").split(",")
            row: dict[str, Any] = {}
            for (name, is_number), cell in zip(columns, cells, strict=False):
                if cell != "?" and numeric and not is_number:
                    row[f"{name}={cell}"] = 1.0
                elif cell != "?":
                    row[name] = float(cell) if is_number else cell
            rows.append((row, label))
            if len(rows) == limit:
                break
    return rows


def build(name: str, rows: list[Any]) -> Any:
    return LEARNERS[name](
        sorted({key for x, _ in rows[:1000] for key, value in x.items() if isinstance(value, str)}) or None
    )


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
    rows: list[Any] = read_rows(path, min(limit, 100_000), numeric=name in NUMERIC_ONLY)
    if name == "logistic":
        if len({y for _, y in rows}) > 2:
            return None
        rows = [(x, y != rows[0][1]) for x, y in rows]
    return run_loop(build(name, rows), rows, seconds=1.0)[:2]

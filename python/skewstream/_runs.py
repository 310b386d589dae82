"""`compare` and `study`, and their results."""

import contextlib
import html
import json
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from . import _foreign, _native, _tables
from ._components import Generator, Learner, LearnerLike, spec_text

Learners = Iterable[LearnerLike] | Mapping[str, LearnerLike]
File = str | PathLike[str]


def _named_specs(learners: Learners | None, held: list[_foreign.Foreign]) -> list[tuple[str, str]]:
    if isinstance(learners, Mapping):
        return [(name, spec_text(learner, held)) for name, learner in learners.items()]
    named = []
    for learner in [learners] if isinstance(learners, str | Learner) else learners or ():
        spec = spec_text(learner, held)
        named.append((str(learner) if isinstance(learner, str | Learner) else held[-1].name, spec))
    return named


@contextlib.contextmanager
def _progress(wanted: bool | None) -> Iterator[Callable[[float], None]]:
    """A line on standard error, by default only in a terminal or a notebook, and only for work that takes a while."""
    shows = (sys.stderr.isatty() or "ipykernel" in sys.modules) if wanted is None else wanted
    start, line = time.monotonic(), ""

    def show(share: float) -> None:
        nonlocal line
        gone, old = time.monotonic() - start, line
        if shows and (wanted or gone > 0.3):
            left = f", about {gone * (1 - share) / share:.0f} s left" if share > 0 else ""
            line = f"{share:4.0%} {'#' * round(30 * share):.<30} {gone:.0f} s gone{left}"
        if line != old:
            print(f"\r{line:<{len(old)}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if line:
            print(f"\r{'':<{len(line)}}\r", end="", file=sys.stderr, flush=True)


class _Reported:
    """Results with a ranking and a report. A notebook displays the report."""

    _results: _native.Results

    def ranking(self, metric: str | None = None) -> dict[str, Any]:
        """The standings, the tests and the verdict on a metric."""
        ranking: dict[str, Any] = json.loads(self._results.ranking(metric))
        return ranking

    @property
    def problems(self) -> list[str]:
        """The runs that failed or are missing."""
        return self._results.problems()

    def save_report(self, path: File, metric: str | None = None) -> None:
        """Writes the HTML report."""
        Path(path).write_text(self._results.html(metric), encoding="utf-8")

    def save_for_paper(self, folder: File, metric: str | None = None) -> None:
        """Writes every figure as SVG, and every table as LaTeX, Markdown and CSV."""
        self._results.write_for_paper(folder, metric)

    def _warn(self, notes: Iterable[str] = ()) -> None:
        for note in [*notes, *self.problems]:
            warnings.warn(note, stacklevel=3)

    def _repr_html_(self) -> str:
        page = html.escape(self._results.html(None))
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:720px;border:0" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        ranking = self.ranking()
        widths = [max(map(len, column)) for column in zip(*ranking["table"], strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in ranking["table"]]
        return "\n".join([*lines, "", *ranking["verdict"], *self.problems])


class Comparison(_Reported, list[dict[str, Any]]):
    """A dict for each learner, in the order given, with the fields of the command's JSON."""

    baselines: list[dict[str, Any]]

    @property
    def best(self) -> str | None:
        """The learner with the best `window_gmean`, if it beats the baselines."""
        winners = [result for result in self if result["beats_baselines"]]
        return max(winners, key=lambda result: result["window_gmean"])["learner"] if winners else None

    def to_frame(self) -> Any:
        """A pandas data frame with a row for each learner."""
        import pandas

        return pandas.json_normalize(
            [{key: value for key, value in row.items() if key != "curve"} for row in self], sep="_"
        )


class Study(_Reported):
    """The results of one or several study folders."""

    def __init__(self, results: _native.Results) -> None:
        self._results = results

    def export(self, path: File, table: str = "runs") -> None:
        """Writes the table `runs` or `curves` as CSV, JSON Lines or Parquet."""
        self._results.export(table, path)

    def to_frame(self, table: str = "runs") -> Any:
        """The table `runs` or `curves` as a pandas data frame."""
        import pandas

        with tempfile.TemporaryDirectory() as folder:
            self.export(path := Path(folder, "table.jsonl"), table)
            with path.open(encoding="utf-8") as lines:
                return pandas.DataFrame(map(json.loads, lines))


def compare(
    data: Any,
    learners: Learners | None = None,
    label: Any = None,
    *,
    positive: object = None,
    seed: int | None = None,
    threads: int | None = None,
    delay: int = 0,
    evaluator: str = "window",
    beta: float = 2.0,
    alert_share: float = 0.01,
    predictions: File | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Comparison:
    """Compares learners on one stream, as `skewstream compare` does.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a matrix, a pair of a table and its labels, a generator, a path, a generator's
        spec or a data set's name.
    learners
        Specs, our learners or those of other libraries; a dict names them. Each starts untrained, with `seed`.
    label
        The label column's name, or the labels themselves.
    reading
        The command's options for reading a stream, such as `ignore=["id"]`, `weight="w"` or `rows=1000`.
    """
    if isinstance(data, tuple):
        data, label = data
    if isinstance(data, Generator):
        reading.setdefault("rows", data.rows)
        data, seed = data.spec, data.seed if seed is None else seed
    if isinstance(data, str | PathLike):
        data = os.fspath(data)
    elif label is None or isinstance(label, str | int):
        data = _tables.table(data)
    else:
        data, label = _tables.table(data, **{"(label)": label}), "(label)"
    for key in {"ignore", "numeric", "nominal", "missing", "names"} & reading.keys():
        reading[key] = [reading[key]] if isinstance(reading[key], str) else list(map(str, reading[key]))
    held: list[_foreign.Foreign] = []
    named = _named_specs(learners, held)
    texts = {key: None if value is None else str(value) for key, value in (("label", label), ("positive", positive))}
    options = {
        "learners": named,
        "stream": reading | texts,
        "seed": 1 if seed is None else seed,
        # Python's learners take turns anyway, and waiting for each other would only add to their time.
        "threads": threads or (1 if held else os.cpu_count() or 1),
        "delay": delay,
        "evaluator": evaluator,
        "scoring": {"beta": beta, "alert_share": alert_share},
        "predictions": predictions and os.fspath(predictions),
        "command": f"skewstream.compare(data, {[name for name, _ in named]!r}, label={label!r}, delay={delay})",
    }
    with _progress(progress) as show:
        both, notes, results = _native.compare(data, json.dumps(options, default=int), show)
    own, baselines = json.loads(both)
    comparison = Comparison(own)
    comparison.baselines, comparison._results = baselines, results
    comparison._warn(notes)
    return comparison


def _toml(value: object, held: list[_foreign.Foreign]) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(str(key), held)} = {_toml(item, held)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_toml(item, held) for item in value)}]"
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    return json.dumps(os.fspath(value) if isinstance(value, PathLike) else spec_text(value, held), ensure_ascii=False)


def _plan_text(plan: Mapping[str, Any], held: list[_foreign.Foreign]) -> str:
    def entry(learner: Any) -> Any:
        if isinstance(learner, str | Mapping):
            return learner
        return dict(zip(("name", "spec"), _named_specs([learner], held)[0], strict=True))

    given = plan.get("learners", ())
    learners = [{"name": name, "spec": spec} for name, spec in given.items()] if isinstance(given, Mapping) else given
    return "".join(
        f"{key} = {_toml(value, held)}\n" for key, value in {**plan, "learners": list(map(entry, learners))}.items()
    )


def study(
    plan: File | Mapping[str, Any],
    out: File,
    *,
    learners: Learners | None = None,
    seeds: int | None = None,
    jobs: int | None = None,
    shard: str | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Study:
    """Runs a plan into the folder `out`, as `skewstream study` does. Only the runs that are missing there are done.

    Parameters
    ----------
    plan
        A TOML file, a preset's name, or a dict with the keys of such a file.
    learners
        Learners to add to the plan's: specs, ours or those of other libraries; a dict names them.
    executor
        A Dask `distributed.Client`, or a scheduler's address. Its workers need this package and no shared disk.
    """
    if executor is not None and not isinstance(executor, str) and not hasattr(executor, "scheduler"):
        raise TypeError(f"`executor` must be a Dask client or a scheduler's address, not {type(executor).__name__}")
    held: list[_foreign.Foreign] = []
    options = {
        "plan": "the plan" if isinstance(plan, Mapping) else os.fspath(plan),
        "text": _plan_text(plan, held) if isinstance(plan, Mapping) else None,
        "learners": _named_specs(learners, held),
        "out": os.fspath(out),
        "seeds": seeds,
        "jobs": jobs or os.cpu_count() or 1,
        "shard": shard,
    }
    with _progress(progress) as show:
        results = Study(_native.study(json.dumps(options, default=int), executor, show))
    results._warn()
    return results


def report(*folders: File) -> Study:
    """Reads the results of one or several study folders."""
    return Study(_native.Results(folders))

"""What the classes of all learners, detectors and generators share."""

import json
import numbers
from collections.abc import Hashable, Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _foreign, _native, _tables

if TYPE_CHECKING or find_spec("river") is None:

    class RiverClassifier: ...

    class RiverDetector: ...

else:
    # River's metrics and pipelines go by these base classes.
    from river.base import Classifier as RiverClassifier
    from river.base import DriftAndWarningDetector as RiverDetector

NO_CLASS = 2**32 - 1


class RiverLike(Protocol):
    def learn_one(self, x: Any, y: Any) -> object: ...


class SklearnLike(Protocol):
    def partial_fit(self, *args: Any, **kwargs: Any) -> object: ...


LearnerLike: TypeAlias = "str | Learner | _foreign.Foreign | RiverLike | SklearnLike"


def spec_text(value: object, held: list[_foreign.Foreign]) -> str:
    """A value as a spec writes it. The learners from other libraries within it are added to `held`."""
    if isinstance(value, Component):
        held += value._foreigners
        return value.spec
    if isinstance(value, str | bool | np.bool_ | None):
        return str(value)
    if isinstance(value, numbers.Real):
        return repr(int(value) if isinstance(value, numbers.Integral) else float(value))
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(spec_text(item, held) for item in value)}]"
    held.append(value if isinstance(value, _foreign.Foreign) else _foreign.Foreign(value))
    return held[-1].register()


class Component:
    """Something that a spec names. Its parameters are its attributes, and are fixed once it is made."""

    _name: ClassVar[str]
    _parameters: ClassVar[tuple[str, ...]]
    _foreigners: list[_foreign.Foreign]
    spec: str

    def _configure(self, arguments: dict[str, Any]) -> None:
        vars(self).update(arguments)
        self._foreigners = []
        given = ", ".join(f"{name}={spec_text(arguments[name], self._foreigners)}" for name in self._parameters)
        self.spec = _native.short_spec(f"{self._name}({given})")
        self._begin()

    def _begin(self) -> None: ...

    def __repr__(self) -> str:
        text = self.spec
        for foreigner in self._foreigners:
            text = text.replace(foreigner.register(), foreigner.name)
        return text

    __str__ = __repr__

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (type(self),), self.__getstate__()

    def __getstate__(self) -> Any:
        return vars(self)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state)


def _blank(kind: type[Component]) -> Component:
    return kind.__new__(kind)


def _checked_seed(seed: int) -> int:
    if not isinstance(seed, numbers.Integral) or not 0 <= seed < 2**64:
        raise ValueError(f"`seed` is {seed!r}, but must be a whole number from 0 to 2**64 - 1")
    return int(seed)


class Learner(Component, _native.Learner, RiverClassifier):
    """A classifier with River's protocol, which also takes whole tables.

    In a table every column of numbers or categories is a feature, and columns are matched by name.
    """

    seed: int

    def _begin(self) -> None:
        self._start(self.spec, _checked_seed(self.seed))

    def __getstate__(self) -> Any:
        return vars(self), self._dump(), self._labels()

    def __setstate__(self, state: Any) -> None:
        attributes, model, labels = state
        vars(self).update(attributes)
        for foreigner in self._foreigners:
            foreigner.register()
        self._restore(model, labels)

    @property
    def _multiclass(self) -> bool:
        return True

    def _unit_test_skips(self) -> set[str]:
        # Features are numbered as they first come, like a file's columns, and random subsets go by those numbers.
        return {"check_shuffle_features_no_impact"}

    @property
    def classes(self) -> list[Any]:
        """The labels met so far, in order of first appearance."""
        return self._labels()

    def _run(self, X: Any, y: Any, w: Any, *, predicts: bool) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
        table, labels = _tables.table(X), None
        if y is not None:
            codes, names = _tables.factorize(y)
            labels = np.array([*self._label_codes(names), NO_CLASS], dtype=np.uint32)[codes]
        weights = None if w is None else np.ascontiguousarray(w, dtype=np.float64)
        decisions, scores = self._pass(table, labels, weights, predicts, bool)
        rows = np.frombuffer(decisions, np.uint32)
        return rows, np.frombuffer(scores, np.float64).reshape(len(rows), len(self.classes))

    def _named(self, decisions: NDArray[np.uint32], X: Any) -> Any:
        names, places = np.fromiter([*self.classes, None], dtype=object), np.minimum(decisions, len(self.classes))
        if len({type(name) for name in self.classes}) == 1 and np.isscalar(names[0]) and NO_CLASS not in decisions:
            names = np.array(self.classes)
        if _tables.is_pandas(X):
            import pandas

            # pandas works out a type from the few names far sooner than from all the rows.
            few = pandas.Series(names)
            return pandas.Series(few.array.take(places), index=X.index, dtype=few.dtype, copy=False)
        return names[places]

    def _scored(self, scores: NDArray[np.float64], X: Any) -> Any:
        if _tables.is_pandas(X):
            import pandas

            return pandas.DataFrame(scores, index=X.index, columns=self.classes, copy=False)
        return scores

    def learn_many(self, X: Any, y: Any, w: Any = None) -> None:
        """Learns the rows of a table in order."""
        self._run(X, y, w, predicts=False)

    def predict_many(self, X: Any) -> Any:
        """Each row's label: a Series for a pandas frame, else an array."""
        return self._named(self._run(X, None, None, predicts=True)[0], X)

    def predict_proba_many(self, X: Any) -> Any:
        """Each row's probabilities, with a column for each of `classes`."""
        return self._scored(self._run(X, None, None, predicts=True)[1], X)

    def test_then_train(self, X: Any, y: Any, w: Any = None) -> tuple[Any, Any]:
        """Predicts each row and then learns it. Returns the labels and the probabilities."""
        decisions, scores = self._run(X, y, w, predicts=True)
        return self._named(decisions, X), self._scored(scores, X)


class Detector(Component, _native.Detector, RiverDetector):
    """A drift detector with River's protocol."""

    def _begin(self) -> None:
        self._start(self.spec)
        self._codes: dict[Hashable, int] = {}

    def __getstate__(self) -> Any:
        return vars(self), self._dump()

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state[0])
        self._restore(state[1])

    def update_outcome(self, y_true: Hashable, y_pred: Hashable) -> None:
        """Takes a label and its prediction, which `lfr` and `ddm_oci` need."""
        label = self._codes.setdefault(y_true, len(self._codes))
        self._update_codes(label, NO_CLASS if y_pred is None else self._codes.setdefault(y_pred, len(self._codes)))


class Generator(Component):
    """A generated stream. Iterating gives pairs of a dict and a label, as River's data sets do."""

    seed: int
    rows: int

    def _open(self) -> _native.Rows:
        return _native.Rows(self.spec, _checked_seed(self.seed), self.rows)

    @property
    def drifts(self) -> list[tuple[int, int]]:
        """The first and last row of each drift, counted from 0."""
        return self._open().drifts()

    def take(self, rows: int) -> Self:
        """The same stream with this many rows."""
        return type(self)(**{name: getattr(self, name) for name in (*self._parameters, "seed")}, rows=rows)  # type: ignore[call-arg]

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """All the rows as arrays, with the label last."""
        return _decode(self._open().read(self.rows))

    def to_frame(self) -> Any:
        """All the rows as a pandas data frame, with the label last."""
        import pandas

        return pandas.DataFrame(self.to_columns())

    def __len__(self) -> int:
        return self.rows

    def __iter__(self) -> Iterator[tuple[dict[str, Any], int]]:
        stream = self._open()
        for _ in range(0, self.rows, 4096):
            columns = _decode(stream.read(4096))
            labels = columns.pop("class").tolist()
            for label, *values in zip(labels, *(values.tolist() for values in columns.values()), strict=True):
                yield dict(zip(columns, values, strict=True)), label


def _decode(columns: list[tuple[str, bytes, list[str] | None]]) -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = {}
    for name, raw, categories in columns:
        values = np.frombuffer(raw, np.float64).copy()
        if categories is None:
            arrays[name] = values
        else:
            names = np.array([json.loads(label) for label in categories] if name == "class" else [*categories, None])
            arrays[name] = names[np.nan_to_num(values, nan=-1).astype(np.intp)]
    return arrays

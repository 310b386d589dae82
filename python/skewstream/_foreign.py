"""Learners from other libraries, standing in beside ours."""

import copy
import hashlib
import inspect
import re
import uuid
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native

Row = dict[str, Any]
# Each class's code with its score, and the decision where the learner makes its own.
Answer = tuple[list[tuple[int, float]], int | None]

_KNOWN: "weakref.WeakValueDictionary[str, Foreign]" = weakref.WeakValueDictionary()
_REGISTERED: set[str] = set()
# A category gets one of this many columns in the matrix of a scikit-learn estimator.
CATEGORY_COLUMNS = 16


class Foreign:
    """A learner with River's protocol or scikit-learn's `partial_fit`. Each run gets an untrained copy.

    Parameters
    ----------
    model
        The learner, or a class or function that makes one. A `seed` or `random_state` of None is set for each run.
    name
        Its name in results.
    version
        A study reuses stored runs only under the same name, version and parameters. Change it whenever you edit the
        learner. With None, it is run again every time.
    classes
        The number of classes, which `partial_fit` must know at the start. By default it is 2, or as many as the first
        rows have.
    """

    def __init__(self, model: Any, name: str | None = None, version: object = None, classes: int | None = None) -> None:
        is_factory = inspect.isclass(model) or inspect.isroutine(model) or hasattr(model, "func")
        example = model() if is_factory else model
        if not hasattr(example, "learn_one") and not hasattr(example, "partial_fit"):
            raise TypeError(f"{example!r} is no learner: it has neither `learn_one` nor `partial_fit`")
        self.model, self.classes, self._is_factory = model, classes, is_factory
        self.name = name or type(example).__name__
        self.version = version
        settings = getattr(example, "_get_params", None) or getattr(example, "get_params", None)
        parameters = settings() if settings else getattr(example, "__dict__", {})
        described = re.sub(r" at 0x[0-9a-f]+", "", f"{self.name} {version!r} {classes} {parameters!r}")
        digest = uuid.uuid4().hex if version is None else hashlib.sha256(described.encode()).hexdigest()
        self._key = f"py_{re.sub('[^0-9A-Za-z]+', '_', self.name)[:60]}_{digest[:20]}"

    def register(self) -> str:
        """Makes it known to the native module, and returns the name that specs know it by."""
        _KNOWN[self._key] = self
        if self._key not in _REGISTERED:
            _native.register_foreign(self._key)
            _REGISTERED.add(self._key)
        return self._key

    def untrained(self, seed: int) -> Any:
        model = self.model() if self._is_factory else self.model
        if hasattr(model, "_get_params") and hasattr(model, "clone"):
            return model.clone({"seed": seed} if model._get_params().get("seed", 0) is None else None)
        if hasattr(model, "get_params"):
            from sklearn.base import clone

            return clone(model).set_params(
                **{"random_state": seed} if model.get_params().get("random_state", 0) is None else {}
            )
        return model if self._is_factory else copy.deepcopy(model)

    def __repr__(self) -> str:
        return self.name


def named_in(text: str) -> list[Foreign]:
    """The registered learners that some specs mention."""
    return [foreigner for key, foreigner in list(_KNOWN.items()) if key in text]


def adapter(key: str, seed: int, features: list[tuple[str, bool]]) -> "RiverAdapter":
    """Called by the native module when a run starts, with each feature's name and whether it is nominal."""
    foreigner = _KNOWN[key]
    model = foreigner.untrained(seed % 2**32)
    return RiverAdapter(model) if hasattr(model, "learn_one") else SklearnAdapter(model, foreigner.classes, features)


class RiverAdapter:
    def __init__(self, model: Any) -> None:
        self.model = model
        self.learned: set[int] = set()
        self.takes_weights = hasattr(model, "learn_one") and "w" in inspect.signature(model.learn_one).parameters
        # River's own learners predict their most probable class, so asking twice would only double their time.
        origin = getattr(getattr(model, "predict_one", None), "__module__", "river.")
        self.decides = not hasattr(model, "predict_proba_one") or not origin.startswith("river.")

    def run(
        self, rows: list[Row], lessons: tuple[list[int], list[float]] | None, classes: list[Any], predicts: bool
    ) -> list[Answer]:
        codes, answers = {label: code for code, label in enumerate(classes)}, []
        for index, row in enumerate(rows):
            if predicts:
                answers.append(self.predict(row, codes) if self.learned else ([], None))
            if lessons and lessons[1][index] > 0:
                self.learn(row, lessons[0][index], lessons[1][index], classes)
                self.learned.add(lessons[0][index])
        return answers

    def predict(self, row: Row, codes: dict[Any, int]) -> Answer:
        try:
            probabilities = self.model.predict_proba_one(row) if hasattr(self.model, "predict_proba_one") else {}
        except NotImplementedError:
            probabilities = {}
        decision = codes.get(self.model.predict_one(row)) if self.decides or not probabilities else None
        # A class that it has not learned is one that it could only know by reading ahead.
        scores = [(codes[label], float(p)) for label, p in probabilities.items() if codes.get(label) in self.learned]
        if decision not in self.learned:
            return scores, None
        return scores or [(decision, 1.0)], decision

    def learn(self, row: Row, label: int, weight: float, classes: Sequence[Any]) -> None:
        if self.takes_weights and weight != 1:
            self.model.learn_one(row, classes[label], w=weight)
            return
        for _ in range(min(max(round(weight), 1), 1000)):
            self.model.learn_one(dict(row), classes[label])


class SklearnAdapter(RiverAdapter):
    """The estimator sees class codes, and a fixed matrix: a missing number is 0, and categories are one-hot."""

    def __init__(self, model: Any, classes: int | None, features: list[tuple[str, bool]]) -> None:
        super().__init__(model)
        self.classes = classes
        self.takes_weights = "sample_weight" in inspect.signature(model.partial_fit).parameters
        self.columns: dict[str, int] = {}
        self.categories: dict[str, dict[str, int]] = {}
        self.width = 0
        for name, is_nominal in features:
            self.columns[name] = self.width
            self.width += CATEGORY_COLUMNS if is_nominal else 1
            if is_nominal:
                self.categories[name] = {}

    def vector(self, row: Row, *, learning: bool) -> Any:
        vector = np.zeros((1, self.width))
        for name in self.columns.keys() & row.keys():
            if name in self.categories:
                known = self.categories[name]
                code = known.setdefault(row[name], len(known)) if learning else known.get(row[name], len(known))
                vector[0, self.columns[name] + code % CATEGORY_COLUMNS] = 1
            else:
                vector[0, self.columns[name]] = row[name]
        return vector

    def predict(self, row: Row, codes: dict[Any, int]) -> Answer:
        vector = self.vector(row, learning=False)
        if not hasattr(self.model, "predict_proba"):
            decision = int(self.model.predict(vector)[0])
            return [(decision, 1.0)] if decision in self.learned else [], None
        with np.errstate(all="ignore"):
            return [
                (code, p) for code, p in enumerate(self.model.predict_proba(vector)[0]) if code in self.learned
            ], None

    def learn(self, row: Row, label: int, weight: float, classes: Sequence[Any]) -> None:
        self.classes = self.classes or max(len(classes), 2)
        if label >= self.classes:
            raise ValueError(f"class number {label + 1} has appeared; wrap the estimator as Foreign(model, classes=N)")
        weights = {"sample_weight": [weight]} if self.takes_weights else {}
        self.model.partial_fit(self.vector(row, learning=True), [label], classes=np.arange(self.classes), **weights)

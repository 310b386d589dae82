"""Classify data streams that drift and whose important class is rare.

>>> import skewstream
>>> model = skewstream.OOB(size=5)
>>> for x, y in skewstream.Sine1(minority=0.1).take(5000):
...     model.learn_one(x, y)
>>> model.predict_one({"x1": 0.9, "x2": 0.1})
1
"""

from importlib import import_module
from typing import Any

from . import _native

__version__ = _native.VERSION

# Names are imported when first used, so that the command starts without loading River or scikit-learn.
_HOMES = {
    "_catalog": ("Detector", "Generator", "Learner", "detector", "generator", "learner", "load"),
    "_foreign": ("Foreign",),
    "_runs": ("Comparison", "Study", "compare", "report", "study"),
    "_sklearn": ("StreamClassifier",),
}


def _all_names() -> list[str]:
    return [name for names in _HOMES.values() for name in names] + list(import_module("._catalog", __name__).CLASSES)


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return [public for public in _all_names() if public != "StreamClassifier"]
    if home := next((module for module, names in _HOMES.items() if name in names), None):
        globals()[name] = getattr(import_module(f".{home}", __name__), name)
    elif not name.startswith("_") and name in (classes := import_module("._catalog", __name__).CLASSES):
        globals()[name] = classes[name]
    else:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return [*_all_names(), "__version__"]

"""A class for every learner, detector and generator, made from the declarations in the native module."""

import inspect
import json
import textwrap
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from . import _native
from ._components import Component, Detector, Generator, Learner

__all__ = ["Detector", "Generator", "Learner", "detector", "generator", "learner", "load"]

BASES: dict[str, type[Component]] = {"learner": Learner, "detector": Detector, "generator": Generator}
SEED = {"name": "seed", "type": "int", "default": 1, "help": "Fixes all randomness.", "accepts": "any whole number"}
ROWS = {
    "name": "rows",
    "type": "int",
    "default": 100_000,
    "help": "Length of the stream.",
    "accepts": "any whole number",
}
EXTRAS: dict[str, list[dict[str, Any]]] = {"learner": [SEED], "detector": [], "generator": [SEED, ROWS]}
CAPITALS = (
    "adwin arf awe csarf cusum ddcw ddm dwm elm esos hat knn led lfr oci oob os rbf rose sea smote srp uob weob wos"
)

Kind = TypeVar("Kind", bound=Component)


def class_name(name: str) -> str:
    """`improved_oob` is `ImprovedOOB`."""
    return "".join(word.upper() if word.rstrip("12") in CAPITALS.split() else word.title() for word in name.split("_"))


def parameters(entry: dict[str, Any]) -> list[dict[str, Any]]:
    return [*entry["params"], *EXTRAS[entry["family"]]]


def frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def docstring(entry: dict[str, Any]) -> str:
    lines = [textwrap.fill(entry["about"], 100)]
    if parameters(entry):
        lines.append("\nParameters\n----------")
    for param in parameters(entry):
        about = f"{param['help']} It takes {param['accepts']}."
        lines += [param["name"], textwrap.fill(about, 100, initial_indent="    ", subsequent_indent="    ")]
    return "\n".join(lines)


def make_class(entry: dict[str, Any]) -> type[Component]:
    keyword = inspect.Parameter.KEYWORD_ONLY
    signature = inspect.Signature(
        [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)]
        + [
            inspect.Parameter(p["name"], keyword, default=frozen(p["default"]), annotation=p["type"])
            for p in parameters(entry)
        ]
    )

    def __init__(self: Component, **given: Any) -> None:
        bound = signature.bind(self, **given)
        bound.apply_defaults()
        self._configure(bound.kwargs)

    vars(__init__).update(__signature__=signature)
    members = {
        "__init__": __init__,
        "__doc__": docstring(entry),
        "__module__": "skewstream",
        "_name": entry["name"],
        "_parameters": tuple(param["name"] for param in entry["params"]),
    }
    base = BASES[entry["family"]]
    metaclass: Any = type(base)
    made: type[Component] = metaclass(class_name(entry["name"]), (base,), members)
    return made


ENTRIES: list[dict[str, Any]] = [entry for entry in json.loads(_native.declarations()) if entry["family"] in BASES]
CLASSES = {class_name(entry["name"]): make_class(entry) for entry in ENTRIES}


def from_spec(base: type[Kind], spec: str, **extras: int) -> Kind:
    name, arguments = _native.full_spec(spec)
    kind: Any = CLASSES.get(class_name(name), object)
    if not issubclass(kind, base):
        raise ValueError(f"`{name}` is not a {base.__name__.lower()}")
    made: Kind = kind(**{key: frozen(value) for key, value in json.loads(arguments).items()}, **extras)
    return made


def learner(spec: str = "auto", seed: int = 1) -> Learner:
    """The learner that a spec names, such as `"oob(size=20)"`."""
    return from_spec(Learner, spec, seed=seed)


def detector(spec: str = "adwin") -> Detector:
    """The detector that a spec names."""
    return from_spec(Detector, spec)


def generator(spec: str, seed: int = 1, rows: int = 100_000) -> Generator:
    """The generated stream that a spec names, such as `"sine1(drift=real)"`."""
    return from_spec(Generator, spec, seed=seed, rows=rows)


def load(path: str | PathLike[str]) -> Learner:
    """Reads a model file, whether Python, Rust or the command line wrote it."""
    state = Path(path).read_bytes()
    try:
        model = learner(*_native.Learner()._restore(state, None))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    model._restore(state, None)
    return model

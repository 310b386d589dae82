"""Prints the package's type stub from the declarations: `python -m skewstream._stubs > __init__.pyi`."""

import textwrap
from typing import Any

from . import _HOMES
from ._catalog import BASES, ENTRIES, class_name, docstring, frozen, parameters

HEAD = """# Written by `python -m skewstream._stubs`.
# fmt: off
# ruff: noqa: E501, I001
from collections.abc import Sequence
from typing import Literal

from ._components import LearnerLike
"""


def class_stub(entry: dict[str, Any]) -> str:
    arguments = [f"{p['name']}: {p['type']} = {frozen(p['default'])!r}" for p in parameters(entry)]
    signature = ", ".join(["self", "*", *arguments] if arguments else ["self"])
    about = textwrap.indent(f'"""{docstring(entry)}\n"""', "    ")
    name, base = class_name(entry["name"]), BASES[entry["family"]].__name__
    return f"\nclass {name}({base}):\n{about}\n    def __init__({signature}) -> None: ...\n"


def stub() -> str:
    imports = "".join(f"from .{home} import {name} as {name}\n" for home, names in _HOMES.items() for name in names)
    return f"{HEAD}{imports}\n__version__: str\n_HOMES: dict[str, tuple[str, ...]]\n{''.join(map(class_stub, ENTRIES))}"


if __name__ == "__main__":
    print(stub(), end="")

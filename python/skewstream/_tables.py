"""NumPy, pandas, Polars and Arrow tables in the form that the native module reads."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_pandas(value: object, kind: str = "DataFrame") -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def factorize(values: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """Each value's code by first appearance, -1 where it is missing, and the values behind the codes."""
    if is_pandas(values, "Series"):
        codes, names = values.factorize()
        return codes.astype(np.int32), names.tolist()
    if isinstance(values, list | tuple) and values and isinstance(values[0], tuple):
        values = np.fromiter(values, dtype=object)
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim != 1:
        raise ValueError(f"expected one column of values, not an array of shape {array.shape}")
    if array.dtype == object:
        known = {value: code for code, value in enumerate(dict.fromkeys(array))}
        codes, names = np.fromiter(map(known.__getitem__, array), np.int32, len(array)), list(known)
    else:
        unique, first, inverse = np.unique(array, return_index=True, return_inverse=True)
        order = np.argsort(first)
        codes, names = np.argsort(order)[inverse], unique[order].tolist()
    gaps = ("None", "nan", "<NA>", "NaT")
    missing = np.array([not isinstance(name, str) and str(name) in gaps for name in names], dtype=bool)
    return np.where(missing[codes], -1, codes).astype(np.int32), names


def column(values: Any) -> object:
    if is_pandas(values, "Series"):
        values = values.infer_objects()
    elif not hasattr(values, "dtype") or not hasattr(values.dtype, "kind"):
        values = np.asarray(values)
    if values.dtype.kind == "M":
        return len(values)
    if values.dtype.kind == "c":
        raise ValueError("complex numbers cannot be features")
    if values.dtype.kind == "i" and isinstance(values.dtype, np.dtype):
        return np.ascontiguousarray(values, dtype=np.int64)
    if values.dtype.kind in "iuf":
        return np.ascontiguousarray(values.astype(np.float64))
    codes, names = factorize(values)
    is_number = [isinstance(name, int | float | np.number) and not isinstance(name, bool) for name in names]
    if values.dtype == object and all(number or name is None for number, name in zip(is_number, names, strict=True)):
        return np.array([*names, None], dtype=np.float64)[codes]
    return codes, [str(name) for name in names]


def named_columns(data: Any) -> list[tuple[str, Any]]:
    """The columns of a data frame, a mapping or a matrix, whose columns are called x0, x1 and so on."""
    if is_pandas(data) or isinstance(data, Mapping):
        return [(str(name), values) for name, values in data.items()]
    if hasattr(data, "toarray"):
        raise TypeError("sparse matrices are not supported; use .toarray()")
    if hasattr(data, "__arrow_c_stream__"):
        names = getattr(data, "column_names", None) or data.columns
        return [(name, data[name]) for name in names]
    matrix = np.asfortranarray(data, dtype=object if isinstance(data, list | tuple) else None)
    if matrix.ndim != 2:
        raise TypeError(f"expected a data frame or a matrix, not {type(data).__name__} of shape {matrix.shape}")
    return [(f"x{index}", values) for index, values in enumerate(matrix.T)]


def table(data: Any, **more: Any) -> object:
    """A table, with any further columns after its own."""
    if hasattr(data, "__arrow_c_stream__") and not is_pandas(data) and not more:
        return data
    return [(name, column(values)) for name, values in [*named_columns(data), *more.items()]]

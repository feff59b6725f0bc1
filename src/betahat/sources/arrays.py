"""Plain arrays as named columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from betahat.errors import DataError


def is_array(data: Any) -> bool:
    """Whether `data` is numbers without column names."""
    if isinstance(data, list | tuple):
        return bool(data) and not isinstance(data[0], Mapping | str) and not hasattr(data[0], "__fspath__")
    return isinstance(data, np.ndarray)


def array_columns(matrix: Any) -> dict[str, Any]:
    """The columns of a matrix or a vector, as x1, x2, …; those of a frame or a dict, by their own names."""
    if isinstance(matrix, Mapping):
        return dict(matrix)
    if hasattr(matrix, "columns") and all(isinstance(name, str) for name in matrix.columns):
        return {name: matrix[name] for name in matrix.columns}
    if hasattr(matrix, "iloc"):  # each column keeps its type and its index
        columns = [matrix] if matrix.ndim == 1 else [column for _, column in matrix.items()]
        return {f"x{j + 1}": column for j, column in enumerate(columns)}
    return {f"x{j + 1}": column for j, column in enumerate(_matrix(matrix).T)}


def new_array_columns(matrix: Any, names: Sequence[str]) -> dict[str, Any]:
    """New rows as the columns `names`. A vector is one row, unless there is one name."""
    matrix = _matrix(matrix)
    if matrix.shape == (len(names), 1):
        matrix = matrix.T
    if matrix.shape[1] != len(names):
        raise DataError("inference.array_width", count=len(names), shape=str(matrix.shape))
    return dict(zip(names, matrix.T, strict=True))


def _matrix(values: Any) -> Any:
    try:
        matrix = values if np.ma.isMaskedArray(values) else np.asarray(values)
        if matrix.dtype.kind == "U" and isinstance(values, list | tuple):
            matrix = np.array(values, dtype=object)  # numbers beside text stay numbers
    except ValueError:
        raise DataError("inference.array_shape", shape="?") from None
    if matrix.ndim not in (1, 2):
        raise DataError("inference.array_shape", shape=str(matrix.shape))
    return matrix[:, None] if matrix.ndim == 1 else matrix

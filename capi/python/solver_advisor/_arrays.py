"""Check the types and shapes of arguments, and view them as the extension's arrays."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core


class SparseMatrix(Protocol):
    """A SciPy sparse matrix or array. CSR and CSC are viewed, and other formats are converted."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def tocsr(self) -> Any: ...  # noqa: ANN401


def convert_to_contiguous(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    return array.astype(dtype, order="F", copy=not array.flags.aligned)


def convert_to_float_array(values: ArrayLike, parameter_name: str) -> NDArray[np.float64]:
    """Return `values` as doubles in Fortran order, without a copy if they already are."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"`{parameter_name}` is not a rectangular array: {error}") from None
    if not np.can_cast(array.dtype, np.float64):
        raise TypeError(
            f"`{parameter_name}` has the dtype {array.dtype}, but must be a dense array of real "
            "numbers of at most double precision."
        )
    return convert_to_contiguous(array, np.float64)


def view_matrix(matrix: SparseMatrix, must_be_square: bool = True) -> _core.Arrays:
    if not hasattr(matrix, "tocsr"):
        raise TypeError(
            f"`matrix` has the type {type(matrix).__name__}, but must be a SciPy sparse matrix or "
            "array. Convert a dense one with scipy.sparse.csr_array()."
        )
    shape = matrix.shape
    if len(shape) != 2 or 0 in shape or (must_be_square and shape[0] != shape[1]):
        expected = "square" if must_be_square else "two-dimensional"
        raise ValueError(f"`matrix` has the shape {shape}, but must be {expected} and not empty.")
    is_by_columns = getattr(matrix, "format", None) == "csc"
    compressed: Any = matrix if is_by_columns else matrix.tocsr()
    values = convert_to_float_array(compressed.data, "matrix")
    offsets, indices = np.asarray(compressed.indptr), np.asarray(compressed.indices)
    if offsets.dtype.kind not in "iu" or indices.dtype.kind not in "iu":
        raise TypeError(
            f"`matrix` has indptr of dtype {offsets.dtype} and indices of dtype {indices.dtype}, "
            "but both must be integers."
        )
    offset_count = shape[is_by_columns] + 1
    if offsets.shape != (offset_count,) or indices.ndim != 1 or values.shape != indices.shape:
        raise ValueError(
            f"`matrix` has indptr, indices and data of the shapes {offsets.shape}, {indices.shape} "
            f"and {values.shape}, but needs {offset_count} offsets and one value per index."
        )
    # SciPy allows unused capacity after the last entry.
    entries = slice(max(0, int(offsets[-1])))
    index_type = np.int32 if offsets.dtype == indices.dtype == np.int32 else np.int64
    offsets = convert_to_contiguous(offsets, index_type)
    indices = convert_to_contiguous(indices[entries], index_type)
    return _core.Arrays(shape[0], shape[1], offsets, indices, values[entries], is_by_columns)

"""Verified solves of single systems and of sequences."""

import numbers
import os
import threading
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import SparseMatrix, convert_to_float_array, view_matrix

OptionValue = str | float | bool | os.PathLike[str] | None


@dataclass(frozen=True)
class SolveResult:
    """With several right-hand sides, the residual is the largest and the iterations are summed."""

    x: NDArray[np.float64]
    """The solution, which has the shape of `rhs`."""
    residual: float
    """The recomputed |rhs - matrix @ x| / |rhs|."""
    iterations: int
    configuration: str
    """The id of the candidate that has ended the solve, or "" if none was needed."""
    petsc_options: str


class ConvergenceError(RuntimeError):
    """No solver has reached the tolerance. `result` holds the best iterate."""

    def __init__(self, message: str, result: SolveResult | None = None) -> None:
        super().__init__(message)
        self.result = result


class AccuracyWarning(RuntimeWarning):
    """The solution is as accurate as rounding errors allow, but misses the tolerance."""


def configure_solver(
    solver: _core.Solver,
    rtol: float,
    atol: float,
    max_iterations: int,
    options: dict[str, OptionValue],
) -> None:
    for name, tolerance in (("rtol", rtol), ("atol", atol)):
        if not isinstance(tolerance, numbers.Real):
            raise TypeError(f"`{name}` is {tolerance!r}, but must be a real number.")
    if not isinstance(max_iterations, numbers.Integral):
        raise TypeError(f"`max_iterations` is {max_iterations!r}, but must be an integer.")
    solver.set_tolerances(rtol, atol, max_iterations)
    for name, value in options.items():
        if value is not None:
            text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
            solver.set_option(name, text)


def convert_to_columns(values: ArrayLike, row_count: int, name: str) -> NDArray[np.float64]:
    array = convert_to_float_array(values, name)
    if array.ndim not in (1, 2) or array.shape[0] != row_count:
        raise ValueError(
            f"`{name}` has the shape {array.shape}, but must have the shape ({row_count},) or "
            f"({row_count}, k)."
        )
    return array


def solve_columns(
    solver: _core.Solver, rhs: NDArray[np.float64], initial_guess: ArrayLike | None
) -> SolveResult:
    if initial_guess is None:
        x = np.zeros_like(rhs)
    else:
        x = convert_to_columns(initial_guess, len(rhs), "x0").copy(order="F")
        if x.shape != rhs.shape:
            raise ValueError(f"`x0` has the shape {x.shape}, but `rhs` has {rhs.shape}.")
    result = SolveResult(x, 0.0, 0, "", "")
    meets_tolerance, first_failure = True, ""
    for rhs_column, x_column in zip(rhs.T, x.T, strict=True) if rhs.ndim == 2 else [(rhs, x)]:
        failure, has_converged, residual, iteration_count, config_id, options = solver.solve_system(
            rhs_column, x_column, initial_guess is not None
        )
        meets_tolerance &= has_converged
        residual = max(residual, result.residual)
        result = SolveResult(x, residual, result.iterations + iteration_count, config_id, options)
        first_failure = first_failure or failure
    if first_failure:
        raise ConvergenceError(first_failure, result)
    if not meets_tolerance:
        message = f"Rounding errors limit the relative residual to {result.residual:.2g}."
        warnings.warn(message, AccuracyWarning, stacklevel=3)
    return result


def solve(
    matrix: SparseMatrix,
    rhs: ArrayLike,
    *,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int = 10_000,
    x0: ArrayLike | None = None,
    **options: OptionValue,
) -> SolveResult:
    """Solve `matrix @ x = rhs` with the fastest method, or raise ConvergenceError.

    The recomputed residual satisfies |rhs - matrix @ x| <= max(rtol |rhs|, atol). `rhs` is a
    vector, or has one right-hand side per column, and `x0` is an initial guess of the same shape.
    `options` are the -advisor_* options of docs/petsc.md, such as `memory_limit=8e9`.
    """
    arrays = view_matrix(matrix)
    columns = convert_to_columns(rhs, matrix.shape[0], "rhs")
    if columns.size > len(columns):
        options.setdefault("right_hand_sides", columns.shape[1])
    solver = _core.Solver.view_matrix(arrays)
    configure_solver(solver, rtol, atol, max_iterations, options)
    return solve_columns(solver, columns, x0)


class Solver:
    """Solves a sequence of systems, and reuses setups and earlier solutions where that is faster.

    It keeps a copy of the matrix, so later changes take effect only through `set_matrix` or
    `update_values`. The arguments are those of `solve`.
    """

    def __init__(
        self,
        matrix: SparseMatrix,
        *,
        rtol: float = 1e-8,
        atol: float = 0.0,
        max_iterations: int = 10_000,
        **options: OptionValue,
    ) -> None:
        self._solver = _core.Solver.copy_matrix(view_matrix(matrix))
        self._lock = threading.Lock()
        self._record_matrix(matrix)
        configure_solver(self._solver, rtol, atol, max_iterations, options)

    def _record_matrix(self, matrix: SparseMatrix) -> None:
        self._row_count = matrix.shape[0]
        self._format = getattr(matrix, "format", None)

    def set_matrix(self, matrix: SparseMatrix) -> None:
        """Replace the matrix. If its pattern is unchanged, later solves may reuse the setup."""
        with self._lock:
            self._solver.set_matrix(view_matrix(matrix))
            self._record_matrix(matrix)

    def update_values(self, values: ArrayLike) -> None:
        """Replace the values, which correspond to the `data` of the last CSR or CSC matrix."""
        array = convert_to_float_array(values, "values")
        if array.ndim != 1:
            raise ValueError(f"`values` has the shape {array.shape}, but must be a vector.")
        with self._lock:
            if self._format not in ("csr", "csc"):
                raise ValueError(
                    f"`values` has no defined order for the format {self._format}. Use set_matrix()."
                )
            self._solver.update_values(array)

    def solve(self, rhs: ArrayLike, x0: ArrayLike | None = None) -> SolveResult:
        """Solve with the current matrix, or raise ConvergenceError."""
        with self._lock:
            return solve_columns(self._solver, convert_to_columns(rhs, self._row_count, "rhs"), x0)

"""Rankings, diagnoses, features and SpMV predictions."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from . import _core
from ._arrays import SparseMatrix, view_matrix

FilePath = str | os.PathLike[str]
FEATURE_LEVELS = ("basic", "advice", "advanced")


@dataclass(frozen=True)
class Recommendation:
    """One candidate of a ranking. Each `_low` and `_high` pair is a 90% prediction interval."""

    id: str
    options: str
    """The complete PETSc options."""
    method: str
    preconditioner: str
    parameters: dict[str, str]
    reason: str
    seconds: float
    """The predicted time for the setup and all solves."""
    seconds_low: float
    seconds_high: float
    setup_seconds: float
    iterations: float
    memory: float
    """The predicted peak bytes of solver data."""
    memory_low: float
    memory_high: float
    risk: float
    """The probability of a failure or of a slowdown above 10."""
    unfamiliar: bool
    """Whether the matrix is outside the training distribution."""


@dataclass(frozen=True)
class Diagnosis:
    """A matrix property that slows down or breaks solvers."""

    kind: str
    finding: str
    remedy: str


@dataclass(frozen=True)
class SpmvTime:
    """The predicted time of one PETSc MatMult(), with its 90% interval."""

    seconds: float
    low: float
    high: float
    machine: str
    busy_cores: int
    calibrated: bool


def convert_to_optional_path(path: FilePath | None) -> str | None:
    return None if path is None else os.fspath(path)


def advise(
    matrix: SparseMatrix,
    *,
    top: int = 5,
    rtol: float | None = None,
    right_hand_sides: int = 1,
    memory_limit: float | None = None,
    ranks: int | None = None,
    iterative_only: bool = False,
    structure: Literal["unknown", "symmetric", "definite", "indefinite"] = "unknown",
    packages: str = _core.PETSC_PACKAGES,
    prefix: str = "",
    method: Literal["default", "paper", "paper-advanced"] = "default",
    model: FilePath | None = None,
) -> list[Recommendation]:
    """Return the `top` best solver configurations for a square matrix, best first.

    The other arguments are the request settings of docs/library.md, and a model file. `packages`
    defaults to those of the PETSc that this package was built against.
    """
    request = _core.Request()
    settings: list[tuple[str, Callable[[Any], object], object]] = [
        ("top", request.set_top, top),
        ("rtol", request.set_tolerance, rtol),
        ("right_hand_sides", request.set_right_hand_sides, right_hand_sides),
        ("memory_limit", request.set_memory_limit, memory_limit),
        ("ranks", request.set_ranks, ranks),
        ("iterative_only", request.set_iterative_only, iterative_only),
        ("structure", request.set_structure, structure),
        ("packages", request.set_packages, packages),
        ("prefix", request.set_prefix, prefix),
        ("method", request.set_method, method),
    ]
    for name, set_value, value in settings:
        try:
            if value is not None:
                set_value(value)
        except TypeError:
            raise TypeError(f"`{name}` cannot have the type {type(value).__name__}.") from None
        except ValueError as error:
            raise ValueError(f"`{name}` is invalid: {error}") from None
    items = _core.advise_matrix(view_matrix(matrix), request, convert_to_optional_path(model))
    return [Recommendation(**item) for item in items]


def diagnose(matrix: SparseMatrix) -> list[Diagnosis]:
    """Return the properties of a square matrix that slow down or break solvers."""
    return [Diagnosis(*item) for item in _core.diagnose_matrix(view_matrix(matrix))]


def compute_features(
    matrix: SparseMatrix, level: Literal["basic", "advice", "advanced"] = "advice"
) -> dict[str, float]:
    """Return the features of docs/features.md by name. "advanced" can cost more than a solve."""
    if level not in FEATURE_LEVELS:
        raise ValueError(f"`level` is {level!r}, but must be one of {FEATURE_LEVELS}.")
    return _core.compute_features(view_matrix(matrix), FEATURE_LEVELS.index(level))


def predict_spmv(matrix: SparseMatrix, profile: FilePath | None = None) -> SpmvTime:
    """Predict the time of one product, on this machine or on that of a calibrated `profile`."""
    arrays = view_matrix(matrix, must_be_square=False)
    return SpmvTime(**_core.predict_spmv_time(arrays, convert_to_optional_path(profile)))

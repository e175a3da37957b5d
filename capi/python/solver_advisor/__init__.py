"""Select the fastest solver for a sparse matrix, and run it with a verified residual."""

from ._advice import (
    Diagnosis,
    Recommendation,
    SpmvTime,
    advise,
    compute_features,
    diagnose,
    predict_spmv,
)
from ._core import VERSION
from ._petsc import PetscMismatchError, get_plug_in_path, register_petsc
from ._solver import AccuracyWarning, ConvergenceError, Solver, SolveResult, solve

__version__ = VERSION
__all__ = [
    "AccuracyWarning",
    "ConvergenceError",
    "Diagnosis",
    "PetscMismatchError",
    "Recommendation",
    "SolveResult",
    "Solver",
    "SpmvTime",
    "advise",
    "compute_features",
    "diagnose",
    "get_plug_in_path",
    "predict_spmv",
    "register_petsc",
    "solve",
]

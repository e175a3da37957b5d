"""Load the PETSc plug-in into petsc4py."""

import ctypes
import importlib
from pathlib import Path

from . import _core

LIBRARY_DIRECTORY = Path(_core.get_library_path()).resolve().parent


class PetscMismatchError(RuntimeError):
    """petsc4py uses another PETSc build than the one that solver-advisor was built against."""


def get_plug_in_path() -> Path:
    """Return the library for PETSc's option -dll_append."""
    return LIBRARY_DIRECTORY / "libsolver_advisor_petsc.so"


def get_petsc_address(library: ctypes.CDLL) -> int | None:
    """Identify the PETSc library that `library` links, by the address of one function."""
    return ctypes.cast(library.KSPRegister, ctypes.c_void_p).value


def register_petsc() -> None:
    """Make the KSP and PC types "advisor" available in petsc4py and what builds on it.

    This imports petsc4py.PETSc, so `petsc4py.init(sys.argv)` must come first, if at all.
    """
    petsc = importlib.import_module("petsc4py.PETSc")
    version = ".".join(map(str, petsc.Sys.getVersion()))
    error = PetscMismatchError(
        f"petsc4py uses PETSc {version} with {petsc.ScalarType.__name__} scalars and "
        f"{petsc.IntType.__name__} indices ({petsc.__file__}), but {get_plug_in_path()} was not "
        "built against that library. Set PETSC_DIR and PETSC_ARCH to it, or activate its conda "
        "environment, and reinstall solver-advisor with `pip install --no-cache-dir "
        "--force-reinstall --no-deps`. The scalars must be float64."
    )
    try:
        plug_in = ctypes.CDLL(str(get_plug_in_path()))
    except OSError as cause:
        raise error from cause
    if get_petsc_address(plug_in) != get_petsc_address(ctypes.CDLL(petsc.__file__)):
        raise error
    # PyDLL holds the GIL, which is all that serialises petsc4py's calls.
    if ctypes.PyDLL(str(get_plug_in_path())).solver_advisor_petsc_register() != 0:
        raise error

/* The PETSc solver backend: it builds and runs configurations for the adaptive solver. The KSP
 * type, the CLI and the timing of training data all solve through it. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_BACKEND_H
#define SOLVER_ADVISOR_PETSC_BACKEND_BACKEND_H

#include "backend/state.h"

/* Initialises a zeroed `backend` for `ksp`, which must outlive it. */
PetscErrorCode initialise_backend(KSP ksp, Backend* backend);
/* Releases everything that depends on the systems solved so far, and keeps the settings. */
PetscErrorCode reset_backend(Backend* backend);
PetscErrorCode finalise_backend(Backend* backend);

/* Solves with the KSP's vectors and operators, and sets its iteration count and residual norm. */
PetscErrorCode run_adaptive_solve(Backend* backend, solver_advisor_outcome* outcome);

#endif

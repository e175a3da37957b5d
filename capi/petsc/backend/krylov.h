/* The active solver: a preconditioner and its Krylov method. The method is an inner KSP whose
 * operator and PC are shells. Thus the application's errors are raised, while those of a
 * configuration end the iteration without unwinding through KSPSolve(). */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_KRYLOV_H
#define SOLVER_ADVISOR_PETSC_BACKEND_KRYLOV_H

#include "backend/state.h"

/* Reads only the options of the KSP's type, unlike KSPSetFromOptions(). */
PetscErrorCode read_ksp_type_options(KSP ksp);

/* Replaces the active solver by `config`, or by the application's method if `config` is NULL. */
PetscErrorCode set_up_active_solver(Backend* backend, const solver_advisor_config* config,
                                    PetscBool* succeeded);
/* Repeats the numeric set-up for new values in the same pattern. */
PetscErrorCode refresh_active_solver(Backend* backend, PetscBool* succeeded);
PetscErrorCode release_active_solver(Backend* backend);

/* These two functions read the input work vector and write the output work vector. */
PetscErrorCode apply_active_pc(Backend* backend, PetscBool* succeeded);
PetscErrorCode run_krylov_method(Backend* backend, PetscBool* succeeded);

#endif

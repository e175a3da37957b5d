/* The KSP operations that report on the active solver. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_QUERIES_H
#define SOLVER_ADVISOR_PETSC_KSP_QUERIES_H

#include "ksp/solve_report.h"
#include "ksp/state.h"

PetscErrorCode build_solution(KSP ksp, Vec destination, Vec* solution);
PetscErrorCode compute_singular_values(KSP ksp, PetscReal* max_value, PetscReal* min_value);
PetscErrorCode compute_eigenvalues(KSP ksp, PetscInt capacity, PetscReal* real_parts,
                                   PetscReal* imaginary_parts, PetscInt* count);
/* Implements get_solve_report(). */
PetscErrorCode describe_last_solve(KSP ksp, SolveReport* report);

#endif

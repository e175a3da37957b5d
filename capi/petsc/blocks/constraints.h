/* Recognises a saddle-point matrix [K B'; B C], whose rows may be in any order. The rows of K are
 * the primal rows, and those of C the constraint rows. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_CONSTRAINTS_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_CONSTRAINTS_H

#include <petscksp.h>
#include <solver_advisor/config.h>

/* Gets the KSP's operator if it is assembled, and otherwise `aij`. Only the operator is sure to
 * have the blocks B, B' and C. */
PetscErrorCode get_saddle_point_matrix(KSP ksp, Mat aij, Mat* matrix);

/* Creates the sorted constraint rows, or gives NULL if the system is no saddle point. `aij` is the
 * KSP's preconditioning matrix or a copy of it. Collective. */
PetscErrorCode find_constraint_rows(KSP ksp, Mat aij, IS* constraint_rows);

/* Computes solver_advisor_problem_context::primal_mass_ratio for the diagonal block of `aij` in
 * `block_rows`. Collective. */
PetscErrorCode compute_mass_ratio(Mat aij, IS block_rows, double* ratio);

/* Sets the members of `context` that describe a saddle point. Collective. */
PetscErrorCode describe_saddle_point(KSP ksp, Mat aij, solver_advisor_problem_context* context);

/* Creates the local rows of `matrix` that are not in the sorted set `rows`. */
PetscErrorCode create_complement(Mat matrix, IS rows, IS* complement);

#endif

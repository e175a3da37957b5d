/* Finds the rigid-body modes of an elasticity problem. `aij` is the KSP's preconditioning matrix or
 * a copy of it. Both functions are collective, and change none of the application's objects. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_NEAR_NULL_SPACE_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_NEAR_NULL_SPACE_H

#include <petscksp.h>
#include <solver_advisor/config.h>

/* Gives a new reference to the near-null space of `aij`, the operator or the DM's only field; else
 * to the rigid-body modes of the coordinates, if they test as near-null; else NULL. */
PetscErrorCode find_near_null_space(KSP ksp, Mat aij, MatNullSpace* space);

/* Sets `near_null_space_dimension` for an attached space, or `coordinate_dimension` if the modes
 * come from coordinates. */
PetscErrorCode describe_near_null_space(KSP ksp, Mat aij, solver_advisor_problem_context* context);

#endif

/* Recovers the components of a vector field from a block of a matrix, which has no block size if it
 * is part of a mixed space, or if boundary conditions eliminate single components. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_COMPONENTS_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_COMPONENTS_H

#include <petscmat.h>

/* Creates an array with the component of each local row of `aij` that is in `block_rows`, or gives
 * NULL on all ranks if the block is not that of a field with 2 or 3 components. Release the array
 * with PetscFree(). Collective. */
PetscErrorCode find_components(Mat aij, IS block_rows, PetscInt** components);

#endif

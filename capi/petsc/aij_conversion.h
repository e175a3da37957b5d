/* Copies matrices of the other sparse types to AIJ, without modifying them. */
#ifndef SOLVER_ADVISOR_PETSC_AIJ_CONVERSION_H
#define SOLVER_ADVISOR_PETSC_AIJ_CONVERSION_H

#include <petscmat.h>

/* On one rank the copy is a MATSEQAIJ, as most solvers require. Collective. */
PetscErrorCode convert_to_aij(Mat matrix, Mat* aij);
/* Updates the values of such a copy, if the pattern of `matrix` has not changed. Collective. */
PetscErrorCode update_aij_copy(Mat matrix, Mat aij);

#endif

/* Copies BAIJ and SBAIJ matrices to AIJ. On several ranks, MatConvert() takes as long as a solve
 * with multigrid, and it cannot reuse the copy of an SBAIJ matrix. */
#ifndef SOLVER_ADVISOR_PETSC_BAIJ_CONVERSION_H
#define SOLVER_ADVISOR_PETSC_BAIJ_CONVERSION_H

#include <petscmat.h>

/* Tests for the sequential and parallel BAIJ and SBAIJ types, with equal row and column layouts. */
PetscErrorCode is_square_and_blocked(Mat matrix, PetscBool* result);
/* On one rank the copy is a MATSEQAIJ. Collective. */
PetscErrorCode convert_blocked_to_aij(Mat blocked, Mat* aij);
/* Updates such a copy, if the pattern of `blocked` has not changed since. Collective. */
PetscErrorCode copy_blocked_values(Mat blocked, Mat aij);

#endif

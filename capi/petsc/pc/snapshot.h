/* A copy of a PC's matrix. With KSPSetReusePreconditioner(), a factorisation keeps its matrix after
 * the program has changed the original, so its replacement must too. */
#ifndef SOLVER_ADVISOR_PETSC_PC_SNAPSHOT_H
#define SOLVER_ADVISOR_PETSC_PC_SNAPSHOT_H

#include <petscmat.h>

/* Replaces `*snapshot`, which may be NULL, or with `has_same_pattern` only its values. A matrix
 * without stored entries is referenced instead. */
PetscErrorCode update_snapshot(Mat matrix, bool has_same_pattern, Mat* snapshot);
/* Gives `snapshot` the null spaces of `matrix`, or else those of `operator_matrix`. */
PetscErrorCode share_null_spaces(Mat matrix, Mat operator_matrix, Mat snapshot);

#endif

/* One coarsening step of smoothed aggregation (Vanek, Mandel and Brezina, 1996). Aggregates do not
 * cross ranks, but the smoothing of the prolongator does. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_COARSENING_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_COARSENING_H

#include <petscmat.h>

#include "blocks/block_distribution.h"

/* The local rows of the near-null vectors, in row-major order. */
typedef struct {
  int count;
  double* values;
} Modes;

typedef struct {
  Mat matrix;
  /* The same entries and the rows of the ghosts, for Galerkin products. */
  BlockMatrix blocks;
  NodeNumbering aggregates;
} Prolongator;

/* Creates the prolongator and the Galerkin matrix, whose block size is the number of modes, and
 * replaces `modes` with those of the coarse level. Blocks of `aij` whose scaled norm is at most
 * `threshold` do not join nodes. Collective. */
PetscErrorCode coarsen_matrix(Mat aij, double threshold, Modes* modes, Prolongator* prolongator,
                              Mat* coarse_matrix);
/* Creates the Galerkin matrix for new values in the pattern that `prolongator` was built for.
 * Collective. */
PetscErrorCode project_matrix(Mat aij, const Prolongator* prolongator, Mat* coarse_matrix);
PetscErrorCode destroy_prolongator(Prolongator* prolongator);

#endif

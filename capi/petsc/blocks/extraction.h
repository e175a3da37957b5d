/* Copies blocks of a matrix without their stored zeros, which finite element codes have many of. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_EXTRACTION_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_EXTRACTION_H

#include "blocks/ghosted_rows.h"

/* An entry below this fraction of its row's largest is a rounding error of the quadrature. */
static constexpr double kDropTolerance = 1e-13;

/* Creates a ghosted array with each column's global position in `block_rows`, or -1. Release it
 * with PetscFree(). Collective. */
PetscErrorCode create_block_numbering(const GhostedRows* rows, IS block_rows, PetscInt** numbering);

typedef struct {
  /* Sorted sets of local rows. They are the same object for a diagonal block. */
  IS rows;
  IS columns;
  /* A label for each local row of the matrix, or NULL. Entries between different labels are
   * dropped. */
  const PetscInt* components;
} BlockSelection;

/* A diagonal block stores its whole diagonal. Collective. */
PetscErrorCode extract_block(Mat aij, BlockSelection selection, Mat* block);

/* Replaces zeros on the diagonal with 1. Relaxation raises an error for them, and only on the rank
 * that owns the row. Collective. */
PetscErrorCode replace_zero_diagonal(Mat block);

/* The blocks of a saddle-point matrix [K B'; B C] other than K, as AIJ matrices. */
typedef struct {
  Mat gradient;
  Mat divergence;
  /* NULL if a nest omits C. */
  Mat stabilisation;
} CouplingBlocks;

/* Replaces the members of `coupling`. `matrix` must satisfy is_sparse(); a nest of the two fields
 * is not converted as a whole. Collective. */
PetscErrorCode extract_coupling_blocks(Mat matrix, IS primal_rows, IS constraint_rows,
                                       CouplingBlocks* coupling);

#endif

/* Reads the local rows of an AIJ matrix, with one numbering for the owned and the ghost columns. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_GHOSTED_ROWS_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_GHOSTED_ROWS_H

#include <petscsf.h>

#include "matrices.h"

/* A ghosted array has a value for each owned column, followed by one for each ghost column. */
typedef struct {
  MPI_Comm comm;
  LocalBlocks blocks;
  /* 1 for a MATSEQAIJ, and otherwise 2. */
  int part_count;
  PetscInt first_row;
  PetscInt row_count;
  PetscInt ghosted_count;
  /* NULL for a MATSEQAIJ. */
  PetscSF ghost_exchange;
} GhostedRows;

/* The entries of a row in the owned columns (part 0) or in the ghost columns (part 1). */
typedef struct {
  PetscInt count;
  /* Adding this to an element of `indices` gives an index into a ghosted array. */
  PetscInt offset;
  const PetscInt* indices;
  const double* values;
} RowPart;

/* `aij` must be square. Collective. */
PetscErrorCode get_ghosted_rows(Mat aij, GhostedRows* rows);
PetscErrorCode restore_ghosted_rows(GhostedRows* rows);

/* Copies the owners' values to the ghost elements of the ghosted array `values`. Collective. */
PetscErrorCode update_ghosts(const GhostedRows* rows, PetscInt* values);

static inline RowPart get_row_part(const GhostedRows* rows, PetscInt row, int part) {
  const CsrView* view = part == 0 ? &rows->blocks.diagonal : &rows->blocks.off_diagonal;
  const PetscInt start = view->offsets[row];
  return (RowPart){view->offsets[row + 1] - start, part * rows->row_count, view->indices + start,
                   (const double*)view->values + start};
}

double get_diagonal_entry(const GhostedRows* rows, PetscInt row);

/* Adds each entry of `row` to sums[label], where `labels` is a ghosted array. Negative labels are
 * skipped. */
void sum_row_by_label(const GhostedRows* rows, PetscInt row, const PetscInt* labels, double* sums);

/* Returns a stride that samples a few thousand of `row_count` rows, and every vector component. */
PetscInt get_sample_stride(PetscInt row_count);

#endif

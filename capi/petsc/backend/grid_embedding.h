/* Extends the reduced system of a variational inequality to all unknowns of its grid. The omitted
 * unknowns get empty rows and columns. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_GRID_EMBEDDING_H
#define SOLVER_ADVISOR_PETSC_BACKEND_GRID_EMBEDDING_H

#include <petscdm.h>

#include "matrices.h"

typedef struct {
  /* The grid's sorted global row for each local row of the reduced system. NULL if it has all. */
  IS kept_rows;
  /* These have the grid's layout. The omitted rows of `residual` stay zero. */
  Vec residual;
  Vec correction;
} GridEmbedding;

PetscErrorCode create_grid_embedding(DM dmda, IS kept_rows, GridEmbedding* embedding);
PetscErrorCode destroy_grid_embedding(GridEmbedding* embedding);
/* Does what visit_matrix_view() does, for the extension of the AIJ matrix `reduced`. */
PetscErrorCode visit_embedded_view(const GridEmbedding* embedding, Mat reduced,
                                   const solver_advisor_problem_context* context,
                                   solver_advisor_matrix_visitor visitor, void* argument,
                                   solver_advisor_status* status);

#endif

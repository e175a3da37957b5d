#include "backend/grid_embedding.h"

#include <petscdmda.h>
#include <petscsf.h>

/* DMCreateGlobalVector() would give the reduced size. */
PetscErrorCode create_grid_embedding(DM dmda, IS kept_rows, GridEmbedding* embedding) {
  DMDALocalInfo grid;
  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(dmda, &grid));
  PetscCall(PetscObjectReference((PetscObject)kept_rows));
  embedding->kept_rows = kept_rows;
  PetscCall(VecCreateMPI(PetscObjectComm((PetscObject)dmda), grid.xm * grid.ym * grid.zm * grid.dof,
                         PETSC_DETERMINE, &embedding->residual));
  PetscCall(VecDuplicate(embedding->residual, &embedding->correction));
  PetscFunctionReturn(0);
}

PetscErrorCode destroy_grid_embedding(GridEmbedding* embedding) {
  PetscFunctionBeginUser;
  PetscCall(ISDestroy(&embedding->kept_rows));
  PetscCall(VecDestroy(&embedding->residual));
  PetscCall(VecDestroy(&embedding->correction));
  PetscFunctionReturn(0);
}

/* Gets the grid's column for each ghost column of `reduced`. Release them with PetscFree(). */
static PetscErrorCode map_ghost_columns(Mat reduced, const PetscInt* kept_rows,
                                        PetscInt** grid_columns) {
  PetscInt count = 0;
  const PetscInt* columns = nullptr;
  PetscLayout layout = nullptr;
  PetscSF graph = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatGetGhosts(reduced, &count, &columns));
  PetscCall(PetscMalloc1(count, grid_columns));
  PetscCall(MatGetLayouts(reduced, nullptr, &layout));
  PetscCall(PetscSFCreate(PetscObjectComm((PetscObject)reduced), &graph));
  PetscCall(PetscSFSetGraphLayout(graph, layout, count, nullptr, PETSC_COPY_VALUES, columns));
  PetscCall(PetscSFBcastBegin(graph, MPIU_INT, kept_rows, *grid_columns, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(graph, MPIU_INT, kept_rows, *grid_columns, MPI_REPLACE));
  PetscCall(PetscSFDestroy(&graph));
  PetscFunctionReturn(0);
}

/* Gives `rows` an empty row for each omitted row in [first_row, end_row), and stores its `offsets`.
 */
static void insert_empty_rows(const PetscInt* kept_rows, PetscInt first_row, PetscInt end_row,
                              PetscInt* offsets, CsrView* rows) {
  PetscInt reduced_row = 0;
  for (PetscInt row = first_row; row <= end_row; ++row) {
    offsets[row - first_row] = rows->offsets[reduced_row];
    if (reduced_row < rows->row_count && kept_rows[reduced_row] == row) ++reduced_row;
  }
  rows->row_count = end_row - first_row;
  rows->offsets = offsets;
}

PetscErrorCode visit_embedded_view(const GridEmbedding* embedding, Mat reduced,
                                   const solver_advisor_problem_context* context,
                                   solver_advisor_matrix_visitor visitor, void* argument,
                                   solver_advisor_status* status) {
  LocalBlocks blocks;
  const PetscInt* kept_rows = nullptr;
  PetscInt* offsets = nullptr;
  PetscInt* off_diagonal_offsets = nullptr;
  PetscInt* columns = nullptr;
  PetscInt* ghost_columns = nullptr;
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(embedding->residual, &first_row, &end_row));
  PetscCall(ISGetIndices(embedding->kept_rows, &kept_rows));
  PetscCall(get_local_blocks(reduced, &blocks));
  const PetscInt entry_count = blocks.diagonal.offsets[blocks.diagonal.row_count];
  PetscCall(PetscMalloc3(end_row - first_row + 1, &offsets, end_row - first_row + 1,
                         &off_diagonal_offsets, entry_count, &columns));
  for (PetscInt entry = 0; entry < entry_count; ++entry)
    columns[entry] = kept_rows[blocks.diagonal.indices[entry]] - first_row;
  LocalBlocks embedded = blocks;
  embedded.diagonal.indices = columns;
  insert_empty_rows(kept_rows, first_row, end_row, offsets, &embedded.diagonal);
  if (blocks.off_diagonal_block) {
    PetscCall(map_ghost_columns(reduced, kept_rows, &ghost_columns));
    embedded.global_columns = ghost_columns;
    insert_empty_rows(kept_rows, first_row, end_row, off_diagonal_offsets, &embedded.off_diagonal);
  }
  PetscCall(visit_blocks_view(reduced, &embedded, context, visitor, argument, status));
  PetscCall(PetscFree(ghost_columns));
  PetscCall(PetscFree3(offsets, off_diagonal_offsets, columns));
  PetscCall(restore_local_blocks(&blocks));
  PetscCall(ISRestoreIndices(embedding->kept_rows, &kept_rows));
  PetscFunctionReturn(0);
}

#include "blocks/ghosted_rows.h"

PetscErrorCode get_ghosted_rows(Mat aij, GhostedRows* rows) {
  PetscLayout layout = nullptr;
  PetscInt ghost_count = 0;
  PetscFunctionBeginUser;
  *rows = (GhostedRows){.comm = PetscObjectComm((PetscObject)aij), .part_count = 1};
  PetscCall(get_local_blocks(aij, &rows->blocks));
  PetscCall(MatGetOwnershipRange(aij, &rows->first_row, nullptr));
  rows->ghosted_count = rows->row_count = rows->blocks.diagonal.row_count;
  if (!rows->blocks.off_diagonal_block) PetscFunctionReturn(0);
  PetscCall(MatGetSize(rows->blocks.off_diagonal_block, nullptr, &ghost_count));
  rows->part_count = 2;
  rows->ghosted_count += ghost_count;
  PetscCall(MatGetLayouts(aij, nullptr, &layout));
  PetscCall(PetscSFCreate(rows->comm, &rows->ghost_exchange));
  PetscCall(PetscSFSetGraphLayout(rows->ghost_exchange, layout, ghost_count, nullptr,
                                  PETSC_COPY_VALUES, rows->blocks.global_columns));
  PetscFunctionReturn(0);
}

PetscErrorCode restore_ghosted_rows(GhostedRows* rows) {
  PetscFunctionBeginUser;
  PetscCall(PetscSFDestroy(&rows->ghost_exchange));
  PetscCall(restore_local_blocks(&rows->blocks));
  PetscFunctionReturn(0);
}

PetscErrorCode update_ghosts(const GhostedRows* rows, PetscInt* values) {
  PetscFunctionBeginUser;
  if (!rows->ghost_exchange) PetscFunctionReturn(0);
  PetscInt* ghosts = values ? values + rows->row_count : nullptr;
  PetscCall(PetscSFBcastBegin(rows->ghost_exchange, MPIU_INT, values, ghosts, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(rows->ghost_exchange, MPIU_INT, values, ghosts, MPI_REPLACE));
  PetscFunctionReturn(0);
}

double get_diagonal_entry(const GhostedRows* rows, PetscInt row) {
  const RowPart entries = get_row_part(rows, row, 0);
  for (PetscInt entry = 0; entry < entries.count; ++entry) {
    if (entries.indices[entry] == row) return entries.values[entry];
  }
  return 0;
}

void sum_row_by_label(const GhostedRows* rows, PetscInt row, const PetscInt* labels, double* sums) {
  for (int part = 0; part < rows->part_count; ++part) {
    const RowPart entries = get_row_part(rows, row, part);
    for (PetscInt entry = 0; entry < entries.count; ++entry) {
      const PetscInt label = labels[entries.offset + entries.indices[entry]];
      if (label >= 0) sums[label] += entries.values[entry];
    }
  }
}

PetscInt get_sample_stride(PetscInt row_count) { return row_count / 24'000 * 12 + 1; }

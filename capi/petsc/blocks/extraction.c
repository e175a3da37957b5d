#include "blocks/extraction.h"

#include <math.h>

#include "aij_conversion.h"

static PetscErrorCode get_first_position(IS set, PetscInt* position) {
  PetscLayout layout = nullptr;
  PetscFunctionBeginUser;
  PetscCall(ISGetLayout(set, &layout));
  PetscCall(PetscLayoutGetRange(layout, position, nullptr));
  PetscFunctionReturn(0);
}

PetscErrorCode create_block_numbering(const GhostedRows* rows, IS block_rows,
                                      PetscInt** numbering) {
  const PetscInt* indices = nullptr;
  PetscInt count = 0;
  PetscInt first_position = 0;
  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(rows->ghosted_count, numbering));
  for (PetscInt row = 0; row < rows->row_count; ++row) (*numbering)[row] = -1;
  PetscCall(get_first_position(block_rows, &first_position));
  PetscCall(ISGetLocalSize(block_rows, &count));
  PetscCall(ISGetIndices(block_rows, &indices));
  for (PetscInt index = 0; index < count; ++index)
    (*numbering)[indices[index] - rows->first_row] = first_position + index;
  PetscCall(ISRestoreIndices(block_rows, &indices));
  PetscCall(update_ghosts(rows, *numbering));
  PetscFunctionReturn(0);
}

typedef struct {
  GhostedRows rows;
  /* These three arrays are ghosted. `components` may be NULL. */
  PetscInt* row_numbering;
  PetscInt* column_numbering;
  PetscInt* components;
  bool is_diagonal_block;
} Extraction;

/* Writes the kept entries of `row` to `columns` and `values`, and returns their number. */
static PetscInt filter_row(const Extraction* extraction, PetscInt row, PetscInt* columns,
                           double* values) {
  const PetscInt* components = extraction->components;
  PetscInt count = 0;
  double max_magnitude = 0;
  for (int part = 0; part < extraction->rows.part_count; ++part) {
    const RowPart entries = get_row_part(&extraction->rows, row, part);
    for (PetscInt entry = 0; entry < entries.count; ++entry) {
      const PetscInt column = entries.offset + entries.indices[entry];
      columns[count] = extraction->column_numbering[column];
      values[count] = entries.values[entry];
      count += (columns[count] >= 0) & (!components || components[column] == components[row]);
    }
  }
  for (PetscInt entry = 0; entry < count; ++entry)
    max_magnitude = PetscMax(max_magnitude, fabs(values[entry]));
  const PetscInt diagonal = extraction->is_diagonal_block ? extraction->row_numbering[row] : -1;
  bool needs_diagonal = extraction->is_diagonal_block;
  PetscInt kept_count = 0;
  for (PetscInt entry = 0; entry < count; ++entry) {
    const bool is_diagonal = columns[entry] == diagonal;
    needs_diagonal &= !is_diagonal;
    columns[kept_count] = columns[entry];
    values[kept_count] = values[entry];
    kept_count += is_diagonal | !(fabs(values[entry]) <= kDropTolerance * max_magnitude);
  }
  columns[kept_count] = diagonal;
  values[kept_count] = 0;
  return kept_count + needs_diagonal;
}

static PetscErrorCode fill_block(const Extraction* extraction, PetscInt block_row_count,
                                 Mat block) {
  const GhostedRows* rows = &extraction->rows;
  PetscInt* offsets = nullptr;
  PetscInt* columns = nullptr;
  double* values = nullptr;
  /* Only the pages that are written become resident. */
  size_t capacity = block_row_count + 1;
  PetscFunctionBeginUser;
  for (PetscInt row = 0; row < rows->row_count; ++row) {
    for (int part = 0; part < rows->part_count && extraction->row_numbering[row] >= 0; ++part)
      capacity += get_row_part(rows, row, part).count;
  }
  PetscCall(PetscMalloc3(block_row_count + 1, &offsets, capacity, &columns, capacity, &values));
  offsets[0] = 0;
  for (PetscInt row = 0, index = 0; row < rows->row_count; ++row) {
    if (extraction->row_numbering[row] < 0) continue;
    const PetscInt start = offsets[index];
    offsets[++index] = start + filter_row(extraction, row, columns + start, values + start);
  }
  PetscCall(MatSeqAIJSetPreallocationCSR(block, offsets, columns, (const PetscScalar*)values));
  PetscCall(MatMPIAIJSetPreallocationCSR(block, offsets, columns, (const PetscScalar*)values));
  PetscCall(PetscFree3(offsets, columns, values));
  PetscFunctionReturn(0);
}

PetscErrorCode extract_block(Mat aij, BlockSelection selection, Mat* block) {
  Extraction extraction = {.is_diagonal_block = selection.rows == selection.columns};
  GhostedRows* rows = &extraction.rows;
  PetscInt row_count = 0;
  PetscInt column_count = 0;
  PetscFunctionBeginUser;
  PetscCall(get_ghosted_rows(aij, rows));
  PetscCall(create_block_numbering(rows, selection.rows, &extraction.row_numbering));
  PetscCall(create_block_numbering(rows, selection.columns, &extraction.column_numbering));
  if (selection.components) {
    PetscCall(PetscMalloc1(rows->ghosted_count + 1, &extraction.components));
    PetscCall(PetscArraycpy(extraction.components, selection.components, rows->row_count));
    PetscCall(update_ghosts(rows, extraction.components));
  }
  PetscCall(ISGetLocalSize(selection.rows, &row_count));
  PetscCall(ISGetLocalSize(selection.columns, &column_count));
  PetscCall(MatCreate(rows->comm, block));
  PetscCall(MatSetSizes(*block, row_count, column_count, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(*block, MATAIJ));
  PetscCall(fill_block(&extraction, row_count, *block));
  PetscCall(PetscFree(extraction.row_numbering));
  PetscCall(PetscFree(extraction.column_numbering));
  PetscCall(PetscFree(extraction.components));
  PetscCall(restore_ghosted_rows(rows));
  PetscFunctionReturn(0);
}

/* Gets the index of the constraint's field in a 2 x 2 nest that `fields` splits along its
 * blocks, and otherwise -1. */
static PetscErrorCode match_nest(Mat matrix, const IS* fields, PetscInt* constraint_index) {
  NestBlocks blocks;
  IS nest_fields[4];
  PetscFunctionBeginUser;
  *constraint_index = -1;
  PetscCall(get_nest_blocks(matrix, &blocks));
  if (blocks.count != 4 || blocks.column_count != 2 || !blocks.matrices[0][1] ||
      !blocks.matrices[1][0])
    PetscFunctionReturn(0);
  PetscCall(MatNestGetISs(matrix, nest_fields, nest_fields + 2));
  for (int shift = 0; shift < 2 && *constraint_index < 0; ++shift) {
    PetscBool is_equal = PETSC_TRUE;
    for (int index = 0; index < 4 && is_equal; ++index)
      PetscCall(ISEqualUnsorted(nest_fields[index], fields[(index + shift) % 2], &is_equal));
    if (is_equal) *constraint_index = 1 - shift;
  }
  PetscFunctionReturn(0);
}

PetscErrorCode extract_coupling_blocks(Mat matrix, IS primal_rows, IS constraint_rows,
                                       CouplingBlocks* coupling) {
  const IS fields[] = {primal_rows, constraint_rows};
  const struct {
    Mat* block;
    int row;
    int column;
  } targets[] = {
      {&coupling->gradient, 0, 1}, {&coupling->divergence, 1, 0}, {&coupling->stabilisation, 1, 1}};
  Mat copy = nullptr;
  PetscBool has_aij_type = PETSC_FALSE;
  PetscInt constraint_index = -1;
  PetscFunctionBeginUser;
  PetscCall(is_aij(matrix, &has_aij_type));
  PetscCall(match_nest(matrix, fields, &constraint_index));
  if (!has_aij_type && constraint_index < 0) PetscCall(convert_to_aij(matrix, &copy));
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(targets); ++index) {
    const int row = targets[index].row;
    const int column = targets[index].column;
    Mat* block = targets[index].block;
    Mat source = nullptr;
    PetscCall(MatDestroy(block));
    if (constraint_index < 0) {
      PetscCall(extract_block(copy ? copy : matrix,
                              (BlockSelection){.rows = fields[row], .columns = fields[column]},
                              block));
      continue;
    }
    PetscCall(MatNestGetSubMat(matrix, row == constraint_index ? 1 : 0,
                               column == constraint_index ? 1 : 0, &source));
    if (source) PetscCall(convert_to_aij(source, block));
  }
  PetscCall(MatDestroy(&copy));
  PetscFunctionReturn(0);
}

PetscErrorCode replace_zero_diagonal(Mat block) {
  Vec diagonal = nullptr;
  PetscScalar* values = nullptr;
  PetscInt count = 0;
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(block, nullptr, &diagonal));
  PetscCall(MatGetDiagonal(block, diagonal));
  PetscCall(VecGetLocalSize(diagonal, &count));
  PetscCall(VecGetArray(diagonal, &values));
  for (PetscInt row = 0; row < count; ++row) values[row] = values[row] == 0 ? 1 : values[row];
  PetscCall(VecRestoreArray(diagonal, &values));
  PetscCall(MatSetOption(block, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(MatDiagonalSet(block, diagonal, INSERT_VALUES));
  PetscCall(VecDestroy(&diagonal));
  PetscFunctionReturn(0);
}

#include "baij_conversion.h"

#include <petsc/private/petscimpl.h>

#include "matrices.h"

typedef struct {
  PetscInt* offsets;
  /* NULL if only the values are written. */
  PetscInt* columns;
  PetscScalar* values;
} CsrArrays;

/* A rank's diagonal block, in block CSR with each block stored by columns. */
typedef struct {
  Mat matrix;
  /* True if only the upper triangle is stored. */
  PetscBool is_triangle;
  PetscInt block_size;
  PetscInt block_row_count;
  const PetscInt* offsets;
  const PetscInt* columns;
  PetscScalar* values;
} BlockRows;

PetscErrorCode is_square_and_blocked(Mat matrix, PetscBool* result) {
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)matrix, result, MATSEQBAIJ, MATMPIBAIJ,
                                      MATSEQSBAIJ, MATMPISBAIJ, ""));
  if (*result) PetscCall(MatHasCongruentLayouts(matrix, result));
  PetscFunctionReturn(0);
}

static PetscErrorCode get_block_rows(Mat blocked, BlockRows* rows) {
  PetscObjectState state = 0;
  PetscBool is_parallel = PETSC_FALSE;
  PetscScalar* values = nullptr;
  PetscFunctionBeginUser;
  PetscCall(
      PetscObjectTypeCompareAny((PetscObject)blocked, &is_parallel, MATMPIBAIJ, MATMPISBAIJ, ""));
  rows->matrix = blocked;
  if (is_parallel) PetscCall(MatGetDiagonalBlock(blocked, &rows->matrix));
  Mat matrix = rows->matrix;
  PetscCall(PetscObjectTypeCompare((PetscObject)matrix, MATSEQSBAIJ, &rows->is_triangle));
  PetscCall(MatGetBlockSize(matrix, &rows->block_size));
  PetscCall(MatGetRowIJ(matrix, 0, PETSC_FALSE, PETSC_TRUE, &rows->block_row_count, &rows->offsets,
                        &rows->columns, &(PetscBool){PETSC_FALSE}));
  /* There is no read-only accessor, and restoring the array may mark the matrix as changed. */
  PetscCall(PetscObjectStateGet((PetscObject)matrix, &state));
  PetscCall((rows->is_triangle ? MatSeqSBAIJGetArray : MatSeqBAIJGetArray)(matrix, &values));
  rows->values = values;
  PetscCall(
      (rows->is_triangle ? MatSeqSBAIJRestoreArray : MatSeqBAIJRestoreArray)(matrix, &values));
  PetscCall(PetscObjectStateSet((PetscObject)matrix, state));
  PetscFunctionReturn(0);
}

static PetscErrorCode restore_block_rows(BlockRows* rows) {
  return MatRestoreRowIJ(rows->matrix, 0, PETSC_FALSE, PETSC_TRUE, &rows->block_row_count,
                         &rows->offsets, &rows->columns, &(PetscBool){PETSC_FALSE});
}

/* `offsets` has one element more than there are rows, all zero. */
static void compute_row_offsets(const BlockRows* rows, PetscInt* offsets) {
  const PetscInt size = rows->block_size;
  for (PetscInt row = 0; row < rows->block_row_count; ++row) {
    offsets[row * size + 1] += size * (rows->offsets[row + 1] - rows->offsets[row]);
    for (PetscInt block = rows->offsets[row]; rows->is_triangle && block < rows->offsets[row + 1];
         ++block) {
      if (rows->columns[block] > row) offsets[rows->columns[block] * size + 1] += size;
    }
  }
  for (PetscInt row = 0; row < rows->block_row_count * size; row += size) {
    const PetscInt length = offsets[row + 1];
    for (PetscInt index = row; index < row + size; ++index)
      offsets[index + 1] = offsets[index] + length;
  }
}

/* Appends a block, whose rows and columns are these strides apart, to the rows of block row `row`.
 * `cursors` has the next position of each block row's first row. */
[[gnu::always_inline]] static inline void append_block(const PetscScalar* block, PetscInt size,
                                                       PetscInt row_stride, PetscInt column_stride,
                                                       PetscInt row, PetscInt column,
                                                       PetscInt* cursors, const CsrArrays* arrays) {
  const PetscInt* offsets = arrays->offsets + (size_t)row * size;
  const PetscInt length = offsets[1] - offsets[0];
  for (PetscInt block_row = 0; block_row < size; ++block_row) {
    const PetscInt first_entry = cursors[row] + block_row * length;
    for (PetscInt index = 0; index < size; ++index) {
      arrays->values[first_entry + index] = block[block_row * row_stride + index * column_stride];
      if (arrays->columns) arrays->columns[first_entry + index] = column * size + index;
    }
  }
  cursors[row] += size;
}

/* The rows come out sorted, because a row gets its mirrored blocks before its own. */
[[gnu::always_inline]] static inline void append_blocks(const BlockRows* rows, PetscInt size,
                                                        PetscInt* cursors, PetscScalar* mirrored,
                                                        const CsrArrays* arrays) {
  for (PetscInt row = 0; row < rows->block_row_count; ++row) {
    for (PetscInt block = rows->offsets[row]; block < rows->offsets[row + 1]; ++block) {
      const PetscInt column = rows->columns[block];
      const PetscScalar* values = rows->values + (size_t)block * size * size;
      /* NOLINTBEGIN(readability-suspicious-call-argument): this block is transposed. */
      if (rows->is_triangle && column > row)
        append_block(values, size, size, 1, column, row, cursors, arrays);
      /* NOLINTEND(readability-suspicious-call-argument) */
      /* MatMult() reads only the upper triangle of a diagonal block. */
      for (PetscInt entry = 0; rows->is_triangle && column == row && entry < size * size; ++entry)
        mirrored[entry] = values[PetscMax(entry, entry % size * size + entry / size)];
      append_block(rows->is_triangle && column == row ? mirrored : values, size, 1, size, row,
                   column, cursors, arrays);
    }
  }
}

static PetscErrorCode expand_blocks(const BlockRows* rows, const CsrArrays* arrays) {
  const PetscInt size = rows->block_size;
  PetscInt* cursors = nullptr;
  PetscScalar* mirrored = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscMalloc2(rows->block_row_count, &cursors, size * size, &mirrored));
  for (PetscInt row = 0; row < rows->block_row_count; ++row)
    cursors[row] = arrays->offsets[(size_t)row * size];
  /* The loops over a small block are several times faster with a constant size. */
  if (size == 2) {
    append_blocks(rows, 2, cursors, mirrored, arrays);
  } else if (size == 3) {
    append_blocks(rows, 3, cursors, mirrored, arrays);
  } else {
    append_blocks(rows, size, cursors, mirrored, arrays);
  }
  PetscCall(PetscFree2(cursors, mirrored));
  PetscFunctionReturn(0);
}

typedef struct {
  PetscCount count;
  PetscInt* rows;
  PetscInt* columns;
  PetscScalar* values;
} Triplets;

static void append_triplet(PetscInt row, PetscInt column, PetscScalar value, Triplets* triplets) {
  triplets->rows[triplets->count] = row;
  triplets->columns[triplets->count] = column;
  triplets->values[triplets->count++] = value;
}

static PetscErrorCode list_off_diagonal_entries(Mat blocked, PetscBool is_triangle,
                                                Triplets* triplets) {
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(blocked, &first_row, &end_row));
  PetscCall(MatGetRowUpperTriangular(blocked));
  for (PetscInt row = first_row; row < end_row; ++row) {
    PetscInt length = 0;
    const PetscInt* columns = nullptr;
    const PetscScalar* values = nullptr;
    PetscCall(MatGetRow(blocked, row, &length, &columns, &values));
    for (PetscInt index = 0; index < length; ++index) {
      if (columns[index] >= first_row && columns[index] < end_row) continue;
      append_triplet(row, columns[index], values[index], triplets);
      if (is_triangle) append_triplet(columns[index], row, values[index], triplets);
    }
    PetscCall(MatRestoreRow(blocked, row, &length, &columns, &values));
  }
  PetscCall(MatRestoreRowUpperTriangular(blocked));
  PetscFunctionReturn(0);
}

/* Creates a MATMPIAIJ with the entries of `blocked` that lie outside the ranks' diagonal blocks. */
static PetscErrorCode create_off_diagonal_matrix(Mat blocked, const BlockRows* rows,
                                                 Mat* off_diagonal) {
  const PetscInt size = rows->block_size;
  Triplets triplets = {};
  MatInfo info;
  PetscFunctionBeginUser;
  PetscCall(MatGetInfo(blocked, MAT_LOCAL, &info));
  const size_t capacity =
      2 * ((size_t)info.nz_used - (size_t)rows->offsets[rows->block_row_count] * size * size);
  PetscCall(PetscMalloc3(capacity, &triplets.rows, capacity, &triplets.columns, capacity,
                         &triplets.values));
  if (capacity > 0) PetscCall(list_off_diagonal_entries(blocked, rows->is_triangle, &triplets));
  PetscCall(MatCreate(PetscObjectComm((PetscObject)blocked), off_diagonal));
  PetscCall(MatSetSizes(*off_diagonal, rows->block_row_count * size, rows->block_row_count * size,
                        PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(*off_diagonal, MATMPIAIJ));
  PetscCall(MatSetPreallocationCOO(*off_diagonal, triplets.count, triplets.rows, triplets.columns));
  PetscCall(MatSetValuesCOO(*off_diagonal, triplets.values, INSERT_VALUES));
  PetscCall(PetscFree3(triplets.rows, triplets.columns, triplets.values));
  PetscFunctionReturn(0);
}

/* Allocates the arrays in one piece, which `*owner` frees. */
static PetscErrorCode allocate_arrays(PetscInt row_count, PetscInt entry_count, CsrArrays* arrays,
                                      PetscContainer* owner) {
  PetscFunctionBeginUser;
  PetscCall(PetscMalloc(
      entry_count * sizeof(PetscScalar) + ((size_t)entry_count + row_count + 1) * sizeof(PetscInt),
      &arrays->values));
  arrays->offsets = (PetscInt*)(arrays->values + entry_count);
  arrays->columns = arrays->offsets + row_count + 1;
  PetscCall(PetscContainerCreate(PETSC_COMM_SELF, owner));
  PetscCall(PetscContainerSetPointer(*owner, arrays->values));
#if PETSC_VERSION_GE(3, 23, 0)
  PetscCall(PetscContainerSetCtxDestroy(*owner, PetscCtxDestroyDefault));
#else
  PetscCall(PetscContainerSetUserDestroy(*owner, PetscContainerUserDestroyDefault));
#endif
  PetscFunctionReturn(0);
}

static PetscErrorCode create_diagonal_arrays(const BlockRows* rows, CsrArrays* arrays,
                                             PetscContainer* owner) {
  const PetscInt row_count = rows->block_row_count * rows->block_size;
  PetscInt* offsets = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscCalloc1(row_count + 1, &offsets));
  compute_row_offsets(rows, offsets);
  PetscCall(allocate_arrays(row_count, offsets[row_count], arrays, owner));
  PetscCall(PetscArraycpy(arrays->offsets, offsets, row_count + 1));
  PetscCall(PetscFree(offsets));
  PetscCall(expand_blocks(rows, arrays));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_off_diagonal_arrays(Mat blocked, const BlockRows* rows,
                                                 CsrArrays* arrays, PetscContainer* owner) {
  Mat off_diagonal = nullptr;
  LocalBlocks blocks;
  PetscFunctionBeginUser;
  PetscCall(create_off_diagonal_matrix(blocked, rows, &off_diagonal));
  PetscCall(get_local_blocks(off_diagonal, &blocks));
  const CsrView* view = &blocks.off_diagonal;
  const PetscInt entry_count = view->offsets[view->row_count];
  PetscCall(allocate_arrays(view->row_count, entry_count, arrays, owner));
  PetscCall(PetscArraycpy(arrays->offsets, view->offsets, view->row_count + 1));
  PetscCall(PetscArraycpy(arrays->values, view->values, entry_count));
  for (PetscInt entry = 0; entry < entry_count; ++entry)
    arrays->columns[entry] = blocks.global_columns[view->indices[entry]];
  PetscCall(restore_local_blocks(&blocks));
  PetscCall(MatDestroy(&off_diagonal));
  PetscFunctionReturn(0);
}

PetscErrorCode convert_blocked_to_aij(Mat blocked, Mat* aij) {
  static const char* const owner_keys[] = {"SolverAdvisorDiagonalArrays",
                                           "SolverAdvisorOffDiagonalArrays"};
  MPI_Comm comm = PetscObjectComm((PetscObject)blocked);
  BlockRows rows = {};
  CsrArrays diagonal = {};
  CsrArrays off_diagonal = {};
  PetscContainer owners[2] = {};
  PetscMPIInt rank_count = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(comm, &rank_count));
  PetscCall(get_block_rows(blocked, &rows));
  const PetscInt row_count = rows.block_row_count * rows.block_size;
  PetscCall(create_diagonal_arrays(&rows, &diagonal, &owners[0]));
  if (rank_count == 1) {
    PetscCall(MatCreateSeqAIJWithArrays(comm, row_count, row_count, diagonal.offsets,
                                        diagonal.columns, diagonal.values, aij));
  } else {
    PetscCall(create_off_diagonal_arrays(blocked, &rows, &off_diagonal, &owners[1]));
    PetscCall(MatCreateMPIAIJWithSplitArrays(comm, row_count, row_count, PETSC_DETERMINE,
                                             PETSC_DETERMINE, diagonal.offsets, diagonal.columns,
                                             diagonal.values, off_diagonal.offsets,
                                             off_diagonal.columns, off_diagonal.values, aij));
  }
  for (int index = 0; index < 2; ++index) {
    PetscCall(PetscObjectCompose((PetscObject)*aij, owner_keys[index], (PetscObject)owners[index]));
    PetscCall(PetscContainerDestroy(&owners[index]));
  }
  PetscCall(MatSetBlockSize(*aij, rows.block_size));
  PetscCall(MatPropagateSymmetryOptions(blocked, *aij));
  PetscCall(restore_block_rows(&rows));
  PetscFunctionReturn(0);
}

static PetscErrorCode copy_off_diagonal_values(Mat blocked, const BlockRows* rows,
                                               Mat destination) {
  Mat off_diagonal = nullptr;
  Mat source = nullptr;
  PetscFunctionBeginUser;
  PetscCall(create_off_diagonal_matrix(blocked, rows, &off_diagonal));
  PetscCall(MatMPIAIJGetSeqAIJ(off_diagonal, nullptr, &source, nullptr));
  PetscCall(MatCopy(source, destination, SAME_NONZERO_PATTERN));
  PetscCall(MatDestroy(&off_diagonal));
  PetscFunctionReturn(0);
}

PetscErrorCode copy_blocked_values(Mat blocked, Mat aij) {
  BlockRows rows = {};
  LocalBlocks blocks;
  CsrArrays arrays = {};
  PetscFunctionBeginUser;
  PetscCall(get_block_rows(blocked, &rows));
  PetscCall(get_local_blocks(aij, &blocks));
  arrays.offsets = (PetscInt*)blocks.diagonal.offsets;
  PetscCall(MatSeqAIJGetArray(blocks.diagonal_block, &arrays.values));
  PetscCall(expand_blocks(&rows, &arrays));
  PetscCall(MatSeqAIJRestoreArray(blocks.diagonal_block, &arrays.values));
  PetscCall(restore_local_blocks(&blocks));
  if (blocks.off_diagonal_block)
    PetscCall(copy_off_diagonal_values(blocked, &rows, blocks.off_diagonal_block));
  PetscCall(PetscObjectStateIncrease((PetscObject)aij));
  PetscCall(restore_block_rows(&rows));
  PetscFunctionReturn(0);
}

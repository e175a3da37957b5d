/* Sequential sparse matrices of small dense blocks. Their product is several times faster than that
 * of AIJ matrices, and PETSc has no product of BAIJ matrices. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_BLOCK_MATRIX_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_BLOCK_MATRIX_H

#include <petscsys.h>

static constexpr int kMaxBlockSize = 6;

/* Rows and columns are counted in blocks. A row's blocks are in any order, and each is row-major.
 */
typedef struct {
  int block_height;
  int block_width;
  PetscInt row_count;
  PetscInt column_count;
  PetscInt* offsets;
  PetscInt* columns;
  double* values;
} BlockMatrix;

static inline double* get_block(const BlockMatrix* matrix, PetscInt entry) {
  return matrix->values + (size_t)entry * matrix->block_height * matrix->block_width;
}

/* Allocates `offsets` with zeros, in a matrix whose dimensions are set. */
PetscErrorCode allocate_offsets(BlockMatrix* matrix);
/* Allocates `columns`, and `values` with zeros, for the `offsets` of `matrix`. */
PetscErrorCode allocate_entries(BlockMatrix* matrix);
PetscErrorCode destroy_block_matrix(BlockMatrix* matrix);

PetscErrorCode multiply_block_matrices(const BlockMatrix* left, const BlockMatrix* right,
                                       BlockMatrix* product);
/* Transposes the first `row_count` rows. */
PetscErrorCode transpose_block_matrix(const BlockMatrix* matrix, PetscInt row_count,
                                      BlockMatrix* transpose);

#endif

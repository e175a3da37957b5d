#include "blocks/block_matrix.h"

PetscErrorCode allocate_offsets(BlockMatrix* matrix) {
  return PetscCalloc1(matrix->row_count + 1, &matrix->offsets);
}

PetscErrorCode allocate_entries(BlockMatrix* matrix) {
  const size_t count = matrix->offsets[matrix->row_count];
  PetscFunctionBeginUser;
  /* The extra element keeps the pointers from being NULL. */
  PetscCall(PetscMalloc1(count + 1, &matrix->columns));
  PetscCall(PetscCalloc1(count * matrix->block_height * matrix->block_width + 1, &matrix->values));
  PetscFunctionReturn(0);
}

PetscErrorCode destroy_block_matrix(BlockMatrix* matrix) {
  PetscFunctionBeginUser;
  PetscCall(PetscFree(matrix->offsets));
  PetscCall(PetscFree(matrix->columns));
  PetscCall(PetscFree(matrix->values));
  PetscFunctionReturn(0);
}

/* `positions` is -1 for each column. */
static void count_product_entries(const BlockMatrix* left, const BlockMatrix* right,
                                  PetscInt* positions, PetscInt* offsets) {
  for (PetscInt row = 0; row < left->row_count; ++row) {
    PetscInt end = offsets[row];
    for (PetscInt entry = left->offsets[row]; entry < left->offsets[row + 1]; ++entry) {
      const PetscInt inner = left->columns[entry];
      for (PetscInt other = right->offsets[inner]; other < right->offsets[inner + 1]; ++other) {
        end += positions[right->columns[other]] != row;
        positions[right->columns[other]] = row;
      }
    }
    offsets[row + 1] = end;
  }
}

/* It is inlined, so that constant block dimensions unroll the loops. `positions` is -1 for each
 * column. */
[[gnu::always_inline]] static inline void accumulate_products(const BlockMatrix* left,
                                                              const BlockMatrix* right,
                                                              PetscInt* positions,
                                                              BlockMatrix* product, int height,
                                                              int depth, int width) {
  for (PetscInt row = 0; row < left->row_count; ++row) {
    const PetscInt start = product->offsets[row];
    PetscInt end = start;
    for (PetscInt entry = left->offsets[row]; entry < left->offsets[row + 1]; ++entry) {
      const double* restrict factor = left->values + (size_t)entry * height * depth;
      const PetscInt inner = left->columns[entry];
      for (PetscInt other = right->offsets[inner]; other < right->offsets[inner + 1]; ++other) {
        const PetscInt column = right->columns[other];
        if (positions[column] < start) product->columns[positions[column] = end++] = column;
        const double* restrict term = right->values + (size_t)other * depth * width;
        double* restrict sum = product->values + (size_t)positions[column] * height * width;
        for (int i = 0; i < height; ++i) {
#pragma omp simd
          for (int j = 0; j < width; ++j) {
            double value = sum[i * width + j];
            for (int k = 0; k < depth; ++k) value += factor[i * depth + k] * term[k * width + j];
            sum[i * width + j] = value;
          }
        }
      }
    }
  }
}

static void compute_product_entries(const BlockMatrix* left, const BlockMatrix* right,
                                    PetscInt* positions, BlockMatrix* product) {
  const int height = left->block_height;
  const int depth = left->block_width;
  const int width = right->block_width;
  /* The cases are those of elasticity in 2D and 3D, with one digit for each dimension. */
  switch (100 * height + 10 * depth + width) {
    case 223:
      accumulate_products(left, right, positions, product, 2, 2, 3);
      break;
    case 323:
      accumulate_products(left, right, positions, product, 3, 2, 3);
      break;
    case 333:
      accumulate_products(left, right, positions, product, 3, 3, 3);
      break;
    case 336:
      accumulate_products(left, right, positions, product, 3, 3, 6);
      break;
    case 636:
      accumulate_products(left, right, positions, product, 6, 3, 6);
      break;
    case 666:
      accumulate_products(left, right, positions, product, 6, 6, 6);
      break;
    default:
      accumulate_products(left, right, positions, product, height, depth, width);
  }
}

PetscErrorCode multiply_block_matrices(const BlockMatrix* left, const BlockMatrix* right,
                                       BlockMatrix* product) {
  PetscInt* positions = nullptr;
  PetscFunctionBeginUser;
  *product = (BlockMatrix){.block_height = left->block_height,
                           .block_width = right->block_width,
                           .row_count = left->row_count,
                           .column_count = right->column_count};
  PetscCall(allocate_offsets(product));
  PetscCall(PetscMalloc1(right->column_count, &positions));
  for (PetscInt column = 0; column < right->column_count; ++column) positions[column] = -1;
  count_product_entries(left, right, positions, product->offsets);
  PetscCall(allocate_entries(product));
  for (PetscInt column = 0; column < right->column_count; ++column) positions[column] = -1;
  compute_product_entries(left, right, positions, product);
  PetscCall(PetscFree(positions));
  PetscFunctionReturn(0);
}

PetscErrorCode transpose_block_matrix(const BlockMatrix* matrix, PetscInt row_count,
                                      BlockMatrix* transpose) {
  const int height = matrix->block_height;
  const int width = matrix->block_width;
  PetscInt* ends = nullptr;
  PetscFunctionBeginUser;
  *transpose = (BlockMatrix){.block_height = width,
                             .block_width = height,
                             .row_count = matrix->column_count,
                             .column_count = row_count};
  PetscCall(allocate_offsets(transpose));
  for (PetscInt entry = 0; entry < matrix->offsets[row_count]; ++entry)
    ++transpose->offsets[matrix->columns[entry] + 1];
  PetscCall(PetscMalloc1(transpose->row_count, &ends));
  for (PetscInt row = 0; row < transpose->row_count; ++row) {
    ends[row] = transpose->offsets[row];
    transpose->offsets[row + 1] += transpose->offsets[row];
  }
  PetscCall(allocate_entries(transpose));
  for (PetscInt row = 0; row < row_count; ++row) {
    for (PetscInt entry = matrix->offsets[row]; entry < matrix->offsets[row + 1]; ++entry) {
      const PetscInt position = ends[matrix->columns[entry]]++;
      const double* source = get_block(matrix, entry);
      double* destination = get_block(transpose, position);
      transpose->columns[position] = row;
      for (int i = 0; i < height; ++i) {
        for (int j = 0; j < width; ++j) destination[j * height + i] = source[i * width + j];
      }
    }
  }
  PetscCall(PetscFree(ends));
  PetscFunctionReturn(0);
}

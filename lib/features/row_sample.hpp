#pragma once

#include <cstdint>
#include <vector>

#include "features/matrix_statistics.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::features {

// A copy of sampled rows, whose selection does not depend on the storage of the matrix. Each rank
// holds its local rows, with global row and column indices.
struct RowSample {
  std::vector<std::int64_t> row_indices;
  sparse::CompressedStorage<std::int64_t> rows;
  // For each entry a_ij of `rows`, this holds a_jj.
  std::vector<double> diagonals;
};

[[nodiscard]] RowSample sample_rows(const sparse::Matrix& matrix,
                                    const MatrixStatistics& statistics);

}  // namespace solver_advisor::features

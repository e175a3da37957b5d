#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "base/communicator.hpp"
#include "features/entry_totals.hpp"
#include "platform/scratch_vector.hpp"
#include "sparse/distributed_part.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::features {

// Statistics from one pass over a square matrix. They describe the full matrix for any storage. On
// multiple ranks, the arrays cover the local rows and the totals are global.
struct MatrixStatistics {
  base::Communicator communicator;
  std::int64_t first_row = 0;
  std::int64_t row_count = 0;
  double max_magnitude = 0;
  // These hold the entries a_ij outside the diagonal block and the corresponding a_jj. Both are
  // empty for a matrix that is not distributed.
  sparse::CompressedView<std::int64_t> off_diagonal_block;
  std::vector<double> ghost_diagonals;
  platform::ScratchVector<double> diagonal;
  // These sum the off-diagonal magnitudes. A sum below the rounding error of the diagonal entry
  // becomes 0.
  platform::ScratchVector<double> row_sums;
  platform::ScratchVector<double> column_sums;
  TriangleTotals lower;
  TriangleTotals upper;
  PairTotals pairs;
  std::int64_t stored_diagonal_count = 0;
  std::int64_t max_row_length = 0;
  std::int64_t one_count = 0;
  std::int64_t positive_count = 0;
  double frobenius_norm = 0;
};

[[nodiscard]] MatrixStatistics compute_matrix_statistics(const sparse::Matrix& matrix);
// Collective. `diagonal_block` must be in full CSR storage, and `part` must outlive the result.
[[nodiscard]] MatrixStatistics compute_matrix_statistics(const sparse::Matrix& diagonal_block,
                                                         const sparse::DistributedPart& part);

// Returns the factor for a row and its column that scales their diagonal entry to magnitude 1. If
// `diagonal` is negligible, `off_diagonal_sum` replaces it.
[[nodiscard]] inline double compute_equilibration_scale(double diagonal, double off_diagonal_sum) {
  const double magnitude =
      std::abs(diagonal) > 1e-3 * off_diagonal_sum ? std::abs(diagonal) : off_diagonal_sum;
  return 1 / std::sqrt(magnitude > 0 ? magnitude : 1);
}

// Returns the power of two that scales `magnitude` to about 1, so that squares neither overflow nor
// underflow.
[[nodiscard]] double compute_unit_scale(double magnitude);

}  // namespace solver_advisor::features

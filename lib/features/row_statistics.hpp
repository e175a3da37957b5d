#pragma once

#include <cmath>
#include <vector>

#include "sparse/matrix.hpp"

// Exact per-row statistics of a square matrix. Only the diagnoses use them.
namespace solver_advisor::features {

// The values refer to the matrix multiplied by compute_unit_scale().
struct RowStatistics {
  double diagonal = 0;
  // These four members exclude the diagonal entry.
  double off_diagonal_sum = 0;
  double magnitude_sum = 0;
  double square_sum = 0;
  double nonzero_count = 0;

  [[nodiscard]] bool has_only_diagonal() const { return magnitude_sum == 0; }
  [[nodiscard]] bool is_penalty() const {
    return magnitude_sum > 0 && std::abs(diagonal) > 1e10 * magnitude_sum;
  }
  [[nodiscard]] double get_one_norm() const { return std::abs(diagonal) + magnitude_sum; }
  // Returns 1 if all off-diagonal nonzeros have the same magnitude, and less otherwise.
  [[nodiscard]] double get_coupling_evenness() const {
    return magnitude_sum * magnitude_sum / (nonzero_count * square_sum);
  }
  [[nodiscard]] double get_relative_sum() const {
    return std::abs(diagonal + off_diagonal_sum) / get_one_norm();
  }
};

[[nodiscard]] std::vector<RowStatistics> compute_row_statistics(const sparse::Matrix& matrix,
                                                                bool transposed = false);

// Estimates |B - B'| / |B| from sampled off-diagonal entries. B is A with its rows scaled to a unit
// diagonal, so the result is invariant under row scaling. The matrix must be stored in full and
// have a nonzero diagonal.
[[nodiscard]] double estimate_scaled_asymmetry(const sparse::Matrix& matrix,
                                               const std::vector<RowStatistics>& rows);

// Tests x'Ay = y'Ax for random x and y that are zero in rows without off-diagonal nonzeros.
[[nodiscard]] bool is_symmetric_except_dirichlet_rows(const sparse::Matrix& matrix,
                                                      const std::vector<RowStatistics>& rows);

}  // namespace solver_advisor::features

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sparse/matrix.hpp"

namespace solver_advisor::sparse {

// Returns the 1-norm of each row.
[[nodiscard]] std::vector<double> compute_row_norms(const Matrix& matrix);

struct Residuals {
  // The relative residual norm |b - Ax| / |b|.
  double unscaled;
  // The relative residual norm after dividing each row by its 1-norm, so that penalty rows do not
  // dominate it.
  double row_scaled;
};

// Computes true residuals for one matrix, independently of the solver. The matrix must outlive the
// evaluator.
class ResidualEvaluator {
 public:
  explicit ResidualEvaluator(const Matrix& matrix);

  // Draws each entry uniformly from [0, |A|_inf], as in Yeom et al. (2016), section III-C.
  [[nodiscard]] std::vector<double> make_random_rhs(std::uint64_t seed) const;
  [[nodiscard]] Residuals compute_residuals(std::span<const double> x,
                                            std::span<const double> b) const;

 private:
  const Matrix& matrix_;
  std::vector<double> row_norms_;
};

}  // namespace solver_advisor::sparse

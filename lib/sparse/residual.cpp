#include "sparse/residual.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/random.hpp"

namespace solver_advisor::sparse {
namespace {

Eigen::Map<const Eigen::ArrayXd> to_array(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

double compute_norm_ratio(const Eigen::ArrayXd& residual, const Eigen::ArrayXd& b) {
  if (!residual.allFinite()) return HUGE_VAL;
  const double norm = residual.matrix().stableNorm();
  return norm == 0 ? 0 : norm / b.matrix().stableNorm();
}

}  // namespace

std::vector<double> compute_row_norms(const Matrix& matrix) {
  std::vector<double> row_norms(matrix.get_row_count());
  for_each_entry(matrix, [&](std::int64_t row, std::int64_t /*column*/, double value) {
    row_norms[row] += std::abs(value);
  });
  return row_norms;
}

ResidualEvaluator::ResidualEvaluator(const Matrix& matrix)
    : matrix_(matrix), row_norms_(compute_row_norms(matrix)) {}

std::vector<double> ResidualEvaluator::make_random_rhs(std::uint64_t seed) const {
  const double infinity_norm = to_array(row_norms_).maxCoeff();
  base::Random random(seed);
  std::vector<double> b(row_norms_.size());
  std::ranges::generate(b, [&] { return random.draw_uniform(0, infinity_norm); });
  return b;
}

Residuals ResidualEvaluator::compute_residuals(std::span<const double> x,
                                               std::span<const double> b) const {
  std::vector<double> ax(b.size());
  multiply_vector(matrix_, x, ax);
  const Eigen::ArrayXd residual = to_array(b) - to_array(ax);
  const Eigen::ArrayXd scales = (to_array(row_norms_) > 0).select(to_array(row_norms_), 1.0);
  return {compute_norm_ratio(residual, to_array(b)),
          compute_norm_ratio(residual / scales, to_array(b) / scales)};
}

}  // namespace solver_advisor::sparse

#include "solve/solution_verifier.hpp"

#include <algorithm>

namespace solver_advisor::solve {

void SolutionVerifier::MatrixOperator::multiply_vector(const double* x, double* y) {
  const auto row_count = static_cast<std::size_t>(matrix_.get_row_count());
  sparse::multiply_vector(matrix_, {x, row_count}, {y, row_count});
}

bool SolutionVerifier::MatrixOperator::get_row_norms(double* norms) {
  std::ranges::copy(sparse::compute_row_norms(matrix_), norms);
  return true;
}

bool SolutionVerifier::MatrixOperator::get_diagonal(double* diagonal) {
  std::fill_n(diagonal, matrix_.get_row_count(), 0);
  sparse::for_each_entry(matrix_, [&](auto row, auto column, double value) {
    if (row == column) diagonal[row] = value;
  });
  return true;
}

bool SolutionVerifier::verify_solution(std::span<const double> b, std::span<const double> x,
                                       double rtol) {
  x_.assign_range(x);
  iterate_.begin_solve(b, x_, {});
  criterion_ = iterate_.make_criterion(rtol, 0);
  const Norms& norms = iterate_.get_norms();
  const bool meets_target = norms.unscaled <= criterion_.get_target();
  if (meets_target && !criterion_.meets_scaled_target(norms))
    criterion_.set_rounding(iterate_.estimate_rounding());
  needs_scaled_correction_ = meets_target && !criterion_.meets_relaxed_scaled_target(norms);
  return meets_target && !needs_scaled_correction_;
}

CorrectionSystem SolutionVerifier::make_scaled_correction_system() {
  criterion_.tighten_scaled_target(iterate_.get_norms());
  return iterate_.make_scaled_correction_system(criterion_);
}

}  // namespace solver_advisor::solve

#include "ml/nnls.hpp"

#include <cmath>

#include "base/error.hpp"

namespace solver_advisor::ml {

using Eigen::VectorXd;

// Michelot's algorithm increases a threshold until the parts of the entries above it sum to
// `bound`.
VectorXd project_onto_bounded_simplex(const VectorXd& point, double bound) {
  double threshold = 0;
  for (;;) {
    const auto is_above_threshold = point.array() > threshold;
    const double excess = is_above_threshold.select(point.array() - threshold, 0.0).sum() - bound;
    const double next_threshold =
        excess > 0 ? threshold + excess / static_cast<double>(is_above_threshold.count()) : 0;
    if (next_threshold <= threshold) return (point.array() - threshold).max(0.0);
    threshold = next_threshold;
  }
}

NnlsSummary solve_nnls(const Eigen::MatrixXd& a, const VectorXd& b, const VectorXd& initial_guess,
                       const NnlsOptions& options) {
  if (a.rows() != b.size() || a.cols() != initial_guess.size()) {
    base::throw_error(
        base::ErrorCode::invalid_argument,
        "solve_nnls: `a` is {} x {}, but `b` has {} entries and `initial_guess` has {}.", a.rows(),
        a.cols(), b.size(), initial_guess.size());
  }
  NnlsSummary summary{.x = project_onto_bounded_simplex(initial_guess, options.l1_bound)};
  // |A|_F^2 bounds the gradient's Lipschitz constant, so its inverse is a stable step size.
  const double lipschitz_constant = a.squaredNorm();
  const double absolute_tolerance = options.tolerance * a.transpose().lazyProduct(b).norm();
  summary.converged = lipschitz_constant == 0;
  VectorXd lookahead = summary.x;
  double steps_since_restart = 0;
  while (!summary.converged && summary.iteration_count < options.max_iterations) {
    const VectorXd residual = a.lazyProduct(lookahead) - b;
    const VectorXd next_x = project_onto_bounded_simplex(
        lookahead - a.transpose().lazyProduct(residual) / lipschitz_constant, options.l1_bound);
    summary.converged = lipschitz_constant * (lookahead - next_x).norm() <= absolute_tolerance;
    // Adaptive restart: Nesterov's momentum is reset whenever it is an ascent direction.
    steps_since_restart =
        (lookahead - next_x).dot(next_x - summary.x) > 0 ? 0 : steps_since_restart + 1;
    lookahead = next_x + steps_since_restart / (steps_since_restart + 3) * (next_x - summary.x);
    summary.x = next_x;
    ++summary.iteration_count;
  }
  return summary;
}

}  // namespace solver_advisor::ml

#pragma once

#include <Eigen/Core>

namespace solver_advisor::ml {

struct NnlsOptions {
  // This bound on |x|_1 is delta in equation 8 of Yeom et al. (2016).
  double l1_bound = 1;
  // The solver stops when the projected gradient's norm is at most tolerance * |A'b|.
  double tolerance = 1e-6;
  int max_iterations = 500;
};

struct NnlsSummary {
  Eigen::VectorXd x;
  int iteration_count = 0;
  bool converged = false;
};

// Returns the Euclidean projection of `point` onto {x : x >= 0, sum(x) <= bound}.
[[nodiscard]] Eigen::VectorXd project_onto_bounded_simplex(const Eigen::VectorXd& point,
                                                           double bound);

// Minimises |Ax - b| over x >= 0, |x|_1 <= l1_bound by accelerated projected gradient. x is
// feasible even without convergence. Throws if the dimensions do not match.
[[nodiscard]] NnlsSummary solve_nnls(const Eigen::MatrixXd& a, const Eigen::VectorXd& b,
                                     const Eigen::VectorXd& initial_guess,
                                     const NnlsOptions& options = {});

}  // namespace solver_advisor::ml

#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <functional>
#include <vector>

namespace solver_advisor::features {

// A magnitude, weighted by the fraction of the eigenvalues or singular values that it represents.
struct SpectralPoint {
  double magnitude;
  double weight;
};

// The points are sorted by descending magnitude.
using Spectrum = std::vector<SpectralPoint>;

using Operator = std::function<Eigen::VectorXd(const Eigen::VectorXd&)>;

[[nodiscard]] Spectrum compute_dense_eigenvalues(const Eigen::MatrixXd& matrix);
[[nodiscard]] Spectrum compute_dense_symmetric_eigenvalues(const Eigen::MatrixXd& matrix);

// Solves a x = lambda b x, for symmetric `a` and positive definite `b`.
[[nodiscard]] double compute_min_generalised_eigenvalue(const Eigen::MatrixXd& a,
                                                        const Eigen::MatrixXd& b);

// Returns the Ritz values of a symmetric operator, with the weights of stochastic Lanczos
// quadrature.
[[nodiscard]] Spectrum run_lanczos(const Operator& apply_operator, Eigen::Index size,
                                   Eigen::Index max_iteration_count, std::uint64_t seed);
// Returns the Ritz values of a general operator. Only the extremal ones are accurate.
[[nodiscard]] Spectrum run_arnoldi(const Operator& apply_operator, Eigen::Index size,
                                   Eigen::Index max_iteration_count);

}  // namespace solver_advisor::features

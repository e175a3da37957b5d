#include "features/spectrum.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "base/random.hpp"

namespace solver_advisor::features {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// A basis vector whose relative norm is below this tolerance indicates an invariant Krylov
// subspace.
constexpr double kBreakdownTolerance = 1e-10;

Spectrum make_sorted_spectrum(const VectorXd& magnitudes, const VectorXd& weights) {
  Spectrum spectrum;
  for (Index i = 0; i < magnitudes.size(); ++i) spectrum.push_back({magnitudes[i], weights[i]});
  std::ranges::stable_sort(spectrum, std::greater(), &SpectralPoint::magnitude);
  return spectrum;
}

Spectrum make_uniform_spectrum(const VectorXd& magnitudes) {
  return make_sorted_spectrum(
      magnitudes,
      VectorXd::Constant(magnitudes.size(), 1 / static_cast<double>(magnitudes.size())));
}

VectorXd make_rademacher_vector(Index size, std::uint64_t seed) {
  base::Random random(seed);
  VectorXd signs(size);
  for (double& sign : signs) sign = random.draw_uniform() < 0.5 ? -1 : 1;
  return signs.normalized();
}

}  // namespace

Spectrum compute_dense_eigenvalues(const MatrixXd& matrix) {
  return make_uniform_spectrum(
      Eigen::EigenSolver<MatrixXd>(matrix, false).eigenvalues().cwiseAbs());
}

Spectrum compute_dense_symmetric_eigenvalues(const MatrixXd& matrix) {
  return make_uniform_spectrum(
      Eigen::SelfAdjointEigenSolver<MatrixXd>(matrix, Eigen::EigenvaluesOnly)
          .eigenvalues()
          .cwiseAbs());
}

double compute_min_generalised_eigenvalue(const MatrixXd& a, const MatrixXd& b) {
  return Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd>(a, b, Eigen::EigenvaluesOnly)
      .eigenvalues()[0];
}

// Omits reorthogonalisation and stores three vectors. Spurious copies of a converged Ritz value
// divide its weight, so the quadrature remains valid.
Spectrum run_lanczos(const Operator& apply_operator, Index size, Index max_iteration_count,
                     std::uint64_t seed) {
  VectorXd diagonal(max_iteration_count);
  VectorXd subdiagonal = VectorXd::Zero(max_iteration_count + 1);
  VectorXd previous = VectorXd::Zero(size);
  VectorXd current = make_rademacher_vector(size, seed);
  Index iteration = 0;
  while (iteration < max_iteration_count) {
    VectorXd next = apply_operator(current) - subdiagonal[iteration] * previous;
    diagonal[iteration] = next.dot(current);
    next -= diagonal[iteration] * current;
    const double norm = next.norm();
    const double row_norm = std::abs(diagonal[iteration]) + subdiagonal[iteration];
    subdiagonal[++iteration] = norm;
    if (!(norm > kBreakdownTolerance * row_norm)) break;
    previous.swap(current);
    current = next / norm;
  }
  // computeFromTridiagonal() does not scale its input.
  const double scale =
      std::max(subdiagonal.maxCoeff(), diagonal.head(iteration).cwiseAbs().maxCoeff());
  if (!(scale > 0)) return {{0, 1}};
  Eigen::SelfAdjointEigenSolver<MatrixXd> solver;
  solver.computeFromTridiagonal(diagonal.head(iteration) / scale,
                                subdiagonal.segment(1, iteration - 1) / scale);
  return make_sorted_spectrum(scale * solver.eigenvalues().cwiseAbs(),
                              solver.eigenvectors().row(0).transpose().cwiseAbs2());
}

Spectrum run_arnoldi(const Operator& apply_operator, Index size, Index max_iteration_count) {
  MatrixXd basis(size, max_iteration_count + 1);
  MatrixXd hessenberg = MatrixXd::Zero(max_iteration_count + 1, max_iteration_count);
  basis.col(0) = make_rademacher_vector(size, 1);
  Index iteration = 0;
  while (iteration < max_iteration_count) {
    VectorXd next = apply_operator(basis.col(iteration));
    const double initial_norm = next.norm();
    for (Index row = 0; row <= iteration; ++row) {
      hessenberg(row, iteration) = next.dot(basis.col(row));
      next -= hessenberg(row, iteration) * basis.col(row);
    }
    const double norm = hessenberg(iteration + 1, iteration) = next.norm();
    ++iteration;
    if (!(norm > kBreakdownTolerance * initial_norm)) break;
    basis.col(iteration) = next / norm;
  }
  return compute_dense_eigenvalues(hessenberg.topLeftCorner(iteration, iteration));
}

}  // namespace solver_advisor::features

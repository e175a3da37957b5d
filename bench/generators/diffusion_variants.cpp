#include "diffusion_variants.hpp"

#include <cmath>

namespace solver_advisor::bench {
namespace {

using Eigen::Index;

Eigen::VectorXd compute_row_sums(const Operator& matrix) {
  return matrix * Eigen::VectorXd::Ones(matrix.cols());
}

// Returns 1 for rows adjacent to the Dirichlet boundary, and 0 for the others.
Eigen::ArrayXd compute_boundary_mask(const Operator& diffusion) {
  return (compute_row_sums(diffusion).array().abs() > 1e-9 * diffusion.diagonal().array())
      .cast<double>();
}

Operator to_diagonal_matrix(const Eigen::ArrayXd& values) {
  return make_diagonal(values.size(), [&](Index row) { return values[row]; });
}

}  // namespace

Operator make_pure_neumann(const Operator& diffusion) {
  const Operator couplings = diffusion - to_diagonal_matrix(diffusion.diagonal());
  return couplings - to_diagonal_matrix(compute_row_sums(couplings));
}

Operator add_mean_constraint(const Operator& diffusion, base::Random& random) {
  const double weight = diffusion.diagonal().mean() * random.draw_log_uniform(1e-4, 1);
  const Operator mean = Eigen::RowVectorXd::Constant(diffusion.cols(), weight).sparseView();
  return make_block_matrix(
      {{make_pure_neumann(diffusion), make_transpose(mean)}, {mean, Operator()}});
}

Operator impose_identity_rows(const Operator& diffusion, base::Random& random) {
  const Eigen::ArrayXd boundary_mask = compute_boundary_mask(diffusion);
  Operator matrix = Operator(to_diagonal_matrix(1 - boundary_mask) * diffusion) +
                    to_diagonal_matrix(boundary_mask);
  // MatZeroRows() keeps the pattern only with MAT_KEEP_NONZERO_PATTERN.
  if (random.draw_bernoulli(0.5)) matrix.prune(0.0);
  return matrix;
}

Operator impose_penalty_rows(const Operator& diffusion, base::Random& random) {
  return make_pure_neumann(diffusion) +
         to_diagonal_matrix(random.draw_element({1e20, 1e30}) * compute_boundary_mask(diffusion));
}

Operator scale_row_blocks(const Operator& diffusion, base::Random& random) {
  const double max_scale = random.draw_log_uniform(1e4, 1e6);
  const auto block_row_count =
      static_cast<Index>(random.draw_log_uniform(1, static_cast<double>(diffusion.rows()) / 30));
  double scale = 1;
  return make_diagonal(diffusion.rows(),
                       [&](Index row) {
                         if (row % block_row_count == 0)
                           scale = random.draw_log_uniform(1 / max_scale, max_scale);
                         return scale;
                       }) *
         diffusion;
}

Operator make_interior_point_system(const Operator& hessian, base::Random& random) {
  const Index unknown_count = hessian.rows();
  const auto constraint_count =
      static_cast<Index>(static_cast<double>(unknown_count) * random.draw_uniform(0.2, 0.7)) + 1;
  const int coupling_count = random.draw_integer(1, 5);
  const double max_distance = random.draw_log_uniform(5, 300);
  const double max_barrier_weight = random.draw_log_uniform(10, 1e5);
  const double hessian_weight = random.draw_bernoulli(0.5) ? 1 : 0;
  const double regularisation =
      random.draw_bernoulli(0.5) ? random.draw_log_uniform(1e-8, 1e-2) : 0;
  std::vector<Eigen::Triplet<double>> entries;
  for (Index row = 0; row < constraint_count; ++row) {
    const Index pivot_column = row * (unknown_count - 1) / constraint_count;
    entries.emplace_back(row, pivot_column, 2);
    for (int coupling = 0; coupling < coupling_count; ++coupling) {
      entries.emplace_back(
          row,
          (pivot_column + static_cast<Index>(random.draw_log_uniform(1, max_distance))) %
              unknown_count,
          random.draw_uniform(-1, 1));
    }
  }
  Operator constraints(constraint_count, unknown_count);
  constraints.setFromTriplets(entries.begin(), entries.end());
  Operator primal_block =
      hessian_weight * hessian + make_diagonal(unknown_count, [&](Index /*row*/) {
        return random.draw_log_uniform(1 / max_barrier_weight, max_barrier_weight);
      });
  primal_block.prune(0.0);
  return make_block_matrix(
      {{primal_block, make_transpose(constraints)},
       {constraints, Operator(-regularisation * make_identity(constraint_count))}});
}

}  // namespace solver_advisor::bench

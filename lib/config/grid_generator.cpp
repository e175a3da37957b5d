#include "config/grid_generator.hpp"

#include <algorithm>
#include <cmath>

namespace solver_advisor::config {
namespace {

using enum features::Feature;

// Returns whether the matrix shows a property for which coarse grids cannot represent the error.
bool is_unsuited_to_grids(const features::Features& features, const ProblemContext& context) {
  const bool has_mixed_signs =
      std::max(features[positive_diagonal_share], features[negative_diagonal_share]) < 0.9;
  // This is a Helmholtz shift, in units of about the lowest eigenvalue.
  const double relative_shift = std::pow(10, features[row_sum_excess]) *
                                std::pow(std::ranges::max(context.grid_shape), 2) / 2.5;
  // A one-way coupling of two fields also gives negative Ritz values, but does not slow the cycle.
  const bool is_indefinite =
      (features::is_symmetric(features) && features::is_known_indefinite(features)) ||
      (features[deficit_share] > 0.3 && relative_shift > 10);
  // The multigrid itself rescales the rows of a scalar problem.
  const bool has_scaled_rows = features[asymmetry] > 0.1 && features[row_scale_spread] > 1.5 &&
                               count_unknowns_per_node(features, context) > 1;
  // With many couplings missing, adjacent nodes can be far apart in the graph.
  const double neighbour_count =
      (features[mean_row_nonzeros] - 1) / std::max(1 - features[decoupled_share], 0.01);
  const bool lacks_couplings = neighbour_count < (context.grid_shape[2] > 2 ? 4 : 3);
  return has_mixed_signs || is_indefinite || has_scaled_rows || lacks_couplings;
}

}  // namespace

bool has_multigrid_shape(const ProblemContext& context) {
  const auto& [x_size, y_size, z_size] = context.grid_shape;
  return x_size >= 4 && y_size * z_size > 1;
}

double count_unknowns_per_node(const features::Features& features, const ProblemContext& context) {
  const auto& [x_size, y_size, z_size] = context.grid_shape;
  return std::ceil(features[features::Feature::rows] /
                   static_cast<double>(x_size * y_size * z_size));
}

void GridGenerator::generate_candidates(const GeneratorInput& input,
                                        GeneratorOutput& output) const {
  const features::Features& features = input.features;
  if (!has_multigrid_shape(input.context) || features[rows] < kMinGridRowCount) return;
  const double unknown_count = count_unknowns_per_node(features, input.context);
  // Longer rows, as of a fourth-order equation, couple nodes that are not adjacent.
  if (unknown_count > kMaxGridBlockSize || features[zero_diagonal_share] > 0 ||
      features[mean_row_nonzeros] > unknown_count * (input.context.grid_shape[2] > 1 ? 27 : 9) ||
      is_unsuited_to_grids(features, input.context))
    return;
  output.configs.push_back({.id = "grid:cg",
                            .krylov_method = "cg",
                            .preconditioner = std::string(kGridMultigrid),
                            .parameters = {{"ksp_norm_type", "unpreconditioned"}}});
  // Single precision needs a flexible method. With short rows, the basis of FGMRES costs more than
  // the iterations that it saves.
  const std::string method = unknown_count == 1 ? "fbcgs" : "fgmres";
  output.configs.push_back({.id = "grid:" + method,
                            .krylov_method = method,
                            .preconditioner = std::string(kGridMultigrid)});
}

}  // namespace solver_advisor::config

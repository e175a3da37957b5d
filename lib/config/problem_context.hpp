#pragma once

#include <array>
#include <cstdint>

#include "sparse/linear_system.hpp"

namespace solver_advisor::config {

// The application's description of a problem, beyond the matrix entries. Zero means unknown.
struct ProblemContext {
  // The global number of nodes in each direction of a structured grid.
  std::array<std::int64_t, 3> grid_shape{};
  std::array<bool, 3> is_periodic{};
  // This rank's box of nodes, whose rows are ordered with the first direction fastest. If the shape
  // is zero on all ranks, the global rows have that order.
  std::array<std::int64_t, 3> local_grid_start{};
  std::array<std::int64_t, 3> local_grid_shape{};
  // The number of interleaved unknowns per node.
  std::int64_t block_size = 0;
  std::int64_t field_count = 0;
  std::int64_t null_space_dimension = 0;
  std::int64_t near_null_space_dimension = 0;
  // The number of coordinates that the application has for each node.
  std::int64_t coordinate_dimension = 0;
  // The number of nested meshes, including the finest.
  std::int64_t mesh_level_count = 0;
  // The highest polynomial degree of the finite elements.
  std::int64_t element_degree = 0;
  // The number of rows of a saddle-point system's constraint, such as the pressure rows.
  std::int64_t constraint_row_count = 0;
  // For the block without the constraint, a typical interior row's |sum| / |diagonal entry|. It is
  // near 0 for Stokes flow and near 1 for Darcy flow.
  double primal_mass_ratio = 0;
  // Whether the application has the gradient from nodal to edge elements.
  bool has_discrete_gradient = false;
  // Whether the matrix has only some of the grid's unknowns, as in a variational inequality.
  bool is_grid_reduced = false;
  // Whether the operator differs from the matrix that the preconditioner is built from.
  bool has_separate_preconditioning_matrix = false;
  // The Advisor copies these two members from the request.
  int rank_count = 0;
  double expected_solve_count = 0;

  bool operator==(const ProblemContext&) const = default;
};

// Returns the context of a system that was read from a file.
[[nodiscard]] ProblemContext make_problem_context(const sparse::LinearSystem& system);
[[nodiscard]] sparse::Discretisation get_discretisation(const ProblemContext& context);
// A file has no coarse meshes, so a configuration that needs them cannot run on its system.
[[nodiscard]] ProblemContext remove_mesh_hierarchy(ProblemContext context);

// Replaces the trailing zeros of a nonzero shape by 1.
void complete_grid_shapes(ProblemContext& context);
// Throws if a count that require_consistent() does not bound from below is negative.
void require_non_negative(const ProblemContext& context);
// Throws unless `context` suits a matrix with `row_count` global rows. It ignores the local box.
void require_consistent(const ProblemContext& context, std::int64_t row_count);
// Throws unless the local box is inside the grid and has `local_row_count` rows. `context` must
// have passed require_consistent().
void require_consistent_local_box(const ProblemContext& context, std::int64_t row_count,
                                  std::int64_t local_row_count);

}  // namespace solver_advisor::config

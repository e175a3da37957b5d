#include "config/problem_context.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace solver_advisor::config {

using base::ErrorCode;
using base::throw_error;

ProblemContext make_problem_context(const sparse::LinearSystem& system) {
  const sparse::SystemAttachments& attachments = system.attachments;
  const sparse::Discretisation& discretisation = attachments.discretisation;
  const std::int64_t row_count = std::max<std::int64_t>(1, system.matrix.get_row_count());
  return {.grid_shape = discretisation.grid_shape,
          .is_periodic = discretisation.is_periodic,
          .block_size = attachments.block_size,
          .field_count = attachments.fields.empty() ? 0 : 1 + std::ranges::max(attachments.fields),
          .null_space_dimension = std::ssize(attachments.null_space) / row_count,
          .near_null_space_dimension = std::ssize(attachments.near_null_space) / row_count,
          .coordinate_dimension = discretisation.coordinate_dimension,
          .mesh_level_count = discretisation.mesh_level_count,
          .element_degree = discretisation.element_degree,
          .constraint_row_count = discretisation.constraint_row_count,
          .primal_mass_ratio = discretisation.primal_mass_ratio,
          .has_separate_preconditioning_matrix = attachments.separate_operator.has_value()};
}

sparse::Discretisation get_discretisation(const ProblemContext& context) {
  return {.grid_shape = context.grid_shape,
          .is_periodic = context.is_periodic,
          .coordinate_dimension = context.coordinate_dimension,
          .mesh_level_count = context.mesh_level_count,
          .element_degree = context.element_degree,
          .constraint_row_count = context.constraint_row_count,
          .primal_mass_ratio = context.primal_mass_ratio};
}

ProblemContext remove_mesh_hierarchy(ProblemContext context) {
  context.mesh_level_count = 0;
  return context;
}

void complete_grid_shapes(ProblemContext& context) {
  for (auto* const shape : {&context.grid_shape, &context.local_grid_shape}) {
    if (shape->front() == 0) continue;
    for (std::size_t axis = 2; (*shape)[axis] == 0; --axis) (*shape)[axis] = 1;
  }
}

void require_non_negative(const ProblemContext& context) {
  for (const auto& [name, count] :
       {std::pair("grid_shape", std::ranges::min(context.grid_shape)),
        {"local_grid_start", std::ranges::min(context.local_grid_start)},
        {"local_grid_shape", std::ranges::min(context.local_grid_shape)},
        {"block_size", context.block_size},
        {"field_count", context.field_count},
        {"null_space_dimension", context.null_space_dimension},
        {"near_null_space_dimension", context.near_null_space_dimension}}) {
    if (count < 0)
      throw_error(ErrorCode::invalid_argument, "`{}` holds {}, but must be at least 0.", name,
                  count);
  }
}

void require_consistent(const ProblemContext& context, std::int64_t row_count) {
  if (context.block_size > 0 && row_count % context.block_size != 0) {
    throw_error(ErrorCode::invalid_argument,
                "`block_size` is {}, but must divide the row count {}.", context.block_size,
                row_count);
  }
  if (context.null_space_dimension > row_count) {
    throw_error(ErrorCode::invalid_argument,
                "`null_space_dimension` is {}, but must not exceed the row count {}.",
                context.null_space_dimension, row_count);
  }
  sparse::require_consistent(get_discretisation(context), row_count, context.block_size);
}

void require_consistent_local_box(const ProblemContext& context, std::int64_t row_count,
                                  std::int64_t local_row_count) {
  const auto& shape = context.local_grid_shape;
  std::int64_t box_row_count = row_count;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t start = context.local_grid_start[axis];
    const std::int64_t grid_extent = context.grid_shape[axis];
    if (grid_extent == 0 || shape[axis] > grid_extent - start) {
      throw_error(ErrorCode::invalid_argument,
                  "the local box is outside the grid: `local_grid_start[{0}]` is {1} and "
                  "`local_grid_shape[{0}]` is {2}, but `grid_shape[{0}]` is {3}.",
                  axis, start, shape[axis], grid_extent);
    }
    box_row_count = box_row_count / grid_extent * shape[axis];
  }
  if (box_row_count != local_row_count) {
    throw_error(ErrorCode::invalid_argument,
                "`local_grid_shape` is {} x {} x {}, which implies {} local rows, but the matrix "
                "has {}.",
                shape[0], shape[1], shape[2], box_row_count, local_row_count);
  }
}

}  // namespace solver_advisor::config

#include "sparse/linear_system.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include "base/error.hpp"

namespace solver_advisor::sparse {
namespace {

using base::ErrorCode;
using base::throw_error;

void require_finite(std::string_view name, std::span<const double> values) {
  const auto invalid =
      std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
  if (invalid == values.end()) return;
  throw_error(ErrorCode::invalid_matrix, "{} holds {} at 0-based index {}, but must be finite.",
              name, *invalid, invalid - values.begin());
}

void require_row_count(std::string_view name, std::int64_t size, std::int64_t row_count) {
  if (size == row_count) return;
  throw_error(ErrorCode::invalid_matrix, "{} has {} entries, but the matrix has {} rows.", name,
              size, row_count);
}

void validate_vector(std::string_view name, std::span<const double> values,
                     std::int64_t row_count) {
  require_row_count(name, std::ssize(values), row_count);
  require_finite(name, values);
}

void validate_basis(std::string_view name, std::span<const double> values, std::int64_t row_count) {
  if (std::ssize(values) % row_count != 0) {
    throw_error(ErrorCode::invalid_matrix,
                "{} has {} entries, which is not a multiple of the row count {}.", name,
                values.size(), row_count);
  }
  require_finite(name, values);
}

void validate_fields(std::span<const std::int32_t> fields, std::int64_t row_count) {
  constexpr std::int32_t kMaxFieldIndex = 999;
  if (fields.empty()) return;
  require_row_count("the array of field indices", std::ssize(fields), row_count);
  for (const std::int32_t field : fields) {
    if (field < 0 || field > kMaxFieldIndex) {
      throw_error(ErrorCode::invalid_matrix, "a field index is {}, but must be in 0..{}.", field,
                  kMaxFieldIndex);
    }
  }
}

void validate_grid(const Discretisation& discretisation, std::int64_t row_count,
                   std::int64_t block_size) {
  const auto& shape = discretisation.grid_shape;
  if (shape == Discretisation().grid_shape) {
    if (!std::ranges::contains(discretisation.is_periodic, true)) return;
    throw_error(ErrorCode::invalid_argument, "`is_periodic` is set, but `grid_shape` is zero.");
  }
  // Dividing by each extent avoids an overflow of their product.
  std::int64_t rows_per_node = row_count;
  for (const std::int64_t extent : shape) {
    if (extent < 1 || rows_per_node % extent != 0) {
      throw_error(ErrorCode::invalid_argument,
                  "`grid_shape` is {} x {} x {}, but its node count must be a positive divisor of "
                  "the row count {}.",
                  shape[0], shape[1], shape[2], row_count);
    }
    rows_per_node /= extent;
  }
  if (block_size > 1 && block_size != rows_per_node) {
    throw_error(ErrorCode::invalid_argument,
                "`block_size` is {}, but `grid_shape` {} x {} x {} implies {} row(s) per node.",
                block_size, shape[0], shape[1], shape[2], rows_per_node);
  }
}

void validate_count(std::string_view name, std::int64_t count, std::int64_t max_count) {
  if (count >= 0 && count <= max_count) return;
  throw_error(ErrorCode::invalid_argument, "`{}` is {}, but must be in 0..{}.", name, count,
              max_count);
}

void validate_coordinates(const SystemAttachments& attachments, std::int64_t row_count) {
  const Discretisation& discretisation = attachments.discretisation;
  const std::int64_t node_count = discretisation.count_nodes(row_count, attachments.block_size);
  if (std::ssize(attachments.coordinates) != node_count * discretisation.coordinate_dimension) {
    throw_error(ErrorCode::invalid_matrix,
                "there are {} coordinates, but {} nodes with `coordinate_dimension` {}.",
                attachments.coordinates.size(), node_count, discretisation.coordinate_dimension);
  }
  require_finite("the array of coordinates", attachments.coordinates);
}

void validate_operator(const Shape& shape, std::int64_t row_count) {
  if (shape.row_count == row_count && shape.column_count == row_count) return;
  throw_error(ErrorCode::invalid_matrix,
              "the operator is {0} x {1}, but the preconditioning matrix is {2} x {2}.",
              shape.row_count, shape.column_count, row_count);
}

}  // namespace

void require_consistent(const Discretisation& discretisation, std::int64_t row_count,
                        std::int64_t block_size) {
  constexpr std::int64_t kMaxLevelCountOrDegree = 1000;
  validate_grid(discretisation, row_count, block_size);
  validate_count("coordinate_dimension", discretisation.coordinate_dimension, 3);
  validate_count("mesh_level_count", discretisation.mesh_level_count, kMaxLevelCountOrDegree);
  validate_count("element_degree", discretisation.element_degree, kMaxLevelCountOrDegree);
  validate_count("constraint_row_count", discretisation.constraint_row_count, row_count);
  if (!(discretisation.primal_mass_ratio >= 0 && discretisation.primal_mass_ratio <= 1)) {
    throw_error(ErrorCode::invalid_argument, "`primal_mass_ratio` is {}, but must be from 0 to 1.",
                discretisation.primal_mass_ratio);
  }
}

void require_consistent(const LinearSystem& system) {
  require_square(system.matrix);
  const std::int64_t row_count = system.matrix.get_row_count();
  const SystemAttachments& attachments = system.attachments;
  const int block_size = attachments.block_size;
  validate_vector("the right-hand side", system.b, row_count);
  validate_vector("the initial guess", system.initial_guess, row_count);
  validate_basis("the null space", attachments.null_space, row_count);
  validate_basis("the near-null space", attachments.near_null_space, row_count);
  if (!std::isfinite(system.rtol) || !std::isfinite(system.atol)) {
    throw_error(ErrorCode::invalid_matrix, "rtol is {} and atol is {}, but both must be finite.",
                system.rtol, system.atol);
  }
  if (block_size < 1 || row_count % block_size != 0) {
    throw_error(ErrorCode::invalid_matrix,
                "the block size is {}, but must be a positive divisor of the row count {}.",
                block_size, row_count);
  }
  validate_fields(attachments.fields, row_count);
  require_consistent(attachments.discretisation, row_count, block_size);
  validate_coordinates(attachments, row_count);
  validate_operator(system.get_operator().get_shape(), row_count);
}

}  // namespace solver_advisor::sparse

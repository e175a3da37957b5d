#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sparse/matrix.hpp"

namespace solver_advisor::sparse {

// The members of config::ProblemContext that no other attachment implies. Zero means unknown.
struct Discretisation {
  // The rows follow the grid's natural order: by node, with the first direction fastest.
  std::array<std::int64_t, 3> grid_shape{};
  std::array<bool, 3> is_periodic{};
  std::int64_t coordinate_dimension = 0;
  std::int64_t mesh_level_count = 0;
  std::int64_t element_degree = 0;
  std::int64_t constraint_row_count = 0;
  double primal_mass_ratio = 0;

  bool operator==(const Discretisation&) const = default;

  // Returns the number of grid nodes, or of blocks if there is no grid.
  [[nodiscard]] std::int64_t count_nodes(std::int64_t row_count, std::int64_t block_size) const {
    return grid_shape[0] > 0 ? grid_shape[0] * grid_shape[1] * grid_shape[2]
                             : row_count / block_size;
  }
};

// Optional information about the unknowns that the application attaches to a matrix.
struct SystemAttachments {
  int block_size = 1;
  // Holds the 0-based field index of each row, or is empty.
  std::vector<std::int32_t> fields;
  // Each null space is stored as concatenated orthonormal vectors.
  std::vector<double> null_space;
  std::vector<double> near_null_space;
  Discretisation discretisation;
  // Holds `discretisation.coordinate_dimension` consecutive values for each node.
  std::vector<double> coordinates;
  // The operator A, if the matrix is only the one that preconditioners are built from.
  std::optional<Matrix> separate_operator;

  // Returns the operator A, given the `matrix` that these attachments belong to.
  [[nodiscard]] const Matrix& get_operator(const Matrix& matrix) const {
    return separate_operator ? *separate_operator : matrix;
  }
  void get_operator(Matrix&&) const = delete;
};

// A system Ax = b, to be solved from `initial_guess` to a residual norm of max(rtol |b|, atol).
struct LinearSystem {
  Matrix matrix;
  // `b` and `initial_guess` are empty if only the matrix is known.
  std::vector<double> b;
  std::vector<double> initial_guess;
  double rtol = 0;
  double atol = 0;
  // Whether the application's solver failed to converge.
  bool has_failed = false;
  SystemAttachments attachments;

  [[nodiscard]] const Matrix& get_operator() const { return attachments.get_operator(matrix); }
};

// Throws unless each member is in range, and the grid's nodes have equally many rows. A
// `block_size` above 1 must equal that number.
void require_consistent(const Discretisation& discretisation, std::int64_t row_count,
                        std::int64_t block_size);

// Throws unless the matrix is square, all sizes match it, and all values are finite.
void require_consistent(const LinearSystem& system);

}  // namespace solver_advisor::sparse

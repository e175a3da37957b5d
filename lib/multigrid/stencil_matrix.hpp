#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "multigrid/grid.hpp"

namespace solver_advisor::multigrid {

// A row whose other entries are this much smaller than its diagonal is a Dirichlet condition.
inline constexpr float kMaxDirichletCoupling = 1e-4F;

// The coupling of one unknown of a node to one unknown of an adjacent node or of the same node.
struct Coupling {
  // Each coordinate is -1, 0 or 1.
  Point offset{};
  int row = 0;
  int column = 0;

  bool operator==(const Coupling&) const = default;

  // Returns an index in [0, count_couplings(block_size)), by which lines ascend.
  [[nodiscard]] std::int64_t to_index(int block_size) const {
    return ((offset[0] + 3 * offset[1] + 9 * offset[2] + 13) * block_size + row) * block_size +
           column;
  }
  // Returns a number whose sign tells whether the coupled line precedes or follows the node's.
  [[nodiscard]] std::int64_t compare_lines() const { return offset[1] + 3 * offset[2]; }
};

[[nodiscard]] inline std::int64_t count_couplings(int block_size) {
  return std::int64_t{27} * block_size * block_size;
}

[[nodiscard]] inline Coupling to_coupling(std::int64_t index, int block_size) {
  const auto [column, row, node] = to_point(index, {block_size, block_size, 27});
  const auto [x, y, z] = to_point(node, {3, 3, 3});
  return {{x - 1, y - 1, z - 1}, static_cast<int>(row), static_cast<int>(column)};
}

// A matrix on a grid in single precision, stored as one plane for each coupling that occurs.
struct StencilMatrix {
  // `is_stored` is indexed by Coupling::to_index(), and is equal on all ranks.
  StencilMatrix(Grid matrix_grid, int unknowns_per_node, std::vector<bool> is_stored)
      : grid(std::move(matrix_grid)),
        block_size(unknowns_per_node),
        planes(is_stored.size(), -1),
        row_sums(grid, std::int64_t{block_size} * block_size) {
    // A row sum determines the entry of the node itself, which therefore needs a plane.
    for (std::int64_t index = 0; index < std::ssize(is_stored); ++index) {
      const Coupling coupling = to_coupling(index, block_size);
      if (is_stored[index] || coupling.row == coupling.column)
        is_stored[Coupling{{}, coupling.row, coupling.column}.to_index(block_size)] = true;
    }
    for (std::int64_t index = 0; index < std::ssize(is_stored); ++index) {
      if (!is_stored[index]) continue;
      planes[index] = std::ssize(couplings);
      couplings.push_back(to_coupling(index, block_size));
    }
    coefficients = GridArray(grid, std::ssize(couplings));
  }

  // Returns -1 if the coupling is not stored.
  [[nodiscard]] std::int64_t find_plane(const Coupling& coupling) const {
    return planes[coupling.to_index(block_size)];
  }

  Grid grid;
  int block_size;
  // The coupling of each plane of `coefficients`, and the inverse map.
  std::vector<Coupling> couplings;
  std::vector<std::int64_t> planes;
  GridArray coefficients;
  // Plane row * block_size + column has the sum of these couplings over all offsets. Summing the
  // rounded coefficients would lose it, and each level would amplify that error fourfold.
  GridArray row_sums;
};

}  // namespace solver_advisor::multigrid

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "multigrid/axis_coarsening.hpp"

// Operations on one line of a coarse grid, and on the fine nodes around it along one axis.
namespace solver_advisor::multigrid {

// Pointers to the values at the preceding, the same and the following position along the axis.
using Triple = std::array<const float*, 3>;

[[nodiscard]] inline Triple shift_triple(const Triple& lines, std::int64_t distance) {
  return {lines[0] + distance, lines[1] + distance, lines[2] + distance};
}

[[nodiscard]] inline Triple get_planes(const float* values, std::int64_t stride) {
  return {values, values + stride, values + 2 * stride};
}

// The values of a fine array at the nodes of a coarse line and at their two neighbours.
struct FineLines {
  Triple lines;
  std::int64_t plane_stride;

  [[nodiscard]] Triple get_plane(std::int64_t plane) const {
    return shift_triple(lines, plane * plane_stride);
  }
};

// `node` is the coarse line's first. Along axis 0 the values are copied to `buffer`. Across a kept
// interval they are arbitrary.
[[nodiscard]] FineLines read_fine_lines(const GridArray& fine, const AxisCoarsening& coarsening,
                                        Point node, std::int64_t length,
                                        std::vector<float>& buffer);

// For each node of a coarse line, these tell by 1 or 0 whether its predecessor and its successor
// are adjacent to it on the fine grid.
using KeptFlags = std::array<std::vector<float>, 2>;
void flag_kept_intervals(const AxisCoarsening& coarsening, const Point& first_node,
                         std::int64_t length, KeptFlags& flags);

// Adds factor * values to `sums`.
void add_values(const float* values, std::int64_t count, float factor, float* sums);
// Stores the sum of the three products.
void sum_products(Triple weights, Triple values, std::int64_t count, float* sums);

}  // namespace solver_advisor::multigrid

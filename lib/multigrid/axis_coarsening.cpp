#include "multigrid/axis_coarsening.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"

namespace solver_advisor::multigrid {
namespace {

// Returns the diffusion along each axis at `node`, relative to the diagonal and summed over the
// unknowns.
std::array<double, 3> compute_axis_strengths(const StencilMatrix& matrix, const Point& node) {
  const float* const values = matrix.coefficients.get_values(node);
  const std::int64_t stride = matrix.coefficients.get_plane_stride();
  std::array<double, 3> strengths{};
  for (std::int64_t plane = 0; plane < std::ssize(matrix.couplings); ++plane) {
    const auto& [offset, row, column] = matrix.couplings[plane];
    const double diagonal = values[matrix.find_plane({{}, row, row}) * stride];
    if (row != column || diagonal == 0) continue;
    for (int axis = 0; axis < 3; ++axis)
      strengths[axis] -= offset[axis] != 0 ? values[plane * stride] / diagonal : 0;
  }
  return strengths;
}

}  // namespace

AxisCoarsening::AxisCoarsening(const Grid& grid, int axis,
                               std::vector<std::int64_t>& interval_lengths)
    : axis_(axis), kept_interval_(grid.shape[axis]) {
  const std::int64_t count = std::ssize(interval_lengths);
  // Of two nodes, the second becomes a fine node with one coarse neighbour.
  if (count == 1) {
    interval_lengths.clear();
    return;
  }
  if (count % 2 == 1) {
    kept_interval_ = count / 4;
    for (std::int64_t coarse = 0; 2 * coarse < count; ++coarse) {
      if (interval_lengths[2 * coarse] > interval_lengths[2 * kept_interval_])
        kept_interval_ = coarse;
    }
  }
  const std::int64_t coarse_count = (count + 1) / 2;
  for (std::int64_t coarse = 0; coarse < coarse_count; ++coarse) {
    const std::int64_t fine = to_fine(coarse);
    interval_lengths[coarse] =
        interval_lengths[fine] + (coarse == kept_interval_ ? 0 : interval_lengths[fine + 1]);
  }
  interval_lengths.resize(coarse_count);
  coarse_size_ = grid.is_periodic[axis] ? coarse_count : coarse_count + 1;
}

Grid AxisCoarsening::make_coarse_grid(Grid grid) const {
  grid.shape[axis_] = coarse_size_;
  for (Box& box : grid.boxes) {
    box.begin[axis_] = to_coarse(box.begin[axis_]);
    box.end[axis_] = to_coarse(box.end[axis_]);
  }
  return grid;
}

AxisSet select_coarsened_axes(const StencilMatrix& matrix) {
  // An axis is weak at a node if another, across the lines, is this many times as strong.
  constexpr double kAnisotropyRatio = 5;
  constexpr double kMaxWeakFraction = 0.15;
  constexpr std::int64_t kMaxSampleCount = 200;
  const Grid& grid = matrix.grid;
  AxisSet axes{};
  for (int axis = 0; axis < 3; ++axis)
    axes[axis] = grid.shape[axis] >= (grid.is_periodic[axis] ? 4 : 2);

  const Box& box = grid.get_local_box();
  const std::int64_t node_count = count_nodes(box.get_shape());
  const std::int64_t sample_count = std::min(node_count, kMaxSampleCount);
  base::Random random(1);
  std::array<double, 3> weak_counts{};
  for (std::int64_t sample = 0; sample < sample_count; ++sample) {
    const auto [x, y, z] = to_point(sample_count < node_count
                                        ? static_cast<std::int64_t>(random.draw_index(node_count))
                                        : sample,
                                    box.get_shape());
    const std::array<double, 3> strengths =
        compute_axis_strengths(matrix, {box.begin[0] + x, box.begin[1] + y, box.begin[2] + z});
    const double strongest = std::max(axes[1] ? strengths[1] : 0, axes[2] ? strengths[2] : 0);
    for (int axis = 0; axis < 3; ++axis) {
      // Relaxation alone converges where the diagonal dominates.
      if (strongest > 0.1 && kAnisotropyRatio * strengths[axis] < strongest)
        weak_counts[axis] += static_cast<double>(node_count) / static_cast<double>(sample_count);
    }
  }
  grid.communicator.all_reduce_sum(weak_counts);
  auto min_weak_count = static_cast<double>(count_nodes(grid.shape));
  const double tolerated_count = kMaxWeakFraction * min_weak_count;
  for (int axis = 0; axis < 3; ++axis) {
    if (axes[axis]) min_weak_count = std::min(min_weak_count, weak_counts[axis]);
  }
  for (int axis = 0; axis < 3; ++axis)
    axes[axis] &= weak_counts[axis] <= std::max(tolerated_count, min_weak_count);
  return axes;
}

}  // namespace solver_advisor::multigrid

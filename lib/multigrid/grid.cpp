#include "multigrid/grid.hpp"

#include <algorithm>

namespace solver_advisor::multigrid {

Box Box::add_ghosts(const AxisSet& axes) const {
  Box grown = *this;
  for (int axis = 0; axis < 3; ++axis) {
    grown.begin[axis] -= axes[axis] ? 1 : 0;
    grown.end[axis] += axes[axis] ? 1 : 0;
  }
  return grown;
}

bool Grid::has_neighbours(int axis) const {
  return is_periodic[axis] || std::ranges::any_of(boxes, [&](const Box& box) {
           return box.end[axis] - box.begin[axis] < shape[axis];
         });
}

Grid Grid::make_replicated() const {
  return {shape, is_periodic, has_ghosts, {Box{{}, shape}}, {}};
}

GridArray::GridArray(const Grid& grid, std::int64_t plane_count) : plane_count_(plane_count) {
  const Box& box = grid.get_local_box();
  const Box stored = box.add_ghosts(grid.has_ghosts);
  const Point shape = stored.get_shape();
  // The ghost node before a line is the last padding element of the preceding plane.
  plane_stride_ = (box.get_line_length() + 2 + kLaneCount - 1) / kLaneCount * kLaneCount;
  layer_line_count_ = shape[1];
  origin_ = kLaneCount - get_distance({box.begin[0], stored.begin[1], stored.begin[2]});
  values_ = platform::ZeroedArray<float>(shape[1] * shape[2] * plane_count * plane_stride_ +
                                         2 * kLaneCount);
}

void GridArray::set_to_zero() { std::ranges::fill(values_.get_span(), 0); }

}  // namespace solver_advisor::multigrid

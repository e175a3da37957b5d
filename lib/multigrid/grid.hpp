#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/communicator.hpp"
#include "platform/zeroed_array.hpp"

namespace solver_advisor::multigrid {

// Grid coordinates or extents. Nodes along axis 0 are contiguous in memory, and form a line.
using Point = std::array<std::int64_t, 3>;
using AxisSet = std::array<bool, 3>;

[[nodiscard]] inline std::int64_t count_nodes(const Point& shape) {
  return shape[0] * shape[1] * shape[2];
}

// Returns the coordinates of a node from its index, with axis 0 fastest.
[[nodiscard]] inline Point to_point(std::int64_t index, const Point& shape) {
  return {index % shape[0], index / shape[0] % shape[1], index / shape[0] / shape[1]};
}

// The nodes with begin <= coordinates < end.
struct Box {
  Point begin{};
  Point end{};

  [[nodiscard]] Point get_shape() const {
    return {end[0] - begin[0], end[1] - begin[1], end[2] - begin[2]};
  }
  [[nodiscard]] std::int64_t get_line_length() const { return end[0] - begin[0]; }
  // Returns the box with one more layer on both sides of each of `axes`.
  [[nodiscard]] Box add_ghosts(const AxisSet& axes) const;

  // Calls visit(the first node) for each line, in ascending order.
  template <class Visitor>
  void for_each_line(const Visitor& visit) const {
    for (std::int64_t z = begin[2]; z < end[2]; ++z) {
      for (std::int64_t y = begin[1]; y < end[1]; ++y) visit(Point{begin[0], y, z});
    }
  }
};

// A structured grid, divided into one box for each rank. A box may be empty.
struct Grid {
  Point shape{};
  AxisSet is_periodic{};
  // The axes along which arrays have a ghost layer. Coarsening does not change them.
  AxisSet has_ghosts{};
  std::vector<Box> boxes;
  base::Communicator communicator;

  [[nodiscard]] const Box& get_local_box() const { return boxes[communicator.get_rank()]; }
  // Returns whether some ghost node along `axis` is a node of the grid.
  [[nodiscard]] bool has_neighbours(int axis) const;
  // Returns the same grid, whole on each rank.
  [[nodiscard]] Grid make_replicated() const;
};

// The number of floats in a SIMD vector. Lines are padded to a multiple of it.
inline constexpr std::int64_t kLaneCount = 8;

// Holds `plane_count` values for each node of a box and its ghost layer, initially zero. The planes
// of one line are adjacent, so that a sweep reads memory in order. A SIMD loop may read a line up
// to its padded length, but must not write there.
class GridArray {
 public:
  GridArray() = default;
  GridArray(const Grid& grid, std::int64_t plane_count);

  // Returns the value of plane 0 at `node`. That of plane p is p * get_plane_stride() further.
  [[nodiscard]] float* get_values(const Point& node) { return &values_[get_position(node)]; }
  [[nodiscard]] const float* get_values(const Point& node) const {
    return &values_[get_position(node)];
  }
  [[nodiscard]] std::int64_t get_plane_count() const { return plane_count_; }
  [[nodiscard]] std::int64_t get_plane_stride() const { return plane_stride_; }
  // Returns the distance in memory between nodes whose coordinates differ by `offset`.
  [[nodiscard]] std::int64_t get_distance(const Point& offset) const {
    return offset[0] + (offset[1] + offset[2] * layer_line_count_) * plane_count_ * plane_stride_;
  }
  void set_to_zero();

 private:
  [[nodiscard]] std::int64_t get_position(const Point& node) const {
    return origin_ + get_distance(node);
  }

  std::int64_t plane_count_ = 0;
  std::int64_t plane_stride_ = 0;
  std::int64_t layer_line_count_ = 0;
  std::int64_t origin_ = 0;
  platform::ZeroedArray<float> values_;
};

}  // namespace solver_advisor::multigrid

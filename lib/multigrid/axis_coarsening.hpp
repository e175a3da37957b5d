#pragma once

#include <cstdint>
#include <vector>

#include "multigrid/stencil_matrix.hpp"

namespace solver_advisor::multigrid {

// Selects every other node of one axis as a coarse node, including both ends. If the number of
// intervals is odd, one interval is kept, so any size can be coarsened.
class AxisCoarsening {
 public:
  // `interval_lengths` has the lengths of the axis's intervals on the finest grid's scale, and is
  // replaced by the coarse ones. The longest is kept, so that the lengths stay nearly uniform.
  AxisCoarsening(const Grid& grid, int axis, std::vector<std::int64_t>& interval_lengths);

  [[nodiscard]] int get_axis() const { return axis_; }
  [[nodiscard]] std::int64_t to_fine(std::int64_t coarse) const {
    return coarse > kept_interval_ ? 2 * coarse - 1 : 2 * coarse;
  }
  // Returns the first coarse node at or after `fine`.
  [[nodiscard]] std::int64_t to_coarse(std::int64_t fine) const {
    return fine > 2 * kept_interval_ ? fine / 2 + 1 : (fine + 1) / 2;
  }
  // Returns whether no fine node lies between `coarse` and its successor.
  [[nodiscard]] bool is_interval_kept(std::int64_t coarse) const {
    return (coarse < 0 ? coarse + coarse_size_ : coarse) == kept_interval_;
  }
  [[nodiscard]] std::int64_t get_kept_interval() const { return kept_interval_; }
  [[nodiscard]] Grid make_coarse_grid(Grid grid) const;

 private:
  int axis_;
  std::int64_t coarse_size_ = 1;
  // The index of its first coarse node; beyond the grid if no interval is kept.
  std::int64_t kept_interval_;
};

// Returns the axes along which line relaxation leaves a smooth error, and which can therefore be
// coarsened. The set is empty if the grid is too small. Collective.
[[nodiscard]] AxisSet select_coarsened_axes(const StencilMatrix& matrix);

}  // namespace solver_advisor::multigrid

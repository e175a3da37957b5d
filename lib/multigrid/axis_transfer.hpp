#pragma once

#include <vector>

#include "multigrid/axis_coarsening.hpp"
#include "multigrid/box_exchange.hpp"

namespace solver_advisor::multigrid {

// Interpolation P along one axis, and its transpose. The weights follow the matrix, so that they
// suit jumping coefficients and any boundary condition. Coarsening several axes is a product of
// such transfers. All member functions are collective.
class AxisTransfer {
 public:
  // Updates the ghost nodes of `matrix`.
  AxisTransfer(StencilMatrix& matrix, const AxisCoarsening& coarsening);

  [[nodiscard]] const Grid& get_coarse_grid() const { return coarse_grid_; }
  // Returns P' A P for the constructor's matrix A.
  [[nodiscard]] StencilMatrix compute_coarse_matrix(const StencilMatrix& matrix) const;
  // Computes coarse = P' fine.
  void restrict_vector(GridArray& fine, GridArray& coarse);
  // Computes fine = P coarse, or adds that to `fine`.
  void interpolate_vector(GridArray& coarse, GridArray& fine, bool adds);

 private:
  AxisCoarsening coarsening_;
  int block_size_;
  Box fine_box_;
  Grid coarse_grid_;
  // From compute_interpolation_weights().
  GridArray weights_;
  BoxExchange fine_exchange_;
  BoxExchange coarse_exchange_;
  std::vector<float> line_buffer_;
};

}  // namespace solver_advisor::multigrid

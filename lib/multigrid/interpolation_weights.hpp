#pragma once

#include "multigrid/axis_coarsening.hpp"

namespace solver_advisor::multigrid {

// Returns the columns of the interpolation P along one axis, on `coarse_grid`. Each unknown has
// three planes: the weights at the preceding fine node, at the coarse node itself, and at the
// following fine node. The ghost nodes of `matrix` along the axis must be current.
[[nodiscard]] GridArray compute_interpolation_weights(const StencilMatrix& matrix,
                                                      const AxisCoarsening& coarsening,
                                                      const Grid& coarse_grid);

}  // namespace solver_advisor::multigrid

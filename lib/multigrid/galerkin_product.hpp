#pragma once

#include "multigrid/axis_coarsening.hpp"

namespace solver_advisor::multigrid {

// Returns P' A P, where `weights` is from compute_interpolation_weights(). The ghost nodes of
// `weights`, and those of `matrix` along the axis, must be current.
[[nodiscard]] StencilMatrix compute_galerkin_product(const StencilMatrix& matrix,
                                                     const GridArray& weights,
                                                     const AxisCoarsening& coarsening,
                                                     const Grid& coarse_grid);

}  // namespace solver_advisor::multigrid

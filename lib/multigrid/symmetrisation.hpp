#pragma once

#include <optional>

#include "multigrid/stencil_matrix.hpp"

namespace solver_advisor::multigrid {

// Restriction by the transposed interpolation assumes that adjacent rows have the same units. A
// one-sided Neumann row or a coefficient outside the divergence violates that.
//
// Divides each row of a scalar matrix by its largest coupling if that halves the asymmetry, and
// then returns the factors. A symmetric matrix is never changed. Collective.
[[nodiscard]] std::optional<GridArray> symmetrise_rows(StencilMatrix& matrix);

// Multiplies each plane of `array` by the single plane of `factors`.
void scale_rows(const Box& box, const GridArray& factors, GridArray& array);

}  // namespace solver_advisor::multigrid

#pragma once

#include "base/random.hpp"
#include "grid_operators.hpp"

// These functions derive singular, indefinite or badly scaled systems from a symmetric diffusion
// operator, as application codes do.
namespace solver_advisor::bench {

// Returns `diffusion` with a diagonal that makes every row sum zero.
[[nodiscard]] Operator make_pure_neumann(const Operator& diffusion);
// Borders the pure Neumann operator with a Lagrange multiplier for the mean. The multiplier's
// diagonal entry is not stored.
[[nodiscard]] Operator add_mean_constraint(const Operator& diffusion, base::Random& random);
// Replaces the boundary rows of `diffusion` by identity rows.
[[nodiscard]] Operator impose_identity_rows(const Operator& diffusion, base::Random& random);
// Adds a penalty of 1e20 or 1e30 to the boundary diagonal of the pure Neumann operator.
[[nodiscard]] Operator impose_penalty_rows(const Operator& diffusion, base::Random& random);
// Multiplies each block of consecutive rows by a log-uniform random factor.
[[nodiscard]] Operator scale_row_blocks(const Operator& diffusion, base::Random& random);
// Returns the KKT matrix of a late interior-point iteration. Each constraint couples a few unknowns
// with nearby indices.
[[nodiscard]] Operator make_interior_point_system(const Operator& hessian, base::Random& random);

}  // namespace solver_advisor::bench

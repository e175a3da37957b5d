#pragma once

#include "features/features.hpp"
#include "sparse/distributed_part.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::features {

// A row whose diagonal entry is at least this fraction of its 1-norm is a Dirichlet constraint.
inline constexpr double kConstraintDominance = 0.999;

// Returns whether identity or penalty rows have larger norms than the interior rows. They can then
// dominate |b|, so that the unpreconditioned residual underweights the other rows. Requires the
// basic and profile features. Collective if `part` is not null.
[[nodiscard]] bool has_dominant_boundary_rows(const sparse::Matrix& matrix,
                                              const sparse::DistributedPart* part,
                                              const Features& features);

}  // namespace solver_advisor::features

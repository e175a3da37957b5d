#pragma once

#include "config/problem_context.hpp"
#include "sparse/distributed_part.hpp"

namespace solver_advisor::multigrid {

// Returns `context` with the shape, periodicity and block size of a 2D or 3D grid, if it has none
// and sampled rows couple only adjacent nodes. The rows must be in the order of the whole grid, or
// of one box on each rank. Collective.
[[nodiscard]] config::ProblemContext detect_grid(const sparse::Matrix& matrix,
                                                 const sparse::DistributedPart* part,
                                                 const config::ProblemContext& context);

}  // namespace solver_advisor::multigrid

#pragma once

#include "advise/work_estimate.hpp"

namespace solver_advisor::advise {

// Returns the cost of a Krylov method with the geometric multigrid of lib/multigrid.
[[nodiscard]] WorkEstimate estimate_grid_work(const config::SolverConfig& config,
                                              const features::Features& features,
                                              const config::ProblemContext& context);

}  // namespace solver_advisor::advise

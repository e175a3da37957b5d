#pragma once

#include "advise/work_estimate.hpp"

namespace solver_advisor::advise {

// Returns the cost of a configuration from config::PMultigridGenerator.
[[nodiscard]] WorkEstimate estimate_p_multigrid_work(const config::SolverConfig& config,
                                                     const features::Features& features,
                                                     const config::ProblemContext& context);

}  // namespace solver_advisor::advise

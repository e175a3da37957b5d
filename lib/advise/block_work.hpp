#pragma once

#include "advise/work_estimate.hpp"

namespace solver_advisor::advise {

// Implements estimate_work() for the configurations of config::BlockGenerator.
[[nodiscard]] WorkEstimate estimate_block_work(const config::SolverConfig& config,
                                               const features::Features& features,
                                               const config::ProblemContext& context);

// Returns the factor by which solvers of the whole preconditioning matrix are slower than their
// estimates, which assume that it equals the operator of a saddle-point system.
[[nodiscard]] double estimate_saddle_point_slowdown(const config::ProblemContext& context);

}  // namespace solver_advisor::advise

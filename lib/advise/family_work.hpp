#pragma once

#include <optional>
#include <string_view>

#include "advise/work_estimate.hpp"

namespace solver_advisor::advise {

// Returns whether formulas, instead of network outputs, estimate the configuration with this id.
[[nodiscard]] bool has_work_formula(std::string_view id);

// Returns the cost on one rank, or nothing if the family of `config` has no formulas. `config` must
// come from a CandidateGenerator. The features after Stage::sampled may be NaN.
[[nodiscard]] std::optional<WorkEstimate> estimate_work(const config::SolverConfig& config,
                                                        const features::Features& features,
                                                        const config::ProblemContext& context);

}  // namespace solver_advisor::advise

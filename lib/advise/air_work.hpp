#pragma once

#include "advise/work_estimate.hpp"

namespace solver_advisor::advise {

// The cost of config::kAirId, measured on five-point upwind stencils. Open flows take 8 to 22
// iterations and closed streamlines up to 75, which no feature distinguishes.
inline constexpr WorkEstimate kAirWork{.setup_spmv_count = 270,
                                       .numeric_setup_spmv_count = 270,
                                       .iteration_spmv_count = 16,
                                       .iteration_count = 22,
                                       .memory_ratio = 8,
                                       .breakdown_probability = 0.02};

}  // namespace solver_advisor::advise

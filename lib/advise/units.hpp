#pragma once

#include <cmath>

#include "advise/request.hpp"
#include "config/catalogue.hpp"
#include "features/features.hpp"
#include "spmv/cost_parameters.hpp"

// Costs are learnt in these units, so that they transfer to other sizes and machines.
namespace solver_advisor::advise {

// Slowdowns relative to the oracle are capped at this value, which a failed solve also gets.
inline constexpr double kSlowdownCap = 10;

[[nodiscard]] inline double estimate_spmv_seconds(const spmv::SpmvCostParameters& spmv_costs,
                                                  const features::Features& features) {
  using enum features::Feature;
  return spmv_costs.estimate_spmv_seconds(features[rows], features[nonzeros]);
}

// Returns the iteration count for `rtol` relative to that for kDefaultTolerance.
[[nodiscard]] inline double compute_iteration_factor(config::SolverClass solver_class,
                                                     double rtol) {
  return solver_class == config::SolverClass::direct ? 1
                                                     : std::log(rtol) / std::log(kDefaultTolerance);
}

// Returns the unit of the memory cost. The constant term accounts for the pages that any solver
// touches.
[[nodiscard]] inline double estimate_matrix_bytes(const features::Features& features) {
  using enum features::Feature;
  return 12 * features[nonzeros] + 20 * features[rows] + 1e5;
}

}  // namespace solver_advisor::advise

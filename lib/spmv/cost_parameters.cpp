#include "spmv/cost_parameters.hpp"

#include <algorithm>

namespace solver_advisor::spmv {

double SpmvCostParameters::estimate_spmv_seconds(double row_count, double entry_count) const {
  constexpr double kCallOverheadSteps = 200;
  const double bytes = 12 * entry_count + 20 * row_count;
  const double uncached_fraction = std::clamp(2 * bytes / cache_bytes - 1, 0.0, 1.0);
  return std::max((kCallOverheadSteps + entry_count + row_count) * step_seconds,
                  uncached_fraction * bytes * byte_seconds);
}

SpmvCostParameters get_cost_parameters(const Profile& profile) {
  return {profile.unit_costs.short_row_step_seconds, profile.unit_costs.memory_byte_seconds,
          profile.machine.caches.last_level_bytes};
}

const SpmvCostParameters& get_shipped_cost_parameters() {
  static const SpmvCostParameters parameters = get_cost_parameters(load_shipped_profile());
  return parameters;
}

const SpmvCostParameters& get_local_cost_parameters() {
  static const SpmvCostParameters parameters = [] {
    const Profile profile = load_shipped_profile();
    return platform::detect_machine() == profile.machine
               ? get_cost_parameters(profile)
               : get_cost_parameters(profile).scale_times(
                     probe_short_row_step_seconds() / profile.unit_costs.short_row_step_seconds);
  }();
  return parameters;
}

}  // namespace solver_advisor::spmv

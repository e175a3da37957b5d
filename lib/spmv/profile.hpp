#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/machine.hpp"
#include "spmv/probe.hpp"

namespace solver_advisor::spmv {

// Contains all data that are needed to predict for one machine without running on it.
struct Profile {
  platform::Machine machine;
  platform::TimingConfig timing_config;
  std::string petsc_version;
  std::string provenance;
  UnitCosts unit_costs;
  // The fixed cost of a MatMult call is expressed in short-row steps.
  double call_overhead_steps = 0;
  // The 90% interval extends by a factor of exp(interval_multiplier * error_scale) in each
  // direction.
  double interval_multiplier = 0;
  std::vector<float> parameters;

  [[nodiscard]] double get_call_seconds() const {
    return call_overhead_steps * unit_costs.short_row_step_seconds;
  }
};

[[nodiscard]] std::string serialise_profile(const Profile& profile);
// Throws unless `bytes` is a complete profile in a supported format.
[[nodiscard]] Profile parse_profile(std::string_view bytes);
[[nodiscard]] Profile load_shipped_profile();

}  // namespace solver_advisor::spmv

#pragma once

#include <functional>
#include <string>

#include "spmv/pattern.hpp"
#include "spmv/profile.hpp"

namespace solver_advisor::spmv {

// Returns the duration in seconds of one SpMV with the given pattern.
using SpmvTimer = std::function<double(const Pattern&)>;

// Returns a profile with this machine's description, unit costs and call overhead, but without
// network parameters.
[[nodiscard]] Profile measure_machine(const platform::TimingConfig& timing_config,
                                      const SpmvTimer& time_spmv);

struct CalibrationOptions {
  platform::TimingConfig timing_config;
  // The budget covers both timing and training.
  double budget_seconds = 240;
  double max_entries = 2e7;
  std::size_t max_patterns = 3000;
};

struct CalibrationSummary {
  Profile profile;
  std::size_t pattern_count = 0;
  // These are the mean relative errors on held-out patterns of the shipped network with probed unit
  // costs, and of the retrained network.
  double error_before = 0;
  double error_after = 0;
};

// Times generated patterns, and fine-tunes all weights of the shipped network on them (section 4.5
// of Barreda et al., 2020).
[[nodiscard]] CalibrationSummary calibrate_profile(const CalibrationOptions& options,
                                                   const SpmvTimer& time_spmv);
// Performs the calibration for a `profile` that measure_machine() returned.
[[nodiscard]] CalibrationSummary retrain_profile(Profile profile, const CalibrationOptions& options,
                                                 const SpmvTimer& time_spmv);

}  // namespace solver_advisor::spmv

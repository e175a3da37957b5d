#include "spmv/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "spmv/fitting.hpp"
#include "spmv/generator.hpp"

namespace solver_advisor::spmv {
namespace {

// The seeds are disjoint from the shipped network's training seeds, so the reported errors are
// unbiased.
constexpr std::uint64_t kFirstSeed = 1'000'000;
constexpr std::size_t kMinPatternCount = 40;

std::vector<TimedPattern> time_patterns(const Profile& profile, double budget_seconds,
                                        const CalibrationOptions& options,
                                        const SpmvTimer& time_spmv) {
  std::vector<TimedPattern> patterns;
  const base::Stopwatch stopwatch;
  double timed_entry_count = 0;
  while (patterns.size() < kMinPatternCount || (stopwatch.get_elapsed_seconds() < budget_seconds &&
                                                patterns.size() < options.max_patterns)) {
    // Limits each pattern to about 2% of the time budget, at the throughput measured so far.
    const double entry_limit =
        std::max(1e5, timed_entry_count / stopwatch.get_elapsed_seconds() * budget_seconds / 50);
    const auto generate_sample_pattern =
        patterns.size() % kHypersparsePeriod == 0 ? generate_hypersparse_pattern : generate_pattern;
    const Pattern pattern = generate_sample_pattern(kFirstSeed + patterns.size(),
                                                    std::min(options.max_entries, entry_limit))
                                .pattern;
    patterns.emplace_back(pattern, time_spmv(pattern), profile);
    timed_entry_count += static_cast<double>(pattern.get_entry_count());
  }
  return patterns;
}

struct ErrorSummary {
  double mean_error;
  double interval_multiplier;
};

ErrorSummary evaluate_parameters(const std::vector<TimedPattern>& patterns,
                                 const std::vector<std::size_t>& pattern_indices,
                                 const std::vector<float>& parameters) {
  const std::vector<Estimate> estimates = estimate_times(patterns, pattern_indices, parameters);
  std::vector<double> errors;
  std::vector<double> standardised_errors;
  for (const auto& [index, estimate] : std::views::zip(pattern_indices, estimates)) {
    const double measured_seconds = patterns[index].seconds;
    errors.push_back(std::abs(estimate.seconds / measured_seconds - 1));
    standardised_errors.push_back(compute_standardised_error(estimate, measured_seconds));
  }
  return {base::compute_mean(errors),
          base::compute_quantile(standardised_errors, kIntervalCoverage)};
}

}  // namespace

Profile measure_machine(const platform::TimingConfig& timing_config, const SpmvTimer& time_spmv) {
  Profile profile{.machine = platform::detect_machine(timing_config.busy_core_count),
                  .timing_config = timing_config,
                  .unit_costs = probe_unit_costs()};
  profile.call_overhead_steps =
      time_spmv({1, {0, 1}, {0}}) / profile.unit_costs.short_row_step_seconds;
  return profile;
}

CalibrationSummary calibrate_profile(const CalibrationOptions& options,
                                     const SpmvTimer& time_spmv) {
  return retrain_profile(measure_machine(options.timing_config, time_spmv), options, time_spmv);
}

CalibrationSummary retrain_profile(Profile profile, const CalibrationOptions& options,
                                   const SpmvTimer& time_spmv) {
  const base::Stopwatch stopwatch;
  const Profile shipped = load_shipped_profile();
  const auto patterns = time_patterns(
      profile, 0.8 * options.budget_seconds - stopwatch.get_elapsed_seconds(), options, time_spmv);

  std::vector<std::size_t> training_indices(patterns.size());
  std::ranges::iota(training_indices, 0);
  const std::vector<std::size_t> test_indices(
      training_indices.end() - std::ssize(training_indices) / 6, training_indices.end());
  training_indices.resize(training_indices.size() - test_indices.size());
  FitOptions fit_options{.initial_parameters = shipped.parameters};
  fit_options.training.learning_rate = 1e-3;
  fit_options.training.weight_decay = 0;
  fit_options.training.time_limit_seconds = std::max(
      options.budget_seconds - stopwatch.get_elapsed_seconds(), 0.1 * options.budget_seconds);
  profile.parameters = fit_parameters(patterns, training_indices, fit_options);

  const ErrorSummary shipped_errors =
      evaluate_parameters(patterns, test_indices, shipped.parameters);
  const ErrorSummary retrained_errors =
      evaluate_parameters(patterns, test_indices, profile.parameters);
  // Only the shipped multiplier accounts for families that are absent from the training data.
  profile.interval_multiplier =
      std::max(retrained_errors.interval_multiplier, shipped.interval_multiplier);
  profile.provenance = base::format("retrained on {} generated patterns", training_indices.size());
  return {profile, patterns.size(), shipped_errors.mean_error, retrained_errors.mean_error};
}

}  // namespace solver_advisor::spmv

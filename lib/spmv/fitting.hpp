#pragma once

#include <span>
#include <vector>

#include "cnn/training.hpp"
#include "spmv/encoding.hpp"
#include "spmv/pattern.hpp"
#include "spmv/profile.hpp"

// Defines the network that corrects each block's analytic time, and trains it on the times of whole
// SpMVs.
namespace solver_advisor::spmv {

// Without convolutions the network reads only the side inputs. The ablation study uses this.
enum class Convolutions { enabled, disabled };

// For each block, the network outputs one correction factor per cost term, and an error scale.
[[nodiscard]] cnn::Architecture make_block_architecture(
    Convolutions convolutions = Convolutions::enabled);

struct Estimate {
  double seconds;
  // This is the expected |ln(seconds / measured seconds)| on the training distribution.
  double error_scale;
};

[[nodiscard]] Estimate combine_blocks(const AnalyticSeconds& analytic_seconds,
                                      std::span<const float> outputs, double call_seconds);

struct TimedPattern {
  // Encodes `pattern` for the machine of `profile`.
  TimedPattern(const Pattern& pattern, double measured_seconds, const Profile& profile);

  std::vector<float> sequences;
  std::vector<float> side_inputs;
  AnalyticSeconds analytic_seconds;
  double call_seconds;
  double seconds;
};

struct FitOptions {
  Convolutions convolutions = Convolutions::enabled;
  cnn::TrainingOptions training{.epoch_count = 60,
                                .learning_rate = 5e-3,
                                .schedule = cnn::LearningRateSchedule::cosine,
                                .weight_decay = 0.1};
  // An empty vector selects random initialisation.
  std::vector<float> initial_parameters;
};

// Trains on the patterns in `pattern_indices`, and returns the network parameters.
[[nodiscard]] std::vector<float> fit_parameters(const std::vector<TimedPattern>& patterns,
                                                const std::vector<std::size_t>& pattern_indices,
                                                const FitOptions& options);

[[nodiscard]] std::vector<Estimate> estimate_times(
    const std::vector<TimedPattern>& patterns, const std::vector<std::size_t>& pattern_indices,
    const std::vector<float>& parameters, Convolutions convolutions = Convolutions::enabled);

// Returns |ln(estimate.seconds / measured_seconds)| / estimate.error_scale.
[[nodiscard]] double compute_standardised_error(const Estimate& estimate, double measured_seconds);
inline constexpr double kIntervalCoverage = 0.9;

}  // namespace solver_advisor::spmv

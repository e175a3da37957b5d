#include "ml/adam.hpp"

#include <cmath>
#include <cstddef>
#include <utility>

#include "base/simd.hpp"

namespace solver_advisor::ml {
namespace {

SOLVER_ADVISOR_VECTORISED void apply_step(AdamOptions options, float step_size, float decay_factor,
                                          std::span<const float> weight_decays,
                                          std::span<const float> gradients,
                                          std::span<float> first_moments,
                                          std::span<float> second_moments,
                                          std::span<float> parameters) {
#pragma omp simd
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const float gradient = gradients[index] + options.gradient_offset;
    first_moments[index] += options.first_moment_smoothing * (gradient - first_moments[index]);
    second_moments[index] +=
        options.second_moment_smoothing * (gradient * gradient - second_moments[index]);
    parameters[index] -=
        step_size * (first_moments[index] / (std::sqrt(second_moments[index]) + options.epsilon) +
                     decay_factor * weight_decays[index] * parameters[index]);
  }
}

}  // namespace

Adam::Adam(std::vector<float> weight_decays, const AdamOptions& options)
    : options_(options),
      weight_decays_(std::move(weight_decays)),
      first_moments_(weight_decays_.size()),
      second_moments_(weight_decays_.size()) {}

void Adam::update_parameters(std::span<float> parameters, std::span<const float> gradients,
                             double learning_rate) {
  ++step_count_;
  const double bias_correction =
      options_.has_bias_correction
          ? std::sqrt(1 - std::pow(1.0 - options_.second_moment_smoothing, step_count_)) /
                (1 - std::pow(1.0 - options_.first_moment_smoothing, step_count_))
          : 1;
  // The bias correction does not apply to the weight decay, so decay_factor cancels it.
  const auto decay_factor = static_cast<float>(1 / bias_correction);
  apply_step(options_, static_cast<float>(learning_rate * bias_correction), decay_factor,
             weight_decays_, gradients, first_moments_, second_moments_, parameters);
}

}  // namespace solver_advisor::ml

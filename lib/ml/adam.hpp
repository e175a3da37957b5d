#pragma once

#include <span>
#include <vector>

namespace solver_advisor::ml {

struct AdamOptions {
  // The smoothing factors of the moment estimates are 1 - beta_1 and 1 - beta_2.
  float first_moment_smoothing = 0.1F;
  float second_moment_smoothing = 0.001F;
  float epsilon = 1e-7F;
  // This offset is added to every gradient, so that the moments of an unused parameter do not decay
  // to subnormal numbers, which are slow.
  float gradient_offset = 1e-15F;
  bool has_bias_correction = true;
};

// Implements Adam (Kingma and Ba, 2015) with decoupled weight decay (Loshchilov and Hutter, 2019).
class Adam {
 public:
  // `weight_decays` holds the decay coefficient of each parameter.
  explicit Adam(std::vector<float> weight_decays, const AdamOptions& options = {});

  // Performs one step. Both spans must have the size of `weight_decays`.
  void update_parameters(std::span<float> parameters, std::span<const float> gradients,
                         double learning_rate);

 private:
  AdamOptions options_;
  std::vector<float> weight_decays_;
  std::vector<float> first_moments_;
  std::vector<float> second_moments_;
  int step_count_ = 0;
};

}  // namespace solver_advisor::ml

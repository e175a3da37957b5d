#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "advise/cost_estimate.hpp"
#include "advise/loaded_model.hpp"
#include "advise/request.hpp"

namespace solver_advisor::advise {

// Indexed by model::Cost.
using LogCosts = std::array<double, model::kCostCount>;

// Returns the times and the iteration count for `parameters`, given the time of one sequential
// SpMV.
[[nodiscard]] CostEstimate convert_log_costs(const LogCosts& costs,
                                             const SolveParameters& parameters,
                                             const config::SolverConfig& config,
                                             const features::Features& features,
                                             double spmv_seconds);

// The outputs of a model's network and forests for one matrix, computed on demand. Indices refer
// to the catalogue of `loaded`, which must outlive this object.
class ModelOutputs {
 public:
  ModelOutputs(const LoadedModel& loaded, const features::Features& features);

  [[nodiscard]] const features::Features& get_features() const { return features_; }
  [[nodiscard]] const std::vector<float>& get_inputs() const { return inputs_; }

  // Returns ln(the best candidate's time in SpMVs).
  [[nodiscard]] double get_log_best_spmv_count() const;
  // `head` is a model::Cost or a model::Head.
  [[nodiscard]] double get_head(std::size_t index, std::size_t head) const;
  [[nodiscard]] LogCosts get_network_costs(std::size_t index) const;
  // Returns the network's costs plus the forests' corrections.
  [[nodiscard]] std::vector<LogCosts> compute_corrected_costs(
      std::span<const std::size_t> indices) const;
  [[nodiscard]] std::vector<float> predict_with(const ml::Forest& forest,
                                                std::span<const std::size_t> indices) const;
  // Appends model::kIntervalInputCount values.
  void append_interval_inputs(std::size_t index, double nearest_neighbour_distance,
                              std::vector<float>& inputs) const;
  // Returns gradient times input for each feature. A positive value favours `index` over
  // `alternative_index`.
  [[nodiscard]] std::vector<float> compute_attributions(std::size_t index,
                                                        std::size_t alternative_index) const;

 private:
  const LoadedModel* loaded_;
  features::Features features_;
  std::vector<float> inputs_;
  ml::Ensemble::Activations activations_;
};

}  // namespace solver_advisor::advise

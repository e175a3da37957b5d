#pragma once

#include <cstdint>
#include <vector>

#include "advise/loaded_model.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

// Returns the gradient of a censored logistic loss, given the estimate minus the label. A lower
// bound can only increase the estimate.
[[nodiscard]] float compute_censored_gradient(float error, bool is_lower_bound);

// Returns the weight of `system` in the training losses.
[[nodiscard]] double compute_sample_weight(const dataset::System& system);

// Returns the logarithm of a measured cost in the model's unit: SpMVs for times, and the matrix
// size for memory. `cost_index` is a model::Cost.
[[nodiscard]] dataset::CensoredValue compute_cost_label(const dataset::System& system,
                                                        std::size_t candidate_index,
                                                        std::size_t cost_index);

// Returns, for each system, the index of the ensemble member that is trained without it. All
// indices are -1 if there are too few systems to hold any out.
[[nodiscard]] std::vector<int> assign_held_out_members(const std::vector<dataset::System>& systems,
                                                       std::uint64_t seed);

// Trains the ensemble on the inputs that `loaded_model` computes after each early-exit stage. If
// `initial_model` is not null, its network provides the initial weights.
[[nodiscard]] ml::Ensemble train_network(const std::vector<dataset::System>& systems,
                                         const advise::LoadedModel& loaded_model,
                                         std::uint64_t seed,
                                         const advise::LoadedModel* initial_model);

}  // namespace solver_advisor::train

#include "train/interval_training.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <ranges>
#include <utility>

#include "advise/model_outputs.hpp"
#include "advise/training_index.hpp"
#include "advise/units.hpp"
#include "ml/boosting.hpp"
#include "train/index_training.hpp"
#include "train/network_training.hpp"

namespace solver_advisor::train {
namespace {

struct ErrorExamples {
  ml::Examples time{.input_count = model::kIntervalInputCount};
  ml::Examples memory{.input_count = model::kIntervalInputCount};
};

// Appends the absolute log errors of the estimates for the top-ranked candidates that solve
// `system`. The intervals of lower-ranked candidates are rarely used.
void append_errors(const dataset::System& system, const advise::LoadedModel& loaded_model,
                   float weight, ErrorExamples& errors) {
  constexpr std::size_t kTopCandidateCount = 2;
  // Repeated measurements differ by about this relative error.
  constexpr double kMeasurementNoise = 0.05;
  constexpr double kMaxLogError = 4;
  const advise::ModelOutputs outputs(loaded_model,
                                     system.features.copy_up_to(features::Stage::patch));
  std::vector<std::size_t> candidate_indices = loaded_model.recommendable_indices;
  std::erase_if(candidate_indices, [&](std::size_t candidate_index) {
    return !system.was_solved_by(candidate_index);
  });
  std::ranges::stable_sort(candidate_indices, {}, [&](std::size_t candidate_index) {
    return outputs.get_head(candidate_index, model::kSlowdown);
  });
  candidate_indices.resize(std::min(candidate_indices.size(), kTopCandidateCount));
  const double distance =
      advise::compute_nearest_neighbour_distance(loaded_model, outputs.get_inputs());
  for (const std::size_t candidate_index : candidate_indices) {
    const double seconds =
        advise::convert_log_costs(
            outputs.get_network_costs(candidate_index), {.rtol = system.rtol},
            loaded_model.configs[candidate_index], system.features,
            advise::estimate_spmv_seconds(system.spmv_cost_parameters, system.features))
            .seconds;
    const auto append_error = [&](double log_error, ml::Examples& examples) {
      if (std::isnan(log_error)) return;
      outputs.append_interval_inputs(candidate_index, distance, examples.inputs);
      examples.labels.push_back(
          static_cast<float>(std::min(kMaxLogError, std::hypot(kMeasurementNoise, log_error))));
      examples.weights.push_back(weight);
    };
    append_error(std::log(seconds / system.seconds[candidate_index]), errors.time);
    append_error(outputs.get_head(candidate_index, model::kMemory) -
                     compute_cost_label(system, candidate_index, model::kMemory).value,
                 errors.memory);
  }
}

ErrorExamples compute_held_out_errors(const std::vector<dataset::System>& systems,
                                      const advise::LoadedModel& loaded_model, std::uint64_t seed) {
  ErrorExamples errors;
  const std::vector<int> held_out_members = assign_held_out_members(systems, seed);
  const std::vector<std::string> families = dataset::get_family_names(systems);
  const auto& members = loaded_model.model.network.members;
  for (std::size_t member = 0; member < members.size(); ++member) {
    std::vector<dataset::System> training_systems;
    dataset::SystemPointers held_out_systems;
    for (const auto& [system, held_out_member] : std::views::zip(systems, held_out_members)) {
      if (std::cmp_equal(held_out_member, member)) {
        held_out_systems.push_back(&system);
      } else {
        training_systems.push_back(system);
      }
    }
    advise::LoadedModel single_member_model = loaded_model;
    single_member_model.model.network.members.fill(members[member]);
    single_member_model.model.training_index = build_training_index(training_systems, loaded_model);
    for (const dataset::System* system : held_out_systems) {
      // All families get equal weight, since a new matrix is unlikely to belong to the largest one.
      const auto family_size = static_cast<float>(std::ranges::count(families, system->family));
      append_errors(*system, single_member_model, 1 / family_size, errors);
    }
  }
  return errors;
}

ml::Forest train_interval_forest(const ml::Examples& errors, std::uint64_t seed) {
  // Without held-out systems, the interval spans a factor of ten on each side.
  if (errors.labels.empty()) return {.base_score = static_cast<float>(std::numbers::ln10)};
  ml::Forest forest =
      ml::train_boosted_trees({errors.input_count, errors.inputs, errors.labels},
                              {.tree_count = 30, .depth = 3, .min_leaf_weight = 100, .seed = seed})
          .forest;
  // The forest is scaled by a quantile of actual over predicted error, as in conformal prediction
  // with normalised residuals.
  std::vector<WeightedValue> ratios;
  const std::vector<float> predicted_errors =
      forest.predict_rows(errors.inputs, errors.input_count);
  for (const auto [actual, predicted, weight] :
       std::views::zip(errors.labels, predicted_errors, errors.weights))
    ratios.push_back({actual / std::max(predicted, 0.01F), weight});
  const auto calibration_factor = static_cast<float>(compute_coverage_quantile(std::move(ratios)));
  forest.base_score *= calibration_factor;
  for (float& leaf : forest.leaves) leaf *= calibration_factor;
  return forest;
}

}  // namespace

double compute_coverage_quantile(std::vector<WeightedValue> values) {
  constexpr double kCoverage = 0.9;
  std::ranges::sort(values, {}, &WeightedValue::value);
  double remaining_weight =
      kCoverage * std::ranges::fold_left(values | std::views::transform(&WeightedValue::weight),
                                         0.0, std::plus());
  for (const auto& [value, weight] : values) {
    remaining_weight -= weight;
    if (remaining_weight <= 0) return value;
  }
  return values.back().value;
}

IntervalForests train_interval_forests(const std::vector<dataset::System>& systems,
                                       const advise::LoadedModel& loaded_model,
                                       std::uint64_t seed) {
  const ErrorExamples errors = compute_held_out_errors(systems, loaded_model, seed);
  return {train_interval_forest(errors.time, seed), train_interval_forest(errors.memory, seed)};
}

}  // namespace solver_advisor::train

#include "train/work_training.hpp"

#include <algorithm>
#include <cmath>
#include <mdspan>
#include <ranges>

#include "advise/family_work.hpp"
#include "advise/units.hpp"
#include "advise/work_correction.hpp"
#include "config/built_in_generators.hpp"
#include "config/petsc_options.hpp"
#include "ml/adam.hpp"
#include "ml/sigmoid.hpp"
#include "train/interval_training.hpp"
#include "train/network_training.hpp"

namespace solver_advisor::train {
namespace {

using advise::kWorkBreakdownOutput;
using model::WorkCorrections;

// One attempt of a generated configuration.
struct WorkExample {
  const dataset::System* system;
  std::size_t candidate_index;
  advise::WorkEstimate work;
  std::vector<std::size_t> attribute_indices;
  std::vector<float> inputs;
  std::array<dataset::CensoredValue, model::kCostCount> costs;

  [[nodiscard]] advise::WorkEstimate predict_work(const WorkCorrections& corrections) const {
    return advise::correct_work(work, corrections, attribute_indices, inputs);
  }
};

// The configurations are generated again, because the formulas rely on their structure. New
// attributes are appended to `corrections`.
void append_examples(const dataset::System& system, const dataset::Dataset& dataset,
                     const advise::LoadedModel& loaded_model, WorkCorrections& corrections,
                     std::vector<WorkExample>& examples) {
  const features::Features features = system.features.copy_up_to(features::Stage::graph);
  const config::GeneratorOutput generated =
      config::run_generators({features, system.context, {}}, config::get_built_in_generators());
  for (const config::SolverConfig& config : generated.configs) {
    const std::size_t index = std::ranges::find(dataset.catalogue, to_petsc_options(config),
                                                &config::CatalogueEntry::options) -
                              dataset.catalogue.begin();
    const auto work = advise::estimate_work(config, features, system.context);
    if (!work || !system.was_timed(index)) continue;
    for (const std::string& attribute : advise::list_work_attributes(config)) {
      if (!std::ranges::contains(corrections.attributes, attribute))
        corrections.attributes.push_back(attribute);
    }
    WorkExample& example = examples.emplace_back(
        &system, index, *work, advise::find_work_attributes(corrections, config),
        advise::compute_work_inputs(loaded_model, features));
    for (auto&& [cost_index, cost] : std::views::enumerate(example.costs))
      cost = compute_cost_label(system, index, cost_index);
    // The formulas are for one rank.
    for (const model::Cost cost : {model::kSetup, model::kIterationTime})
      example.costs[cost].value += advise::estimate_log_speed_up(features);
  }
}

void add_loss_gradients(const WorkExample& example, const WorkCorrections& corrections,
                        std::vector<float>& gradients) {
  const advise::WorkOutputs outputs = advise::to_work_outputs(example.predict_work(corrections));
  advise::WorkOutputs deltas{};
  for (const auto [index, cost] : std::views::enumerate(example.costs)) {
    if (std::isfinite(cost.value))
      deltas[index] = compute_censored_gradient(static_cast<float>(outputs[index] - cost.value),
                                                cost.is_lower_bound);
  }
  deltas[kWorkBreakdownOutput] =
      ml::compute_sigmoid(outputs[kWorkBreakdownOutput]) -
      (example.system->attempts[example.candidate_index].has_failed ? 1 : 0);
  const std::mdspan view(gradients.data(), corrections.attributes.size(), deltas.size(),
                         example.inputs.size());
  for (const std::size_t attribute_index : example.attribute_indices) {
    for (std::size_t output = 0; output < deltas.size(); ++output) {
      for (std::size_t input = 0; input < example.inputs.size(); ++input)
        view[attribute_index, output, input] +=
            static_cast<float>(deltas[output]) * example.inputs[input];
    }
  }
}

// Minimises the loss with a ridge penalty on the distance from `prior`.
WorkCorrections fit_weights(const std::vector<const WorkExample*>& examples,
                            const WorkCorrections& prior, std::size_t input_count) {
  constexpr int kStepCount = 100;
  constexpr double kLearningRate = 0.1;
  constexpr float kSlopePenalty = 100;
  constexpr float kBiasPenalty = 10;
  WorkCorrections corrections = prior;
  std::vector<float> gradients(prior.weights.size());
  ml::Adam optimiser(std::vector<float>(gradients.size()));
  for (int step = 0; step < kStepCount; ++step) {
    for (std::size_t index = 0; index < gradients.size(); ++index) {
      gradients[index] = ((index + 1) % input_count == 0 ? kBiasPenalty : kSlopePenalty) *
                         (corrections.weights[index] - prior.weights[index]);
    }
    for (const WorkExample* example : examples)
      add_loss_gradients(*example, corrections, gradients);
    optimiser.update_parameters(corrections.weights, gradients,
                                kLearningRate * (kStepCount - step) / kStepCount);
  }
  return corrections;
}

// Holds the absolute log errors of the converged attempts, weighted to make the families equal.
struct HeldOutErrors {
  std::vector<WeightedValue> time;
  std::vector<WeightedValue> memory;
};

void append_errors(const WorkExample& example, const WorkCorrections& corrections, double weight,
                   HeldOutErrors& errors) {
  if (!example.system->was_solved_by(example.candidate_index)) return;
  const advise::WorkEstimate work = example.predict_work(corrections);
  const auto get_cost = [&](model::Cost cost) { return std::exp(example.costs[cost].value); };
  const double time_ratio =
      (work.setup_spmv_count + work.iteration_count * work.iteration_spmv_count) /
      (get_cost(model::kSetup) +
       get_cost(model::kIterationCount) * get_cost(model::kIterationTime));
  if (std::isfinite(time_ratio)) errors.time.push_back({std::abs(std::log(time_ratio)), weight});
  if (const double ratio = work.memory_ratio / get_cost(model::kMemory); std::isfinite(ratio))
    errors.memory.push_back({std::abs(std::log(ratio)), weight});
}

HeldOutErrors compute_held_out_errors(const std::vector<WorkExample>& examples,
                                      const WorkCorrections& prior, std::uint64_t seed) {
  std::vector<dataset::System> systems;
  systems.reserve(examples.size());
  for (const WorkExample& example : examples)
    systems.push_back({.name = example.system->name, .family = example.system->family});
  const std::vector<int> folds = assign_held_out_members(systems, seed);
  HeldOutErrors errors;
  for (int fold = 0; fold <= std::ranges::max(folds); ++fold) {
    std::vector<const WorkExample*> training_examples;
    for (const auto& [example, example_fold] : std::views::zip(examples, folds)) {
      if (example_fold != fold) training_examples.push_back(&example);
    }
    const WorkCorrections corrections =
        fit_weights(training_examples, prior, examples.front().inputs.size());
    for (const auto& [example, example_fold] : std::views::zip(examples, folds)) {
      if (example_fold != fold) continue;
      const auto family_size =
          std::ranges::count(systems, example.system->family, &dataset::System::family);
      append_errors(example, corrections, 1 / static_cast<double>(family_size), errors);
    }
  }
  return errors;
}

}  // namespace

WorkCorrections train_work_corrections(const dataset::Dataset& dataset,
                                       const advise::LoadedModel& loaded_model,
                                       const WorkCorrections& prior, std::uint64_t seed) {
  WorkCorrections extended_prior = prior;
  std::vector<WorkExample> examples;
  for (const dataset::System& system : dataset.systems)
    append_examples(system, dataset, loaded_model, extended_prior, examples);
  if (examples.empty()) return prior;
  const std::size_t input_count = examples.front().inputs.size();
  extended_prior.weights.resize(extended_prior.attributes.size() * WorkCorrections::kOutputCount *
                                input_count);
  WorkCorrections corrections = fit_weights(
      examples | std::views::transform([](const WorkExample& example) { return &example; }) |
          std::ranges::to<std::vector>(),
      extended_prior, input_count);
  const auto fit_factor = [](const std::vector<WeightedValue>& log_errors, double& factor) {
    // Repeated measurements differ by about this factor.
    constexpr double kMinFactor = 1.1;
    if (!log_errors.empty())
      factor = std::max(kMinFactor, std::exp(compute_coverage_quantile(log_errors)));
  };
  const HeldOutErrors errors = compute_held_out_errors(examples, extended_prior, seed);
  fit_factor(errors.time, corrections.time_interval_factor);
  fit_factor(errors.memory, corrections.memory_interval_factor);
  return corrections;
}

}  // namespace solver_advisor::train

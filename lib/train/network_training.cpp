#include "train/network_training.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "advise/model_inputs.hpp"
#include "advise/units.hpp"
#include "ml/boosting.hpp"
#include "ml/folds.hpp"
#include "ml/sigmoid.hpp"

namespace solver_advisor::train {
namespace {

using model::get_output_index;

struct Label {
  std::size_t output_index;
  float value;
  bool is_lower_bound = false;
};

struct Labels {
  float weight;
  std::vector<Label> slowdowns;
  std::vector<Label> breakdowns;
  std::vector<Label> costs;
};

Labels make_labels(const dataset::System& system, const advise::LoadedModel& loaded_model) {
  Labels labels{.weight = static_cast<float>(compute_sample_weight(system))};
  labels.costs.push_back(
      {model::kBestTimeOutput,
       static_cast<float>(
           std::log(system.get_oracle_seconds() /
                    advise::estimate_spmv_seconds(system.spmv_cost_parameters, system.features)))});
  for (const std::size_t candidate_index : loaded_model.recommendable_indices) {
    if (!system.was_timed(candidate_index)) continue;
    labels.slowdowns.push_back(
        {get_output_index(candidate_index, model::kSlowdown),
         static_cast<float>(std::log(system.compute_slowdown(candidate_index)))});
    labels.breakdowns.push_back({get_output_index(candidate_index, model::kBreakdown),
                                 system.attempts[candidate_index].has_failed ? 1.0F : 0.0F});
    for (std::size_t cost_index = 0; cost_index < model::kCostCount; ++cost_index) {
      const auto [value, is_lower_bound] = compute_cost_label(system, candidate_index, cost_index);
      if (std::isfinite(value))
        labels.costs.push_back({get_output_index(candidate_index, cost_index),
                                static_cast<float>(value), is_lower_bound});
    }
  }
  return labels;
}

// Writes the gradients of the expected regret of a candidate that is drawn by a softmax over the
// negated log slowdowns.
void compute_regret_gradients(const Labels& labels, std::span<const float> outputs,
                              std::span<float> gradients) {
  constexpr float kInverseTemperature = 5;
  // The regret is 2 (sqrt(slowdown) - 1). The square root keeps failures from dominating the loss.
  const auto compute_regret = [](const Label& label) { return 2 * std::expm1(label.value / 2); };
  auto min_output = static_cast<float>(base::kInfinity);
  for (const Label& label : labels.slowdowns)
    min_output = std::min(min_output, outputs[label.output_index]);
  float partition_sum = 0;
  float weighted_regret = 0;
  for (const Label& label : labels.slowdowns) {
    const float softmax_weight = gradients[label.output_index] = std::exp(
        std::max(-30.0F, kInverseTemperature * (min_output - outputs[label.output_index])));
    partition_sum += softmax_weight;
    weighted_regret += softmax_weight * compute_regret(label);
  }
  for (const Label& label : labels.slowdowns)
    gradients[label.output_index] *= labels.weight * kInverseTemperature *
                                     (weighted_regret / partition_sum - compute_regret(label)) /
                                     partition_sum;
}

void compute_gradients(const Labels& labels, std::span<const float> outputs,
                       std::span<float> gradients) {
  constexpr float kCostWeight = 0.3F;
  constexpr float kBreakdownWeight = 0.2F;
  constexpr float kBestTimeWeight = 5;
  compute_regret_gradients(labels, outputs, gradients);
  // The gamma deviance is minimised by the arithmetic mean slowdown, so it penalises rare failures.
  for (const Label& label : labels.slowdowns) {
    const float log_error = std::clamp(label.value - outputs[label.output_index], -5.0F, 3.0F);
    gradients[label.output_index] += labels.weight * (1 - std::exp(log_error));
  }
  for (const Label& label : labels.breakdowns) {
    gradients[label.output_index] =
        labels.weight * kBreakdownWeight *
        (ml::compute_sigmoid(outputs[label.output_index]) - label.value);
  }
  for (const Label& label : labels.costs) {
    gradients[label.output_index] =
        labels.weight * kCostWeight *
        compute_censored_gradient(outputs[label.output_index] - label.value, label.is_lower_bound);
  }
  gradients[model::kBestTimeOutput] *= kBestTimeWeight;
}

// Returns the initial bias of each output, which is the mean of its labels.
std::vector<float> compute_initial_biases(const std::vector<Labels>& labels_by_system,
                                          std::size_t output_count) {
  constexpr float kInitialBreakdownLogit = -3;
  std::vector<float> means(output_count);
  std::vector<float> label_counts(output_count);
  for (const Labels& labels : labels_by_system) {
    for (const std::vector<Label>* group : {&labels.slowdowns, &labels.costs}) {
      for (const Label& label : *group)
        means[label.output_index] +=
            (label.value - means[label.output_index]) / ++label_counts[label.output_index];
    }
    for (const Label& label : labels.breakdowns) means[label.output_index] = kInitialBreakdownLogit;
  }
  // A candidate that always failed has no cost labels, and must not get a near-zero cost estimate.
  for (const Labels& labels : labels_by_system) {
    for (const Label& label : labels.slowdowns) {
      const std::size_t setup_index = label.output_index - model::kSlowdown + model::kSetup;
      if (label_counts[setup_index] == 0)
        means[setup_index] = means[model::kBestTimeOutput] + means[label.output_index];
    }
  }
  return means;
}

// Copies the hidden layers, and the output weights of the candidates that both models have.
void copy_pretrained_weights(const advise::LoadedModel& initial_model, std::size_t member,
                             const advise::LoadedModel& loaded_model, ml::Mlp& network) {
  constexpr std::size_t kWeightsPerOutput = ml::Mlp::kUnitCount + 1;
  const ml::Mlp& pretrained = initial_model.model.network.members[member];
  network.first_weights = pretrained.first_weights;
  network.second_weights = pretrained.second_weights;
  if (!config::is_for_petsc(loaded_model.catalogue)) return;
  std::copy_n(pretrained.output_weights.begin(), kWeightsPerOutput, network.output_weights.begin());
  for (const std::size_t source_index : initial_model.recommendable_indices) {
    for (const std::size_t target_index : loaded_model.recommendable_indices) {
      if (loaded_model.catalogue[target_index].options !=
          initial_model.catalogue[source_index].options)
        continue;
      std::copy_n(&pretrained.output_weights[get_output_index(source_index, 0) * kWeightsPerOutput],
                  model::kHeadCount * kWeightsPerOutput,
                  &network.output_weights[get_output_index(target_index, 0) * kWeightsPerOutput]);
    }
  }
}

ml::MlpOptions make_mlp_options(std::size_t system_count, bool from_scratch) {
  if (from_scratch)
    return {.step_count = static_cast<int>(std::min<std::size_t>(2000, 800 + system_count))};
  // Fine-tuning uses little input noise because the systems of one family have similar inputs, and
  // no weight decay because it would shrink the pretrained weights.
  return {.step_count = static_cast<int>(std::min<std::size_t>(2000, 300 + 3 * system_count)),
          .learning_rate = 1e-3,
          .weight_decay = 0,
          .input_noise = 0.04};
}

}  // namespace

float compute_censored_gradient(float error, bool is_lower_bound) {
  const float scaled_error = error / static_cast<float>(ml::kCensoredScale);
  // An algebraic sigmoid approximates the logistic function without an exponential.
  const float probability_above_label =
      0.5F + 0.5F * scaled_error / std::sqrt(4 + scaled_error * scaled_error);
  return is_lower_bound ? probability_above_label - 1 : 2 * probability_above_label - 1;
}

double compute_sample_weight(const dataset::System& system) {
  // A wrong selection costs more time on a large matrix, and real matrices are the most diverse.
  return std::pow(std::max(0.1, system.features[features::Feature::nonzeros] / 3e4), 0.2) *
         (system.generator.empty() ? 1.5 : 1);
}

dataset::CensoredValue compute_cost_label(const dataset::System& system,
                                          std::size_t candidate_index, std::size_t cost_index) {
  const auto [value, is_lower_bound] = system.attempts[candidate_index].costs[cost_index];
  const double spmv_seconds =
      advise::estimate_spmv_seconds(system.spmv_cost_parameters, system.features);
  const std::array<double, model::kCostCount> units{spmv_seconds, spmv_seconds, 1,
                                                    advise::estimate_matrix_bytes(system.features)};
  // Smaller values are below the resolution of the timer and of the page counts.
  constexpr double kMinCost = 0.05;
  return {
      std::isnan(value) ? value : std::log(std::clamp(value / units[cost_index], kMinCost, 1e12)),
      is_lower_bound};
}

std::vector<int> assign_held_out_members(const std::vector<dataset::System>& systems,
                                         std::uint64_t seed) {
  constexpr std::size_t kMinGroupCount = 16;
  if (systems.size() < kMinGroupCount) return std::vector(systems.size(), -1);
  std::vector<std::string> groups = dataset::get_family_names(systems);
  // A model of few families is applied to those families, so single systems are held out.
  if (dataset::count_families(systems) < kMinGroupCount) {
    for (auto&& [index, group] : std::views::enumerate(groups)) group = std::to_string(index);
  }
  return ml::assign_folds(groups, ml::Ensemble::kMemberCount, seed);
}

ml::Ensemble train_network(const std::vector<dataset::System>& systems,
                           const advise::LoadedModel& loaded_model, std::uint64_t seed,
                           const advise::LoadedModel* initial_model) {
  std::vector<Labels> labels;
  labels.reserve(systems.size());
  for (const dataset::System& system : systems) labels.push_back(make_labels(system, loaded_model));
  const std::vector<float> initial_biases =
      compute_initial_biases(labels, get_output_index(loaded_model.catalogue.size(), 0));
  const std::vector<int> held_out_members = assign_held_out_members(systems, seed);
  ml::Ensemble ensemble;
  for (std::size_t member = 0; member < ensemble.members.size(); ++member) {
    std::vector<const Labels*> example_labels;
    std::vector<float> inputs;
    for (const auto& [system, system_labels, held_out_member] :
         std::views::zip(systems, labels, held_out_members)) {
      if (std::cmp_equal(held_out_member, member)) continue;
      for (const features::Stage stage : advise::kEarlyExitStages) {
        inputs.append_range(loaded_model.compute_inputs(system.features.copy_up_to(stage)));
        example_labels.push_back(&system_labels);
      }
    }
    base::Random random(seed * ensemble.members.size() + member);
    ml::Mlp& network = ensemble.members[member] =
        ml::make_random_mlp(loaded_model.model.inputs.get_input_count(), initial_biases, random);
    if (initial_model != nullptr)
      copy_pretrained_weights(*initial_model, member, loaded_model, network);
    ml::train_mlp(
        network, inputs,
        [&](std::size_t example_index, std::span<const float> outputs, std::span<float> gradients) {
          compute_gradients(*example_labels[example_index], outputs, gradients);
        },
        make_mlp_options(systems.size(), initial_model == nullptr), random);
  }
  return ensemble;
}

}  // namespace solver_advisor::train

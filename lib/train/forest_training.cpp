#include "train/forest_training.hpp"

#include <algorithm>
#include <cmath>

#include "advise/model_inputs.hpp"
#include "advise/model_outputs.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "ml/boosting.hpp"
#include "train/network_training.hpp"

namespace solver_advisor::train {
namespace {

// Returns the position of `category` in the space-separated list `order`. Categories joined by '='
// have the same position, and an unlisted category comes last.
float encode_ordinal(std::string_view order, std::string_view category) {
  float position = 0;
  for (const std::string& group : base::split_string(order)) {
    const std::vector<std::string> categories = base::split_string(group, "=");
    if (std::ranges::contains(categories, category.empty() ? "unset" : category)) break;
    position += 1;
  }
  return position;
}

// Gives similar candidates adjacent values, so that one tree split separates a group of them.
std::vector<float> compute_attributes(const config::CatalogueEntry& candidate,
                                      float mean_log_slowdown) {
  const config::SolverConfig solver = config::parse_solver_config(candidate);

  return {mean_log_slowdown,
          static_cast<float>(candidate.solver_class),
          candidate.requirements.requires_symmetry() ? 1.0F : 0.0F,
          candidate.requirements.has(config::Requirement::stored_diagonal) ? 1.0F : 0.0F,
          encode_ordinal("cg minres bcgs cgs=tfqmr gmres=fgmres=gcr", solver.get_method_name()),
          encode_ordinal("none jacobi sor=ksp=composite icc=ilu asm=bjacobi boomeramg gamg",
                         solver.get_preconditioner_name()),
          base::parse_number<float>(solver.get_factor_value("levels")).value_or(0),
          encode_ordinal("unset klu cholmod superlu umfpack",
                         solver.get_factor_value("mat_solver_type")),
          encode_ordinal("natural unset rcm nd qmd", solver.get_factor_value("mat_ordering_type"))};
}

// Calls visit(system, outputs, candidate_index) for each timed attempt. The outputs use
// the features up to a random stage, because inference may exit after any stage.
template <class Visitor>
void for_each_attempt(const std::vector<dataset::System>& systems,
                      const advise::LoadedModel& loaded_model, std::uint64_t seed,
                      const Visitor& visit) {
  base::Random random(seed);
  for (const dataset::System& system : systems) {
    std::vector<advise::ModelOutputs> outputs_by_stage;
    outputs_by_stage.reserve(advise::kEarlyExitStages.size());
    for (const features::Stage stage : advise::kEarlyExitStages)
      outputs_by_stage.emplace_back(loaded_model, system.features.copy_up_to(stage));
    for (const std::size_t candidate_index : loaded_model.recommendable_indices) {
      if (system.was_timed(candidate_index))
        visit(system, outputs_by_stage[random.draw_index(outputs_by_stage.size())],
              candidate_index);
    }
  }
}

// Makes one example of each attempt for which `compute_label` does not return NaN.
template <class LabelFunction>
ml::Examples make_examples(const std::vector<dataset::System>& systems,
                           const advise::LoadedModel& loaded_model, std::uint64_t seed,
                           const LabelFunction& compute_label) {
  ml::Examples examples{.input_count = loaded_model.get_forest_input_count()};
  for_each_attempt(
      systems, loaded_model, seed,
      [&](const dataset::System& system, const advise::ModelOutputs& outputs,
          std::size_t candidate_index) {
        const dataset::CensoredValue label = compute_label(system, outputs, candidate_index);
        if (std::isnan(label.value)) return;
        loaded_model.model.forests.append_input_row(outputs.get_inputs(), candidate_index,
                                                    examples.inputs);
        examples.labels.push_back(static_cast<float>(label.value));
        examples.is_censored.push_back(label.is_lower_bound);
        // Estimates matter most for the candidates that are likely to rank first.
        const double slowdown =
            std::clamp(std::exp(outputs.get_head(candidate_index, model::kSlowdown)), 1.0,
                       advise::kSlowdownCap);
        examples.weights.push_back(static_cast<float>(compute_sample_weight(system) / slowdown));
      });
  return examples;
}

}  // namespace

model::BoostedForests encode_candidate_attributes(const advise::LoadedModel& loaded_model) {
  const std::vector<float>& mean_slowdowns = loaded_model.model.mean_slowdowns;
  model::BoostedForests forests;
  for (std::size_t candidate_index = 0; candidate_index < mean_slowdowns.size();
       ++candidate_index) {
    const std::vector<float> attributes =
        compute_attributes(loaded_model.catalogue[candidate_index],
                           std::log(std::max(1.0F, mean_slowdowns[candidate_index])));
    forests.attributes_per_candidate = attributes.size();
    forests.attributes.insert(forests.attributes.end(), attributes.begin(), attributes.end());
  }
  return forests;
}

model::BoostedForests train_forests(const std::vector<dataset::System>& systems,
                                    const advise::LoadedModel& loaded_model, std::uint64_t seed) {
  model::BoostedForests forests = loaded_model.model.forests;
  // The risk forest classifies whether a candidate reaches the slowdown cap.
  const ml::Examples risk_examples = make_examples(
      systems, loaded_model, seed,
      [](const dataset::System& system, const advise::ModelOutputs& /*outputs*/,
         std::size_t candidate_index) {
        return dataset::CensoredValue{
            system.compute_slowdown(candidate_index) >= advise::kSlowdownCap ? 1.0 : 0.0};
      });
  forests.risk = ml::train_boosted_trees(risk_examples, {.loss = ml::Loss::logistic,
                                                         .tree_count = 40,
                                                         .depth = 6,
                                                         .learning_rate = 0.2,
                                                         .input_fraction = 0.3,
                                                         .min_leaf_weight = 5,
                                                         .seed = seed})
                     .forest;
  for (std::size_t cost = 0; cost < model::kCostCount; ++cost) {
    const ml::Examples residuals = make_examples(
        systems, loaded_model, seed,
        [&](const dataset::System& system, const advise::ModelOutputs& outputs,
            std::size_t candidate_index) {
          const auto [value, is_lower_bound] = compute_cost_label(system, candidate_index, cost);
          return dataset::CensoredValue{
              std::clamp(value - outputs.get_head(candidate_index, cost), -10.0, 10.0),
              is_lower_bound};
        });
    if (residuals.labels.empty()) continue;
    forests.corrections[cost] = ml::train_boosted_trees(residuals, {.loss = ml::Loss::censored,
                                                                    .tree_count = 16,
                                                                    .depth = 5,
                                                                    .learning_rate = 0.3,
                                                                    .input_fraction = 0.3,
                                                                    .min_leaf_weight = 100,
                                                                    .seed = seed})
                                    .forest;
  }
  return forests;
}

}  // namespace solver_advisor::train

#include "train/selectors.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "advise/model_inputs.hpp"
#include "advise/paper_method.hpp"
#include "base/format.hpp"

namespace solver_advisor::train {
namespace {

using features::Feature;
using features::Features;
using Catalogue = std::vector<config::CatalogueEntry>;

// Selects CHOLMOD for a symmetric matrix with a positive diagonal, and UMFPACK otherwise. MUMPS
// replaces both on several ranks. Above 100,000 rows, a zero-free diagonal selects multigrid.
std::size_t select_by_reference_recipes(const Features& features) {
  const bool is_likely_definite =
      features::is_symmetric(features) && features[Feature::positive_diagonal_share] == 1;
  if (features[Feature::rows] > 100'000 && features[Feature::zero_diagonal_share] == 0) {
    return config::find_catalogue_index(is_likely_definite ? "cg-boomeramg-hmis"
                                                           : "gmres-boomeramg-hmis");
  }
  if (features[Feature::ranks] > 1)
    return config::find_catalogue_index(is_likely_definite ? "mumps-ldlt" : "mumps-lu");
  return config::find_catalogue_index(is_likely_definite ? "cholmod" : "umfpack");
}

// Selects with a model, and falls back to PETSc's default if the model has no eligible candidate.
class ModelSelector {
 public:
  ModelSelector(const advise::Advisor& advisor, const dataset::System& system,
                const Catalogue& catalogue, const advise::Request& request)
      : advisor_(advisor), system_(system), catalogue_(catalogue), request_(request) {}

  [[nodiscard]] bool has_eligible_candidate() const {
    // Each feature stage can change the set of eligible candidates.
    return std::ranges::all_of(advise::kEarlyExitStages, [&](features::Stage stage) {
      return !advisor_
                  .list_eligible(system_.features.copy_up_to(stage), request_, {}, system_.context)
                  .empty();
    });
  }

  [[nodiscard]] std::size_t select_top_ranked(const advise::AblationOptions& variant = {}) const {
    if (!has_eligible_candidate()) return find_petsc_default_index();
    const advise::Ranking ranking =
        advisor_.recommend(system_.features, request_, variant, system_.context);
    return find_top_candidate(ranking, system_, catalogue_).catalogue_index;
  }

  [[nodiscard]] std::size_t select_first_eligible(
      const std::vector<std::size_t>& preferred_indices) const {
    return has_eligible_candidate()
               ? advisor_
                     .list_eligible(system_.features, request_, preferred_indices, system_.context)
                     .front()
               : find_petsc_default_index();
  }

 private:
  const advise::Advisor& advisor_;
  const dataset::System& system_;
  const Catalogue& catalogue_;
  const advise::Request& request_;
};

void append_ablation_variants(const ModelSelector& selector, SystemSelections& selections) {
  auto& by_selector = selections.by_selector;
  for (const features::Stage stage : advise::kEarlyExitStages) {
    by_selector.emplace_back(
        base::format("always up to the {} stage", features::get_stage_name(stage)),
        selector.select_top_ranked({.last_stage = stage}));
  }
  by_selector.emplace_back("forecast seconds and risk alone",
                           selector.select_top_ranked({.ranks_by_estimates = true}));
  by_selector.emplace_back("with the paper's vote",
                           selector.select_top_ranked({.uses_vote = true}));
}

void append_baselines(const advise::Advisor& advisor, const dataset::System& system,
                      const Catalogue& catalogue, const advise::Request& request,
                      SystemSelections& selections) {
  auto& by_selector = selections.by_selector;
  const Features& features = system.features;
  advise::Request request_without_packages = request;
  request_without_packages.set_packages("");
  by_selector.emplace_back(
      "default advice, no packages",
      ModelSelector(advisor, system, catalogue, request_without_packages).select_top_ranked());
  const ModelSelector selector(advisor, system, catalogue, request);
  const auto& spaces = advisor.get_model().spaces;
  for (std::size_t set_index = 0; set_index < spaces.size(); ++set_index) {
    const bool lacks_hints = set_index >= advise::FeatureSet{.has_domain = true}.get_index() &&
                             std::isnan(features[Feature::nodes]);
    if (lacks_hints || !advise::can_embed(spaces[set_index], features)) continue;
    by_selector.emplace_back(base::format("paper's method, F{}", set_index + 1),
                             selector.select_first_eligible(
                                 advise::vote_in_performance_space(spaces[set_index], features)));
  }
  by_selector.emplace_back(
      "k-NN on the features, F1",
      selector.select_first_eligible(advise::vote_in_feature_space(spaces[0], features)));
  by_selector.emplace_back("reference recipes", select_by_reference_recipes(features));
  by_selector.emplace_back(kPetscDefaultSelectorName, find_petsc_default_index());
}

}  // namespace

std::size_t find_petsc_default_index() { return config::find_catalogue_index("petsc-default"); }

TopCandidate find_top_candidate(const advise::Ranking& ranking, const dataset::System& system,
                                const std::vector<config::CatalogueEntry>& catalogue) {
  for (std::size_t position = 0; position < ranking.size(); ++position) {
    const config::CatalogueEntry& entry = ranking.get_entry(position);
    const auto is_selected = [&](const config::CatalogueEntry& candidate) {
      return candidate.options == entry.options &&
             (!entry.options.empty() || candidate.id == entry.id);
    };
    const std::size_t index = std::ranges::find_if(catalogue, is_selected) - catalogue.begin();
    if (!entry.is_generated() || system.was_timed(index)) return {position, index};
  }
  return {0, catalogue.size()};
}

SystemSelections run_selectors(const advise::Advisor& advisor, const dataset::System& system,
                               const Catalogue& catalogue, const advise::Request& request,
                               bool run_ablation) {
  const ModelSelector selector(advisor, system, catalogue, request);
  SystemSelections selections{
      .by_selector = {{kDefaultAdviceSelectorName, selector.select_top_ranked()}}};
  if (selector.has_eligible_candidate()) {
    const advise::Ranking ranking = advisor.recommend(system.features, request, {}, system.context);
    selections.cost_estimate =
        ranking.get_estimate(find_top_candidate(ranking, system, catalogue).position);
    selections.is_unfamiliar = ranking.is_unfamiliar();
    for (const features::NamedValue& value : ranking.get_features().list_computed_values()) {
      if (value.definition.stage <= advise::kEarlyExitStages.back())
        selections.last_stage = value.definition.stage;
    }
  }
  for (auto&& [scenario, candidate_index] : std::views::zip(kScenarios, selections.by_scenario)) {
    advise::Request scenario_request = request;
    scenario_request.set_right_hand_side_count(scenario.right_hand_side_count);
    scenario_request.set_iterative_only(scenario.is_iterative_only);
    candidate_index =
        ModelSelector(advisor, system, catalogue, scenario_request).select_top_ranked();
  }
  append_baselines(advisor, system, catalogue, request, selections);
  if (run_ablation) append_ablation_variants(selector, selections);
  return selections;
}

}  // namespace solver_advisor::train

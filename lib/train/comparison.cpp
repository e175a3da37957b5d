#include "train/comparison.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.hpp"
#include "ml/folds.hpp"
#include "train/cross_validation.hpp"
#include "train/selectors.hpp"

namespace solver_advisor::train {

using dataset::Dataset;
using dataset::System;

Selections select_with_held_out_models(const Dataset& dataset, const TrainingOptions& options) {
  const std::vector<System>& systems = dataset.systems;
  if (dataset::count_matrices(systems) < 2) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "cross-validation requires at least 2 matrices, but the tables have 1.");
  }
  // Grouping by name keeps the solves of one matrix at several tolerances or on several machines
  // in the same fold.
  const std::vector<int> fold_indices = ml::assign_folds(
      systems | std::views::transform(&System::name) | std::ranges::to<std::vector>(),
      kComparisonFoldCount, options.seed);
  const advise::Request request = make_request(dataset);
  Selections selections{"your model, held out", std::vector<std::size_t>(systems.size())};
  cross_validate(
      dataset, fold_indices,
      [&](const Dataset& training_set) { return train_custom_model(training_set, options); },
      [&](const advise::Advisor& advisor, std::size_t system_index) {
        selections.candidate_indices[system_index] =
            select_candidate(advisor, systems[system_index], dataset, request);
      });
  return selections;
}

std::expected<Selections, std::string> try_select_with_held_out_models(
    const Dataset& dataset, const TrainingOptions& options) {
  try {
    return select_with_held_out_models(dataset, options);
  } catch (const base::Error& error) {
    if (error.get_code() == base::ErrorCode::job_failed) throw;
    return std::unexpected(error.what());
  }
}

Selections select_best_single_candidate(const dataset::SystemPointers& systems,
                                        const std::vector<config::CatalogueEntry>& catalogue) {
  std::vector<double> slowdown_sums(catalogue.size());
  for (const System* system : systems) {
    for (auto&& [candidate_index, sum] : std::views::enumerate(slowdown_sums))
      sum += system->compute_slowdown(candidate_index);
  }
  const std::size_t best_index = std::ranges::min_element(slowdown_sums) - slowdown_sums.begin();
  return {"best single candidate: " + catalogue[best_index].id,
          std::vector(systems.size(), best_index)};
}

std::vector<Selections> Comparison::list_selections() const {
  std::vector<Selections> selections;
  if (custom_model) selections.push_back(*custom_model);
  if (shipped_model) selections.push_back(*shipped_model);
  selections.push_back(best_single_candidate);
  if (petsc_default) selections.push_back(*petsc_default);
  return selections;
}

Comparison compare_baselines(const Dataset& dataset) {
  Comparison comparison{.best_single_candidate = select_best_single_candidate(
                            dataset::get_system_pointers(dataset.systems), dataset.catalogue)};
  if (config::is_for_petsc(dataset.catalogue)) {
    comparison.shipped_model =
        select_with_model(advise::Advisor::get_shipped(), dataset, "shipped model");
    comparison.petsc_default = Selections{
        kPetscDefaultSelectorName, std::vector(dataset.systems.size(), find_petsc_default_index())};
  }
  return comparison;
}

}  // namespace solver_advisor::train

#include "train/training.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "advise/model_inputs.hpp"
#include "advise/paper_method.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/random.hpp"
#include "train/forest_training.hpp"
#include "train/index_training.hpp"
#include "train/interval_training.hpp"
#include "train/network_training.hpp"
#include "train/paper_training.hpp"
#include "train/setup_fraction_training.hpp"
#include "train/work_training.hpp"

namespace solver_advisor::train {
namespace {

// Hashes every time and feature of `systems`.
std::uint64_t compute_digest(const std::vector<dataset::System>& systems) {
  std::uint64_t state = 0;
  const auto hash_value = [&](double value) {
    state = base::Random(state ^ std::bit_cast<std::uint64_t>(value)).draw_bits();
  };
  for (const dataset::System& system : systems) {
    std::ranges::for_each(system.seconds, hash_value);
    for (const features::NamedValue& feature : system.features.list_computed_values())
      hash_value(feature.value);
  }
  return state;
}

// Returns the geometric mean slowdown of each candidate, or 0 if it must never be recommended. If
// `keeps_untimed`, an untimed built-in candidate remains available as a fallback.
std::vector<float> compute_mean_slowdowns(const std::vector<dataset::System>& systems,
                                          const std::vector<config::CatalogueEntry>& catalogue,
                                          bool keeps_untimed) {
  std::vector<float> means;
  for (std::size_t candidate_index = 0; candidate_index < catalogue.size(); ++candidate_index) {
    std::vector<double> log_slowdowns;
    for (const dataset::System& system : systems) {
      if (system.was_timed(candidate_index))
        log_slowdowns.push_back(std::log(system.compute_slowdown(candidate_index)));
    }
    const float untimed_value =
        keeps_untimed && candidate_index < config::get_built_in_catalogue().size()
            ? model::Model::kNeverTimed
            : 0;
    const float mean = log_slowdowns.empty()
                           ? untimed_value
                           : static_cast<float>(std::exp(base::compute_mean(log_slowdowns)));
    means.push_back(catalogue[candidate_index].tier == config::Tier::baseline ? 0 : mean);
  }
  return means;
}

double compute_median_tolerance(const std::vector<dataset::System>& systems) {
  return base::compute_median(systems | std::views::transform(&dataset::System::rtol) |
                              std::ranges::to<std::vector>());
}

}  // namespace

std::string format_provenance(const dataset::Dataset& dataset, std::uint64_t seed) {
  return base::format("{} systems in {} families (digest {:016x}), seed {}, timed on {}",
                      dataset.systems.size(), dataset::count_families(dataset.systems),
                      compute_digest(dataset.systems), seed, dataset.provenance);
}

model::Model train_model(const dataset::Dataset& unfiltered_dataset, std::uint64_t seed,
                         const advise::LoadedModel* initial_model) {
  const dataset::Dataset dataset = dataset::remove_formula_candidates(unfiltered_dataset);
  const std::vector<dataset::System>& systems = dataset.systems;
  if (systems.empty()) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "only generated configurations converged in the tables. Collect candidates "
                      "of the catalogue too.");
  }
  advise::LoadedModel loaded_model(
      {.provenance = format_provenance(unfiltered_dataset, seed),
       .catalogue = config::format_catalogue(dataset.catalogue),
       .mean_slowdowns = compute_mean_slowdowns(
           systems, dataset.catalogue,
           initial_model != nullptr && config::is_for_petsc(dataset.catalogue)),
       .rtol = compute_median_tolerance(systems),
       .max_rank_count = dataset::get_max_rank_count(systems),
       .inputs =
           initial_model != nullptr
               ? initial_model->model.inputs
               : advise::fit_inputs(systems | std::views::transform(&dataset::System::features) |
                                    std::ranges::to<std::vector>())});
  if (loaded_model.recommendable_indices.empty() ||
      !loaded_model.was_timed(loaded_model.recommendable_indices.front())) {
    base::throw_error(
        base::ErrorCode::invalid_file,
        "the tables contain timings only of PETSc's default. Collect other candidates too.");
  }
  model::Model& model = loaded_model.model;
  model.forests = encode_candidate_attributes(loaded_model);
  model.numeric_setup_fractions = fit_numeric_setup_fractions(systems, loaded_model, initial_model);
  model.training_index = build_training_index(systems, loaded_model);
  model.network = train_network(systems, loaded_model, seed, initial_model);
  model.forests = train_forests(systems, loaded_model, seed);
  IntervalForests intervals = train_interval_forests(systems, loaded_model, seed);
  model.forests.interval = std::move(intervals.time);
  model.forests.memory_interval = std::move(intervals.memory);
  model.work_corrections = train_work_corrections(
      unfiltered_dataset, loaded_model,
      initial_model != nullptr ? initial_model->model.work_corrections : model::WorkCorrections{},
      seed);
  for (const advise::FeatureSet feature_set : kFeatureSets) {
    model.spaces[feature_set.get_index()] =
        train_performance_space(dataset::filter_by_min_rank_count(systems), feature_set, seed);
  }
  model.self_test = model::make_self_test_vectors(model);
  return std::move(model);
}

}  // namespace solver_advisor::train

#include "train/adaptation.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "advise/advisor.hpp"
#include "advise/training_index.hpp"
#include "train/selections.hpp"
#include "train/sequence_cost.hpp"
#include "train/training.hpp"

namespace solver_advisor::train {
namespace {

using features::Feature;

config::Tier get_tier(const dataset::System& system) {
  return config::get_last_timed_tier(system.features[Feature::nonzeros], system.get_rank_count());
}

// A candidate's tier and its `large` requirement describe the matrix sizes at which it was timed
// for the shipped model. This function recomputes both from the timings in `systems`.
void update_size_range(const std::vector<dataset::System>& systems, std::size_t candidate_index,
                       config::CatalogueEntry& candidate) {
  config::Tier largest_system_tier = config::Tier::full;
  config::Tier largest_timed_system_tier = config::Tier::full;
  for (const dataset::System& system : systems) {
    largest_system_tier = std::min(largest_system_tier, get_tier(system));
    if (!system.was_timed(candidate_index)) continue;
    largest_timed_system_tier = std::min(largest_timed_system_tier, get_tier(system));
    if (system.features[Feature::nonzeros] < config::kLargeNonzeroCount)
      candidate.requirements.remove(config::Requirement::large);
  }
  candidate.tier = largest_timed_system_tier == largest_system_tier ? config::Tier::shortlist
                                                                    : largest_timed_system_tier;
}

// Returns the hashes of the systems on whose sequences `model` has not proved better than the
// shipped one. Its estimates also decide reuse and replacement, so a sequence of several solves
// needs a gain.
std::set<std::string> find_delegated_hashes(const model::Model& model,
                                            const dataset::Dataset& dataset) {
  // The model is scored on its training systems, and each timing is noisy.
  constexpr double kMinSequenceSpeedup = 1.1;
  const Selections custom = select_with_model(advise::Advisor(model), dataset);
  const Selections shipped = select_with_model(advise::Advisor::get_shipped(), dataset);
  const dataset::SystemPointers systems = dataset::get_system_pointers(dataset.systems);
  std::set<std::string> hashes;
  for (const Sequence& sequence : find_sequences(systems)) {
    const double min_speedup = sequence.solve_count > 1 ? kMinSequenceSpeedup : 1;
    if (min_speedup * sequence.compute_slowdown(systems, custom.candidate_indices) <=
        sequence.compute_slowdown(systems, shipped.candidate_indices))
      continue;
    for (const std::size_t index : sequence.system_indices) hashes.insert(systems[index]->hash);
  }
  return hashes;
}

// The coverage radius of a system is its distance to the nearest training matrix of the shipped
// model, clamped to a fixed range.
void append_coverage(const dataset::System& system, bool has_speedup,
                     model::TrainingIndex& training_index) {
  // The minimum approximates the distance between similar runs of one application.
  constexpr double kMinRadius = 0.12;
  constexpr double kMaxRadius = 0.5;
  const std::vector<double> distances = advise::compute_size_independent_distances(
      advise::Advisor::get_shipped().get_loaded_model(), system.features);
  training_index.coverage_radii.push_back(static_cast<float>(
      (has_speedup ? 1 : -1) * std::clamp(std::ranges::min(distances), kMinRadius, kMaxRadius)));
  training_index.nonzero_counts.push_back(static_cast<float>(system.features[Feature::nonzeros]));
  training_index.rank_counts.push_back(static_cast<float>(system.get_rank_count()));
}

}  // namespace

model::Model adapt_model(const dataset::Dataset& dataset, std::uint64_t seed) {
  dataset::Dataset adapted_dataset = dataset;
  for (auto&& [candidate_index, candidate] : std::views::enumerate(adapted_dataset.catalogue)) {
    if (candidate.tier != config::Tier::baseline)
      update_size_range(adapted_dataset.systems, candidate_index, candidate);
  }
  model::Model model =
      train_model(adapted_dataset, seed, &advise::Advisor::get_shipped().get_loaded_model());
  if (config::is_for_petsc(adapted_dataset.catalogue)) {
    const std::set<std::string> delegated_hashes = find_delegated_hashes(model, adapted_dataset);
    for (const dataset::System& system :
         dataset::remove_formula_candidates(adapted_dataset).systems)
      append_coverage(system, !delegated_hashes.contains(system.hash), model.training_index);
  }
  // The model estimates times for the machine of the median system.
  auto machine_costs = adapted_dataset.systems |
                       std::views::transform(&dataset::System::spmv_cost_parameters) |
                       std::ranges::to<std::vector>();
  std::ranges::sort(machine_costs, {}, &spmv::SpmvCostParameters::step_seconds);
  const auto [step_seconds, byte_seconds, cache_bytes] = machine_costs[machine_costs.size() / 2];
  model.spmv_costs = {step_seconds, byte_seconds, cache_bytes};
  return model;
}

model::Model train_custom_model(const dataset::Dataset& dataset, const TrainingOptions& options) {
  return options.from_scratch ? train_model(dataset, options.seed)
                              : adapt_model(dataset, options.seed);
}

}  // namespace solver_advisor::train

#include "collect/candidate_selection.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "config/custom_candidates.hpp"
#include "config/petsc_options.hpp"

namespace solver_advisor::collect {

using config::CatalogueEntry;

std::vector<CatalogueEntry> load_candidates(const CollectOptions& options) {
  std::vector<CatalogueEntry> candidates = config::get_built_in_catalogue();
  if (!options.candidates_path.empty()) {
    for (const CatalogueEntry& entry : config::read_custom_candidates(options.candidates_path))
      config::add_catalogue_entry(entry, candidates);
  }
  if (!options.candidate_ids.empty()) {
    const std::vector<CatalogueEntry> catalogue = std::exchange(candidates, {});
    for (const std::string& id : options.candidate_ids) {
      if (!config::is_generated_id(id))
        candidates.push_back(catalogue[config::find_catalogue_index(id, catalogue)]);
    }
  }
  const bool ignores_matrix_size =
      !options.candidate_ids.empty() || options.time_all_candidates || options.budget_seconds;
  if (ignores_matrix_size) {
    for (CatalogueEntry& candidate : candidates) {
      candidate.tier = config::Tier::shortlist;
      candidate.requirements.remove(config::Requirement::large);
    }
  }
  return candidates;
}

std::vector<CatalogueEntry> generate_candidates(const TimedSystem& system,
                                                const CollectOptions& options) {
  const config::GeneratorOutput output = config::run_generators(
      {system.get_features(), config::remove_mesh_hierarchy(system.make_context()),
       config::get_built_in_catalogue()},
      options.generators);
  std::vector<CatalogueEntry> candidates;
  for (const config::SolverConfig& solver_config : output.configs) {
    if (options.candidate_ids.empty() ||
        std::ranges::contains(options.candidate_ids, solver_config.id)) {
      candidates.push_back(
          config::make_custom_entry(solver_config.id, config::to_petsc_options(solver_config)));
    }
  }
  return candidates;
}

std::vector<const CatalogueEntry*> order_candidates_for_timing(
    const std::vector<CatalogueEntry>& candidates, const advise::ApplicabilityFilter& filter,
    double nonzero_count, int rank_count, std::string_view first_choice_id) {
  const config::Tier last_tier = config::get_last_timed_tier(nonzero_count, rank_count);
  std::vector<const CatalogueEntry*> order;
  for (const CatalogueEntry& candidate : candidates) {
    if (candidate.tier <= last_tier && filter.accepts(candidate)) order.push_back(&candidate);
  }
  // Direct solvers come first only on a small matrix, where a factorisation is always cheap.
  const bool is_small = config::get_last_timed_tier(nonzero_count) == config::Tier::full;
  std::ranges::stable_sort(order, {}, [&](const CatalogueEntry* candidate) {
    return std::tuple(candidate->id != first_choice_id, candidate->tier,
                      is_small && candidate->solver_class != config::SolverClass::direct);
  });
  return order;
}

}  // namespace solver_advisor::collect

#include "advise/candidate.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "advise/applicability_filter.hpp"
#include "advise/block_work.hpp"
#include "advise/family_work.hpp"
#include "advise/work_correction.hpp"
#include "config/built_in_generators.hpp"
#include "config/petsc_options.hpp"
#include "config/safeguards.hpp"

namespace solver_advisor::advise {

Candidate make_catalogue_candidate(const LoadedModel& loaded, std::size_t index,
                                   const features::Features& features) {
  return {&loaded.catalogue[index], &loaded.configs[index], index,
          loaded.get_extrapolation_penalty(index, features)};
}

CandidateSet::CandidateSet(const LoadedModel& loaded, config::GeneratorList generators,
                           const features::Features& features,
                           const config::ProblemContext& context, const Request& request) {
  const ApplicabilityFilter filter(features, request);
  config::GeneratorOutput proposed =
      config::run_generators({features, context, loaded.catalogue}, generators);
  // A model of the application's solvers cannot rank PETSc configurations.
  if (!config::is_for_petsc(loaded.catalogue)) proposed.configs.clear();
  for (config::SolverConfig& config : proposed.configs) {
    config::CatalogueEntry entry = config::make_custom_entry(config.id, to_petsc_options(config));
    const auto trained =
        std::ranges::find(loaded.catalogue, entry.options, &config::CatalogueEntry::options);
    if (trained != loaded.catalogue.end()) {
      proposed.catalogue_indices.push_back(trained - loaded.catalogue.begin());
    } else if (filter.accepts(entry)) {
      config.solver_class = entry.solver_class;
      config::bound_factor_shifts(config);
      std::optional<WorkEstimate> work = estimate_work(config, features, context);
      if (work) {
        const model::WorkCorrections& corrections = loaded.model.work_corrections;
        work = correct_work(*work, corrections, find_work_attributes(corrections, config),
                            compute_work_inputs(loaded, features));
      }
      untrained_.emplace_back(std::move(entry), std::move(config), work);
    }
  }

  std::vector<bool> is_proposed(loaded.catalogue.size());
  for (const std::size_t index : proposed.catalogue_indices) is_proposed[index] = true;
  candidates.reserve(proposed.catalogue_indices.size() + untrained_.size());
  for (const std::size_t index : loaded.recommendable_indices) {
    if (is_proposed[index] && filter.accepts(loaded.catalogue[index]))
      candidates.push_back(make_catalogue_candidate(loaded, index, features));
  }
  const double log_slowdown = std::log(estimate_saddle_point_slowdown(context));
  for (Candidate& candidate : candidates) candidate.extrapolation_penalty += log_slowdown;
  for (const auto& [entry, config, work] : untrained_) {
    candidates.emplace_back(&entry, &config, loaded.find_nearest_index(config), kUntimedPenalty,
                            work ? &*work : nullptr);
  }
}

}  // namespace solver_advisor::advise

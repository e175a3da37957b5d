#include "train/selections.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "train/selectors.hpp"

namespace solver_advisor::train {
namespace {

using dataset::Dataset;
using dataset::System;

bool was_package_timed(const Dataset& dataset, const std::string& package) {
  const config::Requirements requirements({package});
  for (std::size_t index = 0; index < dataset.catalogue.size(); ++index) {
    if (requirements.is_subset_of(dataset.catalogue[index].requirements) &&
        std::ranges::any_of(dataset.systems,
                            [&](const System& system) { return system.was_timed(index); }))
      return true;
  }
  return false;
}

}  // namespace

advise::Request make_request(const Dataset& dataset) {
  std::vector<std::string> packages = base::split_string(config::kPackages);
  std::erase_if(packages,
                [&](const std::string& package) { return !was_package_timed(dataset, package); });
  advise::Request request;
  request.set_packages(base::join_strings(packages, " "));
  request.allow_builders(true);
  return request;
}

advise::Request make_request(const System& system, advise::Request request) {
  request.set_tolerance(system.rtol);
  request.set_rank_count(system.get_rank_count());
  request.set_spmv_costs(system.spmv_cost_parameters);
  return request;
}

Selections select_with_model(const advise::Advisor& advisor, const Dataset& dataset,
                             std::string selector_name) {
  const advise::Request request = make_request(dataset);
  Selections selections{std::move(selector_name)};
  for (const System& system : dataset.systems)
    selections.candidate_indices.push_back(select_candidate(advisor, system, dataset, request));
  return selections;
}

std::size_t select_candidate(const advise::Advisor& advisor, const System& system,
                             const Dataset& dataset, const advise::Request& dataset_request) {
  const advise::Request request = make_request(system, dataset_request);
  if (!advisor.get_model().has_shipped_fallback() &&
      advisor.list_eligible(system.features, request, {}, system.context).empty())
    return dataset.catalogue.size();
  const advise::Ranking ranking = advisor.recommend(system.features, request, {}, system.context);
  return find_top_candidate(ranking, system, dataset.catalogue).catalogue_index;
}

}  // namespace solver_advisor::train

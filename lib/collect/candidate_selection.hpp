#pragma once

#include <string_view>
#include <vector>

#include "advise/applicability_filter.hpp"
#include "collect/collect_options.hpp"
#include "config/catalogue.hpp"

namespace solver_advisor::collect {

// Returns the built-in and custom candidates that `options` selects. Throws for an unknown id,
// except for a generated one, which exists only for some systems.
[[nodiscard]] std::vector<config::CatalogueEntry> load_candidates(const CollectOptions& options);

// Returns the configurations outside the catalogue that `options.generators` propose for `system`,
// restricted to `options.candidate_ids` if that is not empty.
[[nodiscard]] std::vector<config::CatalogueEntry> generate_candidates(
    const TimedSystem& system, const CollectOptions& options);

// Returns the candidates to time on a matrix with `nonzero_count` entries. Those expected to be
// fastest come first, since they tighten the time limits of the rest. `first_choice_id` is the
// model's first choice, or empty.
[[nodiscard]] std::vector<const config::CatalogueEntry*> order_candidates_for_timing(
    const std::vector<config::CatalogueEntry>& candidates,
    const advise::ApplicabilityFilter& filter, double nonzero_count, int rank_count,
    std::string_view first_choice_id = {});

}  // namespace solver_advisor::collect

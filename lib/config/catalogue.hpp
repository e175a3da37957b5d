#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/requirements.hpp"
#include "config/solver_config.hpp"

namespace solver_advisor::config {

// Later tiers are timed only on smaller matrices. A baseline is always timed and never recommended.
enum class Tier { shortlist, baseline, portfolio, full };

inline constexpr double kLargeNonzeroCount = 700'000;

[[nodiscard]] constexpr Tier get_last_timed_tier(double nonzero_count, double rank_count = 1) {
  if (nonzero_count < 100'000 && rank_count == 1) return Tier::full;
  return nonzero_count < kLargeNonzeroCount ? Tier::portfolio : Tier::baseline;
}

// Only a CandidateGenerator forms ids with a colon.
[[nodiscard]] inline bool is_generated_id(std::string_view id) { return id.contains(':'); }

// A candidate as tables and models store it.
struct CatalogueEntry {
  std::string id;
  SolverClass solver_class = SolverClass::iterative;
  Tier tier = Tier::full;
  Requirements requirements;
  // Identifies the candidate across tables. Empty for a solver of the application.
  std::string options;

  // Returns whether the entry comes from a CandidateGenerator. Only that generator may propose it.
  [[nodiscard]] bool is_generated() const { return !options.empty() && is_generated_id(id); }
};

// Returns an entry with the class and the requirements that `options` imply.
[[nodiscard]] CatalogueEntry make_custom_entry(std::string id, std::string options);
[[nodiscard]] SolverConfig parse_solver_config(const CatalogueEntry& entry);

// The text is CSV with the columns id, class, tier, needs and options.
[[nodiscard]] std::vector<CatalogueEntry> parse_catalogue(std::string_view text);
[[nodiscard]] std::string format_catalogue(const std::vector<CatalogueEntry>& catalogue);
// Returns false if the entries are the application's solvers, which have no options.
[[nodiscard]] bool is_for_petsc(const std::vector<CatalogueEntry>& catalogue);
// Ignores `entry` if another has the same options. A duplicate id gets a numeric suffix.
void add_catalogue_entry(CatalogueEntry entry, std::vector<CatalogueEntry>& catalogue);

[[nodiscard]] const std::vector<CatalogueEntry>& get_built_in_catalogue();
// Throws if `catalogue` has no such id.
[[nodiscard]] std::size_t find_catalogue_index(
    std::string_view id, const std::vector<CatalogueEntry>& catalogue = get_built_in_catalogue());

}  // namespace solver_advisor::config

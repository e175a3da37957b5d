#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "advise/advisor.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

inline constexpr const char* kDefaultAdviceSelectorName = "default advice";
inline constexpr const char* kPetscDefaultSelectorName = "PETSc's default";

// Solve parameters that were not measured, but whose times can be derived from the measurements.
struct Scenario {
  const char* name;
  int right_hand_side_count;
  bool is_iterative_only;
};
inline constexpr std::array kScenarios{Scenario{"all, with 100 right-hand sides", 100, false},
                                       Scenario{"all, iterative only", 1, true}};

// The candidates that all selectors select for one system, as catalogue indices.
struct SystemSelections {
  // Each pair is a selector's name and its selection, in output order. The default advice is first.
  std::vector<std::pair<std::string, std::size_t>> by_selector;
  // The remaining members describe the default advice.
  std::array<std::size_t, kScenarios.size()> by_scenario{};
  advise::CostEstimate cost_estimate;
  bool is_unfamiliar = false;
  features::Stage last_stage = features::Stage::basic;

  [[nodiscard]] std::size_t get_default_advice_index() const { return by_selector.front().second; }
};

[[nodiscard]] std::size_t find_petsc_default_index();

struct TopCandidate {
  std::size_t position;
  // It equals the catalogue's size if the dataset lacks the candidate.
  std::size_t catalogue_index;
};

// Returns the first candidate of `ranking`, after any generated configurations that were not timed
// on `system`. The model's catalogue may have other indices than the dataset's `catalogue`.
[[nodiscard]] TopCandidate find_top_candidate(const advise::Ranking& ranking,
                                              const dataset::System& system,
                                              const std::vector<config::CatalogueEntry>& catalogue);

// Runs the default advice, the baselines and, if `run_ablation`, the variants of the default
// advice.
[[nodiscard]] SystemSelections run_selectors(const advise::Advisor& advisor,
                                             const dataset::System& system,
                                             const std::vector<config::CatalogueEntry>& catalogue,
                                             const advise::Request& request, bool run_ablation);

}  // namespace solver_advisor::train

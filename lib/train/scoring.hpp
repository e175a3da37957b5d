#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "advise/model_inputs.hpp"
#include "dataset/dataset.hpp"
#include "train/comparison.hpp"

namespace solver_advisor::train {

inline constexpr std::array kErrorQuantiles{0.7, 0.8, 0.9, 0.95};

// The error is the ARE of Yeom et al. (2016): System::compute_slowdown() - 1.
struct Score {
  std::string selector_name;
  double mean_error = 0;
  double geometric_mean_slowdown = 0;
  std::array<double, kErrorQuantiles.size()> error_quantiles{};
  // These are the fractions of the selections with each dataset::AttemptStatus. They are disjoint,
  // and all three count as advise::kSlowdownCap in the errors.
  double failure_rate = 0;
  double stopped_rate = 0;
  double untimed_rate = 0;
  // This is the geometric mean of Sequence::compute_slowdown(), or NaN if no sequence has several
  // solves.
  double sequence_slowdown = base::kUnknown;

  // Returns the slowdown of whole sequences if there are any, and otherwise that of the systems.
  [[nodiscard]] double get_mean_slowdown() const {
    return std::isnan(sequence_slowdown) ? 1 + mean_error : sequence_slowdown;
  }
};

// The scores of several selectors on one group of systems.
struct GroupScores {
  std::string group_name;
  std::size_t system_count = 0;
  std::size_t family_count = 0;
  // This is the median relative difference between repeated runs of the oracle.
  double repeat_error = base::kUnknown;

  // Only cross_validate_by_family() sets the next six members, for the default advice. The first
  // four cover its converged selections: the median error factors of the time and memory
  // estimates, and the fractions of both within their 90% intervals.
  double seconds_error_factor = base::kUnknown;
  double memory_error_factor = base::kUnknown;
  double interval_coverage = base::kUnknown;
  double memory_interval_coverage = base::kUnknown;
  double unfamiliar_fraction = 0;
  // Each element is the fraction of the systems on which that feature stage was computed.
  std::array<double, advise::kEarlyExitStages.size()> stage_fractions{};

  std::vector<Score> scores;
};

// Returns the slowdown of the selected candidate on each system. If `includes_advice_time`, the
// time of the advice is added to the time of the candidate.
[[nodiscard]] std::vector<double> compute_slowdowns(const dataset::SystemPointers& systems,
                                                    const Selections& selections,
                                                    bool includes_advice_time = false);
[[nodiscard]] Score compute_score(const dataset::SystemPointers& systems,
                                  const Selections& selections, bool includes_advice_time = false);

[[nodiscard]] double compute_median_repeat_error(const dataset::SystemPointers& systems);

[[nodiscard]] GroupScores score_group(std::string group_name,
                                      const dataset::SystemPointers& systems,
                                      const std::vector<Selections>& selectors);
// Scores `selectors` on all systems of `dataset`.
[[nodiscard]] GroupScores score_selections(const dataset::Dataset& dataset,
                                           const std::vector<Selections>& selectors);

struct ProfilePoint {
  double slowdown;
  double system_percentage;
};

// Returns the vertices of the Dolan-More performance profile: the step function that gives the
// percentage of systems within each slowdown from 1 to advise::kSlowdownCap. Systems at the cap
// count as unsolved.
[[nodiscard]] std::vector<ProfilePoint> compute_performance_profile(std::vector<double> slowdowns);

// Returns the indices of up to `max_count` candidates that are the oracle of at least one system,
// most frequent first.
[[nodiscard]] std::vector<std::size_t> list_most_frequent_oracles(const dataset::Dataset& dataset,
                                                                  std::size_t max_count);

}  // namespace solver_advisor::train

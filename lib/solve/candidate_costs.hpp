#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "advise/ranking.hpp"
#include "advise/setup_analysis.hpp"
#include "solve/problem_record.hpp"

namespace solver_advisor::solve {

using config::Family;

// Extends the model's coarse estimate, whose phases the table revises. Unless learning is enabled,
// the seconds refer to the machine of the shipped profile, so that decisions do not depend on the
// clock.
struct RevisedEstimate : advise::CostEstimate {
  Family family;
  double iterations_per_digit;
  // The cost times this factor is the risk-adjusted cost.
  double risk_factor;
  // This is true if a symbolic analysis has raised `setup_seconds` above the model's estimate.
  bool is_revised;

  [[nodiscard]] bool is_direct() const { return family == Family::direct; }
  [[nodiscard]] double estimate_iteration_count(double digits) const {
    return is_direct() ? 1 : std::max(1.0, iterations_per_digit * digits);
  }
};

// Holds the observations of one candidate over a sequence of solves. NaN marks an unobserved value.
struct ObservedCost {
  int failure_count = 0;
  // This is CandidateRecord::skip_count for the next solver.
  double skip_count = 0;
  // This is the observed cost of a solve divided by its estimate.
  double observed_cost_ratio = base::kUnknown;
  // The number of timed solves that the ratio is based on.
  double timed_solve_count = 0;
  // These wall-clock times are recorded only if learning is enabled.
  double setup_seconds = base::kUnknown;
  double numeric_setup_seconds = base::kUnknown;
  double iteration_seconds = base::kUnknown;

  void record_failure() {
    // A failure can be due to one solver's tolerance or limits, so the tuning cache forgets it.
    constexpr double kSkipCount = 8;
    failure_count += 1;
    skip_count = kSkipCount;
  }
};

// Provides the policies with estimates and observations for each index of the latest ranking. Most
// solves use only the first candidate, so each entry is evaluated on first use and then cached.
class CandidateCostTable {
 public:
  // Returns whether a candidate can be built. It must not communicate or have side effects.
  using SupportPredicate = std::function<bool(std::size_t index)>;

  // An eligible candidate needs at least this multiple of its estimated memory to be available.
  static constexpr double kMemorySafetyFactor = 2;

  CandidateCostTable(SupportPredicate is_supported, int rank_count)
      : is_supported_(std::move(is_supported)), rank_count_(rank_count) {}

  // `digits` is the residual reduction that `ranking` was computed for. Observations are retained.
  void set_ranking(std::shared_ptr<advise::Ranking> ranking, double digits);
  // Returns null if there is no advice.
  [[nodiscard]] const advise::Ranking* get_ranking() const { return ranking_.get(); }
  [[nodiscard]] std::size_t size() const { return cache_.size(); }
  [[nodiscard]] std::string_view get_id(std::size_t index) const {
    return ranking_->get_config(index).id;
  }
  // If `id` is a variant of a ranked candidate, this adds it to the ranking. Its index can
  // therefore differ between ranks.
  [[nodiscard]] std::optional<std::size_t> find_index(std::string_view id);
  [[nodiscard]] bool is_variant(std::size_t index) const {
    return ranking_->get_base_position(index) != index;
  }

  // Returns the model's estimate, corrected by the symbolic analysis and by the observations.
  [[nodiscard]] RevisedEstimate estimate_cost(std::size_t index);
  // Returns the estimate without the observations, which does not depend on the clock.
  [[nodiscard]] const RevisedEstimate& get_model_estimate(std::size_t index);
  // Returns the time of one operator product, on the machine that the model's estimates refer to.
  [[nodiscard]] double estimate_product_seconds() const;
  [[nodiscard]] bool is_supported(std::size_t index);
  // Returns whether the candidate is supported and fits in the available memory.
  [[nodiscard]] bool is_eligible(std::size_t index);
  // A transposed solve may support other candidates.
  void clear_support_cache();

  [[nodiscard]] ObservedCost& get_observed_cost(std::size_t index) {
    return observed_costs_[std::string(get_id(index))];
  }
  // Updates the moving average of one phase. An iteration time also rescales other candidates.
  void record_seconds(std::size_t index, double ObservedCost::* phase, double seconds);
  void clear_observations() { observed_costs_.clear(); }
  // These two ignore the candidates that find_index() does not find.
  void restore_observations(const ProblemRecord& record);
  void export_observations(ProblemRecord& record);

  // The analysis is valid until the pattern changes. Call clear_estimates() after refining it.
  [[nodiscard]] advise::SetupAnalysis& get_setup_analysis() { return *analysis_; }
  void clear_estimates();
  void mark_analysis_stale() { is_analysis_stale_ = true; }

  void set_available_bytes(double bytes) { available_bytes_ = bytes; }
  void mark_too_large(std::size_t index) { cache_[index].is_too_large = true; }
  void clear_memory_limit();

 private:
  struct CacheEntry {
    std::optional<bool> is_supported;
    bool is_too_large = false;
    std::optional<RevisedEstimate> model_estimate;
  };

  SupportPredicate is_supported_;
  int rank_count_;
  std::shared_ptr<advise::Ranking> ranking_;
  std::optional<advise::SetupAnalysis> analysis_;
  bool is_analysis_stale_ = true;
  double digits_ = 1;
  std::vector<CacheEntry> cache_;
  // The key is the candidate's id, which does not depend on the ranking.
  std::map<std::string, ObservedCost, std::less<>> observed_costs_;
  double available_bytes_ = base::kInfinity;
  // This is the latest measured iteration time divided by its estimate.
  double clock_scale_ = 1;
  // The candidate of the latest iteration time, and how many more of its times are compared with
  // those of the previous candidate.
  std::string timed_id_;
  int remaining_paired_count_ = 0;
};

}  // namespace solver_advisor::solve

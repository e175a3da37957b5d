#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solve/candidate_costs.hpp"
#include "solve/convergence_rate.hpp"
#include "solve/decision.hpp"

namespace solver_advisor::solve {

// Decides, within one solve, which candidate runs first, when its run is aborted, and which
// candidate is the fallback. `digits` is the required residual reduction in decimal digits.
class FallbackPolicy {
 public:
  explicit FallbackPolicy(CandidateCostTable& costs) : costs_(costs) {}

  // With a separate operator, a complete factorisation is only a preconditioner.
  void begin_solve(bool has_separate_operator);

  // Returns std::nullopt if no candidate is eligible.
  [[nodiscard]] std::optional<Decision> select_first(double digits);
  // Returns the eligible candidate with the lowest penalised cost, if there is one.
  [[nodiscard]] std::optional<std::size_t> select_fallback(double digits);
  // Returns a reason to abort the run of `index` if another candidate should finish earlier.
  [[nodiscard]] std::optional<std::string> find_abort_reason(std::size_t index,
                                                             const Progress& progress);
  [[nodiscard]] bool has_cheaper_alternative(std::size_t index, double digits);

  // These two penalise the candidate and those that are likely to fail in the same way.
  void record_abort(std::size_t index);
  void record_breakdown(std::size_t index);
  void exclude_family(Family family);
  // Counts this solve's failures against their candidates. Only a success shows that the system
  // was solvable.
  void record_success(std::size_t successful_index);

 private:
  struct AttemptRecord {
    // This factor on the cost is infinite after a breakdown.
    double penalty = 1;
    // An aborted run sets this from its residual history.
    std::optional<double> iterations_per_digit;
    int abort_count = 0;
    bool has_broken_down = false;
  };
  struct CandidateCost {
    std::size_t index = 0;
    double seconds = base::kInfinity;
  };

  [[nodiscard]] double estimate_penalised_seconds(std::size_t index, double digits);
  template <class Predicate>
  [[nodiscard]] CandidateCost find_cheapest(double digits, const Predicate& is_allowed);
  [[nodiscard]] std::optional<std::size_t> select_speculative(std::size_t top_index, double digits);
  [[nodiscard]] bool is_exact_solver(const RevisedEstimate& estimate) const {
    return estimate.is_direct() && !has_separate_operator_;
  }
  AttemptRecord& get_record(std::size_t index);
  void record_failure(Family family);

  CandidateCostTable& costs_;
  bool has_separate_operator_ = false;
  std::vector<AttemptRecord> records_;
  std::optional<std::size_t> speculative_index_;
  // This is empty until an attempt of the current solve has failed.
  std::optional<bool> has_only_grid_failures_;
  // This is the largest ratio of observed to estimated iterations among the aborted runs.
  double iteration_ratio_ = 1;
  // These two are the latest predictions for the current run.
  double run_iteration_ratio_ = 1;
  double run_iterations_per_digit_ = 0;
};

}  // namespace solver_advisor::solve

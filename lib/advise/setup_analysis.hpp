#pragma once

#include <map>
#include <optional>

#include "advise/cost_estimate.hpp"
#include "config/solver_config.hpp"
#include "features/features.hpp"
#include "features/fill.hpp"

namespace solver_advisor::advise {

struct SetupLimits {
  // The setup time on the shipped profile's machine.
  double max_seconds;
  // The memory, summed over all ranks.
  double max_bytes;
};

// Setup costs that follow from one sparsity pattern. They override the model, whose estimates can
// be far too low on an unfamiliar graph. Each CostEstimate has only `setup_seconds` and
// `memory_bytes`. docs/adaptive-solver.md describes how they are used.
class SetupAnalysis {
 public:
  SetupAnalysis(const features::Features& features, int rank_count)
      : features_(features), rank_count_(rank_count) {}

  // Returns a pessimistic estimate from the features, or zero if analyse_pattern() would add
  // nothing to get_cost().
  [[nodiscard]] CostEstimate estimate_worst_case(const config::SolverConfig& config) const;
  [[nodiscard]] bool can_exceed(const config::SolverConfig& config,
                                const SetupLimits& limits) const;
  // Refines the estimate until it is within `limits` or exact. It is collective if `part` is not
  // null.
  void analyse_pattern(const sparse::Matrix& matrix, const sparse::DistributedPart* part,
                       const config::SolverConfig& config, const SetupLimits& limits);
  // Returns an optimistic cost from the completed analyses, or zero if none applies to `config`.
  [[nodiscard]] CostEstimate get_cost(const config::SolverConfig& config) const;

 private:
  [[nodiscard]] CostEstimate estimate_factorisation_cost(const config::SolverConfig& config,
                                                         const features::FactorSize& size) const;
  [[nodiscard]] features::FactorSize bound_factor_size(bool is_reordered) const;
  [[nodiscard]] features::Preprocessing get_preprocessing(const config::SolverConfig& config) const;

  features::Features features_;
  int rank_count_;
  std::map<features::Preprocessing, features::FillAnalysis> fills_;
  std::optional<double> incomplete_update_count_;
};

}  // namespace solver_advisor::advise

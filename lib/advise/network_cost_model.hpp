#pragma once

#include <optional>

#include "advise/cost_model.hpp"
#include "advise/model_outputs.hpp"

namespace solver_advisor::advise {

// Variations of the default method, which `evaluate` compares.
struct AblationOptions {
  // Extracts features up to exactly this stage, without early exit.
  std::optional<features::Stage> last_stage;
  // Ranks by CostEstimate::seconds and CostEstimate::risk alone.
  bool ranks_by_estimates = false;
  // Lowers the score of the candidate that wins the paper's vote.
  bool uses_vote = false;
};

// The default method: the network ranks, and the forests correct its estimates on demand.
// docs/method.md has the formulas.
class NetworkCostModel final : public CostModel {
 public:
  NetworkCostModel(const LoadedModel& loaded, const features::Features& features,
                   const SolveParameters& parameters, const AblationOptions& ablation);

  // Returns the expected time, in SpMVs, by which the top-ranked of `candidates` exceeds the
  // oracle.
  [[nodiscard]] double estimate_regret(std::span<const Candidate> candidates) const;

  [[nodiscard]] std::vector<Candidate> rank_candidates(
      std::span<const Candidate> candidates) const override;
  void apply_memory_limit(std::vector<Candidate>& candidates) const override;
  [[nodiscard]] std::vector<CostEstimate> estimate_costs(
      std::span<const Candidate> candidates) const override;
  [[nodiscard]] CostEstimate estimate_coarse_cost(const Candidate& candidate) const override;
  [[nodiscard]] std::vector<features::Feature> find_decisive_features(
      const Candidate& candidate, const Candidate& alternative) const override;
  [[nodiscard]] std::vector<double> get_neighbour_slowdowns(
      const Candidate& candidate) const override;
  [[nodiscard]] bool is_unfamiliar() const override;

 private:
  [[nodiscard]] double get_spmv_seconds() const;
  [[nodiscard]] double get_nearest_neighbour_distance() const;
  [[nodiscard]] bool matches_training_parameters() const;
  // These two return the candidate's WorkEstimate if it has one, and otherwise the network's
  // outputs.
  [[nodiscard]] LogCosts get_coarse_costs(const Candidate& candidate) const;
  [[nodiscard]] double get_breakdown_probability(const Candidate& candidate) const;
  // Returns ln(the expected time for `parameters_` / the best time for the training parameters).
  [[nodiscard]] double compute_ranking_score(const Candidate& candidate) const;
  [[nodiscard]] CostEstimate make_estimate(const Candidate& candidate, const LogCosts& costs,
                                           double spmv_seconds) const;

  const LoadedModel& loaded_;
  ModelOutputs outputs_;
  SolveParameters parameters_;
  AblationOptions ablation_;
  // Cached searches of the training index.
  mutable std::optional<double> nearest_neighbour_distance_;
  mutable std::vector<std::size_t> nearest_neighbours_;
};

}  // namespace solver_advisor::advise

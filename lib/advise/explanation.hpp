#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/cost_estimate.hpp"
#include "advise/request.hpp"
#include "config/solver_config.hpp"
#include "features/features.hpp"

namespace solver_advisor::advise {

struct ExplainedCandidate {
  const config::SolverConfig* config;
  CostEstimate estimate;
};

// The inputs of format_explanation() for one position of a ranking.
struct Explanation {
  // The result of describe_matrix(), which is the same for all positions.
  const std::string& matrix_description;
  const features::Features& features;
  const SolveParameters& parameters;
  ExplainedCandidate candidate;
  bool is_first;
  // Whether the paper's vote ordered the ranking.
  bool is_voted;
  // The runner-up if `is_first`, and otherwise the first candidate.
  std::optional<ExplainedCandidate> compared_candidate;
  // The best candidate of another SolverClass; empty if that is `compared_candidate`.
  std::optional<ExplainedCandidate> best_of_other_class;
  // The features that favour `candidate` over `best_of_other_class`, or over `compared_candidate`
  // if that is empty. The strongest is first.
  std::vector<features::Feature> decisive_features;
  std::vector<double> neighbour_slowdowns;
  bool is_unfamiliar;
  int max_trained_rank_count;
};

// Returns a paragraph that describes the matrix, the reasons for the candidate, and the costs of
// the alternatives.
[[nodiscard]] std::string format_explanation(const Explanation& explanation);

}  // namespace solver_advisor::advise

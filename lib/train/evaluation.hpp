#pragma once

#include <cstdint>
#include <vector>

#include "dataset/dataset.hpp"
#include "train/scoring.hpp"

namespace solver_advisor::train {

struct EvaluationOptions {
  int fold_count = 10;
  std::uint64_t seed = 1;
  // An ablation also scores variants of the default advice, and each of kScenarios.
  bool run_ablation = false;
  // Training uses only systems with fewer nonzeros, to measure extrapolation to larger ones.
  double training_nonzero_limit = base::kInfinity;
};

// Returns the fold of each system. All systems of a family are in the same fold.
[[nodiscard]] std::vector<int> assign_folds(const std::vector<dataset::System>& systems,
                                            const EvaluationOptions& options);

// Trains from scratch without each fold in turn, and scores every selector on the held-out systems.
// The result has one element for each non-empty group, such as the finite-element systems.
[[nodiscard]] std::vector<GroupScores> cross_validate_by_family(const dataset::Dataset& dataset,
                                                                const EvaluationOptions& options);

}  // namespace solver_advisor::train

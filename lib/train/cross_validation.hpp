#pragma once

#include <functional>
#include <span>

#include "advise/advisor.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

using Trainer = std::function<model::Model(dataset::Dataset training_set)>;
using HeldOutVisitor =
    std::function<void(const advise::Advisor& advisor, std::size_t system_index)>;

// Runs k-fold cross-validation, where `fold_indices` holds the fold of each system. For each fold,
// it calls `train` on the systems of the other folds, and then `visit` with the resulting model on
// each system of the fold. Folds run in parallel, so both callbacks must be thread-safe.
void cross_validate(const dataset::Dataset& dataset, std::span<const int> fold_indices,
                    const Trainer& train, const HeldOutVisitor& visit);

}  // namespace solver_advisor::train

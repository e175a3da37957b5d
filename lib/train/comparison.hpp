#pragma once

#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "advise/advisor.hpp"
#include "dataset/dataset.hpp"
#include "train/adaptation.hpp"
#include "train/selections.hpp"

namespace solver_advisor::train {

inline constexpr int kComparisonFoldCount = 5;

// Selects for each system with a custom model that was trained without its matrix. Throws if
// `dataset` has only one matrix, or if the training set of a fold is insufficient.
[[nodiscard]] Selections select_with_held_out_models(const dataset::Dataset& dataset,
                                                     const TrainingOptions& options);
// Calls select_with_held_out_models(), but returns the error message instead of throwing.
[[nodiscard]] std::expected<Selections, std::string> try_select_with_held_out_models(
    const dataset::Dataset& dataset, const TrainingOptions& options);

// Selects the candidate with the lowest mean slowdown on `systems` for all of them. Its score on
// those systems is in-sample, and therefore optimistic.
[[nodiscard]] Selections select_best_single_candidate(
    const dataset::SystemPointers& systems, const std::vector<config::CatalogueEntry>& catalogue);

// The selections of a custom model, and of the baselines that need no custom model. The shipped
// model and PETSc's default are absent if the dataset times an application's own solvers.
struct Comparison {
  std::optional<Selections> custom_model;
  std::optional<Selections> shipped_model;
  Selections best_single_candidate;
  std::optional<Selections> petsc_default;

  // Returns the members that are present, in declaration order.
  [[nodiscard]] std::vector<Selections> list_selections() const;
};

// Returns a comparison without a custom model.
[[nodiscard]] Comparison compare_baselines(const dataset::Dataset& dataset);

}  // namespace solver_advisor::train

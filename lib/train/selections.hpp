#pragma once

#include <string>
#include <vector>

#include "advise/advisor.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

// A selector is any method that selects one candidate for each system, such as a model or a rule.
struct Selections {
  std::string selector_name;
  // Each system has one index into Dataset::catalogue. An index past the end means that the
  // selector chose no candidate of that catalogue.
  std::vector<std::size_t> candidate_indices;
};

// Returns a request that allows the PETSc packages of the candidates that `dataset` timed.
[[nodiscard]] advise::Request make_request(const dataset::Dataset& dataset);
// Returns `request` with the tolerance, rank count and SpMV costs of `system`.
[[nodiscard]] advise::Request make_request(const dataset::System& system, advise::Request request);

[[nodiscard]] Selections select_with_model(const advise::Advisor& advisor,
                                           const dataset::Dataset& dataset,
                                           std::string selector_name = "your model");

// Returns the index in `dataset.catalogue` of the top-ranked candidate, or the catalogue's size if
// there is none.
[[nodiscard]] std::size_t select_candidate(const advise::Advisor& advisor,
                                           const dataset::System& system,
                                           const dataset::Dataset& dataset,
                                           const advise::Request& dataset_request);

}  // namespace solver_advisor::train

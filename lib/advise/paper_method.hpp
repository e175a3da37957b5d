#pragma once

#include <cstddef>
#include <vector>

#include "features/features.hpp"
#include "model/model.hpp"

// Inference for the method of Yeom, Thiagarajan, Bhatele, Bronevetsky and Kolev (2016), section IV.
namespace solver_advisor::advise {

// One of the paper's feature sets F1 to F4: the Basic features, optionally with the Advanced and
// the Domain-specific ones.
struct FeatureSet {
  bool has_advanced = false;
  bool has_domain = false;

  [[nodiscard]] std::size_t get_index() const {
    return (has_advanced ? 1 : 0) + (has_domain ? 2 : 0);
  }
  [[nodiscard]] std::vector<features::Feature> list_features() const;
};

// Returns the matrix's selected features, standardised like those of the training matrices.
[[nodiscard]] std::vector<double> compute_coordinates(const model::PerformanceSpace& space,
                                                      const features::Features& features);

// Returns whether the space was trained, and the matrix has the features that it selected.
[[nodiscard]] bool can_embed(const model::PerformanceSpace& space,
                             const features::Features& features);

// Step III: returns the fastest candidates on the five nearest matrices, in descending order of
// votes.
[[nodiscard]] std::vector<std::size_t> vote_in_performance_space(
    const model::PerformanceSpace& space, const features::Features& features);

// The paper's baseline: the same vote among the eight nearest matrices in the space of the selected
// features.
[[nodiscard]] std::vector<std::size_t> vote_in_feature_space(const model::PerformanceSpace& space,
                                                             const features::Features& features);

// Features span many orders of magnitude, so distances are taken between their logarithms.
[[nodiscard]] double compress_feature(double feature_value);

}  // namespace solver_advisor::advise

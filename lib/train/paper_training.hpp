#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "advise/paper_method.hpp"
#include "dataset/dataset.hpp"

// Training for the method of Yeom et al. (2016), section IV.
namespace solver_advisor::train {

// The paper calls these feature sets F1 to F4.
inline constexpr std::array<advise::FeatureSet, 4> kFeatureSets{
    {{false, false}, {true, false}, {false, true}, {true, true}}};

// Step I selects the features whose importance exceeds this threshold.
inline constexpr double kMinImportance = 0.03;

// Returns each feature's fraction of the gain in boosted trees that predict the oracle's time. The
// result is empty if no system has every feature of `feature_set`.
[[nodiscard]] std::vector<std::pair<features::Feature, double>> compute_feature_importances(
    const std::vector<dataset::System>& systems, advise::FeatureSet feature_set,
    std::uint64_t seed);

// The embeddings of step II, each projected onto its first two principal components.
struct PerformanceSpaceProjection {
  std::vector<std::array<double, 2>> matrices;
  // The key is the catalogue index of a candidate that is near-optimal on at least one system.
  std::map<std::size_t, std::array<double, 2>> solvers;
};
[[nodiscard]] PerformanceSpaceProjection project_performance_space(
    const std::vector<dataset::System>& systems, std::uint64_t seed);

// Runs steps I and II on the systems that have every feature of `feature_set`.
[[nodiscard]] model::PerformanceSpace train_performance_space(
    const std::vector<dataset::System>& systems, advise::FeatureSet feature_set,
    std::uint64_t seed);

}  // namespace solver_advisor::train

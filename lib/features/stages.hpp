#pragma once

#include <algorithm>

#include "features/features.hpp"
#include "features/graph.hpp"
#include "features/matrix_statistics.hpp"
#include "sparse/matrix.hpp"

// Each function sets the features of one stage, and may read those of earlier stages.
namespace solver_advisor::features {

// The target nonzero counts of the submatrices for the trial and patch stages.
inline constexpr double kTrialEntryCount = 100'000;
[[nodiscard]] inline double get_patch_entry_count(const Features& features) {
  return std::clamp(features[Feature::nonzeros] / 32, 2'500.0, 25'000.0);
}

void add_basic_features(const MatrixStatistics& statistics, Features& features);
void add_profile_features(const MatrixStatistics& statistics, Features& features);
void add_sampled_features(const sparse::Matrix& matrix, const MatrixStatistics& statistics,
                          Features& features);
// The three functions above are collective. On multiple ranks, those below receive one rank's
// diagonal block.
void add_graph_features(const AnyGraph& any_graph, Features& features);
void add_probe_features(const sparse::Matrix& matrix, const MatrixStatistics& statistics,
                        Features& features);
void add_patch_features(const sparse::Matrix& matrix, const AnyGraph& graph,
                        const MatrixStatistics& statistics, Features& features);
void add_trial_features(const sparse::Matrix& matrix, const AnyGraph& graph,
                        const MatrixStatistics& statistics, Features& features);

// Computes the full spectrum by dense decompositions.
void add_exact_spectral_features(const sparse::Matrix& matrix, Features& features);
// Estimates the spectrum by Lanczos and Arnoldi iterations.
void add_estimated_spectral_features(const sparse::Matrix& matrix, Features& features);

}  // namespace solver_advisor::features

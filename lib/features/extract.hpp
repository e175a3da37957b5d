#pragma once

#include <optional>

#include "features/features.hpp"
#include "features/graph.hpp"
#include "features/matrix_statistics.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::features {

// Computes the feature stages incrementally and on demand. The matrix must outlive the extractor.
class FeatureExtractor {
 public:
  // The probe stage is optional, because no later stage depends on it. If `part` is not null,
  // `matrix` is this rank's diagonal block, and every call is collective.
  explicit FeatureExtractor(const sparse::Matrix& matrix, bool with_probe = true,
                            const sparse::DistributedPart* part = nullptr);

  const Features& extract_up_to(Stage last_stage);
  // Throws if a row or column has no nonzero entry, which makes the matrix singular. The message
  // gives its index.
  void require_no_empty_line();

 private:
  void estimate_from_largest_block(Stage last_stage);

  const sparse::Matrix& matrix_;
  bool with_probe_;
  MatrixStatistics statistics_;
  std::optional<AnyGraph> graph_;
  Features features_;
  Stage completed_stage_ = Stage::basic;
};

// Estimates the cost of the graph, patch or trial stage, in SpMVs with the matrix.
[[nodiscard]] double estimate_cost_in_spmvs(Stage stage, const Features& features);

// Returns the features of all stages up to `last_stage`. The domain features come from Hints
// instead.
[[nodiscard]] Features extract_features(const sparse::Matrix& matrix, Stage last_stage);

// Performs FeatureExtractor::require_no_empty_line() for features that are already computed.
void require_no_empty_line(const sparse::Matrix& matrix, const Features& features);

}  // namespace solver_advisor::features

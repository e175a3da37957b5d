#include "features/extract.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "features/stages.hpp"

namespace solver_advisor::features {

FeatureExtractor::FeatureExtractor(const sparse::Matrix& matrix, bool with_probe,
                                   const sparse::DistributedPart* part)
    : matrix_(matrix),
      with_probe_(with_probe),
      statistics_(part != nullptr ? compute_matrix_statistics(matrix, *part)
                                  : compute_matrix_statistics(matrix)) {
  add_basic_features(statistics_, features_);
}

const Features& FeatureExtractor::extract_up_to(Stage last_stage) {
  constexpr std::int64_t kMaxDenseSpectrumRowCount = 256;
  const auto is_pending = [&](Stage stage) {
    return completed_stage_ < stage && stage <= last_stage;
  };
  if (is_pending(Stage::advanced) && statistics_.communicator.get_rank_count() > 1) {
    base::throw_error(
        base::ErrorCode::invalid_argument,
        "the spectral features need the matrix on one rank, but it is distributed over {} ranks.",
        statistics_.communicator.get_rank_count());
  }
  if (is_pending(Stage::profile)) add_profile_features(statistics_, features_);
  if (is_pending(Stage::sampled)) add_sampled_features(matrix_, statistics_, features_);
  if (last_stage > std::max(completed_stage_, Stage::sampled))
    estimate_from_largest_block(last_stage);
  if (is_pending(Stage::advanced)) {
    (matrix_.get_row_count() <= kMaxDenseSpectrumRowCount
         ? add_exact_spectral_features
         : add_estimated_spectral_features)(matrix_, features_);
  }
  completed_stage_ = std::max(completed_stage_, last_stage);
  return features_;
}

void FeatureExtractor::estimate_from_largest_block(Stage last_stage) {
  const base::Communicator& communicator = statistics_.communicator;
  const std::vector<double> block_sizes =
      communicator.all_gather_scalar(matrix_.visit_view([](const auto& lines) {
        return static_cast<double>(lines.get_line_count() + std::ssize(lines.indices));
      }));
  const auto largest_rank =
      static_cast<int>(std::ranges::max_element(block_sizes) - block_sizes.begin());
  const auto is_pending = [&](Stage stage) {
    return completed_stage_ < stage && stage <= last_stage;
  };
  communicator.run_and_propagate_error([&] {
    if (communicator.get_rank() != largest_rank) return;
    const AnyGraph& graph = graph_ ? *graph_ : graph_.emplace(make_graph(matrix_, features_));
    if (is_pending(Stage::graph)) add_graph_features(graph, features_);
    if (is_pending(Stage::probe) && with_probe_)
      add_probe_features(matrix_, statistics_, features_);
    if (is_pending(Stage::patch)) add_patch_features(matrix_, graph, statistics_, features_);
    if (is_pending(Stage::trial)) add_trial_features(matrix_, graph, statistics_, features_);
  });
  communicator.broadcast_values(features_.get_values(), largest_rank);
}

void FeatureExtractor::require_no_empty_line() {
  if (extract_up_to(Stage::profile)[Feature::empty_lines] == 0) return;
  statistics_.communicator.run_and_propagate_error([&] {
    for (std::int64_t line = 0; line < matrix_.get_row_count(); ++line) {
      if (statistics_.diagonal[line] != 0 ||
          (statistics_.row_sums[line] != 0 && statistics_.column_sums[line] != 0))
        continue;
      base::throw_error(base::ErrorCode::invalid_matrix,
                        "{} {} (counted from {}) is empty or all zero, so the system has no unique "
                        "solution. Remove that unknown, or set its diagonal entry to 1.",
                        statistics_.row_sums[line] == 0 ? "row" : "column",
                        statistics_.first_row + line + matrix_.get_index_base(),
                        matrix_.get_index_base());
    }
  });
}

double estimate_cost_in_spmvs(Stage stage, const Features& features) {
  const auto estimate_ilu_probe_cost = [&](double entry_count, double spmv_count) {
    return std::min(1.0, entry_count / features[Feature::nonzeros]) *
           (spmv_count + std::min(100.0, features[Feature::mean_row_nonzeros]));
  };
  switch (stage) {
    case Stage::patch:
      return 0.3 + estimate_ilu_probe_cost(get_patch_entry_count(features), 60);
    case Stage::trial:
      return 0.3 + estimate_ilu_probe_cost(kTrialEntryCount, 75);
    default:
      return features[Feature::pattern_symmetry] == 1 ? 3 : 7;
  }
}

Features extract_features(const sparse::Matrix& matrix, Stage last_stage) {
  return FeatureExtractor(matrix).extract_up_to(last_stage);
}

void require_no_empty_line(const sparse::Matrix& matrix, const Features& features) {
  if (features[Feature::empty_lines] != 0) FeatureExtractor(matrix).require_no_empty_line();
}

}  // namespace solver_advisor::features

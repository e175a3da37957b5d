#include "solve/problem_record.hpp"

#include <algorithm>
#include <cmath>

namespace solver_advisor::solve {

ProblemSignature ProblemSignature::from_features(const features::Features& features) {
  using enum features::Feature;
  Properties properties{2 * features[ranks],
                        features::is_symmetric(features) ? 2.0 : 0.0,
                        features[asymmetry] / 0.3,
                        std::log2(features[mean_row_nonzeros]) / 0.5,
                        features[zero_diagonal_share] / 0.05,
                        features[positive_diagonal_share] / 0.1,
                        features[opposing_share] / 0.1,
                        features[row_sum_excess] / 1.5,
                        features[row_scale_spread] / 0.5,
                        features[coupling_evenness] / 0.15};
  std::ranges::replace_if(properties, [](double value) { return !std::isfinite(value); }, 0);
  return {properties, std::max(1.0, features[nonzeros])};
}

double ProblemSignature::compute_size_ratio(const ProblemSignature& other) const {
  const auto is_close = [](double left, double right) { return std::abs(left - right) <= 1; };
  if (!std::ranges::equal(properties, other.properties, is_close)) return base::kInfinity;
  return std::max(nonzero_count / other.nonzero_count, other.nonzero_count / nonzero_count);
}

}  // namespace solver_advisor::solve

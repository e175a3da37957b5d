#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <vector>

namespace solver_advisor::ml {

// Returns the indices of the `k` columns nearest to `query` in Euclidean distance, nearest first.
[[nodiscard]] std::vector<std::size_t> find_nearest_columns(const Eigen::MatrixXd& points,
                                                            const Eigen::VectorXd& query,
                                                            std::size_t k);

// Returns the distinct `labels`, most frequent first. Ties keep the order of first occurrence.
[[nodiscard]] std::vector<std::size_t> rank_by_vote(const std::vector<std::size_t>& labels);

}  // namespace solver_advisor::ml

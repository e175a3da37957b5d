#pragma once

#include <Eigen/SparseCore>
#include <cstdint>

// Implements the permutations that direct solvers apply to unsymmetric patterns before ordering.
namespace solver_advisor::features {

// Eigen's orderings take a matrix; only its pattern matters.
using Pattern = Eigen::SparseMatrix<float, Eigen::ColMajor, std::int64_t>;

// Permutes the rows so that as many diagonal entries are stored as a bounded search can find.
[[nodiscard]] Pattern match_diagonal(const Pattern& pattern);
// Drops the off-diagonal entries of unknowns that can be eliminated without fill, because their row
// or column is or becomes empty.
[[nodiscard]] Pattern remove_singletons(Pattern pattern);

}  // namespace solver_advisor::features

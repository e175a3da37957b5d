#pragma once

#include "sparse/distributed_part.hpp"
#include "sparse/matrix.hpp"

// Symbolic analysis computes the cost of a factorisation from the sparsity pattern. If `part` is
// not null, the functions are collective and return the same result on every rank.
namespace solver_advisor::features {

// The size of the Cholesky factor of A + A', without pivoting.
struct FactorSize {
  double entry_count = 0;
  // The sum of the squared column counts.
  double flop_count = 0;
  double max_column_count = 0;
};

// The permutations that a solver applies to an unsymmetric pattern before it orders A + A'.
enum class Preprocessing { none, matching, matching_and_singletons };

struct FillAnalysis {
  FactorSize natural;
  FactorSize minimum_degree;
};

// Gathers a distributed pattern on rank 0, as the parallel direct solvers do.
[[nodiscard]] FillAnalysis analyse_fill(const sparse::Matrix& matrix,
                                        const sparse::DistributedPart* part,
                                        Preprocessing preprocessing = Preprocessing::none);

// Counts the updates that ILU(0) considers in the natural ordering. Returns the maximum over the
// ranks' diagonal blocks.
[[nodiscard]] double count_incomplete_updates(const sparse::Matrix& matrix,
                                              const sparse::DistributedPart* part);

}  // namespace solver_advisor::features

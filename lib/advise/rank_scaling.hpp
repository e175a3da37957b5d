#pragma once

#include "config/solver_config.hpp"
#include "features/features.hpp"

// Simulates a solve on more ranks than were timed. Message and iteration counts are fitted to
// bench/data/scaling/counts.csv; the network and the division of work are assumed.
namespace solver_advisor::advise {

// A matrix whose rows are divided into compact subdomains of equal size.
struct Decomposition {
  double row_count;
  // The dimension of the mesh, from 2 to 3.
  double dimension;
  double rank_count;
};

// What the busiest rank sends. Every collective counts as a reduction.
struct Traffic {
  double message_count = 0;
  double byte_count = 0;
  double reduction_count = 0;
};

// The quantities that depend on the rank count, and not on the machine.
struct RankCounts {
  Traffic setup;
  Traffic iteration;
  // The iteration count relative to that on one rank.
  double iteration_factor = 1;
  // The time of one rank's arithmetic relative to that of a sequential run.
  double work_fraction = 1;
};

[[nodiscard]] RankCounts predict_rank_counts(const config::SolverConfig& config,
                                             const Decomposition& decomposition);

// Times are in sequential SpMVs with the whole matrix.
struct SolveCosts {
  double setup_spmv_count;
  double iteration_spmv_count;
  double iteration_count;
};

// Converts `costs` from the rank count in `features` to `rank_count`, if that is larger.
[[nodiscard]] SolveCosts scale_to_ranks(const SolveCosts& costs, const config::SolverConfig& config,
                                        const features::Features& features, int rank_count);

}  // namespace solver_advisor::advise

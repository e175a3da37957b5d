#pragma once

#include <array>
#include <span>

#include "spmv/sample.hpp"

namespace solver_advisor::spmv {

// Holds the misprediction rates of row lengths over long ranges of rows. One block has too few rows
// to contain the period of a mesh.
struct BranchMissRates {
  // These are the fractions of loops that are mispredicted from the previous loop, and from
  // histories of 20, 60 and 250 steps.
  float last_value_rate = 0;
  std::array<float, 3> history_rates{};
  // These are the mispredicted branches per change of row length if the lengths are in random
  // order, for a majority predictor and for a one-bit predictor.
  float majority_misses_per_change = 0;
  float one_bit_misses_per_change = 0;
};

[[nodiscard]] BranchMissRates simulate_branch_predictor(std::span<const Loop> loops);

}  // namespace solver_advisor::spmv

#pragma once

#include <vector>

#include "spmv/reference_spmv.hpp"

namespace solver_advisor::spmv {

// Implements Algorithm 2 of Barreda et al. (2020): computes y = Ax in blocks of `block_size`
// entries and times each block, including a shorter last one. Returns the nanoseconds per entry of
// each block, as the median over several sweeps minus the clock overhead. Each sweep is a full
// SpMV, so the cache state is realistic.
[[nodiscard]] std::vector<float> time_blocks(ReferenceSpmv& kernel, int block_size);

}  // namespace solver_advisor::spmv

#pragma once

#include <array>
#include <span>

#include "spmv/block_trace.hpp"
#include "spmv/probe.hpp"
#include "spmv/sample.hpp"

// Stored profiles contain weights for exactly these inputs, so any change requires a new profile
// format.
namespace solver_advisor::spmv {

inline constexpr int kSideInputCount = 72;
inline constexpr std::size_t kSequenceBufferSize =
    std::size_t{kSampledBlockCount} * kStepsPerBlock * kChannelCount;
inline constexpr std::size_t kSideInputBufferSize =
    std::size_t{kSampledBlockCount} * kSideInputCount;

// A block's time has four terms: arithmetic and streaming, branch misses, loads of x from the
// last-level cache, and loads of x from main memory.
inline constexpr std::size_t kCostTermCount = 4;

// Holds the analytic cost terms of each sampled block, scaled so that they sum to the time of the
// whole matrix. Unused blocks are zero. The network multiplies each term by a correction factor.
using AnalyticSeconds = std::array<std::array<double, kCostTermCount>, kSampledBlockCount>;

// Writes the network inputs to `sequences` and `side_inputs`, and returns the analytic cost terms.
[[nodiscard]] AnalyticSeconds encode_sample(const Sample& sample,
                                            const platform::CacheSizes& caches,
                                            const UnitCosts& unit_costs, std::span<float> sequences,
                                            std::span<float> side_inputs);

}  // namespace solver_advisor::spmv

#include "spmv/block_timing.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/statistics.hpp"

namespace solver_advisor::spmv {
namespace {

using Clock = std::chrono::steady_clock;

float to_nanoseconds(Clock::duration duration) {
  return std::chrono::duration<float, std::nano>(duration).count();
}

float measure_clock_overhead_ns() {
  constexpr int kCallCount = 100;
  const auto read_clock = [] {
    for (int call = 0; call < kCallCount; ++call) static_cast<void>(Clock::now());
  };
  return static_cast<float>(1e9 * base::measure_median_seconds(read_clock, 1e-4) / kCallCount);
}

void multiply_block(ReferenceSpmv& kernel, const std::vector<std::int32_t>& row_indices,
                    std::int64_t begin, std::int64_t end) {
  std::int32_t row = row_indices[begin];
  double sum = 0;
  for (std::int64_t entry = begin; entry < end; ++entry) {
    if (row_indices[entry] > row) {
      kernel.y[row] += sum;
      sum = 0;
      row = row_indices[entry];
    }
    sum += kernel.values[entry] * kernel.x[kernel.pattern.indices[entry]];
  }
  kernel.y[row] += sum;
}

}  // namespace

std::vector<float> time_blocks(ReferenceSpmv& kernel, int block_size) {
  const Pattern& pattern = kernel.pattern;
  std::vector<std::int32_t> row_indices;
  row_indices.reserve(pattern.indices.size());
  for (std::int32_t row = 0; row < pattern.get_row_count(); ++row)
    row_indices.resize(pattern.offsets[row + 1], row);

  const std::int64_t block_count = (pattern.get_entry_count() + block_size - 1) / block_size;
  const auto get_block_end = [&](std::int64_t block) {
    return std::min(pattern.get_entry_count(), (block + 1) * block_size);
  };
  constexpr std::size_t kSweepCount = 5;
  std::vector<std::array<float, kSweepCount>> durations_ns(block_count);
  for (std::size_t sweep = 0; sweep < kSweepCount; ++sweep) {
    std::ranges::fill(kernel.y, 0.0);
    Clock::time_point start = Clock::now();
    for (std::int64_t block = 0; block < block_count; ++block) {
      multiply_block(kernel, row_indices, block * block_size, get_block_end(block));
      const Clock::time_point stop = Clock::now();
      durations_ns[block][sweep] = to_nanoseconds(stop - start);
      start = stop;
    }
  }

  const float overhead_ns = measure_clock_overhead_ns();
  std::vector<float> ns_per_entry;
  for (std::int64_t block = 0; block < block_count; ++block) {
    std::ranges::sort(durations_ns[block]);
    ns_per_entry.push_back(std::max(0.0F, durations_ns[block][kSweepCount / 2] - overhead_ns) /
                           static_cast<float>(get_block_end(block) - block * block_size));
  }
  return ns_per_entry;
}

}  // namespace solver_advisor::spmv

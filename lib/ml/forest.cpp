#include "ml/forest.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace solver_advisor::ml {

std::vector<float> Forest::predict_rows(std::span<const float> rows,
                                        std::size_t input_count) const {
  // Each traversal step depends on the previous one, so several rows are interleaved to hide the
  // latency.
  constexpr std::size_t kBatchRowCount = 8;
  const std::size_t tree_size = std::size_t{1} << depth;
  const std::size_t row_count = rows.size() / input_count;
  std::vector<float> predictions(row_count);
  for (std::size_t first_row = 0; first_row < row_count; first_row += kBatchRowCount) {
    std::array<const float*, kBatchRowCount> lane_rows{};
    std::array<float, kBatchRowCount> sums{};
    for (std::size_t lane = 0; lane < kBatchRowCount; ++lane) {
      lane_rows[lane] = &rows[std::min(first_row + lane, row_count - 1) * input_count];
    }
    for (std::size_t tree_offset = 0; tree_offset < leaves.size(); tree_offset += tree_size) {
      const std::uint8_t* const input = &split_inputs[tree_offset];
      const float* const threshold = &thresholds[tree_offset];
      std::array<std::size_t, kBatchRowCount> nodes{};
      nodes.fill(1);
      for (std::size_t level = 0; level < depth; ++level) {
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < kBatchRowCount; ++lane) {
          const std::size_t parent = nodes[lane];
          nodes[lane] = 2 * parent + static_cast<std::size_t>(lane_rows[lane][input[parent]] >=
                                                              threshold[parent]);
        }
      }
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < kBatchRowCount; ++lane)
        sums[lane] += leaves[tree_offset + nodes[lane] - tree_size];
    }
    for (std::size_t lane = 0; lane < std::min(kBatchRowCount, row_count - first_row); ++lane) {
      predictions[first_row + lane] = base_score + sums[lane];
    }
  }
  return predictions;
}

bool Forest::is_valid(std::size_t input_count) const {
  constexpr std::size_t kMaxDepth = 16;
  return depth <= kMaxDepth && leaves.size() % (std::size_t{1} << depth) == 0 &&
         split_inputs.size() == leaves.size() && thresholds.size() == leaves.size() &&
         std::isfinite(base_score) &&
         std::ranges::all_of(split_inputs,
                             [&](std::size_t input) { return input < input_count; }) &&
         std::ranges::all_of(leaves, [](float leaf) { return std::abs(leaf) < 1e6; });
}

}  // namespace solver_advisor::ml

#include "spmv/branch_predictor.hpp"

#include <algorithm>
#include <tuple>

namespace solver_advisor::spmv {

namespace {

// Sets the two *_misses_per_change members of `miss_rates` from the histogram of loop lengths. Each
// loop iteration ends in a branch, so one row can cause several mispredictions.
void count_branch_misses(std::span<const Loop> loops, BranchMissRates& miss_rates) {
  std::array<int, 128> length_histogram{};
  for (const Loop& loop : loops)
    ++length_histogram[std::min<std::size_t>(loop.length, length_histogram.size() - 1)];
  const auto loop_count = static_cast<float>(loops.size());
  float remaining_count = loop_count;
  float change_count = 1.02F * loop_count;
  for (const int frequency : length_histogram) {
    const auto exit_count = static_cast<float>(frequency);
    remaining_count -= exit_count;
    miss_rates.majority_misses_per_change += std::min(exit_count, remaining_count);
    miss_rates.one_bit_misses_per_change +=
        2 * exit_count * remaining_count / (exit_count + remaining_count + 1);
    change_count -= exit_count * exit_count / loop_count;
  }
  miss_rates.majority_misses_per_change =
      (miss_rates.majority_misses_per_change + 0.02F * loop_count) / change_count;
  miss_rates.one_bit_misses_per_change =
      (miss_rates.one_bit_misses_per_change + 0.02F * loop_count) / change_count;
}

}  // namespace

// As in the TAGE predictor, the longest matching history provides the prediction.
BranchMissRates simulate_branch_predictor(std::span<const Loop> loops) {
  constexpr std::size_t kLevelCount = 3;
  // Each step of a loop shifts the 64-bit history of a level by this many quarter bits.
  constexpr std::array<std::uint64_t, kLevelCount> kQuarterBitsPerStep{12, 4, 1};
  constexpr unsigned kSlotBitCount = 12;
  struct TableEntry {
    std::uint8_t tag;
    std::uint8_t signature;
  };
  std::array<std::array<TableEntry, std::size_t{1} << kSlotBitCount>, kLevelCount> tables{};
  std::array<std::uint64_t, kLevelCount> histories{};
  std::array<int, kLevelCount> miss_counts{};
  int change_count = 0;
  std::uint8_t previous_signature = 0;
  const std::size_t warm_up_count = loops.size() / 4;
  for (std::size_t loop = 0; loop < loops.size(); ++loop) {
    if (loop == warm_up_count)
      std::tie(miss_counts, change_count) = std::pair(decltype(miss_counts){}, 0);
    const auto signature =
        static_cast<std::uint8_t>(loops[loop].length * 5 + loops[loop].row_count);
    const std::uint64_t step_count = std::min<std::uint64_t>(loops[loop].length, 250) + 1;
    const std::uint64_t loop_hash =
        (step_count + std::uint64_t{256} * loops[loop].row_count) * 0x9e3779b97f4a7c15U;
    std::uint8_t prediction = previous_signature;
    for (std::size_t level = 0; level < kLevelCount; ++level) {
      const std::uint64_t hash = (histories[level] ^ histories[level] >> 29U) * 0xbf58476d1ce4e5b9U;
      TableEntry& entry = tables[level][hash >> (64 - kSlotBitCount)];
      const auto tag = static_cast<std::uint8_t>(hash >> 40U | 1U);
      prediction = entry.tag == tag ? entry.signature : prediction;
      miss_counts[level] += static_cast<int>(prediction != signature);
      entry = {tag, signature};
      histories[level] = histories[level] << std::min<std::uint64_t>(
                             (step_count * kQuarterBitsPerStep[level] + 3) / 4, 63) ^
                         loop_hash;
    }
    change_count += static_cast<int>(signature != previous_signature);
    previous_signature = signature;
  }
  const auto to_rate = [&](int count) {
    return static_cast<float>(count) / static_cast<float>(loops.size() - warm_up_count);
  };
  BranchMissRates miss_rates{
      to_rate(change_count),
      {to_rate(miss_counts[0]), to_rate(miss_counts[1]), to_rate(miss_counts[2])}};
  count_branch_misses(loops, miss_rates);
  return miss_rates;
}

}  // namespace solver_advisor::spmv

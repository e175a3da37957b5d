#include "spmv/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "spmv/branch_predictor.hpp"

namespace solver_advisor::spmv {
namespace {

// Returns a value that increases from 0 at `low` to 1 at `high`, linearly in log(`ratio`).
float compute_log_ramp(double ratio, double low, double high) {
  return static_cast<float>(
      std::clamp(std::log((ratio + 1e-30) / low) / std::log(high / low), 0.0, 1.0));
}

// The work is known exactly for both the matrix and the sample. Their ratio scales sums over the
// sample to the matrix.
double estimate_work(double entry_count, double row_count) { return entry_count + 2 * row_count; }

// Holds the matrix-level statistics that all blocks share.
struct GlobalStatistics {
  GlobalStatistics(const Sample& sample, const platform::CacheSizes& cache_sizes,
                   const std::vector<RowLoopStatistics>& row_loops,
                   const std::vector<BlockStatistics>& blocks)
      : caches(cache_sizes), branch_miss_rates(simulate_branch_predictor(sample.loops)) {
    const auto entry_count = static_cast<double>(sample.entry_count);
    const auto row_count = static_cast<double>(sample.row_count);
    double sampled_work = 0;
    double sampled_entry_count = 0;
    double sequential_count = 0;
    double scattered_count = 0;
    for (const auto& [block, block_loops] : std::views::zip(blocks, row_loops)) {
      sampled_work += estimate_work(block.entry_count, block.row_count);
      branch_miss_count += block.row_count * block_loops.history_miss_rate;
      length_change_count += block.row_count * block_loops.last_value_miss_rate;
      scattered_count += block.scattered_count;
      sequential_count += block.sequential_count;
      sampled_entry_count += block.entry_count;
    }
    scale = estimate_work(entry_count, row_count) / sampled_work;
    branch_miss_count *= scale;
    length_change_count *= scale;
    const double line_load_count = scale * (scattered_count + sequential_count);
    scattered_fraction = scattered_count / (sampled_entry_count + 1);
    step_count = entry_count + row_count;
    loop_count = row_count * (sample.uses_inodes ? sample.inodes_per_row : 1);
    // Each entry loads at most one cache line of x.
    x_bytes = std::min(8 * static_cast<double>(sample.column_count), 64 * entry_count);
    bytes = 12 * entry_count + 12 * row_count + x_bytes;
    log_bytes = approximate_log2(bytes);
    const auto& history_rates = branch_miss_rates.history_rates;
    unpredictable_fraction = std::min(1.0F, (std::min(history_rates[1], history_rates[2]) + 0.01F) /
                                                (branch_miss_rates.last_value_rate + 0.01F));
    predictor_saturation =
        compute_log_ramp(length_change_count * unpredictable_fraction, 1.5e3, 1.5e4);
    l2_overflow = compute_log_ramp(bytes / caches.l2_bytes, 0.5, 2);
    last_level_overflow = compute_log_ramp(bytes / caches.last_level_bytes, 0.5, 2);
    compulsory_miss_fraction =
        last_level_overflow *
        static_cast<float>(std::min(1.0, x_bytes / 64 / (line_load_count + 1)));
  }

  platform::CacheSizes caches;
  BranchMissRates branch_miss_rates;
  // This factor converts a sum over the sample to a sum over the matrix.
  double scale;
  double step_count;
  double loop_count;
  double bytes;
  double x_bytes;
  float log_bytes;
  std::array<float, 3> log_cache_bytes{approximate_log2(caches.l1_bytes),
                                       approximate_log2(caches.l2_bytes),
                                       approximate_log2(caches.last_level_bytes)};
  // These count the loops that a short history mispredicts, and the loops that differ from their
  // predecessor.
  double branch_miss_count = 0;
  double length_change_count = 0;
  // This is the number of scattered accesses to x per entry.
  double scattered_fraction = 0;
  // In repeated SpMVs the branch predictor memorises a short sequence of row lengths. This value
  // approaches 1 as the sequence exceeds its capacity.
  float predictor_saturation;
  float l2_overflow;
  float last_level_overflow;
  // A long history mispredicts this fraction of the changes in row length.
  float unpredictable_fraction;
  // This fraction of the loads of x are compulsory misses, which main memory serves.
  float compulsory_miss_fraction;
};

// Estimates the miss counts of a block's scattered accesses at each level of the memory hierarchy.
struct CacheMissEstimate {
  CacheMissEstimate(const BlockStatistics& statistics, const GlobalStatistics& global) {
    // If few accesses are scattered, the streamed matrix data increase the reuse distance.
    const float log_streaming_factor =
        approximate_log2(1 + (12 * statistics.entry_count + 20 * statistics.row_count) / 64 /
                                 (statistics.scattered_count + 0.5F));
    for (std::size_t bin = 0; bin < kReuseDistanceBinCount; ++bin) {
      const float count = statistics.reuse_distance_histogram[bin];
      const float log_x_bytes = static_cast<float>(bin) + 3;
      const float log_bytes = std::min(log_x_bytes + log_streaming_factor, global.log_bytes);
      const auto estimate_misses = [&](float log_used_bytes, float log_capacity) {
        return count * std::clamp((log_used_bytes - log_capacity + 1.5F) / 3, 0.0F, 1.0F);
      };
      l1_miss_count += estimate_misses(log_bytes, global.log_cache_bytes[0]);
      l2_miss_count += estimate_misses(log_bytes, global.log_cache_bytes[1]);
      intermediate_miss_count +=
          estimate_misses(log_bytes, (global.log_cache_bytes[1] + global.log_cache_bytes[2]) / 2);
      last_level_miss_count += estimate_misses(log_bytes, global.log_cache_bytes[2]);
      // The TLB covers about 2^23 bytes, and the page tables exceed the cache at about 2^26 bytes
      // of x.
      tlb_miss_count += estimate_misses(log_x_bytes, 23);
      page_table_miss_count += estimate_misses(log_x_bytes, 26);
    }
    last_level_miss_count +=
        (statistics.scattered_count - last_level_miss_count) * global.compulsory_miss_fraction;
    // The latencies of misses within about 40 steps overlap.
    stall_fraction = 1 - std::exp(-last_level_miss_count * 40 / kStepsPerBlock);
  }

  float l1_miss_count = 0;
  float l2_miss_count = 0;
  float intermediate_miss_count = 0;
  float last_level_miss_count = 0;
  float tlb_miss_count = 0;
  float page_table_miss_count = 0;
  // The processor is stalled on memory for this fraction of the block.
  float stall_fraction = 0;
};

constexpr std::size_t kGlobalInputCount = 32;

std::array<float, kGlobalInputCount> encode_global_inputs(const GlobalStatistics& global,
                                                          const Sample& sample) {
  const platform::CacheSizes& caches = global.caches;
  return {
      static_cast<float>(sample.uses_inodes),
      compute_log_ramp(sample.inodes_per_row, 0.7, 0.9),
      compute_log_ramp(global.step_count, 10, 1e4),
      compute_log_ramp(global.bytes / caches.l1_bytes, 0.5, 4),
      global.l2_overflow,
      compute_log_ramp(global.bytes / caches.last_level_bytes, 0.1, 0.7),
      global.last_level_overflow,
      compute_log_ramp(global.bytes / caches.last_level_bytes, 1, 16),
      compute_log_ramp(global.x_bytes / caches.l1_bytes, 0.5, 16),
      compute_log_ramp(global.x_bytes / caches.l2_bytes, 0.25, 8),
      compute_log_ramp(global.x_bytes / caches.last_level_bytes, 0.1, 4),
      global.predictor_saturation,
      compute_log_ramp(global.branch_miss_count, 30, 3e3),
      compute_log_ramp(global.length_change_count, 300, 1e5),
      compute_log_ramp(global.length_change_count +
                           0.1 * global.step_count *
                               std::min(1.0, 100 * global.branch_miss_count / global.step_count),
                       1e3, 2e5),
      static_cast<float>(std::sqrt(4 * global.branch_miss_count / global.step_count)),
      static_cast<float>(global.scattered_fraction),
      compute_log_ramp(global.bytes / caches.last_level_bytes, 0.5, 1),
      compute_log_ramp(global.bytes / caches.last_level_bytes, 1, 2),
      2 * global.branch_miss_rates.majority_misses_per_change - 2,
      2 * global.branch_miss_rates.one_bit_misses_per_change - 2,
      global.compulsory_miss_fraction,
      global.unpredictable_fraction,
      global.branch_miss_rates.last_value_rate,
      global.branch_miss_rates.history_rates[0],
      global.branch_miss_rates.history_rates[1],
      global.branch_miss_rates.history_rates[2],
      compute_log_ramp(global.length_change_count * global.unpredictable_fraction, 100, 4e3),
      compute_log_ramp(global.length_change_count * global.unpredictable_fraction, 2e3, 1.6e4),
      compute_log_ramp(global.length_change_count * global.unpredictable_fraction, 8e3, 1e5),
      compute_log_ramp(global.loop_count * global.branch_miss_rates.history_rates[2], 1e3, 3e4),
      compute_log_ramp(global.loop_count * global.branch_miss_rates.history_rates[1], 1e3, 3e4)};
}

std::array<float, kSideInputCount - kGlobalInputCount> encode_block_inputs(
    const Block& block, const BlockStatistics& statistics, const RowLoopStatistics& row_loops,
    const CacheMissEstimate& misses, const GlobalStatistics& global) {
  const float inverse_step_count = 1 / static_cast<float>(block.step_count);
  const float row_density = 4 * statistics.row_count * inverse_step_count;
  const auto& entries_by_inode_size = statistics.entries_by_inode_size;
  return {row_density,
          4 * statistics.loop_count * inverse_step_count,
          statistics.log_length_sum / (statistics.entry_count + 1) / 4,
          std::min(1.0F, statistics.row_count / 4),
          entries_by_inode_size[0] * inverse_step_count,
          entries_by_inode_size[1] * inverse_step_count,
          entries_by_inode_size[2] * inverse_step_count,
          entries_by_inode_size[3] * inverse_step_count,
          entries_by_inode_size[4] * inverse_step_count,
          row_density * row_loops.last_value_miss_rate,
          row_density * row_loops.majority_miss_rate,
          row_density * row_loops.last_value_miss_rate *
              (1 - statistics.loop_count / statistics.row_count),
          row_density * row_loops.history_miss_rate,
          row_density * row_loops.history_miss_rate * global.predictor_saturation,
          row_loops.last_value_miss_rate,
          row_loops.history_miss_rate,
          4 * statistics.sequential_count * inverse_step_count,
          2 * statistics.scattered_count * inverse_step_count,
          2 * statistics.shared_line_count * inverse_step_count,
          2 * statistics.new_page_count * inverse_step_count,
          2 * misses.l1_miss_count * inverse_step_count,
          2 * misses.l2_miss_count * inverse_step_count,
          2 * misses.last_level_miss_count * inverse_step_count,
          2 * statistics.page_miss_count * inverse_step_count,
          4 * statistics.scattered_count * global.compulsory_miss_fraction * inverse_step_count,
          4 * statistics.far_sequential_count * inverse_step_count,
          approximate_log2(statistics.page_count + 1) / 8,
          std::min(1.0F, statistics.page_count / 48) * global.last_level_overflow,
          row_density * row_loops.last_value_miss_rate * global.unpredictable_fraction,
          row_density * row_loops.last_value_miss_rate * global.unpredictable_fraction *
              global.predictor_saturation,
          2 * misses.intermediate_miss_count * inverse_step_count,
          2 * misses.tlb_miss_count * inverse_step_count,
          2 * misses.page_table_miss_count * inverse_step_count,
          approximate_log2(1 + misses.l2_miss_count) / 6,
          misses.stall_fraction,
          approximate_log2(1 + statistics.scattered_count) / 6,
          statistics.wide_inode_entry_count * inverse_step_count,
          statistics.wide_inode_entry_count * inverse_step_count * global.last_level_overflow,
          statistics.odd_loop_count / statistics.loop_count,
          std::min(2.0F, 16 * statistics.loop_count * inverse_step_count)};
}

// Returns a block's cost terms. The constants are approximate, because the network corrects each
// term.
std::array<double, kCostTermCount> estimate_analytic_seconds(
    const Block& block, const BlockStatistics& statistics, const RowLoopStatistics& row_loops,
    const CacheMissEstimate& misses, const GlobalStatistics& global, const UnitCosts& unit_costs) {
  const double long_row_weight =
      std::clamp(statistics.log_length_sum / (statistics.entry_count + 1) / 4 - 0.75, 0.0, 1.0);
  const double loops_per_row = statistics.loop_count / statistics.row_count;
  const double step_seconds =
      std::lerp(unit_costs.short_row_step_seconds, unit_costs.long_row_step_seconds,
                long_row_weight * loops_per_row * loops_per_row);
  const double arithmetic_seconds = block.step_count * step_seconds * (0.6 + 0.4 * loops_per_row);
  const double bytes = (8 + 4 * loops_per_row) * statistics.entry_count +
                       20 * statistics.row_count +
                       9 * statistics.wide_inode_entry_count * global.last_level_overflow;
  const double streaming_seconds =
      bytes * global.l2_overflow *
      std::lerp(unit_costs.cache_byte_seconds, unit_costs.memory_byte_seconds,
                global.last_level_overflow);
  const double branch_miss_count = statistics.row_count * row_loops.last_value_miss_rate *
                                   global.unpredictable_fraction *
                                   global.branch_miss_rates.majority_misses_per_change *
                                   std::max(0.03F, global.predictor_saturation);
  const double cache_miss_count = 0.1 * misses.l1_miss_count + 0.5 * misses.l2_miss_count +
                                  0.5 * misses.intermediate_miss_count;
  const double memory_miss_count =
      0.5 * misses.last_level_miss_count + 0.2 * misses.tlb_miss_count + 22 * misses.stall_fraction;
  return {global.scale * std::max(arithmetic_seconds, streaming_seconds),
          global.scale * branch_miss_count * unit_costs.branch_miss_seconds,
          global.scale * cache_miss_count * unit_costs.cache_miss_seconds,
          global.scale * memory_miss_count * unit_costs.memory_miss_seconds};
}

}  // namespace

AnalyticSeconds encode_sample(const Sample& sample, const platform::CacheSizes& caches,
                              const UnitCosts& unit_costs, std::span<float> sequences,
                              std::span<float> side_inputs) {
  const std::vector<RowLoopStatistics> row_loops = compute_row_loop_statistics(sample);
  const std::vector<BlockStatistics> statistics =
      trace_blocks(sample, row_loops, caches, sequences);
  const GlobalStatistics global(sample, caches, row_loops, statistics);
  const auto global_inputs = encode_global_inputs(global, sample);
  AnalyticSeconds seconds{};
  auto next_input = side_inputs.begin();
  for (std::size_t index = 0; index < statistics.size(); ++index) {
    const Block& block = sample.blocks[index];
    const CacheMissEstimate misses(statistics[index], global);
    const auto block_inputs =
        encode_block_inputs(block, statistics[index], row_loops[index], misses, global);
    next_input = std::ranges::copy(block_inputs, next_input).out;
    next_input = std::ranges::copy(global_inputs, next_input).out;
    seconds[index] = estimate_analytic_seconds(block, statistics[index], row_loops[index], misses,
                                               global, unit_costs);
  }
  std::fill(next_input, side_inputs.end(), 0.0F);
  return seconds;
}

}  // namespace solver_advisor::spmv

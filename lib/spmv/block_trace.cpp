#include "spmv/block_trace.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

namespace solver_advisor::spmv {
namespace {

float approximate_log2p1(std::int64_t entry_weight) {
  return approximate_log2(static_cast<float>(entry_weight + 1));
}

// Holds the input channels of the convolutions for one step.
struct StepFeatures {
  // These two channels describe the step's row.
  float log_length;
  float inverse_inode_size;
  // These two channels are nonzero only at the end of a row.
  float row_end;
  float branch_miss;
  // This is the logarithm of the distance from the previous column index.
  float log_distance;
  // The value is 0 if the cache line of x was accessed recently, -1 if an adjacent line was
  // (sequential access), and 1 otherwise (scattered access).
  float access_kind;
  // These two channels are nonzero only for a scattered access.
  float log_reuse_distance;
  float new_page;
};
static_assert(sizeof(StepFeatures) == kChannelCount * sizeof(float));

// A direct-mapped table that records which sampled block last accessed a cache line or page of x.
template <int kSlotBitCount>
class AccessTable {
 public:
  void record_access(std::uint64_t address, std::uint32_t block) {
    tags_[get_slot(address)] = make_tag(address, block);
  }
  [[nodiscard]] bool was_accessed_by(std::uint64_t address, std::uint32_t block) const {
    return tags_[get_slot(address)] == make_tag(address, block);
  }
  [[nodiscard]] bool was_accessed(std::uint64_t address) const {
    return tags_[get_slot(address)] >> 6U == make_tag(address, 0) >> 6U;
  }

 private:
  static_assert(kSampledBlockCount <= 64);
  static std::size_t get_slot(std::uint64_t address) {
    return address * 0x9e3779b97f4a7c15U >> (64 - kSlotBitCount);
  }
  static std::uint32_t make_tag(std::uint64_t address, std::uint32_t block) {
    return static_cast<std::uint32_t>(address + 2) << 6U | block;
  }

  std::array<std::uint32_t, std::size_t{1} << kSlotBitCount> tags_{};
};

class BlockTracer {
 public:
  BlockTracer(const Sample& sample, const platform::CacheSizes& caches)
      : columns_per_row_(static_cast<double>(sample.column_count) /
                         static_cast<double>(sample.row_count)),
        log_column_count_(approximate_log2p1(sample.column_count)),
        log_capacities_{compute_log_capacity(caches.l1_bytes),
                        compute_log_capacity(caches.l2_bytes)} {}

  BlockStatistics trace_block(const Block& block, const RowLoopStatistics& row_loops,
                              std::span<StepFeatures> steps) {
    ++block_id_;
    page_count_ = 0;
    for (int entry = 0; entry < block.preceding_entry_count; ++entry)
      record_access(block.columns[entry]);
    const std::int64_t* column = &block.columns[block.preceding_entry_count];
    previous_column_ = block.preceding_entry_count > 0 ? column[-1] : 0;
    BlockStatistics statistics;
    auto step = steps.begin();
    const auto end = step + block.step_count;
    std::int64_t skipped_entry_count = block.skipped_entry_count;
    for (int index = block.preceding_row_count; step != end; ++index, skipped_entry_count = 0) {
      const std::int64_t length = block.row_lengths[index];
      const std::int64_t entry_count =
          std::min<std::int64_t>(length - skipped_entry_count, end - step);
      const float log_length = approximate_log2p1(length);
      const float inverse_inode_size = 1.0F / static_cast<float>(row_loops.inode_sizes[index]);
      const auto diagonal = static_cast<std::int64_t>(
          columns_per_row_ *
          static_cast<double>(block.first_row + index - block.preceding_row_count));
      for (const auto entries_end = step + entry_count; step != entries_end; ++step, ++column) {
        *step = {log_length / 4, inverse_inode_size, 0, 0,
                 approximate_log2p1(std::abs(*column - previous_column_)) / 8};
        if (row_loops.is_inode_start[index] &&
            !lines_.was_accessed_by(get_cache_line(*column), block_id_)) {
          classify_line_access(*column, diagonal, *step, statistics);
        }
        previous_column_ = *column;
      }
      const bool has_row_end = step != end;
      if (has_row_end) {
        *step++ = {log_length / 4, inverse_inode_size, 2,
                   2 * static_cast<float>(row_loops.is_branch_miss[index])};
      }
      const auto entry_weight = static_cast<float>(entry_count);
      const float row_fraction =
          (entry_weight + static_cast<float>(has_row_end)) / static_cast<float>(length + 1);
      statistics.entry_count += entry_weight;
      statistics.row_count += row_fraction;
      statistics.loop_count += row_fraction * inverse_inode_size;
      statistics.log_length_sum += entry_weight * log_length;
      const float log_inode_entries =
          approximate_log2(static_cast<float>(length) / inverse_inode_size);
      if (inverse_inode_size < 1)
        statistics.wide_inode_entry_count +=
            entry_weight * std::clamp(log_inode_entries / 2 - 3, 0.0F, 1.0F);
      statistics.odd_loop_count +=
          row_fraction * inverse_inode_size * static_cast<float>(length % 2);
      statistics.entries_by_inode_size[row_loops.inode_sizes[index] - 1] += entry_weight;
    }
    std::fill(end, steps.end(), StepFeatures{});
    statistics.page_count = static_cast<float>(page_count_);
    return statistics;
  }

 private:
  static float compute_log_capacity(double cache_bytes) {
    return static_cast<float>(std::log2(cache_bytes / 8));
  }
  static std::uint64_t get_cache_line(std::int64_t column) { return column / 8U; }
  static std::uint64_t get_page(std::int64_t column) { return column / 512U; }

  void record_access(std::int64_t column) {
    lines_.record_access(get_cache_line(column), block_id_);
    page_count_ += static_cast<int>(!pages_.was_accessed_by(get_page(column), block_id_));
    pages_.record_access(get_page(column), block_id_);
  }

  void classify_line_access(std::int64_t column, std::int64_t diagonal, StepFeatures& step,
                            BlockStatistics& statistics) {
    const std::uint64_t line = get_cache_line(column);
    // The reuse distance of the cache line is about three times its distance from the diagonal.
    const float log_reuse_distance =
        std::min(approximate_log2p1(3 * std::abs(column - diagonal)), log_column_count_);
    const float l2_miss_probability =
        std::clamp((log_reuse_distance - log_capacities_[1] + 2) / 4, 0.0F, 1.0F);
    if (lines_.was_accessed_by(line - 1, block_id_) ||
        lines_.was_accessed_by(line + 1, block_id_)) {
      statistics.sequential_count += 1;
      step.access_kind = -1;
      statistics.far_sequential_count += l2_miss_probability;
    } else {
      // A line that other blocks also access is assumed to stay in the cache.
      const bool is_shared = lines_.was_accessed(line);
      statistics.scattered_count += step.access_kind = 1;
      statistics.shared_line_count += static_cast<float>(is_shared);
      statistics.new_page_count += step.new_page =
          static_cast<float>(!pages_.was_accessed_by(get_page(column), block_id_));
      step.log_reuse_distance =
          is_shared ? 0 : std::max(0.0F, log_reuse_distance - log_capacities_[0]) / 8;
      const std::size_t bin = (static_cast<std::size_t>(2 * log_reuse_distance) + 1) / 2;
      statistics.reuse_distance_histogram[std::min(bin, kReuseDistanceBinCount - 1)] +=
          static_cast<float>(!is_shared);
      statistics.page_miss_count += step.new_page * l2_miss_probability;
    }
    record_access(column);
  }

  double columns_per_row_;
  float log_column_count_;
  std::array<float, 2> log_capacities_;
  AccessTable<13> lines_;
  AccessTable<11> pages_;
  std::uint32_t block_id_ = 0;
  int page_count_ = 0;
  std::int64_t previous_column_ = 0;
};

}  // namespace

std::vector<BlockStatistics> trace_blocks(const Sample& sample,
                                          const std::vector<RowLoopStatistics>& row_loops,
                                          const platform::CacheSizes& caches,
                                          std::span<float> sequences) {
  const auto tracer = std::make_unique<BlockTracer>(sample, caches);
  std::vector<BlockStatistics> block_statistics;
  block_statistics.reserve(sample.blocks.size());
  std::array<StepFeatures, kStepsPerBlock> steps{};
  for (std::size_t index = 0; index < sample.blocks.size(); ++index) {
    block_statistics.push_back(tracer->trace_block(sample.blocks[index], row_loops[index], steps));
    std::memcpy(sequences.data(), steps.data(), sizeof steps);
    sequences = sequences.subspan(sizeof steps / sizeof(float));
  }
  std::ranges::fill(sequences, 0.0F);
  return block_statistics;
}

}  // namespace solver_advisor::spmv

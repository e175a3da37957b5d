#include "features/blocks.hpp"

#include <algorithm>
#include <vector>

#include "base/random.hpp"

namespace solver_advisor::features {
namespace {

// Statistics of sampled blocks of consecutive vertices.
struct BlockStatistics {
  // The fraction of blocks whose vertices are adjacent to the same other blocks. A vertex that is
  // adjacent to none is a constrained unknown, and is ignored.
  double consistent_fraction;
  // The mean number of entries in a diagonal block.
  double mean_inner_entry_count;
};

// Lists the other blocks that are adjacent to `vertex`. Returns the vertex's entry count in its
// diagonal block, including the diagonal entry.
template <class Index>
double list_adjacent_blocks(const std::vector<Index>& neighbours, std::int64_t vertex,
                            int block_size, int offset,
                            std::vector<std::int64_t>& adjacent_blocks) {
  const std::int64_t vertex_block = (vertex - offset) / block_size;
  adjacent_blocks.clear();
  double inner_entry_count = 1;
  // Most neighbours are in the block of their predecessor, which saves the division.
  std::int64_t block = 0;
  std::int64_t block_end = -1;
  for (const std::int64_t neighbour : neighbours) {
    if (neighbour >= block_end) {
      block = (neighbour - offset + block_size) / block_size - 1;
      block_end = offset + (block + 1) * block_size;
      if (block != vertex_block) adjacent_blocks.push_back(block);
    }
    inner_entry_count += static_cast<double>(block == vertex_block && neighbour != vertex);
  }
  return inner_entry_count;
}

template <class Index>
BlockStatistics sample_blocks(const Graph<Index>& graph, int block_size, int offset) {
  constexpr std::int64_t kMaxSampleCount = 48;
  const std::int64_t block_count = (graph.size() - offset) / block_size;
  base::Random random(1);
  std::vector<std::int64_t> expected_blocks;
  std::vector<Index> neighbours;
  std::vector<std::int64_t> adjacent_blocks;
  double sampled_count = 0;
  double compared_count = 0;
  double consistent_count = 0;
  double inner_entry_count = 0;
  // Sampling stops early when inconsistent blocks far outnumber consistent ones.
  for (std::int64_t sample = 0;
       sample < std::min(block_count, kMaxSampleCount) && compared_count < 3 * consistent_count + 5;
       ++sample) {
    const auto block = block_count > kMaxSampleCount
                           ? static_cast<std::int64_t>(random.draw_index(block_count))
                           : sample;
    int coupled_count = 0;
    bool is_consistent = true;
    for (std::int64_t vertex = offset + block * block_size;
         vertex < offset + (block + 1) * block_size; ++vertex) {
      graph.list_neighbours(vertex, neighbours);
      inner_entry_count +=
          list_adjacent_blocks(neighbours, vertex, block_size, offset, adjacent_blocks);
      if (adjacent_blocks.empty()) continue;
      if (coupled_count++ == 0) expected_blocks = adjacent_blocks;
      is_consistent &= adjacent_blocks == expected_blocks;
    }
    sampled_count += 1;
    compared_count += static_cast<double>(coupled_count > 1);
    consistent_count += static_cast<double>(coupled_count > 1 && is_consistent);
  }
  return {consistent_count / std::max(compared_count, 4.0),
          inner_entry_count / std::max(sampled_count, 1.0)};
}

}  // namespace

template <class Index>
int find_block_size(const Graph<Index>& graph) {
  for (int block_size = 8; block_size > 1; --block_size) {
    if (graph.size() % block_size != 0) continue;
    const BlockStatistics aligned = sample_blocks(graph, block_size, 0);
    if (aligned.consistent_fraction <= 0.85) continue;
    // In a banded matrix without blocks, the statistics do not depend on the offset.
    const BlockStatistics shifted = sample_blocks(graph, block_size, 1);
    if (shifted.consistent_fraction < 0.5 ||
        shifted.mean_inner_entry_count < 0.9 * aligned.mean_inner_entry_count)
      return block_size;
  }
  return 1;
}

template int find_block_size(const Graph<std::int32_t>&);
template int find_block_size(const Graph<std::int64_t>&);

}  // namespace solver_advisor::features

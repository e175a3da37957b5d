#include "features/fill.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>

#include "base/disjoint_sets.hpp"
#include "features/block_triangular.hpp"

namespace solver_advisor::features {
namespace {

using Index = Pattern::StorageIndex;
using Indices = std::vector<Index>;

constexpr Index kNone = -1;

// An elimination order: `vertices` maps steps to vertices, and `steps` is its inverse.
struct Ordering {
  explicit Ordering(Indices order) : vertices(std::move(order)), steps(vertices.size()) {
    for (const auto [step, vertex] : std::views::enumerate(vertices)) steps[vertex] = step;
  }

  Indices vertices;
  Indices steps;
};

std::span<const Index> get_neighbours(const Pattern& graph, Index vertex) {
  return {graph.innerIndexPtr() + graph.outerIndexPtr()[vertex],
          graph.innerIndexPtr() + graph.outerIndexPtr()[vertex + 1]};
}

// Returns the parent of each elimination step, by the algorithm of Liu (1990).
Indices build_elimination_tree(const Pattern& graph, const Ordering& ordering) {
  Indices parents(graph.cols(), kNone);
  Indices ancestors(graph.cols(), kNone);
  for (Index step = 0; step < graph.cols(); ++step) {
    for (const Index neighbour : get_neighbours(graph, ordering.vertices[step])) {
      for (Index node = ordering.steps[neighbour]; node != kNone && node < step;) {
        if (ancestors[node] == kNone) parents[node] = step;
        node = std::exchange(ancestors[node], step);
      }
    }
  }
  return parents;
}

struct Postorder {
  Indices nodes;
  // The position in `nodes` at which each node's subtree starts.
  Indices subtree_starts;
};

Postorder compute_postorder(const Indices& parents) {
  const Index node_count = std::ssize(parents);
  Indices sizes(node_count, 1);
  for (Index node = 0; node < node_count; ++node) {
    if (parents[node] != kNone) sizes[parents[node]] += sizes[node];
  }
  Postorder postorder{Indices(node_count), Indices(node_count)};
  Indices next_child_starts(node_count);
  Index next_root_start = 0;
  for (Index node = node_count; node-- > 0;) {
    Index& start = parents[node] == kNone ? next_root_start : next_child_starts[parents[node]];
    postorder.subtree_starts[node] = next_child_starts[node] = start;
    start += sizes[node];
    postorder.nodes[start - 1] = node;
  }
  return postorder;
}

// Computes the column counts by the algorithm of Gilbert, Ng and Peyton (1994), in time nearly
// linear in the entry count of A.
FactorSize compute_factor_size(const Pattern& graph, const Ordering& ordering) {
  const Indices parents = build_elimination_tree(graph, ordering);
  const Postorder postorder = compute_postorder(parents);
  // The sum of the weights over a node's subtree is its column count.
  Indices weights(graph.cols());
  Indices last_leaves(graph.cols(), kNone);
  Indices last_leaf_positions(graph.cols(), kNone);
  base::DisjointSets subtrees(graph.cols());
  FactorSize size;
  for (const auto [position, node] : std::views::enumerate(postorder.nodes)) {
    const Index start = postorder.subtree_starts[node];
    if (start == position) weights[node] += 1;
    for (const Index neighbour : get_neighbours(graph, ordering.vertices[node])) {
      const Index row = ordering.steps[neighbour];
      if (row <= node || start <= last_leaf_positions[row]) continue;
      weights[node] += 1;
      if (last_leaves[row] != kNone) weights[subtrees.find_root(last_leaves[row])] -= 1;
      last_leaves[row] = node;
      last_leaf_positions[row] = position;
    }
    const auto column_count = static_cast<double>(weights[node]);
    size.entry_count += column_count;
    size.flop_count += column_count * column_count;
    size.max_column_count = std::max(size.max_column_count, column_count);
    if (parents[node] == kNone) continue;
    weights[parents[node]] += weights[node] - 1;
    subtrees.set_parent(node, parents[node]);
  }
  return size;
}

// Returns the global row and column of each local entry, interleaved. They are doubles because
// Communicator exchanges only doubles.
std::vector<double> list_entries(const sparse::Matrix& matrix,
                                 const sparse::DistributedPart* part) {
  const std::int64_t first_row = part != nullptr ? part->get_first_row() : 0;
  std::vector<double> entries;
  const auto append_entry = [&](std::int64_t row, std::int64_t column) {
    entries.push_back(static_cast<double>(first_row + row));
    entries.push_back(static_cast<double>(column));
  };
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double /*value*/) {
    append_entry(row, first_row + column);
  });
  if (part != nullptr)
    part->for_each_off_diagonal_entry(
        [&](auto row, auto column, double) { append_entry(row, column); });
  return entries;
}

// Returns the pattern of A + A' + I. Eigen's minimum degree ordering treats a vertex without a
// diagonal entry as dense.
Pattern build_graph(Index vertex_count, const std::vector<double>& entries,
                    Preprocessing preprocessing) {
  std::vector<Eigen::Triplet<float, Index>> triplets;
  triplets.reserve(entries.size() / 2);
  for (std::size_t offset = 0; offset < entries.size(); offset += 2)
    triplets.emplace_back(entries[offset], entries[offset + 1], 1);
  Pattern pattern(vertex_count, vertex_count);
  pattern.setFromTriplets(triplets.begin(), triplets.end());
  if (preprocessing != Preprocessing::none) pattern = match_diagonal(pattern);
  if (preprocessing == Preprocessing::matching_and_singletons) pattern = remove_singletons(pattern);
  Pattern identity(vertex_count, vertex_count);
  identity.setIdentity();
  return pattern + Pattern(pattern.transpose()) + identity;
}

FillAnalysis analyse_graph(const Pattern& graph) {
  Eigen::AMDOrdering<Index>::PermutationType permutation;
  Eigen::AMDOrdering<Index>()(graph, permutation);
  const Index* const order = permutation.indices().data();
  return {compute_factor_size(graph, Ordering(std::views::iota(Index{0}, graph.cols()) |
                                              std::ranges::to<Indices>())),
          compute_factor_size(graph, Ordering({order, order + graph.cols()}))};
}

}  // namespace

FillAnalysis analyse_fill(const sparse::Matrix& matrix, const sparse::DistributedPart* part,
                          Preprocessing preprocessing) {
  const base::Communicator communicator = sparse::get_communicator(part);
  std::vector<double> entries;
  communicator.run_and_propagate_error([&] { entries = list_entries(matrix, part); });
  std::vector<std::int64_t> send_counts(communicator.get_rank_count());
  send_counts.front() = std::ssize(entries);
  entries = communicator.send_to_ranks(std::move(entries), send_counts);
  FillAnalysis analysis;
  communicator.run_and_propagate_error([&] {
    if (communicator.get_rank() != 0) return;
    analysis = analyse_graph(
        build_graph(part != nullptr ? part->row_starts.back() : matrix.get_row_count(), entries,
                    preprocessing));
  });
  for (FactorSize* size : {&analysis.natural, &analysis.minimum_degree})
    communicator.all_reduce_sum_scalars(size->entry_count, size->flop_count,
                                        size->max_column_count);
  return analysis;
}

double count_incomplete_updates(const sparse::Matrix& matrix, const sparse::DistributedPart* part) {
  const base::Communicator communicator = sparse::get_communicator(part);
  double update_count = 0;
  communicator.run_and_propagate_error([&] {
    std::vector<double> lower_column_counts(matrix.get_row_count());
    std::vector<double> upper_row_counts(matrix.get_row_count());
    sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double /*value*/) {
      if (row != column) (row > column ? lower_column_counts[column] : upper_row_counts[row]) += 1;
    });
    update_count = std::transform_reduce(lower_column_counts.begin(), lower_column_counts.end(),
                                         upper_row_counts.begin(), 0.0);
  });
  communicator.all_reduce_max_scalars(update_count);
  return update_count;
}

}  // namespace solver_advisor::features

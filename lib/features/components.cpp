#include "features/components.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/disjoint_sets.hpp"

namespace solver_advisor::features {
namespace {

// A pair of global row indices.
using Edge = std::pair<std::int64_t, std::int64_t>;

// Collective. Sends `edges_by_rank[rank]` to each rank, and returns the received edges.
std::set<Edge> send_edges(const base::Communicator& communicator,
                          const std::vector<std::set<Edge>>& edges_by_rank) {
  std::vector<double> send_buffer;
  std::vector<std::int64_t> send_counts;
  for (const std::set<Edge>& edges : edges_by_rank) {
    send_counts.push_back(2 * std::ssize(edges));
    for (const auto& [first, second] : edges)
      send_buffer.insert(send_buffer.end(),
                         {static_cast<double>(first), static_cast<double>(second)});
  }
  const std::vector<double> receive_buffer =
      communicator.send_to_ranks(std::move(send_buffer), send_counts);
  std::set<Edge> edges;
  for (std::size_t offset = 0; offset < receive_buffer.size(); offset += 2)
    edges.emplace(receive_buffer[offset], receive_buffer[offset + 1]);
  return edges;
}

// Collective. Returns, on every rank, the edges between the roots of different ranks' sets.
std::set<Edge> gather_root_edges(const sparse::DistributedPart& part,
                                 base::DisjointSets& local_sets) {
  const auto get_root = [&](std::int64_t local_row) {
    return part.get_first_row() + local_sets.find_root(local_row);
  };
  std::vector<std::set<Edge>> edges_by_owner(part.communicator.get_rank_count());
  part.for_each_off_diagonal_entry([&](std::int64_t row, std::int64_t column, double value) {
    if (value != 0) edges_by_owner[part.find_owner_rank(column)].emplace(get_root(row), column);
  });
  std::set<Edge> root_edges;
  for (const auto& [root, column] : send_edges(part.communicator, edges_by_owner))
    root_edges.emplace(root, get_root(column - part.get_first_row()));
  return send_edges(part.communicator, std::vector(part.communicator.get_rank_count(), root_edges));
}

// Maps each endpoint of `edges` to the 0-based index of its component.
std::map<std::int64_t, std::size_t> number_components(const std::set<Edge>& edges,
                                                      std::size_t& component_count) {
  std::map<std::int64_t, std::size_t> indices;
  for (const auto& [first, second] : edges) {
    indices.emplace(first, indices.size());
    indices.emplace(second, indices.size());
  }
  base::DisjointSets sets(std::ssize(indices));
  for (const auto& [first, second] : edges) sets.merge_sets(indices[first], indices[second]);
  std::vector<std::size_t> components(indices.size());
  for (std::int64_t index = 0; index < std::ssize(indices); ++index) {
    const std::int64_t root = sets.find_root(index);
    components[index] = root == index ? component_count++ : components[root];
  }
  for (auto& [row, index] : indices) index = components[index];
  return indices;
}

}  // namespace

Components::Components(base::Communicator communicator, std::size_t row_count)
    : communicator_(std::move(communicator)), row_count_(row_count) {}

Components::Components(const sparse::Matrix& matrix, const sparse::DistributedPart* part)
    : communicator_(sparse::get_communicator(part)),
      row_count_(matrix.get_row_count()),
      labels_(row_count_),
      shared_count_(0) {
  base::DisjointSets local_sets(matrix.get_row_count());
  std::vector<double> row_sums(row_count_);
  std::vector<double> row_norms(row_count_);
  const auto add_to_row = [&](std::int64_t row, std::int64_t /*column*/, double value) {
    row_sums[row] += value;
    row_norms[row] += std::abs(value);
  };
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    add_to_row(row, column, value);
    if (value != 0) local_sets.merge_sets(row, column);
  });
  std::map<std::int64_t, std::size_t> shared_components;
  std::int64_t first_row = 0;
  if (part != nullptr) {
    part->for_each_off_diagonal_entry(add_to_row);
    shared_components = number_components(gather_root_edges(*part, local_sets), shared_count_);
    first_row = part->get_first_row();
  }
  component_count_ = shared_count_;
  for (std::int64_t row = 0; row < matrix.get_row_count(); ++row) {
    if (const std::int64_t root = local_sets.find_root(row); root != row) {
      labels_[row] = labels_[root];
      continue;
    }
    const auto shared = shared_components.find(first_row + row);
    labels_[row] = shared != shared_components.end() ? shared->second : component_count_++;
  }
  has_floating_component_ = std::ranges::contains(
      sum_rows([&](std::size_t row) {
        return std::abs(row_sums[row]) <= kZeroRowSumTolerance * row_norms[row] ? 0.0 : 1.0;
      }),
      0.0);
  is_disconnected_ = component_count_ > 1 ||
                     (component_count_ > shared_count_ && communicator_.get_rank_count() > 1);
  communicator_.all_reduce_max_scalars(has_floating_component_, is_disconnected_);
}

}  // namespace solver_advisor::features

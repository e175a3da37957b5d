#include "spmv/variations.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace solver_advisor::spmv {
namespace {

using base::Random;
using Indices = std::vector<std::int32_t>;

Indices make_identity_order(std::size_t size) {
  Indices order(size);
  std::ranges::iota(order, 0);
  return order;
}

// Runs a breadth-first search from each of `roots`, until the search has visited `max_part_size`
// nodes. The visit order must not change, because the timings table stores hashes of the generated
// patterns.
Indices order_breadth_first(const Pattern& pattern, const Indices& roots,
                            std::size_t max_part_size) {
  Indices order;
  std::vector<bool> is_visited(pattern.get_row_count());
  const auto visit_node = [&](std::int32_t node) {
    if (!is_visited[node]) order.push_back(node);
    is_visited[node] = true;
  };
  for (const std::int32_t root : roots) {
    const std::size_t part_begin = order.size();
    visit_node(root);
    for (std::size_t queue_head = part_begin;
         queue_head < order.size() && order.size() - part_begin < max_part_size; ++queue_head) {
      for (const std::int32_t neighbour : pattern.get_row(order[queue_head])) visit_node(neighbour);
    }
  }
  return order;
}

Indices shuffle_within_windows(std::size_t size, std::size_t window_size, Random& random) {
  Indices order = make_identity_order(size);
  for (std::size_t index = 0; index < size; ++index) {
    std::swap(order[index], order[index - random.draw_index(index % window_size + 1)]);
  }
  return order;
}

Indices order_by_colour(const Pattern& pattern) {
  std::vector<std::int64_t> colours(pattern.get_row_count());
  for (std::int32_t node = 0; node < pattern.get_row_count(); ++node) {
    std::uint64_t used_colours = 0;
    for (const std::int32_t neighbour : pattern.get_row(node)) {
      if (neighbour < node) used_colours |= std::uint64_t{1} << (colours[neighbour] % 64);
    }
    colours[node] = std::countr_one(used_colours);
  }
  return sort_indices_by_key(colours);
}

Indices order_by_row_length(const Pattern& pattern) {
  std::vector<std::int64_t> lengths(pattern.get_row_count());
  for (std::int32_t row = 0; row < pattern.get_row_count(); ++row)
    lengths[row] = std::ssize(pattern.get_row(row));
  return sort_indices_by_key(lengths);
}

Indices draw_order(const Pattern& pattern, Random& random) {
  const std::size_t size = pattern.get_row_count();
  const auto part_size =
      static_cast<std::size_t>(random.draw_log_uniform(4, static_cast<double>(size) + 4));
  const double variate = random.draw_uniform();
  if (variate < 0.25) {
    Indices order = order_breadth_first(pattern, make_identity_order(size), size);
    std::ranges::reverse(order);
    return order;
  }
  if (variate < 0.4)
    return order_breadth_first(pattern, make_identity_order(size), std::min(part_size, size / 8));
  if (variate < 0.55)
    return order_breadth_first(pattern, shuffle_within_windows(size, size, random), part_size);
  if (variate < 0.7) return shuffle_within_windows(size, part_size, random);
  if (variate < 0.85) return shuffle_within_windows(size, size, random);
  return variate < 0.95 ? order_by_colour(pattern) : order_by_row_length(pattern);
}

Pattern expand_by_field(const Pattern& pattern, const std::vector<std::uint64_t>& couplings) {
  const auto field_count = static_cast<int>(couplings.size());
  return build_pattern(field_count * pattern.get_row_count(), field_count * pattern.column_count,
                       [&](int row, Row& columns) {
                         for (int field = 0; field < field_count; ++field) {
                           if ((couplings[row / pattern.get_row_count()] >> field & 1U) == 0)
                             continue;
                           for (const int column : pattern.get_row(row % pattern.get_row_count()))
                             columns.push_back(field * pattern.column_count + column);
                         }
                       });
}

}  // namespace

std::vector<std::int32_t> sort_indices_by_key(const std::vector<std::int64_t>& keys) {
  Indices order = make_identity_order(keys.size());
  std::erase_if(order, [&](std::int32_t index) { return keys[index] < 0; });
  std::ranges::stable_sort(order, {}, [&](std::int32_t index) { return keys[index]; });
  return order;
}

Pattern permute_symmetrically(const Pattern& pattern, const std::vector<std::int32_t>& order) {
  const auto size = static_cast<std::int32_t>(order.size());
  Indices inverse_order(pattern.column_count, -1);
  for (std::int32_t index = 0; index < size; ++index) inverse_order[order[index]] = index;
  return build_pattern(size, size, [&](std::int32_t row, Row& columns) {
    for (const std::int32_t column : pattern.get_row(order[row])) {
      if (inverse_order[column] >= 0) columns.push_back(inverse_order[column]);
    }
  });
}

Pattern reorder_randomly(const Pattern& pattern, Random& random) {
  return permute_symmetrically(pattern, draw_order(pattern, random));
}

Pattern expand_components(const Pattern& pattern, int component_count, Random& random) {
  const bool is_interleaved = random.draw_bernoulli(0.85);
  // Bit b of couplings[a] is set if component a depends on component b.
  std::vector<std::uint64_t> couplings(component_count, ~std::uint64_t{0});
  if (random.draw_bernoulli(0.3)) {
    for (int component = 0; component < component_count; ++component)
      couplings[component] = random.draw_bits() | (1U << component);
  }
  // Constrained nodes have fewer unknowns.
  const double constraint_probability =
      is_interleaved && random.draw_bernoulli(0.4) ? random.draw_log_uniform(0.01, 0.8) : 0;
  const std::int32_t node_count = std::max(pattern.get_row_count(), pattern.column_count);
  Indices node_offsets{0};
  while (std::ssize(node_offsets) <= node_count) {
    node_offsets.push_back(node_offsets.back() + (random.draw_bernoulli(constraint_probability)
                                                      ? random.draw_integer(1, component_count)
                                                      : component_count));
  }
  if (!is_interleaved) return expand_by_field(pattern, couplings);
  std::int32_t node = 0;
  return build_pattern(
      node_offsets[pattern.get_row_count()], node_offsets[pattern.column_count],
      [&](int row, Row& columns) {
        if (row == node_offsets[node + 1]) ++node;
        for (const int neighbour : pattern.get_row(node)) {
          for (int column = node_offsets[neighbour]; column < node_offsets[neighbour + 1];
               ++column) {
            if ((couplings[row - node_offsets[node]] >> (column - node_offsets[neighbour]) & 1U) !=
                0) {
              columns.push_back(column);
            }
          }
        }
      });
}

Pattern drop_random_entries(const Pattern& pattern, Random& random) {
  const double drop_probability =
      random.draw_bernoulli(0.25) ? 1 : random.draw_log_uniform(0.005, 0.5);
  const double affected_fraction = random.draw_log_uniform(0.02, drop_probability < 1 ? 1 : 0.4);
  const double mean_run_length = random.draw_log_uniform(1, 1000);
  bool is_row_affected = false;
  return build_pattern(pattern.get_row_count(), pattern.column_count, [&](int row, Row& columns) {
    if (random.draw_bernoulli(1 / mean_run_length))
      is_row_affected = random.draw_bernoulli(affected_fraction);
    for (const int column : pattern.get_row(row)) {
      if (!is_row_affected || column == row || !random.draw_bernoulli(drop_probability))
        columns.push_back(column);
    }
  });
}

}  // namespace solver_advisor::spmv

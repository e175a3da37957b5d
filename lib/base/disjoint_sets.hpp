#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace solver_advisor::base {

// Union-find with path halving, on the elements 0 to `element_count` - 1.
class DisjointSets {
 public:
  explicit DisjointSets(std::int64_t element_count) : parents_(element_count) {
    std::ranges::iota(parents_, 0);
  }

  [[nodiscard]] std::int64_t find_root(std::int64_t element) {
    while (parents_[element] != element) element = parents_[element] = parents_[parents_[element]];
    return element;
  }

  void set_parent(std::int64_t root, std::int64_t parent) { parents_[root] = parent; }

  // The smallest element of the merged set becomes its root.
  void merge_sets(std::int64_t first, std::int64_t second) {
    const std::int64_t first_root = find_root(first);
    const std::int64_t second_root = find_root(second);
    set_parent(std::max(first_root, second_root), std::min(first_root, second_root));
  }

 private:
  std::vector<std::int64_t> parents_;
};

}  // namespace solver_advisor::base

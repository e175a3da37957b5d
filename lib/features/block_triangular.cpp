#include "features/block_triangular.hpp"

#include <array>
#include <utility>
#include <vector>

namespace solver_advisor::features {
namespace {

using Index = Pattern::StorageIndex;

constexpr Index kUnassigned = -1;

// A maximum transversal by breadth-first augmenting paths (Duff, 1981).
class Matching {
 public:
  explicit Matching(const Pattern& pattern)
      : pattern_(pattern),
        column_of_row_(pattern.rows(), kUnassigned),
        row_of_column_(pattern.rows(), kUnassigned),
        search_of_row_(pattern.rows(), kUnassigned),
        previous_column_(pattern.rows()),
        remaining_step_count_(kMaxStepsPerEntry * pattern.nonZeros()) {
    for (Index column = 0; column < pattern.cols(); ++column) {
      if (pattern.coeff(column, column) != 0)
        column_of_row_[column] = row_of_column_[column] = column;
    }
    for (Index column = 0; column < pattern.cols(); ++column) {
      if (row_of_column_[column] == kUnassigned) augment_from_column(column);
    }
  }

  // Unmatched rows are assigned the unmatched columns in ascending order.
  [[nodiscard]] auto make_permutation() const {
    Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, Index> permutation(pattern_.rows());
    Index free_column = 0;
    for (Index row = 0; row < pattern_.rows(); ++row) {
      while (column_of_row_[row] == kUnassigned && row_of_column_[free_column] != kUnassigned)
        ++free_column;
      permutation.indices()[row] =
          column_of_row_[row] == kUnassigned ? free_column++ : column_of_row_[row];
    }
    return permutation;
  }

 private:
  static constexpr Index kMaxStepsPerEntry = 100;

  void augment_from_column(Index start) {
    queue_.assign(1, start);
    for (std::size_t head = 0; head < queue_.size() && (head == 0 || remaining_step_count_ > 0);
         ++head) {
      for (Pattern::InnerIterator entry(pattern_, queue_[head]); entry;
           ++entry, --remaining_step_count_) {
        if (std::exchange(search_of_row_[entry.row()], start) == start) continue;
        previous_column_[entry.row()] = queue_[head];
        if (column_of_row_[entry.row()] == kUnassigned) return flip_path(entry.row());
        queue_.push_back(column_of_row_[entry.row()]);
      }
    }
  }

  void flip_path(Index row) {
    while (row != kUnassigned) {
      const Index column = column_of_row_[row] = previous_column_[row];
      row = std::exchange(row_of_column_[column], row);
    }
  }

  const Pattern& pattern_;
  std::vector<Index> column_of_row_;
  std::vector<Index> row_of_column_;
  // The start column of the last search that reached each row.
  std::vector<Index> search_of_row_;
  std::vector<Index> previous_column_;
  std::vector<Index> queue_;
  Index remaining_step_count_;
};

}  // namespace

Pattern match_diagonal(const Pattern& pattern) {
  return Matching(pattern).make_permutation() * pattern;
}

Pattern remove_singletons(Pattern pattern) {
  pattern.prune([](Index row, Index column, float /*value*/) { return row != column; });
  const std::array<Pattern, 2> orientations{pattern, pattern.transpose()};
  std::array<std::vector<Index>, 2> entry_counts;
  std::vector<bool> is_removed(pattern.cols());
  std::vector<Index> pending;
  const auto remove_vertex = [&](Index vertex) {
    if (!is_removed[vertex]) pending.push_back(vertex);
    is_removed[vertex] = true;
  };
  for (int orientation = 0; orientation < 2; ++orientation) {
    for (Index vertex = 0; vertex < pattern.cols(); ++vertex) {
      if (entry_counts[orientation].emplace_back(
              orientations[orientation].col(vertex).nonZeros()) == 0)
        remove_vertex(vertex);
    }
  }
  while (!pending.empty()) {
    const Index vertex = pending.back();
    pending.pop_back();
    for (int orientation = 0; orientation < 2; ++orientation) {
      for (Pattern::InnerIterator entry(orientations[orientation], vertex); entry; ++entry) {
        if (--entry_counts[1 - orientation][entry.row()] == 0) remove_vertex(entry.row());
      }
    }
  }
  pattern.prune([&](Index row, Index column, float /*value*/) {
    return !is_removed[row] && !is_removed[column];
  });
  return pattern;
}

}  // namespace solver_advisor::features

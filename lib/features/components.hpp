#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sparse/distributed_part.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::features {

// A row sum below this fraction of the row's 1-norm counts as zero. The tolerance covers values
// that were saved with 14 significant digits.
inline constexpr double kZeroRowSumTolerance = 1e-13;

// The connected components of the graph of A + A' that have rows on this rank. Components that span
// ranks come first, with the same indices on every rank.
class Components {
 public:
  // Creates a single component that contains all rows.
  Components(base::Communicator communicator, std::size_t row_count);
  // Collective. Stored zeros are not edges.
  Components(const sparse::Matrix& matrix, const sparse::DistributedPart* part);

  [[nodiscard]] std::size_t get_component(std::size_t row) const {
    return labels_.empty() ? 0 : labels_[row];
  }
  // Returns whether the global graph has more than one component.
  [[nodiscard]] bool is_disconnected() const { return is_disconnected_; }
  // Returns whether all rows of some component, on any rank, sum to zero. Always false for an
  // object that was not constructed from a matrix.
  [[nodiscard]] bool has_floating_component() const { return has_floating_component_; }

  // Collective. Returns each component's sum of get_value(row).
  template <class GetValue>
  [[nodiscard]] std::vector<double> sum_rows(const GetValue& get_value) const {
    std::vector<double> sums(component_count_);
    if (labels_.empty() && component_count_ > 0) {
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::size_t row = 0; row < row_count_; ++row) sum += get_value(row);
      sums.front() = sum;
    }
    for (std::size_t row = 0; row < labels_.size(); ++row) sums[labels_[row]] += get_value(row);
    if (shared_count_ > 0) communicator_.all_reduce_sum(std::span(sums).first(shared_count_));
    return sums;
  }

 private:
  base::Communicator communicator_;
  std::size_t row_count_;
  std::vector<std::size_t> labels_;
  std::size_t component_count_ = 1;
  std::size_t shared_count_ = 1;
  bool has_floating_component_ = false;
  bool is_disconnected_ = false;
};

}  // namespace solver_advisor::features

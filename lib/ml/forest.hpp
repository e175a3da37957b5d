#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace solver_advisor::ml {

// Stores boosted trees, each padded to a complete binary tree so that traversal is branch-free.
// Inference needs no xgboost, and does not depend on its version.
struct Forest {
  std::size_t depth = 0;
  float base_score = 0;
  // Each tree has 2^depth elements in each array. The root has index 1. The children of node i are
  // 2i and, for inputs at or above the threshold, 2i + 1.
  std::vector<std::uint8_t> split_inputs;
  std::vector<float> thresholds;
  std::vector<float> leaves;

  // `rows` holds `input_count` finite inputs for each prediction.
  [[nodiscard]] std::vector<float> predict_rows(std::span<const float> rows,
                                                std::size_t input_count) const;
  // Returns whether predict_rows() stays within the array bounds and returns finite values.
  [[nodiscard]] bool is_valid(std::size_t input_count) const;
};

}  // namespace solver_advisor::ml

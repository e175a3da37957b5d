#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/random.hpp"
#include "io/files.hpp"
#include "sparse/triplets.hpp"

namespace solver_advisor::test {

using DenseMatrix = std::vector<std::vector<double>>;

inline sparse::Matrix to_sparse(const DenseMatrix& dense) {
  std::vector<sparse::Triplet> triplets;
  for (int row = 0; row < std::ssize(dense); ++row) {
    for (int column = 0; column < std::ssize(dense[row]); ++column) {
      if (dense[row][column] != 0) triplets.push_back({row, column, dense[row][column]});
    }
  }
  return sparse::assemble_matrix(std::ssize(dense), std::ssize(dense[0]), triplets);
}

inline DenseMatrix to_dense(const sparse::Matrix& matrix) {
  DenseMatrix dense(matrix.get_row_count(), std::vector<double>(matrix.get_shape().column_count));
  sparse::for_each_entry(matrix,
                         [&](auto row, auto column, double value) { dense[row][column] += value; });
  return dense;
}

// Returns the five-point Laplacian, plus centred convection along the first axis.
inline sparse::Matrix make_grid_matrix(int width, int height, double convection = 0,
                                       double scale = 1) {
  std::vector<sparse::Triplet> triplets;
  for (int node = 0; node < width * height; ++node) {
    triplets.push_back({node, node, 4 * scale});
    if (node % width > 0) {
      triplets.push_back({node, node - 1, (-1 - convection) * scale});
      triplets.push_back({node - 1, node, (-1 + convection) * scale});
    }
    if (node >= width) {
      triplets.push_back({node, node - width, -scale});
      triplets.push_back({node - width, node, -scale});
    }
  }
  const std::int64_t size = std::int64_t{width} * height;
  return sparse::assemble_matrix(size, size, triplets);
}

// Returns the message of the base::Error that `function` throws, or "no error".
template <class Function>
std::string get_error_message(const Function& function) {
  try {
    static_cast<void>(function());
  } catch (const base::Error& error) {
    return error.what();
  }
  return "no error";
}

inline auto count_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

using io::TemporaryDirectory;

}  // namespace solver_advisor::test

#include "grid_operators.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace solver_advisor::bench {
namespace {

using Eigen::Index;
using Entries = std::vector<Eigen::Triplet<double, Index>>;

Operator assemble_operator(Index row_count, Index column_count, const Entries& entries) {
  Operator matrix(row_count, column_count);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

template <class Visitor>
void for_each_entry(const Operator& matrix, const Visitor& visitor) {
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Operator::InnerIterator entry(matrix, row); entry; ++entry) {
      visitor(row, entry.col(), entry.value());
    }
  }
}

Operator make_difference_operator_1d(int cell_count) {
  Entries entries;
  for (int node = 0; node < cell_count - 1; ++node) {
    entries.emplace_back(node, node, 1);
    entries.emplace_back(node + 1, node, -1);
  }
  return assemble_operator(cell_count, cell_count - 1, entries);
}

// Returns the value and derivative at `x` of the Lagrange polynomial of `node`, on `order` + 1
// equispaced nodes in [0, 1].
std::pair<double, double> evaluate_shape_function(int order, int node, double x) {
  double value = 1;
  double derivative = 0;
  for (int other_node = 0; other_node <= order; ++other_node) {
    if (other_node == node) continue;
    derivative = (derivative * (order * x - other_node) + value * order) / (node - other_node);
    value *= (order * x - other_node) / (node - other_node);
  }
  return {value, derivative};
}

}  // namespace

Operator make_identity(Index size) {
  return make_diagonal(size, [](Index /*row*/) { return 1.0; });
}

Operator make_diagonal(Index size, const std::function<double(Index)>& compute_entry) {
  Entries entries;
  for (Index row = 0; row < size; ++row) entries.emplace_back(row, row, compute_entry(row));
  return assemble_operator(size, size, entries);
}

Operator make_transpose(const Operator& matrix) { return matrix.transpose(); }

Operator make_kronecker_product(const Operator& outer, const Operator& inner) {
  Entries entries;
  for_each_entry(outer, [&](Index block_row, Index block_column, double factor) {
    for_each_entry(inner, [&](Index row, Index column, double value) {
      entries.emplace_back(block_row * inner.rows() + row, block_column * inner.cols() + column,
                           factor * value);
    });
  });
  return assemble_operator(outer.rows() * inner.rows(), outer.cols() * inner.cols(), entries);
}

Operator make_tensor_product(const CellCounts& cell_counts,
                             const std::function<Operator(int)>& make_factor) {
  Operator product = make_factor(0);
  for (int axis = 1; axis < std::ssize(cell_counts); ++axis)
    product = make_kronecker_product(make_factor(axis), product);
  return product;
}

Operator make_block_matrix(const std::vector<std::vector<Operator>>& blocks) {
  std::vector<Index> row_offsets(blocks.size() + 1);
  std::vector<Index> column_offsets(blocks[0].size() + 1);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    for (std::size_t j = 0; j < blocks[i].size(); ++j) {
      row_offsets[i + 1] = std::max(row_offsets[i + 1], blocks[i][j].rows());
      column_offsets[j + 1] = std::max(column_offsets[j + 1], blocks[i][j].cols());
    }
  }
  std::partial_sum(row_offsets.begin(), row_offsets.end(), row_offsets.begin());
  std::partial_sum(column_offsets.begin(), column_offsets.end(), column_offsets.begin());
  Entries entries;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    for (std::size_t j = 0; j < blocks[i].size(); ++j) {
      for_each_entry(blocks[i][j], [&](Index row, Index column, double value) {
        entries.emplace_back(row_offsets[i] + row, column_offsets[j] + column, value);
      });
    }
  }
  return assemble_operator(row_offsets.back(), column_offsets.back(), entries);
}

Operator make_difference_operator(const CellCounts& cell_counts, int axis, unsigned midpoint_axes) {
  return make_tensor_product(cell_counts, [&](int other_axis) {
    if (other_axis == axis) return make_difference_operator_1d(cell_counts[axis]);
    return make_identity(cell_counts[other_axis] -
                         ((midpoint_axes & (1U << other_axis)) != 0 ? 0 : 1));
  });
}

Operator make_laplacian(const CellCounts& cell_counts) {
  std::vector<std::vector<Operator>> rows(cell_counts.size());
  for (int axis = 0; axis < std::ssize(cell_counts); ++axis)
    rows[axis] = {make_difference_operator(cell_counts, axis)};
  const Operator gradient = make_block_matrix(rows);
  return make_transpose(gradient) * gradient;
}

Operator make_divergence(const CellCounts& cell_counts) {
  std::vector<Operator> blocks(cell_counts.size());
  for (int axis = 0; axis < std::ssize(cell_counts); ++axis)
    blocks[axis] = make_difference_operator(cell_counts, axis, ~0U);
  return make_block_matrix({blocks});
}

Operator make_curl(const CellCounts& cell_counts) {
  std::vector<std::vector<Operator>> faces;
  for (int first = 0; first < std::ssize(cell_counts); ++first) {
    for (int second = first + 1; second < std::ssize(cell_counts); ++second) {
      std::vector<Operator>& blocks = faces.emplace_back(cell_counts.size());
      blocks[first] = -make_difference_operator(cell_counts, second, 1U << first);
      blocks[second] = make_difference_operator(cell_counts, first, 1U << second);
    }
  }
  return make_block_matrix(faces);
}

double compute_coordinate(const std::vector<int>& point_counts, Index point, int axis) {
  for (int lower_axis = 0; lower_axis < axis; ++lower_axis) point /= point_counts[lower_axis];
  return (static_cast<double>(point % point_counts[axis]) + 0.5) / point_counts[axis];
}

LineElements assemble_line_elements(const std::vector<double>& widths, int order, bool is_clamped) {
  // Four-point Gauss quadrature on [0, 1] is exact up to cubic elements.
  constexpr std::array<std::pair<double, double>, 4> kGaussPoints{
      {{0.0694318442029737, 0.1739274225687269},
       {0.3300094782075719, 0.3260725774312731},
       {0.6699905217924281, 0.3260725774312731},
       {0.9305681557970263, 0.1739274225687269}}};
  const int clamped_node_count = is_clamped ? 1 : 0;
  Entries mass;
  Entries stiffness;
  Entries mixed;
  for (int cell = 0; cell < std::ssize(widths); ++cell) {
    for (int pair = 0; pair < (order + 1) * (order + 1); ++pair) {
      const int test = pair / (order + 1);
      const int trial = pair % (order + 1);
      const int row = cell * order + test - clamped_node_count;
      const int column = cell * order + trial - clamped_node_count;
      if (row < 0 || column < 0) continue;
      for (const auto& [x, weight] : kGaussPoints) {
        const auto [test_value, test_derivative] = evaluate_shape_function(order, test, x);
        const auto [trial_value, trial_derivative] = evaluate_shape_function(order, trial, x);
        mass.emplace_back(row, column, test_value * trial_value * weight * widths[cell]);
        stiffness.emplace_back(row, column,
                               test_derivative * trial_derivative * weight / widths[cell]);
        mixed.emplace_back(row, column, test_derivative * trial_value * weight);
      }
    }
  }
  const Index size = std::ssize(widths) * order + 1 - clamped_node_count;
  return {assemble_operator(size, size, mass), assemble_operator(size, size, stiffness),
          assemble_operator(size, size, mixed)};
}

}  // namespace solver_advisor::bench

#include "multigrid/banded_solver.hpp"

#include <algorithm>
#include <cmath>

#include "base/simd.hpp"

namespace solver_advisor::multigrid {
namespace {

std::int64_t compute_bandwidth(const Grid& grid, int block_size) {
  std::int64_t node_distance = 0;
  std::int64_t stride = 1;
  for (int axis = 0; axis < 3; stride *= grid.shape[axis++]) {
    const std::int64_t max_distance = grid.shape[axis] - 1;
    node_distance +=
        stride * (grid.is_periodic[axis] ? max_distance : std::min<std::int64_t>(max_distance, 1));
  }
  return (node_distance + 1) * block_size - 1;
}

SOLVER_ADVISOR_VECTORISED void subtract_multiple(const double* __restrict values, double factor,
                                                 std::int64_t count, double* __restrict sums) {
  for (std::int64_t index = 0; index < count; ++index) sums[index] -= factor * values[index];
}

SOLVER_ADVISOR_VECTORISED double compute_dot_product(const double* first, const double* second,
                                                     std::int64_t count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::int64_t index = 0; index < count; ++index) sum += first[index] * second[index];
  return sum;
}

}  // namespace

BandedSolver::BandedSolver(const StencilMatrix& matrix)
    : shape_(matrix.grid.shape),
      block_size_(matrix.block_size),
      row_count_(count_nodes(shape_) * block_size_),
      bandwidth_(compute_bandwidth(matrix.grid, block_size_)),
      band_(row_count_ * (2 * bandwidth_ + 1)),
      solution_(row_count_ + 2 * bandwidth_) {
  copy_matrix(matrix);
  factor_matrix();
}

double BandedSolver::count_operations(const Grid& grid, int block_size) {
  const auto bandwidth = static_cast<double>(compute_bandwidth(grid, block_size));
  return static_cast<double>(count_nodes(grid.shape) * block_size) * bandwidth * bandwidth;
}

// The entries at offset zero are recomputed, so that a singular matrix stays singular.
void BandedSolver::copy_matrix(const StencilMatrix& matrix) {
  const std::int64_t stride = matrix.coefficients.get_plane_stride();
  for (std::int64_t index = 0; index < count_nodes(shape_); ++index) {
    const Point node = to_point(index, shape_);
    for (std::int64_t plane = 0; plane < std::ssize(matrix.couplings); ++plane) {
      const auto& [offset, row, column] = matrix.couplings[plane];
      double* const entries = get_diagonal(index * block_size_ + row) + column - row;
      if (offset == Point{}) {
        entries[0] += matrix.row_sums.get_values(node)[(row * block_size_ + column) * stride];
        continue;
      }
      const double value = matrix.coefficients.get_values(node)[plane * stride];
      std::int64_t neighbour = 0;
      bool is_inside = true;
      for (int axis = 2; axis >= 0; --axis) {
        const std::int64_t coordinate = node[axis] + offset[axis];
        const std::int64_t wrapped = (coordinate + shape_[axis]) % shape_[axis];
        is_inside &= matrix.grid.is_periodic[axis] || wrapped == coordinate;
        neighbour = neighbour * shape_[axis] + wrapped;
      }
      if (!is_inside) continue;
      entries[(neighbour - index) * block_size_] += value;
      entries[0] -= value;
    }
  }
}

void BandedSolver::factor_matrix() {
  constexpr double kMinPivotRatio = 1e-7;
  for (std::int64_t row = 0; row < row_count_; ++row) {
    double* const entries = get_diagonal(row);
    const double original = entries[0];
    for (std::int64_t column = -std::min(row, bandwidth_); column < 0; ++column) {
      if (entries[column] == 0) continue;
      const double* const pivot_row = get_diagonal(row + column);
      entries[column] *= pivot_row[0];
      subtract_multiple(pivot_row + 1, entries[column],
                        std::min(bandwidth_, row_count_ - 1 - row - column), entries + column + 1);
    }
    entries[0] = std::abs(entries[0]) > kMinPivotRatio * std::abs(original) ? 1 / entries[0] : 0;
  }
}

void BandedSolver::solve_system(const GridArray& b, GridArray& x) {
  double* const solution = &solution_[bandwidth_];
  const std::int64_t stride = b.get_plane_stride();
  for (std::int64_t row = 0; row < row_count_; ++row) {
    solution[row] = b.get_values(to_point(row / block_size_, shape_))[row % block_size_ * stride] -
                    compute_dot_product(get_diagonal(row) - bandwidth_, solution + row - bandwidth_,
                                        bandwidth_);
  }
  for (std::int64_t row = row_count_ - 1; row >= 0; --row) {
    const double* const entries = get_diagonal(row);
    solution[row] = entries[0] * (solution[row] -
                                  compute_dot_product(entries + 1, solution + row + 1, bandwidth_));
    x.get_values(to_point(row / block_size_, shape_))[row % block_size_ * stride] =
        static_cast<float>(solution[row]);
  }
}

}  // namespace solver_advisor::multigrid

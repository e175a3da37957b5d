#include "multigrid/galerkin_product.hpp"

#include <algorithm>

#include "base/simd.hpp"
#include "multigrid/fine_lines.hpp"

namespace solver_advisor::multigrid {
namespace {

// The operands of P' A P for one pair of unknowns and one offset across the axis.
struct GalerkinOperands {
  Triple row_weights;
  // Indexed by the offset along the axis, and then by the fine row.
  std::array<Triple, 3> coefficients;
  // Indexed by the coarse column, and then by the fine node.
  std::array<Triple, 3> column_weights;
  const float* is_lower_kept;
  const float* is_upper_kept;
};

SOLVER_ADVISOR_VECTORISED void multiply_galerkin(const GalerkinOperands& operands,
                                                 std::int64_t count, float* lower, float* centre,
                                                 float* upper, float* row_sums) {
  const Triple r = operands.row_weights;
  const std::array<Triple, 3> a = operands.coefficients;
  const std::array<Triple, 3> p = operands.column_weights;
  const float* const is_lower_kept = operands.is_lower_kept;
  const float* const is_upper_kept = operands.is_upper_kept;
#pragma omp simd
  for (std::int64_t x = 0; x < count; ++x) {
    // The row of P' A has entries at the fine offsets -2 to 2.
    const float far_lower = r[0][x] * a[0][0][x];
    const float near_lower = r[0][x] * a[1][0][x] + r[1][x] * a[0][1][x];
    const float middle = r[0][x] * a[2][0][x] + r[1][x] * a[1][1][x] + r[2][x] * a[0][2][x];
    const float near_upper = r[1][x] * a[2][1][x] + r[2][x] * a[1][2][x];
    const float far_upper = r[2][x] * a[2][2][x];
    // Across a kept interval, the fine neighbour is the coarse neighbour itself.
    const float from_lower = p[0][2][x] + is_lower_kept[x] * p[0][1][x];
    const float from_upper = p[2][0][x] + is_upper_kept[x] * p[2][1][x];
    lower[x] = far_lower * p[0][1][x] + near_lower * from_lower;
    centre[x] = near_lower * p[1][0][x] + middle * p[1][1][x] + near_upper * p[1][2][x];
    upper[x] = near_upper * from_upper + far_upper * p[2][1][x];
    // P' A P 1 = P' A 1 - P' A (1 - P 1), and 1 - P 1 is exactly zero at most nodes.
    row_sums[x] -= far_lower * (1 - p[0][1][x]) + near_lower * (1 - from_lower - p[1][0][x]) +
                   middle * (1 - p[1][1][x]) + near_upper * (1 - from_upper - p[1][2][x]) +
                   far_upper * (1 - p[2][1][x]);
  }
}

// Sets the coefficients at offset zero from the row sums. A node that interpolates to nothing gets
// an identity row.
void complete_diagonal(StencilMatrix& matrix, const Point& node, const float* weights) {
  const std::int64_t length = matrix.grid.get_local_box().get_line_length();
  const std::int64_t stride = matrix.coefficients.get_plane_stride();
  float* const coefficients = matrix.coefficients.get_values(node);
  for (std::int64_t plane = 0; plane < std::ssize(matrix.couplings); ++plane) {
    const auto& [offset, row, column] = matrix.couplings[plane];
    if (offset != Point{}) continue;
    float* const sums =
        matrix.row_sums.get_values(node) + (row * matrix.block_size + column) * stride;
    const float* const is_active = weights + (3 * row + 1) * stride;
    for (std::int64_t x = 0; x < length && row == column; ++x) sums[x] += 1 - is_active[x];
    std::copy_n(sums, length, coefficients + plane * stride);
  }
  for (std::int64_t plane = 0; plane < std::ssize(matrix.couplings); ++plane) {
    const auto& [offset, row, column] = matrix.couplings[plane];
    if (offset == Point{}) continue;
    add_values(coefficients + plane * stride, length, -1,
               coefficients + matrix.find_plane({{}, row, column}) * stride);
  }
}

}  // namespace

StencilMatrix compute_galerkin_product(const StencilMatrix& matrix, const GridArray& weights,
                                       const AxisCoarsening& coarsening, const Grid& coarse_grid) {
  const int block_size = matrix.block_size;
  const int axis = coarsening.get_axis();
  const auto move_along_axis = [&](Coupling coupling, int index) {
    coupling.offset[axis] = index - 1;
    return coupling;
  };
  std::vector<bool> is_stored(count_couplings(block_size));
  for (const Coupling& coupling : matrix.couplings) {
    for (int index = 0; index < 3; ++index)
      is_stored[move_along_axis(coupling, index).to_index(block_size)] = true;
  }
  StencilMatrix coarse(coarse_grid, block_size, is_stored);
  const std::int64_t length = coarse_grid.get_local_box().get_line_length();
  const std::int64_t stride = weights.get_plane_stride();
  const std::vector<float> zeros(length);
  std::vector<float> line_buffer;
  std::vector<float> sum_buffer;
  KeptFlags is_kept;
  coarse_grid.get_local_box().for_each_line([&](const Point& node) {
    const FineLines coefficients =
        read_fine_lines(matrix.coefficients, coarsening, node, length, line_buffer);
    const FineLines row_sums =
        read_fine_lines(matrix.row_sums, coarsening, node, length, sum_buffer);
    const auto get_weights = [&](const Point& offset, std::int64_t unknown) {
      return get_planes(
          weights.get_values(node) + weights.get_distance(offset) + 3 * unknown * stride, stride);
    };
    float* const coarse_sums = coarse.row_sums.get_values(node);
    for (std::int64_t plane = 0; plane < coarse.row_sums.get_plane_count(); ++plane) {
      sum_products(get_weights({}, plane / block_size), row_sums.get_plane(plane), length,
                   coarse_sums + plane * stride);
    }
    flag_kept_intervals(coarsening, node, length, is_kept);
    for (const Coupling& coupling : coarse.couplings) {
      if (coupling.offset[axis] != 0) continue;
      GalerkinOperands operands{.row_weights = get_weights({}, coupling.row),
                                .is_lower_kept = is_kept[0].data(),
                                .is_upper_kept = is_kept[1].data()};
      std::array<float*, 3> outputs{};
      for (int index = 0; index < 3; ++index) {
        const Coupling moved = move_along_axis(coupling, index);
        const std::int64_t plane = matrix.find_plane(moved);
        operands.coefficients[index] =
            plane < 0 ? get_planes(zeros.data(), 0) : coefficients.get_plane(plane);
        operands.column_weights[index] = get_weights(moved.offset, coupling.column);
        outputs[index] = coarse.coefficients.get_values(node) + coarse.find_plane(moved) * stride;
      }
      multiply_galerkin(operands, length, outputs[0], outputs[1], outputs[2],
                        coarse_sums + (coupling.row * block_size + coupling.column) * stride);
    }
    complete_diagonal(coarse, node, weights.get_values(node));
  });
  return coarse;
}

}  // namespace solver_advisor::multigrid

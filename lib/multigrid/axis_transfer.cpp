#include "multigrid/axis_transfer.hpp"

#include <algorithm>
#include <array>

#include "base/simd.hpp"
#include "multigrid/fine_lines.hpp"
#include "multigrid/galerkin_product.hpp"
#include "multigrid/interpolation_weights.hpp"

namespace solver_advisor::multigrid {
namespace {

AxisSet make_axis_set(int axis) { return {axis == 0, axis == 1, axis == 2}; }

// Stores, or adds, weights[0] * values[0] + weights[1] * values[1].
SOLVER_ADVISOR_VECTORISED void interpolate_line(std::array<const float*, 2> weights,
                                                std::array<const float*, 2> values,
                                                std::int64_t count, bool adds, float* fine) {
#pragma omp simd
  for (std::int64_t x = 0; x < count; ++x)
    fine[x] = (adds ? fine[x] : 0) + weights[0][x] * values[0][x] + weights[1][x] * values[1][x];
}

// Interpolates `count` pairs of a coarse node and the following fine node along axis 0.
SOLVER_ADVISOR_VECTORISED void interpolate_pairs(Triple weights, const float* coarse,
                                                 std::int64_t count, float* fine) {
#pragma omp simd
  for (std::int64_t x = 0; x < count; ++x) {
    fine[2 * x] = weights[1][x] * coarse[x];
    fine[2 * x + 1] = weights[2][x] * coarse[x] + weights[0][x + 1] * coarse[x + 1];
  }
}

}  // namespace

AxisTransfer::AxisTransfer(StencilMatrix& matrix, const AxisCoarsening& coarsening)
    : coarsening_(coarsening),
      block_size_(matrix.block_size),
      fine_box_(matrix.grid.get_local_box()),
      coarse_grid_(coarsening.make_coarse_grid(matrix.grid)),

      fine_exchange_(
          BoxExchange::make_halo_exchange(matrix.grid, make_axis_set(coarsening.get_axis()))),
      coarse_exchange_(
          BoxExchange::make_halo_exchange(coarse_grid_, make_axis_set(coarsening.get_axis()))) {
  fine_exchange_.update_ghosts(matrix.coefficients);
  fine_exchange_.update_ghosts(matrix.row_sums);
  weights_ = compute_interpolation_weights(matrix, coarsening_, coarse_grid_);
  BoxExchange::make_halo_exchange(coarse_grid_, {true, true, true}).update_ghosts(weights_);
}

StencilMatrix AxisTransfer::compute_coarse_matrix(const StencilMatrix& matrix) const {
  return compute_galerkin_product(matrix, weights_, coarsening_, coarse_grid_);
}

void AxisTransfer::restrict_vector(GridArray& fine, GridArray& coarse) {
  fine_exchange_.update_ghosts(fine);
  const std::int64_t length = coarse_grid_.get_local_box().get_line_length();
  const std::int64_t stride = weights_.get_plane_stride();
  coarse_grid_.get_local_box().for_each_line([&](const Point& node) {
    const FineLines values = read_fine_lines(fine, coarsening_, node, length, line_buffer_);
    for (std::int64_t unknown = 0; unknown < block_size_; ++unknown) {
      sum_products(get_planes(weights_.get_values(node) + 3 * unknown * stride, stride),
                   values.get_plane(unknown), length, coarse.get_values(node) + unknown * stride);
    }
  });
}

void AxisTransfer::interpolate_vector(GridArray& coarse, GridArray& fine, bool adds) {
  coarse_exchange_.update_ghosts(coarse);
  const int axis = coarsening_.get_axis();
  const std::int64_t length = fine_box_.get_line_length();
  const std::int64_t stride = weights_.get_plane_stride();
  const Point step{0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0};
  line_buffer_.assign(length + 4, 0);
  fine_box_.for_each_line([&](const Point& fine_node) {
    // This is the last coarse node at or before the fine node.
    Point node = fine_node;
    node[axis] = coarsening_.to_coarse(fine_node[axis] + 1) - 1;
    const std::int64_t skipped_count = fine_node[axis] - coarsening_.to_fine(node[axis]);
    for (std::int64_t unknown = 0; unknown < block_size_; ++unknown) {
      const Triple weights = get_planes(weights_.get_values(node) + 3 * unknown * stride, stride);
      const float* const values = coarse.get_values(node) + unknown * stride;
      float* const output = fine.get_values(fine_node) + unknown * fine.get_plane_stride();
      if (axis == 0) {
        const std::int64_t total_count = coarse_grid_.get_local_box().end[0] - node[0];
        const std::int64_t split = coarsening_.get_kept_interval() + 1 - node[0];
        const std::int64_t count = split > 0 ? std::min(split, total_count) : total_count;
        interpolate_pairs(weights, values, count, line_buffer_.data());
        interpolate_pairs(shift_triple(weights, count), values + count, total_count - count,
                          &line_buffer_[2 * count] - 1);
        if (!adds) std::fill_n(output, length, 0);
        add_values(&line_buffer_[skipped_count], length, 1, output);
      } else if (skipped_count == 0) {
        interpolate_line({weights[1], line_buffer_.data()}, {values, values}, length, adds, output);
      } else {
        interpolate_line({weights[2], weights[0] + weights_.get_distance(step)},
                         {values, values + coarse.get_distance(step)}, length, adds, output);
      }
    }
  });
}

}  // namespace solver_advisor::multigrid

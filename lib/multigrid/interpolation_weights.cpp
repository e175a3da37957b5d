#include "multigrid/interpolation_weights.hpp"

#include <algorithm>
#include <cmath>

#include "base/simd.hpp"
#include "multigrid/fine_lines.hpp"

namespace solver_advisor::multigrid {
namespace {

SOLVER_ADVISOR_VECTORISED void add_magnitudes(const float* __restrict values, std::int64_t count,
                                              float* __restrict sums) {
  for (std::int64_t x = 0; x < count; ++x) sums[x] += std::abs(values[x]);
}

SOLVER_ADVISOR_VECTORISED void add_values_and_magnitudes(const float* __restrict values,
                                                         std::int64_t count, float* __restrict sums,
                                                         float* __restrict norms) {
  for (std::int64_t x = 0; x < count; ++x) {
    sums[x] += values[x];
    norms[x] += std::abs(values[x]);
  }
}

// The equation of a fine node, summed across the axis.
struct CollapsedRow {
  const float* lower;
  const float* upper;
  // The sums of the magnitudes.
  const float* lower_norm;
  const float* upper_norm;
  const float* diagonal;
  const float* row_sum;
};

// Solves the collapsed equation for the weights of the two coarse neighbours, and stores one.
SOLVER_ADVISOR_VECTORISED void solve_for_weights(CollapsedRow row, bool stores_upper,
                                                 const float* is_active, const float* is_kept,
                                                 std::int64_t count, float* weights) {
  // Rounding to multiples of 2^-15 makes sums of weights exact, so that P preserves constants.
  constexpr float kRoundingShift = 256;
  // The row sum of a Neumann condition is at most this fraction of its diagonal entry.
  constexpr float kMaxNeumannRowSum = 0.01F;
#pragma omp simd
  for (std::int64_t x = 0; x < count; ++x) {
    const float sign = row.diagonal[x] < 0 ? -1.0F : 1.0F;
    // Sums that cancel, as with strong couplings across the axis, are unreliable. Adding the
    // cancelled part to both makes the interpolation linear there.
    const float cancelled =
        std::min(row.lower_norm[x] + sign * row.lower[x], row.upper_norm[x] + sign * row.upper[x]);
    // A one-sided Neumann row has no coupling along the boundary, and is interpolated linearly too.
    const float excess = std::max(0.0F, sign * row.row_sum[x]);
    const float uncoupled_weight =
        (row.lower_norm[x] + row.upper_norm[x] > 0 ? 0.0F : 1.0F) *
        std::max(0.0F, sign * row.diagonal[x] - excess / kMaxNeumannRowSum);
    const float lower = std::max(0.0F, -sign * row.lower[x]) + cancelled + uncoupled_weight;
    const float upper = std::max(0.0F, -sign * row.upper[x]) + cancelled + uncoupled_weight;
    // An eliminated Dirichlet node appears as a row sum. It lies along the axis, and so reduces the
    // weights, only as far as one side lacks coupling.
    const float missing = lower * upper > 0 ? std::abs(lower - upper) : excess;
    const float divisor = std::max(lower + upper + std::min(excess, missing), 1e-30F);
    const float total = ((lower + upper) / divisor + kRoundingShift) - kRoundingShift;
    const float lower_weight = (lower / divisor + kRoundingShift) - kRoundingShift;
    weights[x] =
        is_active[x] * (1 - is_kept[x]) * (stores_upper ? total - lower_weight : lower_weight);
  }
}

// For each unknown, collapse_rows() gives the four sums of a CollapsedRow for both fine neighbours,
// and the coarse node's norm.
constexpr std::int64_t kNormPlane = 8;
constexpr std::int64_t kPlaneCount = 9;

void collapse_rows(const StencilMatrix& matrix, const FineLines& coefficients, int axis,
                   std::int64_t length, std::int64_t stride, std::vector<float>& sums) {
  std::ranges::fill(sums, 0);
  for (std::int64_t plane = 0; plane < std::ssize(matrix.couplings); ++plane) {
    const auto& [offset, row, column] = matrix.couplings[plane];
    const Triple values = coefficients.get_plane(plane);
    float* const row_planes = &sums[kPlaneCount * row * stride];
    if (offset != Point{} || row != column)
      add_magnitudes(values[1], length, row_planes + kNormPlane * stride);
    if (row != column || offset[axis] == 0) continue;
    for (const std::int64_t side : {0, 2}) {
      float* const side_sums = row_planes + (2 * side + (offset[axis] + 1) / 2) * stride;
      add_values_and_magnitudes(values[side], length, side_sums, side_sums + 2 * stride);
    }
  }
}

}  // namespace

GridArray compute_interpolation_weights(const StencilMatrix& matrix,
                                        const AxisCoarsening& coarsening, const Grid& coarse_grid) {
  const int block_size = matrix.block_size;
  GridArray result(coarse_grid, std::int64_t{3} * block_size);
  const std::int64_t length = coarse_grid.get_local_box().get_line_length();
  const std::int64_t stride = result.get_plane_stride();
  std::vector<float> line_buffer;
  std::vector<float> sum_buffer;
  KeptFlags is_kept;
  std::vector<float> sums(kPlaneCount * block_size * stride);
  coarse_grid.get_local_box().for_each_line([&](const Point& node) {
    const FineLines coefficients =
        read_fine_lines(matrix.coefficients, coarsening, node, length, line_buffer);
    const FineLines row_sums =
        read_fine_lines(matrix.row_sums, coarsening, node, length, sum_buffer);
    collapse_rows(matrix, coefficients, coarsening.get_axis(), length, stride, sums);
    flag_kept_intervals(coarsening, node, length, is_kept);
    for (int row = 0; row < block_size; ++row) {
      const float* const row_planes = &sums[kPlaneCount * row * stride];
      const Triple diagonal = coefficients.get_plane(matrix.find_plane({{}, row, row}));
      const Triple row_sum = row_sums.get_plane(std::int64_t{row} * (block_size + 1));
      float* const weights = result.get_values(node) + std::int64_t{3} * row * stride;
      float* const is_active = weights + stride;
      const float* const norms = row_planes + kNormPlane * stride;
      for (std::int64_t x = 0; x < length; ++x)
        is_active[x] = norms[x] > kMaxDirichletCoupling * std::abs(diagonal[1][x]) ? 1 : 0;
      for (const std::int64_t side : {0, 2}) {
        const float* const lower = row_planes + 2 * side * stride;
        solve_for_weights({lower, lower + stride, lower + 2 * stride, lower + 3 * stride,
                           diagonal[side], row_sum[side]},
                          side == 0, is_active, is_kept[side / 2].data(), length,
                          weights + side * stride);
      }
    }
  });
  return result;
}

}  // namespace solver_advisor::multigrid

#include "multigrid/symmetrisation.hpp"

#include <algorithm>
#include <cmath>

#include "base/simd.hpp"
#include "multigrid/box_exchange.hpp"

namespace solver_advisor::multigrid {
namespace {

// The coefficients of one coupling along a line, with the diagonal entries and scale factors of
// their rows.
struct CouplingLine {
  const float* values;
  const float* diagonals;
  const float* factors;
};

// Sums the squared relative differences of the pairs in which neither entry is negligible.
SOLVER_ADVISOR_VECTORISED float sum_differences(CouplingLine line, CouplingLine transposed,
                                                std::int64_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::int64_t x = 0; x < count; ++x) {
    const float first = std::abs(line.values[x]);
    const float second = std::abs(transposed.values[x]);
    const float margin =
        std::min(first - kMaxDirichletCoupling * std::abs(line.diagonals[x]),
                 second - kMaxDirichletCoupling * std::abs(transposed.diagonals[x]));
    const float scaled_first = first * line.factors[x];
    const float scaled_second = second * transposed.factors[x];
    const float difference =
        (scaled_first - scaled_second) / (scaled_first + scaled_second + 1e-30F);
    sum += (margin > 0 ? 1.0F : 0.0F) * difference * difference;
  }
  return sum;
}

// Null `factors` leave the rows unscaled.
double measure_asymmetry(const StencilMatrix& matrix, const GridArray* factors) {
  const Box& box = matrix.grid.get_local_box();
  const GridArray& coefficients = matrix.coefficients;
  const std::int64_t stride = coefficients.get_plane_stride();
  const std::int64_t diagonal_plane = matrix.find_plane({});
  const std::vector<float> ones(box.get_line_length(), 1);
  double sum = 0;
  box.for_each_line([&](const Point& node) {
    const auto make_line = [&](const Point& offset, std::int64_t plane) {
      const float* const planes = coefficients.get_values(node) + coefficients.get_distance(offset);
      return CouplingLine{planes + plane * stride, planes + diagonal_plane * stride,
                          factors != nullptr
                              ? factors->get_values(node) + factors->get_distance(offset)
                              : ones.data()};
    };
    for (std::int64_t plane = 0; plane < diagonal_plane; ++plane) {
      const Point& offset = matrix.couplings[plane].offset;
      const std::int64_t transposed_plane =
          matrix.find_plane({{-offset[0], -offset[1], -offset[2]}});
      if (transposed_plane < 0) continue;
      sum += sum_differences(make_line({}, plane), make_line(offset, transposed_plane),
                             box.get_line_length());
    }
  });
  matrix.grid.communicator.all_reduce_sum_scalars(sum);
  return sum;
}

// A Dirichlet row gets the factor 1.
GridArray invert_largest_couplings(const StencilMatrix& matrix) {
  // The bound keeps the scaled residuals within the range of floats.
  constexpr float kMinDivisor = 1e-18F;
  const Box& box = matrix.grid.get_local_box();
  const std::int64_t length = box.get_line_length();
  const std::int64_t stride = matrix.coefficients.get_plane_stride();
  const std::int64_t diagonal_plane = matrix.find_plane({});
  GridArray factors(matrix.grid, 1);
  box.for_each_line([&](const Point& node) {
    const float* const planes = matrix.coefficients.get_values(node);
    float* const values = factors.get_values(node);
    for (std::int64_t plane = 0; plane < std::ssize(matrix.couplings); ++plane) {
      if (plane == diagonal_plane) continue;
#pragma omp simd
      for (std::int64_t x = 0; x < length; ++x)
        values[x] = std::max(values[x], std::abs(planes[plane * stride + x]));
    }
    for (std::int64_t x = 0; x < length; ++x) {
      const bool is_coupled =
          values[x] > kMaxDirichletCoupling * std::abs(planes[diagonal_plane * stride + x]);
      values[x] = is_coupled ? 1 / std::max(values[x], kMinDivisor) : 1;
    }
  });
  return factors;
}

}  // namespace

std::optional<GridArray> symmetrise_rows(StencilMatrix& matrix) {
  // This is the asymmetry of one pair of entries that differ by a factor of 2.
  constexpr double kMinAsymmetry = 1.0 / 9;
  if (matrix.block_size > 1) return std::nullopt;
  BoxExchange halo = BoxExchange::make_halo_exchange(matrix.grid, {true, true, true});
  halo.update_ghosts(matrix.coefficients);
  const double asymmetry = measure_asymmetry(matrix, nullptr);
  if (!(asymmetry > kMinAsymmetry)) return std::nullopt;
  GridArray factors = invert_largest_couplings(matrix);
  halo.update_ghosts(factors);
  if (!(measure_asymmetry(matrix, &factors) < asymmetry / 2)) return std::nullopt;
  for (GridArray* array : {&matrix.coefficients, &matrix.row_sums})
    scale_rows(matrix.grid.get_local_box(), factors, *array);
  return factors;
}

void scale_rows(const Box& box, const GridArray& factors, GridArray& array) {
  const std::int64_t length = box.get_line_length();
  box.for_each_line([&](const Point& node) {
    const float* const line_factors = factors.get_values(node);
    for (std::int64_t plane = 0; plane < array.get_plane_count(); ++plane) {
      float* const values = array.get_values(node) + plane * array.get_plane_stride();
#pragma omp simd
      for (std::int64_t x = 0; x < length; ++x) values[x] *= line_factors[x];
    }
  });
}

}  // namespace solver_advisor::multigrid

#include "multigrid/fine_lines.hpp"

#include <algorithm>

#include "base/simd.hpp"

namespace solver_advisor::multigrid {
namespace {

SOLVER_ADVISOR_VECTORISED void deinterleave_values(const float* __restrict values,
                                                   std::int64_t count, float* __restrict even,
                                                   float* __restrict odd) {
  for (std::int64_t index = 0; index < count; ++index) {
    even[index] = values[2 * index];
    odd[index] = values[2 * index + 1];
  }
}

}  // namespace

FineLines read_fine_lines(const GridArray& fine, const AxisCoarsening& coarsening, Point node,
                          std::int64_t length, std::vector<float>& buffer) {
  const int axis = coarsening.get_axis();
  const std::int64_t first_coarse = node[0];
  node[axis] = coarsening.to_fine(node[axis]);
  const float* const values = fine.get_values(node);
  if (axis != 0) {
    const std::int64_t distance = fine.get_distance({0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0});
    return {get_planes(values - distance, distance), fine.get_plane_stride()};
  }
  const std::int64_t stride = 2 * length + 1;
  buffer.resize(fine.get_plane_count() * stride);
  const std::int64_t split = coarsening.get_kept_interval() + 1 - first_coarse;
  const std::int64_t count = split > 0 ? std::min(split, length) : length;
  for (std::int64_t plane = 0; plane < fine.get_plane_count() && length > 0; ++plane) {
    const float* const source = values + plane * fine.get_plane_stride();
    float* const coarse_values = &buffer[plane * stride];
    float* const fine_values = coarse_values + length + 1;
    fine_values[-1] = source[-1];
    deinterleave_values(source, count, coarse_values, fine_values);
    deinterleave_values(source + 2 * count - 1, length - count, coarse_values + count,
                        fine_values + count);
  }
  return {{&buffer[length], buffer.data(), &buffer[length] + 1}, stride};
}

void flag_kept_intervals(const AxisCoarsening& coarsening, const Point& first_node,
                         std::int64_t length, KeptFlags& flags) {
  const int axis = coarsening.get_axis();
  for (const int side : {0, 1}) {
    const std::int64_t first = first_node[axis] - 1 + side;
    flags[side].assign(length, axis != 0 && coarsening.is_interval_kept(first) ? 1 : 0);
    // A periodic axis has the kept interval before its first node, too.
    for (const std::int64_t x : {std::int64_t{0}, coarsening.get_kept_interval() - first}) {
      if (axis == 0 && x >= 0 && x < length && coarsening.is_interval_kept(first + x))
        flags[side][x] = 1;
    }
  }
}

SOLVER_ADVISOR_VECTORISED void add_values(const float* __restrict values, std::int64_t count,
                                          float factor, float* __restrict sums) {
  for (std::int64_t x = 0; x < count; ++x) sums[x] += factor * values[x];
}

SOLVER_ADVISOR_VECTORISED void sum_products(Triple weights, Triple values, std::int64_t count,
                                            float* sums) {
#pragma omp simd
  for (std::int64_t x = 0; x < count; ++x) {
    sums[x] =
        weights[0][x] * values[0][x] + weights[1][x] * values[1][x] + weights[2][x] * values[2][x];
  }
}

}  // namespace solver_advisor::multigrid

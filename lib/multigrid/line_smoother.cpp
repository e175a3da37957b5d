#include "multigrid/line_smoother.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "base/simd.hpp"
#include "multigrid/block_tridiagonal.hpp"

namespace solver_advisor::multigrid {
namespace {

using Term = LineSmoother::Term;
using Lanes [[gnu::vector_size(kLaneCount * sizeof(float)), gnu::aligned(4), gnu::may_alias]] =
    float;

// The operands of b - (the terms' part of A) x for one unknown of a line.
struct LineProduct {
  std::span<const Term> terms;
  const float* coefficients;
  const float* operands;
  // It is null for zero.
  const float* b;
  float* output;
  // The distance to the next line's coefficients. A sweep skips too many planes for the hardware
  // prefetcher.
  std::int64_t prefetch_distance;
};

// Several accumulators hide the latency of the additions.
template <int kVectorCount>
[[gnu::always_inline]] inline void subtract_from_vectors(const LineProduct& line, std::int64_t x) {
  Lanes sums[kVectorCount] = {};
  for (int index = 0; index < kVectorCount && line.b != nullptr; ++index)
    sums[index] = reinterpret_cast<const Lanes*>(line.b + x)[index];
  for (const Term& term : line.terms) {
    const float* const coefficients = line.coefficients + x + term.coefficient;
    for (int index = 0; index < kVectorCount; ++index) {
      if (index % 2 == 0)
        __builtin_prefetch(coefficients + line.prefetch_distance + index * kLaneCount);
      sums[index] -= reinterpret_cast<const Lanes*>(coefficients)[index] *
                     reinterpret_cast<const Lanes*>(line.operands + x + term.operand)[index];
    }
  }
  for (int index = 0; index < kVectorCount; ++index)
    reinterpret_cast<Lanes*>(line.output + x)[index] = sums[index];
}

// Writes the output up to the padded length.
SOLVER_ADVISOR_VECTORISED void subtract_products(const LineProduct& line, std::int64_t length) {
  std::int64_t x = 0;
  for (; x + 3 * kLaneCount < length; x += 4 * kLaneCount) subtract_from_vectors<4>(line, x);
  if (x + 2 * kLaneCount < length) {
    subtract_from_vectors<3>(line, x);
  } else if (x + kLaneCount < length) {
    subtract_from_vectors<2>(line, x);
  } else if (x < length) {
    subtract_from_vectors<1>(line, x);
  }
}

}  // namespace

template <class Predicate>
LineSmoother::TermLists LineSmoother::list_terms(const Predicate& is_included) const {
  const std::int64_t stride = matrix_.coefficients.get_plane_stride();
  const std::int64_t layer_line_count = box_.add_ghosts(matrix_.grid.has_ghosts).get_shape()[1];
  TermLists terms(matrix_.block_size);
  for (std::int64_t plane = 0; plane < std::ssize(matrix_.couplings); ++plane) {
    const Coupling& coupling = matrix_.couplings[plane];
    const auto [x, y, z] = coupling.offset;
    if (!is_included(coupling)) continue;
    terms[coupling.row].emplace_back(
        plane * stride,
        x + ((y + z * layer_line_count) * matrix_.block_size + coupling.column) * stride);
  }
  return terms;
}

LineSmoother::LineSmoother(StencilMatrix matrix)
    : matrix_(std::move(matrix)),
      box_(matrix_.grid.get_local_box()),
      exchange_(BoxExchange::make_halo_exchange(matrix_.grid, {true, true, true})),
      has_neighbours_{matrix_.grid.has_neighbours(0), matrix_.grid.has_neighbours(1),
                      matrix_.grid.has_neighbours(2)},
      all_terms_(list_terms([](const Coupling&) { return true; })),
      lower_terms_(list_terms([](const Coupling& term) { return term.compare_lines() < 0; })),
      upper_terms_(list_terms([](const Coupling& term) { return term.compare_lines() > 0; })),
      off_line_terms_(list_terms([](const Coupling& term) { return term.compare_lines() != 0; })),
      line_buffer_(matrix_.block_size * matrix_.coefficients.get_plane_stride()),
      substitution_buffer_(kLaneCount * matrix_.coefficients.get_plane_stride()) {
  for (const int side : {0, 1}) {
    line_end_terms_[side] =
        list_terms([&](const Coupling& term) { return term.offset == Point{2 * side - 1, 0, 0}; });
    lower_end_terms_[side] = list_terms([&](const Coupling& term) {
      return term.offset[0] == 2 * side - 1 && term.compare_lines() <= 0;
    });
  }

  const int block_size = matrix_.block_size;
  factors_ = platform::ZeroedArray<float>(
      count_nodes(box_.get_shape()) * count_node_factors(block_size) + kLaneCount);
  const std::vector<float> zeros(box_.get_line_length());
  std::vector<const float*> entries(count_node_factors(block_size));
  if (has_neighbours_ != AxisSet{}) damping_ = GridArray(matrix_.grid, block_size);
  box_.for_each_line([&](const Point& node) {
    for (std::int64_t index = 0; index < std::ssize(entries); ++index) {
      // The three blocks of a line are consecutive couplings.
      const std::int64_t plane = matrix_.planes[Coupling{{-1, 0, 0}}.to_index(block_size) + index];
      entries[index] = plane < 0 ? zeros.data()
                                 : matrix_.coefficients.get_values(node) +
                                       plane * matrix_.coefficients.get_plane_stride();
    }
    if (has_neighbours_[0] || borders_ghost_line(node)) {
      compute_damping(node);
      for (int row = 0; row < block_size; ++row) {
        const float*& diagonal = entries[(block_size + row) * block_size + row];
        const std::int64_t position = row * damping_.get_plane_stride();
        std::transform(diagonal, diagonal + box_.get_line_length(),
                       damping_.get_values(node) + position, &line_buffer_[position], std::plus());
        diagonal = &line_buffer_[position];
      }
    }
    factor_block_tridiagonal(block_size, entries.data(), box_.get_line_length(), get_factors(node));
  });
  if (!is_damped_) damping_ = {};
}

// This follows the l1 smoother of Baker, Falgout, Kolev and Yang (2011).
void LineSmoother::compute_damping(const Point& first_node) {
  // The couplings to ghosts are summed relative to the diagonal. A Laplacian stays below the bound.
  constexpr float kMaxUndampedRatio = 0.4F;
  constexpr float kDampingFactor = 0.3F;
  const std::int64_t length = box_.get_line_length();
  const std::int64_t stride = damping_.get_plane_stride();
  const float* const values = matrix_.coefficients.get_values(first_node);
  float* const damping = damping_.get_values(first_node);
  const auto get_diagonal = [&](int row) {
    return values + matrix_.find_plane({{}, row, row}) * stride;
  };
  for (std::int64_t plane = 0; plane < std::ssize(matrix_.couplings) && length > 0; ++plane) {
    const auto& [offset, row, column] = matrix_.couplings[plane];
    const bool is_ghost_line = std::ranges::any_of(std::array{1, 2}, [&](int axis) {
      const std::int64_t coordinate = first_node[axis] + offset[axis];
      return coordinate < box_.begin[axis] || coordinate >= box_.end[axis];
    });
    const std::int64_t begin = is_ghost_line || offset[0] < 0 ? 0 : length - offset[0];
    const std::int64_t end = is_ghost_line || offset[0] >= 0 ? length : 1;
    for (std::int64_t x = begin; x < end; ++x) {
      // The unknowns of a node may have different units.
      const float product =
          std::sqrt(std::abs(get_diagonal(row)[x])) * std::sqrt(std::abs(get_diagonal(column)[x]));
      if (product > 0) damping[row * stride + x] += std::abs(values[plane * stride + x]) / product;
    }
  }
  for (int row = 0; row < matrix_.block_size; ++row) {
    for (std::int64_t x = 0; x < length; ++x) {
      float& ratio = damping[row * stride + x];
      ratio = std::max(ratio - kMaxUndampedRatio, 0.0F) * kDampingFactor * get_diagonal(row)[x];
      is_damped_ |= ratio != 0;
    }
  }
}

bool LineSmoother::borders_ghost_line(const Point& node) const {
  return std::ranges::any_of(std::array{1, 2}, [&](int axis) {
    return has_neighbours_[axis] &&
           (node[axis] == box_.begin[axis] || node[axis] + 1 == box_.end[axis]);
  });
}

void LineSmoother::add_damping(const GridArray& x, const Point& node) {
  if (!is_damped_ || !(has_neighbours_[0] || borders_ghost_line(node))) return;
  const float* const damping = damping_.get_values(node);
  const float* const values = x.get_values(node);
  for (std::size_t index = 0; index < line_buffer_.size(); ++index)
    line_buffer_[index] += damping[index] * values[index];
}

float* LineSmoother::get_factors(const Point& node) {
  const Point shape = box_.get_shape();
  const std::int64_t line = node[1] - box_.begin[1] + (node[2] - box_.begin[2]) * shape[1];
  return &factors_[line * shape[0] * count_node_factors(matrix_.block_size)];
}

void LineSmoother::subtract_terms(const TermLists& terms, const float* b, const GridArray& x,
                                  const Point& node, int direction) {
  const std::int64_t stride = x.get_plane_stride();
  for (int row = 0; row < matrix_.block_size; ++row) {
    subtract_products({terms[row], matrix_.coefficients.get_values(node), x.get_values(node),
                       b != nullptr ? b + row * stride : b, &line_buffer_[row * stride],
                       matrix_.coefficients.get_distance({0, direction, 0})},
                      box_.get_line_length());
  }
}

void LineSmoother::subtract_ghost_terms(const std::array<TermLists, 2>& terms, const GridArray& x,
                                        const Point& node) {
  if (!has_neighbours_[0] || box_.get_line_length() == 0) return;
  for (const int side : {0, 1}) {
    const std::int64_t end = side * (box_.get_line_length() - 1);
    const float* const coefficients = matrix_.coefficients.get_values(node) + end;
    const float* const operands = x.get_values(node) + end;
    for (int row = 0; row < matrix_.block_size; ++row) {
      float sum = 0;
      for (const auto& [coefficient, operand] : terms[side][row])
        sum += coefficients[coefficient] * operands[operand];
      line_buffer_[row * x.get_plane_stride() + end] -= sum;
    }
  }
}

void LineSmoother::relax_line(const GridArray& b, GridArray& x, const Point& node, bool has_guess,
                              int direction) {
  subtract_terms(has_guess ? off_line_terms_ : lower_terms_, b.get_values(node), x, node,
                 direction);
  if (has_guess) {
    subtract_ghost_terms(line_end_terms_, x, node);
    add_damping(x, node);
  }
  solve_block_tridiagonal(matrix_.block_size, get_factors(node), direction, box_.get_line_length(),
                          x.get_plane_stride(), line_buffer_.data(), substitution_buffer_.data(),
                          x.get_values(node));
}

void LineSmoother::sweep_forwards(const GridArray& b, GridArray& x, bool has_guess) {
  if (has_guess) {
    exchange_.update_ghosts(x);
  } else if (has_neighbours_ != AxisSet{}) {
    x.set_to_zero();
  }
  box_.for_each_line([&](const Point& node) { relax_line(b, x, node, has_guess, 1); });
}

void LineSmoother::sweep_backwards(const GridArray& b, GridArray& x) {
  exchange_.update_ghosts(x);
  box_.for_each_line([&](Point node) {
    for (const int axis : {1, 2}) node[axis] = box_.begin[axis] + box_.end[axis] - 1 - node[axis];
    relax_line(b, x, node, true, -1);
  });
}

void LineSmoother::compute_residual(const GridArray& b, GridArray& x, bool is_first_sweep,
                                    GridArray& residual) {
  exchange_.update_ghosts(x);
  const std::int64_t stride = x.get_plane_stride();
  box_.for_each_line([&](const Point& node) {
    if (is_first_sweep && !borders_ghost_line(node)) {
      // The sweep has satisfied the line's equations, except for the values that were zero then.
      subtract_terms(upper_terms_, nullptr, x, node, 1);
      subtract_ghost_terms(lower_end_terms_, x, node);
      add_damping(x, node);
    } else {
      subtract_terms(all_terms_, b.get_values(node), x, node, 1);
    }
    for (int row = 0; row < matrix_.block_size; ++row) {
      std::copy_n(&line_buffer_[row * stride], box_.get_line_length(),
                  residual.get_values(node) + row * stride);
    }
  });
}

}  // namespace solver_advisor::multigrid

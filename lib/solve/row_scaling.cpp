#include "solve/row_scaling.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "features/boundary_rows.hpp"
#include "features/matrix_statistics.hpp"

namespace solver_advisor::solve {
namespace {

using config::Requirement;

SOLVER_ADVISOR_VECTORISED Norms sum_squares(std::span<const double> vector,
                                            const Vector& row_scales, const Norms& norm_scales) {
  const double* const values = vector.data();
  const double* const scales = row_scales.data();
  double unscaled = 0;
  double scaled = 0;
#pragma omp simd reduction(+ : unscaled, scaled)
  for (std::size_t row = 0; row < vector.size(); ++row) {
    const double weighted = values[row] * scales[row] * norm_scales.row_scaled;
    unscaled += (values[row] * norm_scales.unscaled) * (values[row] * norm_scales.unscaled);
    scaled += weighted * weighted;
  }
  return {unscaled, scaled};
}

// Replaces the scales by the reciprocals of the norms, and returns the sum of their squared
// relative changes. An empty row gets the scale 0. A non-finite norm gives NaN, which the next
// reduction propagates to all ranks.
SOLVER_ADVISOR_VECTORISED double invert_norms(const Vector& row_norms, Vector& row_scales) {
  const double* const norms = row_norms.data();
  double* const scales = row_scales.data();
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (std::size_t row = 0; row < row_norms.size(); ++row) {
    const double change = norms[row] * scales[row] - 1;
    squares += change * change < 1 ? change * change : 1;
    scales[row] = (norms[row] > 1e-305 ? 1 / norms[row] : 0) + 0 * norms[row];
  }
  return squares;
}

SOLVER_ADVISOR_VECTORISED void multiply_by_square_roots(Vector& vector, const Vector& factors) {
  double* const values = vector.data();
  const double* const squares = factors.data();
#pragma omp simd
  for (std::size_t row = 0; row < vector.size(); ++row) values[row] *= std::sqrt(squares[row]);
}

}  // namespace

// Estimates each row norm as the maximum over products with random vectors, since cancellation in
// all of them is unlikely. Only a constraint row has the same quotient (A x)_i / x_i in each
// product; the other rows get a zero in `diagonal`.
void RowScaling::probe_rows(Vector& norms, Vector& diagonal) const {
  constexpr unsigned kProbeCount = 3;
  Vector probe = allocate_vector(operator_.get_communicator(), norms.size());
  Vector product = allocate_vector(operator_.get_communicator(), norms.size());
  std::ranges::fill(norms, 0);
  for (unsigned index = 0; index < kProbeCount; ++index) {
    fill_probe(probe, kProbeCount * operator_.get_communicator().get_rank() + index);
    operator_.multiply_vector(probe.data(), product.data());
    for (std::size_t row = 0; row < norms.size(); ++row) {
      const double quotient = product[row] / probe[row];
      const bool is_same =
          index == 0 || std::abs(quotient - diagonal[row]) <=
                            (1 - features::kConstraintDominance) * std::abs(quotient);
      diagonal[row] = is_same ? quotient : 0;
      // With this argument order, std::max returns a NaN in the product.
      norms[row] = std::max(std::abs(product[row]), norms[row]);
    }
  }
  for (std::size_t row = 0; row < norms.size(); ++row) {
    if (diagonal[row] != 0) norms[row] = std::abs(diagonal[row]);
  }
}

double RowScaling::update_scales(Vector& norms, Vector& diagonal) {
  const bool is_exact =
      operator_.get_diagonal(diagonal.data()) && operator_.get_row_norms(norms.data());
  if (!is_exact) {
    probe_rows(norms, diagonal);
    // Exact norms are preferred to the estimates even if the diagonal is not available.
    Vector exact_norms = allocate_vector(operator_.get_communicator(), norms.size());
    if (operator_.get_row_norms(exact_norms.data())) norms.swap(exact_norms);
  }
  double squares = invert_norms(norms, scales_);
  classify_rows(diagonal, is_exact);
  row_count_ = static_cast<double>(scales_.size());
  operator_.get_communicator().all_reduce_sum_scalars(
      squares, row_count_, constraint_count_, nonpositive_diagonal_count_,
      nonnegative_diagonal_count_, zero_diagonal_count_);
  return std::sqrt(squares / std::max(1.0, row_count_));
}

void RowScaling::classify_rows(const Vector& diagonal, bool is_exact) {
  std::size_t positive_count = 0;
  std::size_t negative_count = 0;
  double max_scale = 0;
  double negated_min_scale = -base::kInfinity;
  constraint_rows_.clear();
  for (std::size_t row = 0; row < scales_.size(); ++row) {
    positive_count += diagonal[row] > 0 ? 1 : 0;
    negative_count += diagonal[row] < 0 ? 1 : 0;
    if (std::abs(diagonal[row]) * scales_[row] >= features::kConstraintDominance) {
      constraint_rows_.push_back(row);
    } else {
      max_scale = std::max(max_scale, scales_[row]);
    }
    if (scales_[row] > 0) negated_min_scale = std::max(negated_min_scale, -scales_[row]);
  }
  operator_.get_communicator().all_reduce_max_scalars(max_scale, negated_min_scale);
  is_badly_scaled_ = max_scale > -1e3 * negated_min_scale;
  const auto count_remaining_rows = [&](std::size_t count) {
    return is_exact ? static_cast<double>(scales_.size() - count) : 0;
  };
  constraint_count_ = static_cast<double>(constraint_rows_.size());
  nonpositive_diagonal_count_ = count_remaining_rows(positive_count);
  nonnegative_diagonal_count_ = count_remaining_rows(negative_count);
  zero_diagonal_count_ = count_remaining_rows(positive_count + negative_count);
}

Norms RowScaling::compute_norms(std::span<const double> vector) const {
  Norms norm_scales{1, 1};
  Norms squares = sum_squares(vector, scales_, norm_scales);
  operator_.get_communicator().all_reduce_sum_scalars(squares.unscaled, squares.row_scaled);
  const auto is_in_range = [](double sum) { return sum > 1e-250 && sum < base::kInfinity; };
  if (!is_in_range(squares.unscaled) || !is_in_range(squares.row_scaled)) {
    Norms max_magnitudes{};
    for (std::size_t row = 0; row < scales_.size(); ++row) {
      max_magnitudes.unscaled = std::max(max_magnitudes.unscaled, std::abs(vector[row]));
      max_magnitudes.row_scaled =
          std::max(max_magnitudes.row_scaled, std::abs(vector[row] * scales_[row]));
    }
    operator_.get_communicator().all_reduce_max_scalars(max_magnitudes.unscaled,
                                                        max_magnitudes.row_scaled);
    norm_scales = {features::compute_unit_scale(max_magnitudes.unscaled),
                   features::compute_unit_scale(max_magnitudes.row_scaled)};
    squares = sum_squares(vector, scales_, norm_scales);
    operator_.get_communicator().all_reduce_sum_scalars(squares.unscaled, squares.row_scaled);
  }
  return {std::sqrt(squares.unscaled) / norm_scales.unscaled,
          std::sqrt(squares.row_scaled) / norm_scales.row_scaled};
}

// Elimination moves a prescribed value into the neighbouring row, where its coefficient is about a
// tenth of the row's norm.
double RowScaling::discount_constraint_rows(std::span<const double> b, double scaled_norm) const {
  constexpr double kWeight = 0.1;
  // Above this fraction, as for a very short time step, the rows are not boundary conditions.
  constexpr double kMaxConstraintFraction = 0.95;
  if (constraint_count_ == 0 || constraint_count_ > kMaxConstraintFraction * row_count_ ||
      !(scaled_norm > 0))
    return scaled_norm;
  double fraction = 0;
  for (const std::size_t row : constraint_rows_) {
    const double relative_entry = b[row] * scales_[row] / scaled_norm;
    fraction += relative_entry * relative_entry;
  }
  operator_.get_communicator().all_reduce_sum_scalars(fraction);
  return scaled_norm * std::sqrt(1 - (1 - kWeight * kWeight) * fraction);
}

// Computes the geometric mean, with each entry weighted by its fraction of the squared scaled norm.
double RowScaling::estimate_typical_entry(const Vector& vector, double scaled_norm) const {
  double exponent = 0;
  for (std::size_t row = 0; row < scales_.size(); ++row) {
    const double relative_entry = vector[row] * scales_[row] / scaled_norm;
    if (relative_entry != 0) exponent += relative_entry * relative_entry * std::logb(vector[row]);
  }
  operator_.get_communicator().all_reduce_sum_scalars(exponent);
  return std::exp2(exponent + 0.5);
}

Norms RowScaling::estimate_term_norms(std::span<const double> x) const {
  Vector perturbed = allocate_vector(operator_.get_communicator(), x.size());
  Vector product = allocate_vector(operator_.get_communicator(), x.size());
  fill_probe(perturbed, operator_.get_communicator().get_rank());
  std::ranges::transform(perturbed, x, perturbed.begin(), std::multiplies());
  operator_.multiply_vector(perturbed.data(), product.data());
  return compute_norms(product);
}

// Compares u'Av with v'Au. The probes scale A to entries of at most about 1, so that penalty rows
// do not dominate the comparison.
bool RowScaling::is_operator_symmetric() const {
  // CG tolerates this much asymmetry, which finite differences can cause.
  constexpr double kMaxAsymmetry = 1e-5;
  Vector first = allocate_vector(operator_.get_communicator(), scales_.size());
  Vector second = allocate_vector(operator_.get_communicator(), scales_.size());
  Vector product = allocate_vector(operator_.get_communicator(), scales_.size());
  unsigned seed = 2 * operator_.get_communicator().get_rank();
  for (Vector* probe : {&first, &second}) {
    fill_probe(*probe, seed++);
    multiply_by_square_roots(*probe, scales_);
  }
  operator_.multiply_vector(first.data(), product.data());
  double difference = compute_dot_product(second, product);
  operator_.multiply_vector(second.data(), product.data());
  difference -= compute_dot_product(first, product);
  operator_.get_communicator().all_reduce_sum_scalars(difference);
  return std::abs(difference) <= kMaxAsymmetry * std::sqrt(row_count_);
}

bool RowScaling::meets_requirements(config::Requirements requirements) const {
  if ((requirements.has(Requirement::nonzero_diagonal) && zero_diagonal_count_ > 0) ||
      (requirements.has(Requirement::positive) && nonpositive_diagonal_count_ > 0) ||
      (requirements.has(Requirement::definite) && nonpositive_diagonal_count_ > 0 &&
       nonnegative_diagonal_count_ > 0) ||
      (requirements.has(Requirement::diagonal_matrix) && constraint_count_ < row_count_))
    return false;
  return !requirements.requires_symmetry() || is_operator_symmetric();
}

}  // namespace solver_advisor::solve

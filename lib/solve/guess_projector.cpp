#include "solve/guess_projector.hpp"

#include <algorithm>
#include <cmath>

#include "solve/convergence_rate.hpp"

namespace solver_advisor::solve {
namespace {

// New values cost one product for each basis vector, so they get a smaller subspace.
constexpr std::size_t kMaxDimension = 14;
constexpr std::size_t kMaxChangingDimension = 6;
constexpr std::size_t kMinDimension = 3;
// The balance of saved products is kept within this magnitude; at the lower bound, the history is
// discarded. The bound allows for the first few projections, which gain little.
constexpr double kMaxProductBalance = 15;
constexpr int kMinBackoffSolveCount = 8;
constexpr int kMaxBackoffSolveCount = 256;

}  // namespace

void GuessProjector::begin_solve() {
  state_ = State::inactive;
  remaining_digits_ = 0;
  if (iterate_.has_new_size()) affordable_dimension_ = 0;
  for (History& history : histories_) {
    if (iterate_.has_new_size() || !is_enabled_) history.subspace.release_memory();
    if (iterate_.has_new_operator()) history.subspace.invalidate_images();
  }
}

// Newton's method shows as right-hand sides that shrink rapidly, and grow at the next time step.
void GuessProjector::select_history() {
  constexpr double kNewtonReduction = 0.1;
  constexpr double kRestartGrowth = 3;
  const double norm = iterate_.get_reference_norms().unscaled;
  std::size_t index = history_index_;
  if (norm < kNewtonReduction * previous_norm_) index = std::min(index + 1, histories_.size() - 1);
  if (norm > kRestartGrowth * previous_norm_) index = 0;
  history_index_ = communicator_.broadcast_from_root(index);
  previous_norm_ = norm;
}

std::size_t GuessProjector::compute_max_dimension() {
  // The histories may take this fraction of the memory limit and of the available memory.
  constexpr double kMaxMemoryFraction = 0.1;
  // Below this size, the query would take a noticeable part of a solve.
  constexpr double kUnqueriedBytes = 32e6;
  if (affordable_dimension_ == 0) {
    const double dimension_bytes = 2 * sizeof(double) * static_cast<double>(histories_.size()) *
                                   static_cast<double>(iterate_.get_residual().size());
    double bytes = memory_limit_bytes_ / communicator_.get_rank_count();
    if (kMaxDimension * dimension_bytes > kUnqueriedBytes)
      bytes = std::min(bytes, queries_.query_available_bytes(communicator_.get_node_rank_count()));
    // The maximum of the negated values gives the minimum over all ranks.
    double negated_dimension = -std::clamp<double>(
        kMaxMemoryFraction * bytes / std::max(dimension_bytes, 1.0), 1, kMaxDimension);
    communicator_.all_reduce_max_scalars(negated_dimension);
    affordable_dimension_ = static_cast<std::size_t>(-negated_dimension);
  }
  const bool is_constant = history_index_ == 0 && !iterate_.has_new_operator();
  return std::min(affordable_dimension_, is_constant ? kMaxDimension : kMaxChangingDimension);
}

// Without weights, the projection would fit only the penalty rows.
double GuessProjector::get_weighted_norm() const {
  const Norms& norms = iterate_.get_norms();
  return iterate_.get_scaling().is_badly_scaled() ? norms.row_scaled : norms.unscaled;
}

bool GuessProjector::compute_correction(double digits) {
  // A solver that takes fewer iterations overshoots the tolerance, so a guess that merely meets it
  // would cost accuracy, and further Newton iterations.
  constexpr double kMinIterationCount = 2;
  constexpr double kMaxResidualRatio = 0.5;
  // The vector operations for each basis vector cost about this many products.
  constexpr double kProductsPerDimension = 0.25;
  if (!is_enabled_) return false;
  remaining_digits_ = digits;
  select_history();
  History& history = histories_[history_index_];
  SolutionSubspace& subspace = history.subspace;
  if (history.remaining_backoff_count > 0) {
    history.remaining_backoff_count -= 1;
    return false;
  }
  const std::size_t max_dimension = compute_max_dimension();
  if (max_dimension < kMinDimension ||
      !communicator_.broadcast_from_root(digits * solver_iteration_count_ >=
                                             kMinIterationCount * solver_digits_ &&
                                         std::isnormal(get_weighted_norm())))
    return false;
  state_ = State::projecting;
  product_count_ = 0;
  if (subspace.get_dimension() == 0) return false;
  if (subspace.get_dimension() >= max_dimension) subspace.truncate_history(max_dimension * 2 / 3);
  product_count_ = static_cast<double>(subspace.count_missing_images()) +
                   kProductsPerDimension * static_cast<double>(subspace.get_dimension());

  Vector& correction = iterate_.get_correction();
  std::span<const double> residual = iterate_.get_residual();
  std::span<const double> weights;
  if (iterate_.get_scaling().is_badly_scaled()) {
    weights = iterate_.get_scaling().get_scales();
    std::ranges::transform(residual, weights, correction.begin(), std::multiplies());
    residual = correction;
  }
  const double residual_ratio = subspace.minimise_residual(residual, get_weighted_norm(), weights);
  if (!communicator_.broadcast_from_root(residual_ratio < kMaxResidualRatio)) return false;
  subspace.form_correction(correction);
  product_count_ += 1;
  return true;
}

void GuessProjector::record_projection(double gained_digits, bool has_converged) {
  if (state_ == State::inactive) return;
  History& history = histories_[history_index_];
  gained_digits = std::min(gained_digits, remaining_digits_);
  remaining_digits_ = std::max(kMinDigits, remaining_digits_ - gained_digits);
  const double gain = gained_digits > 0 ? products_per_iteration_ * solver_iteration_count_ *
                                              gained_digits / solver_digits_
                                        : 0;
  history.saved_product_count = communicator_.broadcast_from_root(
      std::min(history.saved_product_count + gain - product_count_, kMaxProductBalance));
  if (history.saved_product_count < -kMaxProductBalance) {
    history.subspace.release_memory();
    history.saved_product_count = 0;
    history.remaining_backoff_count = history.backoff_solve_count =
        std::clamp(2 * history.backoff_solve_count, kMinBackoffSolveCount, kMaxBackoffSolveCount);
    state_ = State::inactive;
  } else if (has_converged) {
    history.subspace.record_projected_solve();
    state_ = State::inactive;
  } else {
    history.subspace.begin_extension(iterate_.get_solution(), get_weighted_norm(),
                                     gained_digits > 0);
    state_ = State::extending;
  }
}

void GuessProjector::end_solve(bool is_solved, double iteration_count,
                               double products_per_iteration) {
  constexpr double kDecayFactor = 0.8;
  if (remaining_digits_ == 0 || !is_solved) return;
  if (state_ == State::extending)
    histories_[history_index_].subspace.end_extension(iterate_.get_solution());
  solver_iteration_count_ = kDecayFactor * solver_iteration_count_ + iteration_count;
  products_per_iteration_ = products_per_iteration;
  solver_digits_ = kDecayFactor * solver_digits_ + remaining_digits_;
}

}  // namespace solver_advisor::solve

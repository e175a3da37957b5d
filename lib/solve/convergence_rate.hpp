#pragma once

#include <span>

namespace solver_advisor::solve {

// A residual reduction below this many digits, a factor of 2, is too small to measure a rate.
inline constexpr double kMinDigits = 0.3;

// If another method needs r times its estimated iterations, geometric multigrid is assumed to need
// r to this power, because the usual causes are jumps and a larger diffusion number.
inline constexpr double kGridSensitivity = 0.25;

// A residual history holds the residual norm before each iteration, relative to the first norm.

// Returns the iterations still needed to reach `rtol` if the smallest residual keeps the rate of
// the second half of `history`. Returns infinity if the residual did not decrease there.
[[nodiscard]] double estimate_remaining_iterations(std::span<const double> history, double rtol);

// Returns whether the second half of `history` failed to halve the residual. To bound its cost, it
// tests only four times for each doubling of the iteration count.
[[nodiscard]] bool is_stagnating(std::span<const double> history);

// Describes the current run of an iterative method.
struct Progress {
  std::span<const double> history;
  double relative_target;
  double remaining_iteration_limit;

  [[nodiscard]] double get_iteration_count() const {
    return static_cast<double>(history.size() - 1);
  }
  [[nodiscard]] double get_total_digits() const;
  [[nodiscard]] double get_remaining_digits() const;
  [[nodiscard]] double extrapolate_history() const {
    return estimate_remaining_iterations(history, relative_target);
  }
  // Interpolates geometrically between the model's `estimated_count` and the extrapolated history.
  // Residuals often plateau before they decrease, so the weight of the history starts at
  // `min_history_weight` and grows with the iteration count.
  [[nodiscard]] double predict_remaining_iterations(double estimated_count,
                                                    double min_history_weight) const;
};

// Returns true four times for each doubling of `iteration_count`.
[[nodiscard]] bool is_checkpoint(std::size_t iteration_count);

}  // namespace solver_advisor::solve

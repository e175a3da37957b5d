#include "solve/convergence_rate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/statistics.hpp"

namespace solver_advisor::solve {

double estimate_remaining_iterations(std::span<const double> history, double rtol) {
  const std::size_t half = history.size() / 2;
  // The first quarter is excluded, because the residual of CG often increases at the start.
  const auto earlier = history.subspan(half / 2, half - half / 2);
  const auto later = history.subspan(half);
  if (earlier.empty()) return base::kInfinity;
  const double min_norm = std::ranges::min(later);
  const double log_reduction = std::log(std::ranges::min(earlier) / min_norm);
  if (!(log_reduction > 0)) return base::kInfinity;
  return std::max(0.0,
                  std::log(min_norm / rtol) / log_reduction * static_cast<double>(later.size()));
}

bool is_checkpoint(std::size_t iteration_count) {
  return iteration_count % std::bit_floor(std::max(1UZ, iteration_count / 4)) == 0;
}

bool is_stagnating(std::span<const double> history) {
  constexpr std::size_t kMinIterationCount = 16;
  const std::size_t count = history.size() - 1;
  return count >= kMinIterationCount && is_checkpoint(count) &&
         std::ranges::min(history.subspan(count / 2)) >
             std::ranges::min(history.first(count / 2)) / 2;
}

double Progress::get_total_digits() const { return std::log10(1 / relative_target); }

double Progress::get_remaining_digits() const {
  return std::max(0.0, std::log10(std::ranges::min(history) / relative_target));
}

double Progress::predict_remaining_iterations(double estimated_count,
                                              double min_history_weight) const {
  constexpr double kMaxIterationRatio = 8;
  const double count = get_iteration_count();
  const double from_model = std::max(estimated_count - count, count / 2);
  const double from_history =
      std::clamp(extrapolate_history(), 1.0, kMaxIterationRatio * std::max(estimated_count, count));
  const double weight = std::max(min_history_weight, count / (count + estimated_count / 2));
  return from_model * std::pow(from_history / from_model, weight);
}

}  // namespace solver_advisor::solve

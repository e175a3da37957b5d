#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "base/stopwatch.hpp"

namespace solver_advisor::base {

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Interpolates linearly between adjacent order statistics. Returns NaN if `values` is empty.
[[nodiscard]] inline double compute_quantile(std::vector<double> values, double fraction) {
  if (values.empty()) return kUnknown;
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto lower = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::ranges::nth_element(values, lower);
  const double upper =
      lower + 1 == values.end() ? *lower : *std::min_element(lower + 1, values.end());
  return *lower + (position - static_cast<double>(lower - values.begin())) * (upper - *lower);
}

[[nodiscard]] inline double compute_median(const std::vector<double>& values) {
  return compute_quantile(values, 0.5);
}

[[nodiscard]] inline double compute_mean(const std::vector<double>& values) {
  if (values.empty()) return kUnknown;
  return std::ranges::fold_left(values, 0.0, std::plus()) / static_cast<double>(values.size());
}

// Returns the median duration of function(), over at least 5 calls and `min_total_seconds`.
template <class Function>
[[nodiscard]] double measure_median_seconds(const Function& function, double min_total_seconds) {
  std::vector<double> durations;
  for (const Stopwatch total_timer;
       durations.size() < 5 || total_timer.get_elapsed_seconds() < min_total_seconds;) {
    const Stopwatch call_timer;
    function();
    durations.push_back(call_timer.get_elapsed_seconds());
  }
  return compute_median(durations);
}

}  // namespace solver_advisor::base

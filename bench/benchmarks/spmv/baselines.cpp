#include "baselines.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"

namespace solver_advisor::bench {
namespace {

using Coefficients = std::vector<double>;

// Uses random search with a decaying step size, because the error is not smooth and there are few
// coefficients.
template <class Model>
Formula fit_coefficients(const std::vector<SizedTiming>& timings, Coefficients best_coefficients,
                         const Model& evaluate_model) {
  const auto compute_error = [&](const Coefficients& coefficients) {
    double sum = 0;
    for (const auto& [size, seconds] : timings)
      sum += std::abs(1e-9 * evaluate_model(coefficients, size) / seconds - 1);
    return sum;
  };
  base::Random random(1);
  double min_error = compute_error(best_coefficients);
  for (int trial = 0; trial < 4000; ++trial) {
    const double step_size = std::pow(0.9985, trial);
    Coefficients coefficients = best_coefficients;
    for (double& coefficient : coefficients)
      coefficient *= std::exp(random.draw_uniform(-step_size, step_size));
    if (const double trial_error = compute_error(coefficients); trial_error < min_error)
      std::tie(best_coefficients, min_error) = std::pair(coefficients, trial_error);
  }
  return [best_coefficients, evaluate_model](const MatrixSize& size) {
    return 1e-9 * evaluate_model(best_coefficients, size);
  };
}

}  // namespace

Formula fit_linear_model(const std::vector<SizedTiming>& timings) {
  return fit_coefficients(timings, {0.5, 1},
                          [](const Coefficients& cost_ns, const MatrixSize& size) {
                            return cost_ns[0] * size.entry_count + cost_ns[1] * size.row_count;
                          });
}

Formula fit_roofline(const std::vector<SizedTiming>& timings, const platform::CacheSizes& caches) {
  return fit_coefficients(
      timings, {0.2, 0.05, 0.05, 0.05},
      [caches](const Coefficients& cost_ns, const MatrixSize& size) {
        const double bytes = 12 * size.entry_count + 12 * size.row_count + 8 * size.column_count;
        const int level = static_cast<int>(bytes > caches.l2_bytes) +
                          static_cast<int>(bytes > caches.last_level_bytes);
        return std::max(cost_ns[0] * 2 * size.entry_count, cost_ns[1 + level] * bytes);
      });
}

}  // namespace solver_advisor::bench

#pragma once

#include <cmath>
#include <concepts>

namespace solver_advisor::ml {

// Converts log odds to a probability.
template <std::floating_point Real>
[[nodiscard]] Real compute_sigmoid(Real log_odds) {
  return 1 / (1 + std::exp(-log_odds));
}

}  // namespace solver_advisor::ml

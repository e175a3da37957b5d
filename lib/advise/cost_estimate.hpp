#pragma once

#include "base/statistics.hpp"

namespace solver_advisor::advise {

// The predicted cost of one candidate on one matrix. A member that its source cannot predict is
// NaN. Times assume that the solve converges.
struct CostEstimate {
  // The time of the setup and the iterations for all right-hand sides, and the bounds of its 90%
  // interval.
  double seconds = base::kUnknown;
  double low_seconds = base::kUnknown;
  double high_seconds = base::kUnknown;
  // `seconds` plus the expected loss from failures and extrapolation. It is the ranking's sort key.
  double risk_adjusted_seconds = base::kUnknown;
  // The total time of the symbolic and the numeric setup.
  double setup_seconds = base::kUnknown;
  // The time of the setup phase that is repeated for new values on the same pattern.
  double numeric_setup_seconds = base::kUnknown;
  double iteration_seconds = base::kUnknown;
  // The iteration count for one right-hand side.
  double iteration_count = base::kUnknown;
  // The solver's peak memory, summed over all ranks, and the bounds of its 90% interval.
  double memory_bytes = base::kUnknown;
  double low_memory_bytes = base::kUnknown;
  double high_memory_bytes = base::kUnknown;
  // The probability that the solve fails, or takes over ten times as long as the best candidate.
  double risk = base::kUnknown;
  // The probability that the solve fails even without a time limit.
  double breakdown_probability = base::kUnknown;
};

}  // namespace solver_advisor::advise

#pragma once

#include <functional>
#include <vector>

#include "platform/machine.hpp"

// Each baseline is a formula for the SpMV time, fitted to minimise the mean relative error.
namespace solver_advisor::bench {

struct MatrixSize {
  double row_count;
  double column_count;
  double entry_count;
};

struct SizedTiming {
  MatrixSize size;
  double seconds;
};

using Formula = std::function<double(const MatrixSize&)>;

// Fits a * entry_count + b * row_count.
[[nodiscard]] Formula fit_linear_model(const std::vector<SizedTiming>& timings);
// Fits the maximum of the compute time at a peak flop rate and the transfer time at the bandwidth
// of the memory level that holds the working set.
[[nodiscard]] Formula fit_roofline(const std::vector<SizedTiming>& timings,
                                   const platform::CacheSizes& caches);

}  // namespace solver_advisor::bench

#pragma once

#include <span>
#include <string>
#include <vector>

#include "dataset/measurement.hpp"

namespace solver_advisor::dataset {

// Encodes the `history` column. `residuals` holds the residual norm before each iteration, relative
// to the initial norm. The result has an "iteration@log10(residual)" sample at each power-of-two
// iteration, at each new power of ten of the residual, and at the last iteration.
[[nodiscard]] std::string format_history(std::span<const double> residuals);

struct ResidualSample {
  double elapsed_seconds;
  double relative_residual;
};

// Decodes `row.history` into residuals over time, assuming a constant time per iteration. The first
// two samples are the start and the end of the setup.
[[nodiscard]] std::vector<ResidualSample> compute_convergence_curve(const Measurement& row);

}  // namespace solver_advisor::dataset

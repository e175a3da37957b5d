#pragma once

#include "config/problem_context.hpp"
#include "config/solver_config.hpp"
#include "features/features.hpp"
#include "model/model.hpp"

namespace solver_advisor::advise {

// The cost of a configuration, computed from its attributes and the problem's structure instead of
// a network output. Times are in sequential SpMVs with the whole matrix.
struct WorkEstimate {
  double setup_spmv_count;
  // The part of the setup that is repeated for new values on the same pattern.
  double numeric_setup_spmv_count;
  // It includes the Krylov method's products and vector operations.
  double iteration_spmv_count;
  // The iteration count for kDefaultTolerance.
  double iteration_count;
  // The peak memory as a multiple of estimate_matrix_bytes().
  double memory_ratio;
  double breakdown_probability;
  // The bounds of the 90% intervals differ from the estimates by these factors.
  double time_interval_factor = model::WorkCorrections::kUnfittedIntervalFactor;
  double memory_interval_factor = model::WorkCorrections::kUnfittedIntervalFactor;
};

// Returns ln(the time on one rank / the time on the rank count in `features`).
[[nodiscard]] double estimate_log_speed_up(const features::Features& features);

// Returns the cost of the Krylov method of `config` for each application of its preconditioner.
[[nodiscard]] double estimate_krylov_spmv_count(const config::SolverConfig& config,
                                                const features::Features& features,
                                                double iteration_count);

}  // namespace solver_advisor::advise

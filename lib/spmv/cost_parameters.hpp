#pragma once

#include "spmv/profile.hpp"

namespace solver_advisor::spmv {

// Holds the values of a profile that estimate the SpMV time from the matrix size alone.
struct SpmvCostParameters {
  // A step is one entry or the end of one row.
  double step_seconds;
  // This cost per byte applies to a matrix that exceeds the last-level cache.
  double byte_seconds;
  double cache_bytes;

  [[nodiscard]] double estimate_spmv_seconds(double row_count, double entry_count) const;
  [[nodiscard]] SpmvCostParameters scale_times(double factor) const {
    return {factor * step_seconds, factor * byte_seconds, cache_bytes};
  }
};

[[nodiscard]] SpmvCostParameters get_cost_parameters(const Profile& profile);
[[nodiscard]] const SpmvCostParameters& get_shipped_cost_parameters();
// Returns the parameters of the current machine. If it differs from the shipped profile's machine,
// the first call times a small SpMV.
[[nodiscard]] const SpmvCostParameters& get_local_cost_parameters();

}  // namespace solver_advisor::spmv

#pragma once

#include <cstdint>

#include "sparse/matrix.hpp"

namespace solver_advisor::features {

// The results of ILU(0) and a few GMRES iterations on a submatrix. docs/features.md defines the
// corresponding patch_* and trial_* features.
struct IluProbeResult {
  double kept_update_fraction = 1;
  double dropped_mass = 0;
  double min_pivot = 1;
  double bad_pivot_fraction = 0;
  double min_ritz_value = 0;
  double growth = 1;
  double ilu_reduction = 0;
  double ilu_rate = 0;
  double jacobi_reduction = 0;
};

// Every row must store its diagonal entry, and the matrix should be equilibrated.
[[nodiscard]] IluProbeResult run_ilu_probe(const sparse::CompressedView<std::int32_t>& rows,
                                           int iteration_count);

}  // namespace solver_advisor::features

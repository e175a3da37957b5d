#pragma once

#include <string>

namespace solver_advisor::spmv {

// Holds the predicted time of one PETSc MatMult in a steady-state loop.
struct Prediction {
  double seconds = 0;
  // These are the bounds of the 90% prediction interval.
  double lower_seconds = 0;
  double upper_seconds = 0;
  std::string machine;
  int busy_core_count = 1;
  // The flag is true if the network was trained on `machine`, and false if only the unit costs were
  // probed.
  bool is_calibrated = false;
};

}  // namespace solver_advisor::spmv

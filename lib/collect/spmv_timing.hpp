#pragma once

#include <string>

#include "sparse/matrix.hpp"
#include "spmv/calibration.hpp"
#include "spmv/predictor.hpp"

namespace solver_advisor::collect {

struct TimedPrediction {
  spmv::Prediction prediction;
  // The time from the arrays in memory to the prediction.
  double seconds;
};

struct SpmvMeasurement {
  double seconds;
  std::string processor;
  int busy_core_count;
};

// Predicts the SpMV time of `matrix`, and measures the cost of that prediction.
[[nodiscard]] TimedPrediction time_prediction(const spmv::Predictor& predictor,
                                              const sparse::Matrix& matrix);

// Times PETSc's MatMult on the pattern of `matrix`. The busy core count of `timing_config` is
// capped at the number of cores that this process may use.
[[nodiscard]] SpmvMeasurement measure_spmv(const sparse::Matrix& matrix,
                                           platform::TimingConfig timing_config);

// Throws if there are too few cores for `options`, or if `profile_path` is not writable. Call it
// before calibrate_machine(), which takes minutes.
void validate_calibration(const spmv::CalibrationOptions& options, const std::string& profile_path);

// Retrains the SpMV predictor on this machine's MatMult times, and writes the profile.
[[nodiscard]] spmv::CalibrationSummary calibrate_machine(spmv::CalibrationOptions options,
                                                         const std::string& profile_path);

}  // namespace solver_advisor::collect

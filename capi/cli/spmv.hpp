#pragma once

#include <string>

#include "cli/output.hpp"
#include "collect/spmv_timing.hpp"

// Formats the SpMV prediction, which both `spmv` and `advise` print.
namespace solver_advisor::cli {

[[nodiscard]] Json to_json(const collect::TimedPrediction& timed_prediction);
[[nodiscard]] std::string describe_prediction(const spmv::Prediction& prediction);

}  // namespace solver_advisor::cli

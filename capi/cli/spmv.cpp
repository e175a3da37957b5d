#include "cli/spmv.hpp"

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "io/matrix_file.hpp"

namespace solver_advisor::cli {
namespace {

std::string describe_machine(const std::string& processor, int busy_core_count) {
  return base::format("{} with {} busy core{}", base::to_printable(processor), busy_core_count,
                      busy_core_count == 1 ? "" : "s");
}

}  // namespace

Json to_json(const collect::TimedPrediction& timed_prediction) {
  const spmv::Prediction& prediction = timed_prediction.prediction;
  return {
      {"predicted_seconds", prediction.seconds},       {"low_seconds", prediction.lower_seconds},
      {"high_seconds", prediction.upper_seconds},      {"machine", prediction.machine},
      {"busy_cores", prediction.busy_core_count},      {"calibrated", prediction.is_calibrated},
      {"prediction_seconds", timed_prediction.seconds}};
}

std::string describe_prediction(const spmv::Prediction& prediction) {
  return base::format(
      "Predicted time per MatMult: {} (90% interval: {} to {}) on {}.{}",
      base::format_duration(prediction.seconds), base::format_duration(prediction.lower_seconds),
      base::format_duration(prediction.upper_seconds),
      describe_machine(prediction.machine, prediction.busy_core_count),
      prediction.is_calibrated ? ""
                               : "\nThe prediction is scaled by a short benchmark; "
                                 "`solver-advisor calibrate` narrows the interval.");
}

void run_spmv(const SpmvArguments& arguments) {
  const auto predictor = spmv::Predictor::load_from_file(arguments.profile_path);
  const sparse::Matrix matrix = io::read_matrix(arguments.matrix_path, arguments.petsc_triangle);
  const collect::TimedPrediction timed_prediction = collect::time_prediction(*predictor, matrix);
  Json json = to_json(timed_prediction);
  std::string text =
      base::format("{}\nThe prediction took {}.", describe_prediction(timed_prediction.prediction),
                   base::format_duration(timed_prediction.seconds));
  if (arguments.should_measure) {
    const collect::SpmvMeasurement measurement =
        collect::measure_spmv(matrix, predictor->get_profile().timing_config);
    const double relative_error = timed_prediction.prediction.seconds / measurement.seconds - 1;
    json["measured_seconds"] = measurement.seconds;
    json["relative_error"] = relative_error;
    text += base::format("\nMeasured on {}: {}. Relative error of the prediction: {:+.1f}%.",
                         describe_machine(measurement.processor, measurement.busy_core_count),
                         base::format_duration(measurement.seconds), 100 * relative_error);
  }
  if (arguments.json) {
    print_json(json);
  } else {
    base::print("{}\n", text);
  }
}

void run_calibrate(const CalibrateArguments& arguments) {
  const spmv::CalibrationOptions& options = arguments.options;
  collect::validate_calibration(options, arguments.profile_path);
  base::print(stderr, "Calibrating for up to {}. Keep the machine otherwise idle.\n",
              base::format_duration(options.budget_seconds));
  const spmv::CalibrationSummary summary =
      collect::calibrate_machine(options, arguments.profile_path);
  base::print(
      "Timed {} patterns on {}.\n"
      "Mean relative error on held-out patterns: {:.1f}% before retraining, {:.1f}% after.\n"
      "Wrote {}; pass it with --profile.\n",
      summary.pattern_count,
      describe_machine(summary.profile.machine.processor, options.timing_config.busy_core_count),
      100 * summary.error_before, 100 * summary.error_after,
      base::to_printable(arguments.profile_path));
}

}  // namespace solver_advisor::cli

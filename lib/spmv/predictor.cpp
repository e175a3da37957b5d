#include "spmv/predictor.hpp"

#include <cmath>

#include "base/error.hpp"
#include "io/files.hpp"
#include "spmv/fitting.hpp"

namespace solver_advisor::spmv {
namespace {

// This term is added in quadrature to the interval's logarithmic half-width on an uncalibrated
// machine.
constexpr double kTransferError = 0.35;

}  // namespace

Predictor::Predictor(Profile profile)
    : profile_(std::move(profile)),
      network_(make_block_architecture(), kSampledBlockCount, cnn::NetworkMode::inference) {
  network_.set_parameters(profile_.parameters);
  // A warm-up prediction moves the page faults of the first call into the load time.
  const Pattern diagonal =
      build_pattern(4096, 4096, [](int row, Row& columns) { columns.push_back(row); });
  static_cast<void>(predict_time(sample_matrix(diagonal.get_view(), diagonal.column_count)));
}

Predictor::Predictor(Profile profile, const platform::Machine& current_machine)
    : Predictor(std::move(profile)) {
  if (current_machine == profile_.machine) return;
  profile_.machine = current_machine;
  profile_.unit_costs = probe_unit_costs();
  is_calibrated_ = false;
}

std::unique_ptr<Predictor> Predictor::load_from_file(const std::filesystem::path& path) {
  if (path.empty())
    return std::make_unique<Predictor>(load_shipped_profile(), platform::detect_machine());
  return base::run_with_error_prefix(path.string(), [&] {
    return std::make_unique<Predictor>(parse_profile(io::read_file(path)));
  });
}

Prediction Predictor::predict_time(const Sample& sample) const {
  const std::scoped_lock lock(mutex_);
  const AnalyticSeconds analytic_seconds =
      encode_sample(sample, profile_.machine.caches, profile_.unit_costs, network_.get_sequences(),
                    network_.get_side_inputs());
  const auto [seconds, error_scale] = combine_blocks(
      analytic_seconds, network_.run_forward(cnn::Pass::inference), profile_.get_call_seconds());
  const double interval_factor = std::exp(
      std::hypot(profile_.interval_multiplier * error_scale, is_calibrated_ ? 0 : kTransferError));
  return {seconds,
          seconds / interval_factor,
          seconds * interval_factor,
          profile_.machine.processor,
          profile_.timing_config.busy_core_count,
          is_calibrated_};
}

}  // namespace solver_advisor::spmv

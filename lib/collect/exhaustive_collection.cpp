#include "collect/exhaustive_collection.hpp"

#include <cmath>
#include <ranges>

#include "advise/advisor.hpp"
#include "advise/model_inputs.hpp"
#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "collect/candidate_selection.hpp"

namespace solver_advisor::collect {
namespace {

using dataset::MatrixFile;

// Estimates the remaining time from an exponential moving average of the seconds per file byte.
class RemainingTimeEstimator {
 public:
  explicit RemainingTimeEstimator(const std::vector<MatrixFile>& files) {
    for (const MatrixFile& file : files) remaining_bytes_ += static_cast<double>(file.size_bytes);
  }

  void record_file(const MatrixFile& file, double seconds, bool was_timed) {
    constexpr double kDecayFactor = 0.9;
    remaining_bytes_ -= static_cast<double>(file.size_bytes);
    if (!was_timed) return;
    weighted_seconds_ = kDecayFactor * weighted_seconds_ + seconds;
    weighted_bytes_ = kDecayFactor * weighted_bytes_ + static_cast<double>(file.size_bytes);
  }

  // Returns a suffix for the file counter; it is empty if there is no estimate.
  [[nodiscard]] std::string format_estimate() const {
    if (weighted_bytes_ == 0 || remaining_bytes_ == 0) return "";
    return base::format(", about {:.0f} min left",
                        std::ceil(remaining_bytes_ * weighted_seconds_ / weighted_bytes_ / 60));
  }

 private:
  double remaining_bytes_ = 0;
  double weighted_seconds_ = 0;
  double weighted_bytes_ = 0;
};

// Returns a status for the progress line.
std::string collect_file(const MatrixFile& file, const CollectOptions& options,
                         Collector& collector) {
  TimedSystem system(file, options);
  collector.store_features(
      file, system,
      options.time_all_candidates ? advise::kEarlyExitStages.back() : features::Stage::advanced);
  if (options.features_only) return "features stored";
  const advise::Request request = system.make_request();
  const std::string first_choice_id =
      system.rank_candidates(advise::Advisor::get_shipped()).get_config(0).id;
  const std::vector<config::CatalogueEntry> candidates = collector.add_system_candidates(system);
  const auto order = order_candidates_for_timing(
      candidates, advise::ApplicabilityFilter(system.get_features(), request),
      system.get_features()[features::Feature::nonzeros], request.get_parameters().rank_count,
      first_choice_id);
  return collector.time_candidates(system, order);
}

}  // namespace

void collect_exhaustively(const std::vector<MatrixFile>& files, const CollectOptions& options,
                          Collector& collector, const ProgressCallback& report_progress) {
  RemainingTimeEstimator estimator(files);
  for (const auto& [index, file] : std::views::enumerate(files)) {
    const base::Stopwatch stopwatch;
    const std::size_t previous_row_count = collector.get_measurements().size();
    const std::string status =
        collector.run_or_skip([&] { return collect_file(file, options, collector); });
    estimator.record_file(file, stopwatch.get_elapsed_seconds(),
                          collector.get_measurements().size() > previous_row_count);
    report_progress(base::format("[{}/{}{}] {}: {}", index + 1, files.size(),
                                 estimator.format_estimate(), file.name, status));
  }
}

}  // namespace solver_advisor::collect

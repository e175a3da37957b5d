#pragma once

#include <array>

#include "base/statistics.hpp"
#include "config/catalogue.hpp"
#include "dataset/measurement.hpp"

namespace solver_advisor::collect {

struct TimeLimitOptions {
  // An attempt is aborted at this multiple of the catalogue's best time so far. Evaluation caps
  // slowdowns at 10, so a larger factor adds no information and a smaller one makes the scores
  // pessimistic.
  double best_time_factor = 10;
  double max_seconds = 60;
};

// Sets the time limit of each attempt on one system (adaptive capping). The state is a function of
// the recorded measurements, so an interrupted collection can resume.
class TimeLimitPolicy {
 public:
  explicit TimeLimitPolicy(const TimeLimitOptions& options) : options_(options) {}

  void record_measurement(const config::CatalogueEntry& candidate,
                          const dataset::Measurement& measurement);
  // Returns the limit in seconds.
  [[nodiscard]] double compute_time_limit(const config::CatalogueEntry& candidate,
                                          double matmult_seconds) const;
  // These two return infinity until an attempt has converged. The second ignores generated
  // configurations.
  [[nodiscard]] double get_best_seconds() const;
  [[nodiscard]] double get_best_catalogue_seconds() const;

 private:
  struct ClassState {
    double best_seconds = base::kInfinity;
    // The total time that this class's attempts have run beyond the common limit.
    double excess_seconds = 0;
  };

  TimeLimitOptions options_;
  double best_generated_seconds_ = base::kInfinity;
  // The index is a config::SolverClass.
  std::array<ClassState, 3> class_states_;
};

}  // namespace solver_advisor::collect

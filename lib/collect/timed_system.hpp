#pragma once

#include <optional>
#include <span>
#include <vector>

#include "advise/advisor.hpp"
#include "advise/request.hpp"
#include "collect/partition.hpp"
#include "collect/time_limit_policy.hpp"
#include "collect/timing_protocol.hpp"
#include "config/catalogue.hpp"
#include "config/problem_context.hpp"
#include "dataset/corpus.hpp"
#include "io/petsc_triangle.hpp"
#include "sparse/linear_system.hpp"

namespace solver_advisor::collect {

struct TimingOptions {
  TimeLimitOptions time_limits;
  advise::Request request;
  TimingProtocol protocol = TimingProtocol::quick;
  // If this is unset, a captured system uses its stored tolerance, and any other the default.
  std::optional<double> rtol;
  // Zero means no limit.
  double memory_limit_bytes = 0;
  double max_wait_fraction = BusyCoreLimit().max_wait_fraction;
  io::PetscTriangle petsc_triangle = io::PetscTriangle::unspecified;
};

// A system from a file, on which candidates are timed. A captured system with initial guess x0 is
// timed as the equivalent correction equation A d = b - A x0. The worker process starts with the
// first measurement.
class TimedSystem {
 public:
  // Throws if the matrix has an empty row or column, or x0 already meets the tolerance. `options`
  // must outlive this object.
  TimedSystem(const dataset::MatrixFile& file, const TimingOptions& options);
  TimedSystem(const TimedSystem&) = delete;
  TimedSystem& operator=(const TimedSystem&) = delete;

  [[nodiscard]] const sparse::Matrix& get_matrix() const { return system_.matrix; }
  [[nodiscard]] bool has_application_failure() const { return system_.has_failed; }
  // Returns the features up to Stage::graph.
  [[nodiscard]] const features::Features& get_features() const { return features_; }
  // Returns a row with the columns that all measurements of this system have in common.
  [[nodiscard]] const dataset::Measurement& get_measurement_template() const {
    return measurement_template_;
  }
  // Returns the request of the options, set to rank for this system's tolerance.
  [[nodiscard]] advise::Request make_request() const;
  [[nodiscard]] config::ProblemContext make_context() const;
  // Ranks the candidates for this system's matrix, request and context.
  [[nodiscard]] advise::Ranking rank_candidates(const advise::Advisor& advisor) const;

  // The time limit is the minimum of the policy's limit and `max_seconds`.
  [[nodiscard]] dataset::Measurement time_candidate(const config::CatalogueEntry& candidate,
                                                    const TimeLimitPolicy& policy,
                                                    double max_seconds = base::kInfinity);

 private:
  void form_correction_system();
  void start_solver();

  const TimingOptions& options_;
  sparse::LinearSystem system_;
  features::Features features_;
  dataset::Measurement measurement_template_;
  std::optional<Partition> partition_;
  std::optional<SolverProcess> solver_;
};

// Times `candidates` in the given order under one TimeLimitPolicy. Returns one row for each.
[[nodiscard]] std::vector<dataset::Measurement> time_candidates(
    TimedSystem& system, std::span<const config::CatalogueEntry> candidates,
    const TimeLimitOptions& options);

}  // namespace solver_advisor::collect

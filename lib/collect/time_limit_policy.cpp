#include "collect/time_limit_policy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace solver_advisor::collect {

double TimeLimitPolicy::get_best_seconds() const {
  return std::min(get_best_catalogue_seconds(), best_generated_seconds_);
}

double TimeLimitPolicy::get_best_catalogue_seconds() const {
  return std::ranges::min(class_states_, {}, &ClassState::best_seconds).best_seconds;
}

void TimeLimitPolicy::record_measurement(const config::CatalogueEntry& candidate,
                                         const dataset::Measurement& measurement) {
  const double converged_seconds =
      measurement.outcome == dataset::Outcome::converged ? measurement.seconds : base::kInfinity;
  if (candidate.is_generated()) {
    best_generated_seconds_ = std::min(best_generated_seconds_, converged_seconds);
    return;
  }
  ClassState& state = class_states_[std::to_underlying(candidate.solver_class)];
  state.excess_seconds +=
      std::max(0.0, measurement.seconds - options_.best_time_factor * get_best_catalogue_seconds());
  state.best_seconds = std::min(state.best_seconds, converged_seconds);
}

double TimeLimitPolicy::compute_time_limit(const config::CatalogueEntry& candidate,
                                           double matmult_seconds) const {
  // A caller without the context gets only the catalogue, so the table must hold its best time too.
  const double best_seconds = get_best_catalogue_seconds();
  if (std::isinf(best_seconds)) {
    // PETSc's default limit of 10,000 iterations costs at least about this many SpMVs.
    constexpr double kMaxSpmvCount = 30'000;
    return candidate.solver_class == config::SolverClass::direct
               ? options_.max_seconds
               : std::min(options_.max_seconds, 0.05 + kMaxSpmvCount * matmult_seconds);
  }
  // Each solver class has a budget for exceeding the common limit, so that the table also holds the
  // best time of a slow class.
  const ClassState& state = class_states_[std::to_underlying(candidate.solver_class)];
  const double common_limit = options_.best_time_factor * best_seconds;
  const double remaining_excess = std::max(0.5, common_limit / 2) - state.excess_seconds;
  const double class_limit =
      std::min({1.5 * state.best_seconds, 10 * common_limit, common_limit + remaining_excess});
  return std::min(options_.max_seconds, std::max(common_limit, class_limit));
}

}  // namespace solver_advisor::collect

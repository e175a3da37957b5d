#include "collect/timed_system.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "config/grid_generator.hpp"
#include "features/extract.hpp"
#include "io/system_file.hpp"
#include "multigrid/grid_detection.hpp"
#include "platform/machine.hpp"
#include "solve/convergence_criterion.hpp"
#include "solve/solution_verifier.hpp"

namespace solver_advisor::collect {
namespace {

// Returns the 2-norm. std::hypot() avoids overflow and underflow in the squares.
double compute_norm(const std::vector<double>& vector) {
  return std::ranges::fold_left(vector, 0.0,
                                [](double norm, double value) { return std::hypot(norm, value); });
}

}  // namespace

TimedSystem::TimedSystem(const dataset::MatrixFile& file, const TimingOptions& options)
    : options_(options),
      system_(io::read_system(file.path, {.petsc_triangle = options.petsc_triangle})),
      features_(features::extract_features(system_.matrix, features::Stage::graph)),
      measurement_template_{
          .matrix = file.name,
          .hash = sparse::compute_content_hash(system_.matrix),
          .family = file.family,
          .generator = file.generator,
          .seed = file.seed,
          .machine = platform::detect_machine().processor,
          .ranks = static_cast<double>(options.request.get_parameters().rank_count),
          .rtol = options.rtol.value_or(advise::kDefaultTolerance)} {
  features::require_no_empty_line(system_.matrix, features_);
  if (!system_.b.empty()) form_correction_system();
}

void TimedSystem::form_correction_system() {
  const std::vector<double> original_b = system_.b;
  std::vector<double> hashed_values = original_b;
  hashed_values.append_range(system_.initial_guess);
  if (const auto& separate_operator = system_.attachments.separate_operator)
    hashed_values.append_range(separate_operator->get_csr_view().values);
  measurement_template_.hash += sparse::compute_vector_hash(hashed_values);

  std::vector<double>& b = system_.b;
  std::vector<double> product(b.size());
  sparse::multiply_vector(system_.get_operator(), system_.initial_guess, product);
  std::ranges::transform(original_b, product, b.begin(), std::minus());
  // As in PETSc, the initial residual is the reference if the right-hand side is zero.
  const double b_norm = compute_norm(original_b);
  const double reference_norm = b_norm > 0 ? b_norm : compute_norm(b);
  const solve::ConvergenceCriterion criterion({.unscaled = reference_norm},
                                              options_.rtol.value_or(system_.rtol), system_.atol,
                                              /*is_badly_scaled=*/false);
  double target_norm = criterion.get_target();
  if (!(compute_norm(b) > target_norm)) {
    // The unscaled residual meets the target, so only the row-scaled one can need a correction.
    solve::SolutionVerifier verifier(system_.get_operator());
    if (reference_norm == 0 ||
        verifier.verify_solution(original_b, system_.initial_guess, target_norm / reference_norm) ||
        !verifier.needs_scaled_correction()) {
      base::throw_error(base::ErrorCode::invalid_matrix,
                        "the stored initial guess already meets the tolerance.");
    }
    const solve::CorrectionSystem correction = verifier.make_scaled_correction_system();
    b.assign_range(correction.b);
    target_norm = correction.target;
  }
  // The tolerance is part of a row's key, so it is rounded to two digits to be equal on every
  // machine. A reduction below 1e-14 is not attainable in double precision.
  const double rtol = std::clamp(target_norm / compute_norm(b), 1e-14, 0.9);
  measurement_template_.rtol =
      base::parse_number<double>(base::format("{:.1e}", rtol)).value_or(advise::kDefaultTolerance);
}

advise::Request TimedSystem::make_request() const {
  advise::Request request = options_.request;
  request.set_ranking_tolerance(measurement_template_.rtol);
  return request;
}

config::ProblemContext TimedSystem::make_context() const {
  const config::ProblemContext context =
      options_.request.complete_context(config::make_problem_context(system_));
  if (system_.matrix.get_row_count() < config::kMinGridRowCount) return context;
  return multigrid::detect_grid(system_.matrix, /*part=*/nullptr, context);
}

advise::Ranking TimedSystem::rank_candidates(const advise::Advisor& advisor) const {
  return advisor.recommend(system_.matrix, make_request(), /*part=*/nullptr, make_context());
}

void TimedSystem::start_solver() {
  const int rank_count = options_.request.get_parameters().rank_count;
  sparse::SystemAttachments attachments = system_.attachments;
  const sparse::Discretisation& discretisation = attachments.discretisation =
      config::get_discretisation(make_context());
  const std::int64_t row_count = system_.matrix.get_row_count();
  const auto rows_per_node =
      static_cast<int>(row_count / discretisation.count_nodes(row_count, attachments.block_size));
  // A captured system already has the numbering of the application's partitioner, and a grid
  // requires its natural order.
  const Partition& partition =
      partition_.emplace(system_.b.empty() && discretisation.grid_shape[0] == 0
                             ? partition_matrix(system_.matrix, features_, rank_count)
                             : partition_contiguously(system_.matrix, rows_per_node, rank_count));
  SolverProcess& solver = solver_.emplace(partition.matrix, options_.memory_limit_bytes,
                                          partition.row_starts, std::move(attachments));
  measurement_template_.petsc = solver.get_petsc_version();
  measurement_template_.blas = solver.get_blas_version();
  measurement_template_.matmult_seconds = solver.time_matmult();
}

dataset::Measurement TimedSystem::time_candidate(const config::CatalogueEntry& candidate,
                                                 const TimeLimitPolicy& policy,
                                                 double max_seconds) {
  if (!solver_) start_solver();
  dataset::Measurement row = measurement_template_;
  row.candidate = candidate.id;
  row.options = candidate.options;
  row.time_limit = std::min(
      max_seconds, policy.compute_time_limit(candidate, measurement_template_.matmult_seconds));
  measure_solve(solver_.value(), options_.protocol, policy.get_best_catalogue_seconds(), system_.b,
                row, {options_.max_wait_fraction, options_.time_limits.max_seconds});
  return row;
}

std::vector<dataset::Measurement> time_candidates(
    TimedSystem& system, std::span<const config::CatalogueEntry> candidates,
    const TimeLimitOptions& options) {
  TimeLimitPolicy policy(options);
  std::vector<dataset::Measurement> rows;
  for (const config::CatalogueEntry& candidate : candidates)
    policy.record_measurement(candidate,
                              rows.emplace_back(system.time_candidate(candidate, policy)));
  return rows;
}

}  // namespace solver_advisor::collect

#include "collect/timing_protocol.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "config/safeguards.hpp"
#include "dataset/history.hpp"
#include "features/diagnoses.hpp"

namespace solver_advisor::collect {
namespace {

using dataset::Outcome;

// A first run that is shorter than this is distorted by code loading and page faults, so it counts
// as a warm-up.
constexpr double kMaxWarmUpSeconds = 0.03;

int choose_run_count(double seconds, double best_seconds) {
  if (seconds > 2 * best_seconds || seconds > 0.3) return 1;
  return seconds < 0.01 ? 5 : 3;
}

// Returns whether the worker had to be terminated, in which case a rerun is not a warm run.
bool has_fatal_error(const SolveResult& result) {
  const Outcome outcome = result.report.outcome;
  return result.x.empty() || outcome == Outcome::error || outcome == Outcome::out_of_memory;
}

// The timed runs of one candidate. The series ends at the first run that does not converge.
class RunSeries {
 public:
  RunSeries(SolverProcess& solver, const dataset::Measurement& row, std::span<const double> b,
            const BusyCoreLimit& busy_limit)
      : solver_(solver),
        row_(row),
        busy_limit_(busy_limit),
        uses_random_rhs_(b.empty()),
        b_(b.begin(), b.end()) {}

  // Adds the first run for right-hand side number `seed`, which starts at 1.
  void start_right_hand_side(std::uint64_t seed, bool always_warm_up) {
    if (uses_random_rhs_) generate_rhs(seed);
    run_solve(/*measure_memory=*/seed == 1);
    if (seed == 1) peak_bytes_ = last_result_.report.peak_bytes;
    if (!has_fatal_error(last_result_) &&
        (always_warm_up || last_result_.report.seconds < kMaxWarmUpSeconds)) {
      reports_.pop_back();
      run_solve(/*measure_memory=*/false);
    }
  }

  void repeat_solve(int repeat_count) {
    for (; repeat_count > 0 && last_result_.has_converged(); --repeat_count)
      run_solve(/*measure_memory=*/false);
  }

  [[nodiscard]] const SolveResult& get_last_result() const { return last_result_; }

  void write_statistics(dataset::Measurement& row) const {
    const SolveReport& last_report = last_result_.report;
    std::vector<double> total_seconds;
    std::vector<double> setup_seconds;
    std::vector<double> iteration_counts;
    for (const SolveReport& report :
         last_result_.has_converged() ? reports_ : std::vector{last_report}) {
      total_seconds.push_back(report.seconds);
      setup_seconds.push_back(report.setup_seconds);
      iteration_counts.push_back(report.iteration_count);
    }
    row.outcome = last_report.outcome;
    row.reason = last_result_.reason;
    row.runs = static_cast<double>(total_seconds.size());
    row.seconds = base::compute_median(total_seconds);
    row.setup_seconds = base::compute_median(setup_seconds);
    row.iterations = base::compute_median(iteration_counts);
    if (row.iterations > 0)
      row.iteration_seconds = (row.seconds - row.setup_seconds) / row.iterations;
    if (total_seconds.size() > 1) {
      std::vector<double> relative_differences;
      for (const auto [previous, current] : std::views::pairwise(total_seconds))
        relative_differences.push_back(std::abs(current - previous) / row.seconds);
      row.repeat_error = base::compute_median(relative_differences);
    }
    row.factor_nonzeros = last_report.factor_nonzero_count;
    row.peak_bytes = peak_bytes_;
    row.residual = last_result_.residuals.unscaled;
    row.scaled_residual = last_result_.residuals.row_scaled;
    row.history = dataset::format_history(last_result_.history);
  }

 private:
  void generate_rhs(std::uint64_t seed) {
    b_ = solver_.get_residual_evaluator().make_random_rhs(seed);
    // A pure Neumann problem is consistent only if the right-hand side has zero mean.
    if (!features::explain_inconsistency(solver_.get_matrix(), b_, row_.rtol).empty()) {
      const double mean = base::compute_mean(b_);
      for (double& entry : b_) entry -= mean;
    }
  }

  void run_solve(bool measure_memory) {
    // A repetition gets a looser limit, so that timing noise cannot turn it into a timeout.
    const bool is_repetition = last_result_.has_converged();
    const SolveRequest request{
        .rtol = row_.rtol,
        .time_limit_seconds = is_repetition
                                  ? 3 * std::max(row_.time_limit, last_result_.report.seconds) + 0.1
                                  : row_.time_limit,
        .may_abandon = !is_repetition,
        .measure_memory = measure_memory};
    constexpr int kMinAttemptCount = 3;
    const base::Stopwatch stopwatch;
    for (int attempt = 1;; ++attempt) {
      last_result_ = solver_.solve_system(config::bound_factor_shifts(row_.options), request, b_);
      if (last_result_.wait_fraction <= busy_limit_.max_wait_fraction) break;
      if (attempt >= kMinAttemptCount &&
          stopwatch.get_elapsed_seconds() > busy_limit_.timeout_seconds) {
        base::throw_error(
            base::ErrorCode::job_failed,
            "the core is busy: {} on {} has a wait fraction of {:.2f}, but --max-wait-fraction is "
            "{}. Stop the other jobs and repeat the command, or raise that limit.",
            row_.candidate, row_.matrix, last_result_.wait_fraction, busy_limit_.max_wait_fraction);
      }
    }
    reports_.push_back(last_result_.report);
  }

  SolverProcess& solver_;
  const dataset::Measurement& row_;
  BusyCoreLimit busy_limit_;
  bool uses_random_rhs_;
  std::vector<double> b_;
  SolveResult last_result_;
  std::vector<SolveReport> reports_;
  double peak_bytes_ = base::kUnknown;
};

}  // namespace

void measure_solve(SolverProcess& solver, TimingProtocol protocol, double best_seconds,
                   std::span<const double> b, dataset::Measurement& row,
                   const BusyCoreLimit& busy_limit) {
  RunSeries series(solver, row, b, busy_limit);
  if (protocol == TimingProtocol::paper) {
    constexpr int kRightHandSideCount = 10;
    constexpr int kTimedRunCount = 10;
    for (int seed = 1; seed <= kRightHandSideCount; ++seed) {
      series.start_right_hand_side(seed, /*always_warm_up=*/true);
      series.repeat_solve(kTimedRunCount - 1);
      row.right_hand_sides = seed;
      if (!series.get_last_result().has_converged()) break;
    }
  } else {
    series.start_right_hand_side(1, /*always_warm_up=*/false);
    series.repeat_solve(choose_run_count(series.get_last_result().report.seconds, best_seconds) -
                        1);
  }
  series.write_statistics(row);
  if (row.outcome != Outcome::converged || protocol == TimingProtocol::brief) return;
  if (const auto inspection = solver.inspect_solve(3 * row.seconds)) {
    row.history = dataset::format_history(inspection->history);
    if (inspection->wait_fraction > busy_limit.max_wait_fraction) return;
    row.numeric_seconds = std::min(inspection->numeric_seconds, row.setup_seconds);
    row.symbolic_seconds = row.setup_seconds - row.numeric_seconds;
  }
}

}  // namespace solver_advisor::collect

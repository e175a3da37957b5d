#include "collect/supervised_solve.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "features/diagnoses.hpp"
#include "io/files.hpp"

namespace solver_advisor::collect {
namespace {

using solve::Action;
using solve::LogEntry;

// The worker may still be writing the log, so an incomplete last line is ignored.
std::vector<LogEntry> read_decisions(const std::string& log_path) {
  std::string text = io::read_file(log_path);
  text.resize(text.rfind('\n') + 1);
  return solve::parse_log(text, "ksp1");
}

// Measures the time of the current attempt, which starts at the last set_up entry in the log.
class AttemptWatchdog {
 public:
  AttemptWatchdog(std::string log_path, double time_limit_seconds)
      : log_path_(std::move(log_path)), time_limit_seconds_(time_limit_seconds) {}

  [[nodiscard]] bool has_timed_out() {
    const std::ptrdiff_t setup_count =
        std::ranges::count(read_decisions(log_path_), Action::set_up, &LogEntry::action);
    if (std::exchange(setup_count_, setup_count) != setup_count || setup_count == 0)
      stopwatch_ = {};
    return stopwatch_.get_elapsed_seconds() > time_limit_seconds_;
  }

 private:
  std::string log_path_;
  double time_limit_seconds_;
  std::ptrdiff_t setup_count_ = 0;
  base::Stopwatch stopwatch_;
};

}  // namespace

SupervisedSolveSummary run_supervised_solve(const sparse::LinearSystem& system,
                                            const SupervisedSolveOptions& options) {
  constexpr std::size_t kMaxRunCount = 6;
  const io::TemporaryDirectory directory;
  const std::string log_path = directory / "log";
  std::string petsc_options = base::format("-ksp_type advisor {} -advisor_log \"{}\"",
                                           options.request.to_advisor_options(), log_path);
  if (!options.model_path.empty()) {
    // PETSc's option syntax cannot quote every path, so the worker gets a symbolic link.
    const std::string link_path = directory / "model";
    std::filesystem::create_symlink(std::filesystem::absolute(options.model_path), link_path);
    petsc_options += base::format(" -advisor_model \"{}\"", link_path);
  }

  SolverProcess solver(system.matrix, /*memory_limit_bytes=*/0, {}, system.attachments);
  SupervisedSolveSummary summary;
  std::vector<std::string> excluded_ids;
  while (excluded_ids.size() < kMaxRunCount) {
    io::write_file(log_path, "");
    AttemptWatchdog watchdog(log_path, options.time_limit_seconds);
    const std::string exclude_option =
        excluded_ids.empty() ? "" : " -advisor_exclude " + base::join_strings(excluded_ids, ",");
    summary.result =
        solver.solve_system(petsc_options + exclude_option,
                            {.rtol = options.rtol, .time_limit_seconds = base::kInfinity}, system.b,
                            [&] { return watchdog.has_timed_out(); });
    summary.total_seconds += summary.result.report.seconds;
    const std::vector<LogEntry> decisions = read_decisions(log_path);
    summary.decisions.append_range(decisions);
    if (decisions.empty() || decisions.back().action >= Action::done) break;
    // The worker was terminated during an attempt, so its log has no final entry.
    const LogEntry& last_decision = decisions.back();
    summary.decisions.push_back(
        {1, last_decision.iteration, Action::stop, last_decision.candidate,
         base::format("{} ({})", dataset::to_string(summary.result.report.outcome),
                      summary.result.reason)});
    if (last_decision.candidate == solve::kApplicationMethodId) break;
    excluded_ids.push_back(last_decision.candidate);
  }
  if (summary.decisions.empty()) {
    base::throw_error(base::ErrorCode::job_failed, "the solve did not start: {}",
                      summary.result.reason);
  }
  return summary;
}

std::string explain_failure(const sparse::LinearSystem& system, double rtol,
                            const SupervisedSolveSummary& summary) {
  std::string inconsistency =
      features::explain_inconsistency(system.get_operator(), system.b, rtol);
  if (!inconsistency.empty()) return inconsistency;
  return base::format("no solver reached a relative residual of {}: {}.", rtol,
                      summary.decisions.back().reason);
}

}  // namespace solver_advisor::collect

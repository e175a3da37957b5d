#include "collect/solver_process.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <ranges>
#include <utility>

#include "base/stopwatch.hpp"

namespace solver_advisor::collect {
namespace {

using dataset::Outcome;

// A setup can be interrupted only by killing the worker. This grace period is cheaper than a
// restart.
constexpr double kGraceSeconds = 0.15;

void send_matrix(const Channel& channel, const sparse::Matrix& matrix) {
  const auto& csr = matrix.get_csr_view();
  channel.send_values(csr.offsets, csr.indices, csr.values);
}

// Returns the largest fraction of the time on `stopwatch` that a rank has waited for a core.
double compute_wait_fraction(const WorkerProcess& worker,
                             const std::vector<double>& initial_wait_seconds,
                             const base::Stopwatch& stopwatch) {
  // Waking up takes about this long even on an idle core.
  constexpr double kWakeUpSeconds = 1e-3;
  double max_seconds = 0;
  for (const auto [seconds, initial_seconds] :
       std::views::zip(worker.read_wait_seconds(), initial_wait_seconds))
    max_seconds = std::max(max_seconds, seconds - initial_seconds - kWakeUpSeconds);
  // A wait that began earlier can exceed the elapsed time.
  return std::min(max_seconds / stopwatch.get_elapsed_seconds(), 1.0);
}

}  // namespace

SolverProcess::SolverProcess(const sparse::Matrix& matrix, double memory_limit_bytes,
                             std::vector<std::int32_t> row_starts,
                             sparse::SystemAttachments attachments)
    : matrix_(matrix),
      attachments_(std::move(attachments)),
      residual_evaluator_(attachments_.get_operator(matrix)),
      verifier_(attachments_.get_operator(matrix)),
      row_starts_(std::move(row_starts)),
      worker_(memory_limit_bytes, std::max(1, static_cast<int>(row_starts_.size()) - 1)) {
  ensure_worker_running();
}

Channel SolverProcess::ensure_worker_running() {
  if (worker_.is_running()) return worker_.open_channel();
  Channel channel = worker_.open_channel();
  try {
    channel.send_values(Command::load_system);
    send_matrix(channel, matrix_);
    channel.send_values(row_starts_, attachments_.block_size, attachments_.fields,
                        attachments_.null_space, attachments_.near_null_space,
                        attachments_.discretisation, attachments_.coordinates,
                        attachments_.separate_operator.has_value());
    if (attachments_.separate_operator) send_matrix(channel, *attachments_.separate_operator);
    static_cast<void>(channel.receive_value<bool>());
  } catch (const DisconnectedError&) {
    worker_.stop_process();
    throw std::bad_alloc();
  }
  return channel;
}

double SolverProcess::time_matmult() {
  const Channel channel = ensure_worker_running();
  channel.send_values(Command::time_matmult);
  return channel.receive_value<double>();
}

SolveResult SolverProcess::solve_system(const std::string& options, const SolveRequest& request,
                                        std::span<const double> b,
                                        const std::function<bool()>& has_timed_out) {
  const Channel channel = ensure_worker_running();
  SolveResult result;
  const std::vector<double> initial_wait_seconds = worker_.read_wait_seconds();
  const base::Stopwatch stopwatch;
  try {
    channel.send_values(Command::solve_system, request, options, b);
    const double timeout_seconds =
        has_timed_out ? kGraceSeconds : 1.1 * request.time_limit_seconds + kGraceSeconds;
    while (!worker_.wait_for_reply(timeout_seconds)) {
      if (has_timed_out && !has_timed_out()) continue;
      result.wait_fraction = compute_wait_fraction(worker_, initial_wait_seconds, stopwatch);
      worker_.stop_process();
      result.report = {
          .outcome = Outcome::timeout,
          .seconds = std::min(request.time_limit_seconds, stopwatch.get_elapsed_seconds())};
      result.reason = "killed";
      return result;
    }
    result.wait_fraction = compute_wait_fraction(worker_, initial_wait_seconds, stopwatch);
    result.report = channel.receive_value<SolveReport>();
    result.reason = channel.receive_value<std::string>();
    result.history = channel.receive_value<std::vector<double>>();
    result.x = channel.receive_value<std::vector<double>>();
  } catch (const DisconnectedError&) {
    const int wait_status = worker_.stop_process();
    // A SIGKILL that this process did not send is attributed to the kernel's OOM killer.
    const bool is_single_rank = row_starts_.size() <= 2;
    const bool is_oom_kill =
        is_single_rank && WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL;
    result.report = {.outcome = is_oom_kill ? Outcome::out_of_memory : Outcome::crashed,
                     .seconds = stopwatch.get_elapsed_seconds()};
    result.reason =
        is_single_rank && WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status)) : "exited";
    return result;
  }

  Outcome& outcome = result.report.outcome;
  if (outcome == Outcome::error || outcome == Outcome::out_of_memory) {
    // PETSc's state is undefined after an error.
    worker_.stop_process();
    return result;
  }
  result.residuals = residual_evaluator_.compute_residuals(result.x, b);
  const bool is_verified =
      verifier_.verify_solution(b, result.x, dataset::kResidualToleranceFactor * request.rtol);
  if (outcome == Outcome::converged && !is_verified) outcome = Outcome::inaccurate;
  if (outcome == Outcome::diverged && is_verified) outcome = Outcome::converged;
  return result;
}

std::optional<Inspection> SolverProcess::inspect_solve(double timeout_seconds) {
  try {
    const Channel channel = ensure_worker_running();
    const std::vector<double> initial_wait_seconds = worker_.read_wait_seconds();
    const base::Stopwatch stopwatch;
    channel.send_values(Command::inspect_solve);
    if (worker_.wait_for_reply(timeout_seconds + kGraceSeconds)) {
      return Inspection{channel.receive_value<double>(),
                        channel.receive_value<std::vector<double>>(),
                        compute_wait_fraction(worker_, initial_wait_seconds, stopwatch)};
    }
  } catch (const DisconnectedError&) {  // NOLINT(bugprone-empty-catch)
    // The measurement of the solve remains valid without the inspection.
  }
  worker_.stop_process();
  return std::nullopt;
}

}  // namespace solver_advisor::collect

#include "petsc/timed_solve.hpp"

#include <malloc.h>
#include <solver_advisor/petsc.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string_view>

#include "base/statistics.hpp"
#include "base/text.hpp"
#include "petsc/ksp/type.h"
#include "solve/convergence_rate.hpp"

namespace solver_advisor::worker {
namespace {

using dataset::Outcome;

double read_process_status_bytes(std::string_view key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) {
      return 1024 *
             base::parse_number<double>(base::split_string(line)[1]).value_or(base::kUnknown);
    }
  }
  return base::kUnknown;
}

// Resets the peak resident set size to the current one, and returns that in bytes.
double reset_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
  return read_process_status_bytes("VmRSS:");
}

void reduce_over_ranks(std::span<double> values, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, operation,
                PETSC_COMM_WORLD);
}

// All ranks must use the same time, or they would stop at different iterations.
double compute_max_over_ranks(double seconds) {
  reduce_over_ranks({&seconds, 1}, MPI_MAX);
  return seconds;
}

double get_factor_nonzero_count(PC pc) {
  PetscBool is_factorisation = PETSC_FALSE;
  Mat factor = nullptr;
  MatInfo info{};
  // Some packages do not report the count.
  const bool is_known =
      PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(pc), &is_factorisation, PCLU, PCILU,
                                PCCHOLESKY, PCICC, "") == 0 &&
      is_factorisation == PETSC_TRUE && PCFactorGetMatrix(pc, &factor) == 0 &&
      MatGetInfo(factor, MAT_LOCAL, &info) == 0 && info.nz_used > 0;
  return is_known ? info.nz_used : base::kUnknown;
}

}  // namespace

TimedSolve::TimedSolve(const sparse::CompressedView<std::int32_t>& rows,
                       std::span<const std::int32_t> row_starts,
                       const collect::SolveRequest& request, const std::string& options,
                       std::span<const double> b, const sparse::SystemAttachments& attachments)
    : system_(rows, row_starts), request_(request) {
  std::ranges::copy(b, system_.get_b_values().begin());
  if (attachments.separate_operator)
    operator_system_.emplace(attachments.separate_operator->get_csr_view(), row_starts);
  history_.reserve(1024);
  const double initial_bytes = request.measure_memory ? reset_peak_memory() : base::kUnknown;
  const auto measure_peak_bytes = [&] {
    return request.measure_memory ? read_process_status_bytes("VmHWM:") - initial_bytes
                                  : base::kUnknown;
  };
  try {
    mode_ = insert_options(options);
    system_.attach_context(attachments, get_operator());
    set_up_and_solve();
    report_.peak_bytes = measure_peak_bytes();
    reduce_over_ranks({&report_.peak_bytes, 1}, MPI_SUM);
    reduce_over_ranks(system_.get_x_values(), MPI_SUM);
    classify_outcome();
  } catch (const PetscException& error) {
    report_.peak_bytes = measure_peak_bytes();
    report_.seconds = stopwatch_.get_elapsed_seconds();
    report_.outcome = error.is_out_of_memory ? Outcome::out_of_memory : Outcome::error;
    reason_ = base::make_excerpt(error.what());
  }
}

TimedSolve::Mode TimedSolve::insert_options(const std::string& options) {
  check_petsc(PetscOptionsClear(nullptr));
  if (options.empty()) return Mode::petsc_default;
  const char* ksp_type = nullptr;
  check_petsc(PetscOptionsInsertString(nullptr, options.c_str()));
  check_petsc(PetscOptionsFindPair(nullptr, nullptr, "-ksp_type", &ksp_type, nullptr));
  if (ksp_type != nullptr && std::string_view(ksp_type) == KSPADVISOR) return Mode::adaptive;
  check_petsc(PetscOptionsClear(nullptr));
  check_petsc(PetscOptionsSetValue(nullptr, "-ksp_type", KSPADVISOR));
  check_petsc(PetscOptionsSetValue(nullptr, "-advisor_config", options.c_str()));
  return Mode::pinned_config;
}

void TimedSolve::set_up_and_solve() {
  MPI_Barrier(PETSC_COMM_WORLD);
  stopwatch_ = {};
  check_petsc(KSPCreate(PETSC_COMM_WORLD, ksp_.get_address()));
  KSP ksp = ksp_.get();
  PC pc = nullptr;
  check_petsc(KSPSetOperators(ksp, get_operator(), system_.get_matrix()));
  check_petsc(KSPSetTolerances(ksp, request_.rtol, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  // A measurement must not depend on the solves before it.
  for (const char* name : {"-advisor_guess", "-advisor_process_cache"})
    check_petsc(PetscOptionsSetValue(nullptr, name, "0"));
  check_petsc(KSPSetFromOptions(ksp));
  check_petsc(KSPSetConvergenceTest(ksp, test_convergence, this, nullptr));
  check_petsc(KSPGetPC(ksp, &pc));
  if (mode_ == Mode::petsc_default) {
    check_petsc(KSPSetUp(ksp));
    check_petsc(KSPSetUpOnBlocks(ksp));
    report_.setup_seconds = compute_max_over_ranks(stopwatch_.get_elapsed_seconds());
  } else {
    check_petsc(PCSetDM(pc, system_.get_dm()));
    set_backend_observer(ksp, {.context = this,
                               .record_setup = record_setup,
                               .record_krylov_reason = record_failure_reason});
  }
  check_petsc(KSPSolve(ksp, system_.get_b(), system_.get_x()));
  report_.seconds = compute_max_over_ranks(stopwatch_.get_elapsed_seconds());

  PetscInt iteration_count = 0;
  check_petsc(KSPGetIterationNumber(ksp, &iteration_count));
  report_.iteration_count = static_cast<double>(iteration_count);
  if (mode_ == Mode::petsc_default) report_.factor_nonzero_count = get_factor_nonzero_count(pc);
  if (mode_ != Mode::pinned_config) check_petsc(PCGetFailedReason(pc, &pc_failed_reason_));
}

void TimedSolve::classify_outcome() {
  if (is_stopped_) return;
  KSPConvergedReason reason{};
  check_petsc(KSPGetConvergedReason(ksp_.get(), &reason));
  if (mode_ == Mode::pinned_config && reason == KSP_DIVERGED_BREAKDOWN) {
    if (setup_error_) throw PetscException(*setup_error_);
    reason = failure_reason_.value_or(reason);
  }
  reason_ = KSPConvergedReasons[reason];
  report_.outcome = reason > 0 ? Outcome::converged : Outcome::diverged;
  if (pc_failed_reason_ == PC_FACTOR_OUTMEMORY) report_.outcome = Outcome::out_of_memory;
}

// The set-up time includes everything before the first iteration, such as the row norms.
void TimedSolve::record_setup(void* context, const SetupReport* setup) {
  TimedSolve& solve = *static_cast<TimedSolve*>(context);
  if (setup->is_refresh) {
    solve.numeric_setup_seconds_ = compute_max_over_ranks(setup->seconds);
    return;
  }
  if (setup->error != 0) {
    solve.setup_error_.emplace(setup->error_message, setup->error);
  } else {
    solve.report_.factor_nonzero_count = get_factor_nonzero_count(setup->pc);
  }
  solve.pc_failed_reason_ = setup->failed_reason;
  if (setup->failed_reason != PC_NOERROR) solve.failure_reason_ = KSP_DIVERGED_PC_FAILED;
  solve.report_.setup_seconds = compute_max_over_ranks(solve.stopwatch_.get_elapsed_seconds());
}

void TimedSolve::record_failure_reason(void* context, KSPConvergedReason reason) {
  if (reason < 0) static_cast<TimedSolve*>(context)->failure_reason_ = reason;
}

// Implements KSPConvergedDefault(), and adds the time limit and early abandonment.
PetscErrorCode TimedSolve::test_convergence(KSP ksp, PetscInt iteration, PetscReal residual_norm,
                                            KSPConvergedReason* reason, void* context) {
  TimedSolve& solve = *static_cast<TimedSolve*>(context);
  PetscReal rtol = 0;
  PetscReal atol = 0;
  PetscReal dtol = 0;
  PetscCall(KSPGetTolerances(ksp, &rtol, &atol, &dtol, nullptr));
  if (solve.history_.empty()) solve.b_norm_ = residual_norm;
  const double relative_norm = solve.b_norm_ > 0 ? residual_norm / solve.b_norm_ : 0;
  // A restart or a recomputed residual reports an iteration again.
  const auto index = static_cast<std::size_t>(solve.report_.iteration_count) + iteration;
  solve.history_.resize(index + 1, relative_norm);
  solve.history_.back() = relative_norm;

  if (!std::isfinite(residual_norm)) {
    *reason = KSP_DIVERGED_NANORINF;
  } else if (relative_norm <= rtol || residual_norm <= atol) {
    // The time limit also covers the further iterations that the row-scaled test requires.
    solve.converged_iteration_ = solve.converged_iteration_.value_or(iteration);
    const bool is_late = iteration > *solve.converged_iteration_ && solve.should_stop();
    *reason = is_late ? KSP_DIVERGED_ITS : KSP_CONVERGED_RTOL;
  } else if (relative_norm >= dtol) {
    *reason = KSP_DIVERGED_DTOL;
  } else {
    *reason = iteration > 0 && solve.should_stop() ? KSP_DIVERGED_ITS : KSP_CONVERGED_ITERATING;
  }
  record_failure_reason(context, *reason);
  return {};
}

bool TimedSolve::should_stop() {
  // With the default --race-factor, this fraction of the limit is three times the best time. After
  // that the candidate cannot be the fastest, so abandoning it loses only its exact time.
  constexpr double kMinElapsedFraction = 0.3;
  constexpr std::size_t kMinHistoryLength = 16;
  const double limit_seconds = request_.time_limit_seconds;
  const double elapsed_seconds = compute_max_over_ranks(stopwatch_.get_elapsed_seconds());
  if (elapsed_seconds > limit_seconds) {
    report_.outcome = Outcome::timeout;
    is_stopped_ = true;
  } else if (request_.may_abandon && !converged_iteration_ && history_.size() > kMinHistoryLength &&
             elapsed_seconds >
                 std::max(kMinElapsedFraction * limit_seconds, next_extrapolation_seconds_)) {
    next_extrapolation_seconds_ = 1.1 * elapsed_seconds;
    const double iteration_seconds =
        (elapsed_seconds - report_.setup_seconds) / static_cast<double>(history_.size());
    if (iteration_seconds * solve::estimate_remaining_iterations(history_, request_.rtol) >
        3 * limit_seconds) {
      report_.outcome = Outcome::abandoned;
      is_stopped_ = true;
    }
  }
  return is_stopped_;
}

void TimedSolve::extend_history() {
  if (history_.empty() || history_.back() <= request_.rtol / 10) return;
  request_.time_limit_seconds = report_.seconds / 2;
  request_.may_abandon = false;
  converged_iteration_.reset();
  stopwatch_ = {};
  check_petsc(KSPSetTolerances(ksp_.get(), request_.rtol / 10, PETSC_DEFAULT, PETSC_DEFAULT, 1000));
  check_petsc(KSPSetInitialGuessNonzero(ksp_.get(), PETSC_TRUE));
  check_petsc(KSPSolve(ksp_.get(), system_.get_b(), system_.get_x()));
}

double TimedSolve::measure_numeric_setup_seconds() {
  KSP ksp = ksp_.get();
  check_petsc(MatScale(system_.get_matrix(), 2));
  if (operator_system_) check_petsc(MatScale(get_operator(), 2));
  if (mode_ == Mode::petsc_default) {
    const base::Stopwatch stopwatch;
    check_petsc(KSPSetOperators(ksp, get_operator(), system_.get_matrix()));
    check_petsc(KSPSetUp(ksp));
    check_petsc(KSPSetUpOnBlocks(ksp));
    return compute_max_over_ranks(stopwatch.get_elapsed_seconds());
  }
  // The backend sets up only within a solve, so this runs one iteration without recording it.
  check_petsc(KSPSetConvergenceTest(ksp, KSPConvergedSkip, nullptr, nullptr));
  check_petsc(KSPSetTolerances(ksp, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, 1));
  check_petsc(KSPSetInitialGuessNonzero(ksp, PETSC_FALSE));
  check_petsc(KSPSolve(ksp, system_.get_b(), system_.get_x()));
  return numeric_setup_seconds_;
}

}  // namespace solver_advisor::worker

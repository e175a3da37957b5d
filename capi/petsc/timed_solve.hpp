#pragma once

#include <petscksp.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "collect/worker_protocol.hpp"
#include "petsc/backend/observer.h"
#include "petsc/petsc_system.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::worker {

// One solve from x = 0, timed from KSPCreate() to the end of KSPSolve().
//
// A candidate runs as -ksp_type advisor pinned to its configuration, so it is built, iterated,
// refined and verified as in an application. Empty options time PETSc's default solver, and options
// with -ksp_type advisor are applied as they are.
class TimedSolve {
 public:
  TimedSolve(const sparse::CompressedView<std::int32_t>& rows,
             std::span<const std::int32_t> row_starts, const collect::SolveRequest& request,
             const std::string& options, std::span<const double> b,
             const sparse::SystemAttachments& attachments);

  [[nodiscard]] const collect::SolveReport& get_report() const { return report_; }
  [[nodiscard]] const std::string& get_reason() const { return reason_; }
  // Returns the relative residual norm of each iteration, starting at iteration 0.
  [[nodiscard]] const std::vector<double>& get_history() const { return history_; }
  [[nodiscard]] std::span<const double> get_solution() { return system_.get_x_values(); }

  // Restarts from the solution with a tenth of the tolerance, and appends to the history.
  void extend_history();
  // Times a set-up for new values in the same pattern. Overwrites the matrix and the solution.
  [[nodiscard]] double measure_numeric_setup_seconds();

 private:
  enum class Mode { petsc_default, pinned_config, adaptive };

  static PetscErrorCode test_convergence(KSP ksp, PetscInt iteration, PetscReal residual_norm,
                                         KSPConvergedReason* reason, void* context);
  static void record_setup(void* context, const SetupReport* setup);
  static void record_failure_reason(void* context, KSPConvergedReason reason);

  [[nodiscard]] static Mode insert_options(const std::string& options);
  [[nodiscard]] Mat get_operator() const {
    return (operator_system_ ? *operator_system_ : system_).get_matrix();
  }
  void set_up_and_solve();
  void classify_outcome();
  [[nodiscard]] bool should_stop();

  PetscSystem system_;
  // This holds the operator if that differs from the matrix of `system_`.
  std::optional<PetscSystem> operator_system_;
  collect::SolveRequest request_;
  Mode mode_ = Mode::petsc_default;
  PetscHandle<KSP, KSPDestroy> ksp_;
  base::Stopwatch stopwatch_;
  double b_norm_ = 0;
  // The elapsed time at which should_stop() next extrapolates the convergence rate. An
  // extrapolation can be wrong, so the initial value keeps short solves from being abandoned.
  double next_extrapolation_seconds_ = 0.05;
  bool is_stopped_ = false;
  // The first iteration at which the unscaled residual has met the tolerance.
  std::optional<PetscInt> converged_iteration_;
  // The backend reports each of these failures to the KSP as KSP_DIVERGED_BREAKDOWN.
  std::optional<PetscException> setup_error_;
  PCFailedReason pc_failed_reason_ = PC_NOERROR;
  std::optional<KSPConvergedReason> failure_reason_;
  double numeric_setup_seconds_ = base::kUnknown;
  collect::SolveReport report_;
  std::string reason_;
  std::vector<double> history_;
};

}  // namespace solver_advisor::worker

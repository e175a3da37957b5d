#include "ksp/solve.h"

#include "backend/backend.h"
#include "backend/decision_log.h"
#include "backend/summary.h"
#include "ksp/pc_ownership.h"

#if PETSC_VERSION_GE(3, 24, 0)
#define LEAST_SQUARES_REASON KSP_CONVERGED_RTOL_NORMAL_EQUATIONS
#else
#define LEAST_SQUARES_REASON KSP_CONVERGED_RTOL_NORMAL
#endif
/* Before PETSc 3.19, `transpose_solve` is a stale value from the last KSPSolveTranspose(). */
#define HAS_TRANSPOSED_MAT_SOLVE PETSC_VERSION_GE(3, 19, 0)

static PetscErrorCode set_converged_reason(KSP ksp, solver_advisor_outcome outcome) {
  const KSPConvergedReason test_reason = get_backend(ksp)->solve.test_reason;
  int pc_failed_reason = PC_NOERROR;
  PetscFunctionBeginUser;
  switch (outcome) {
    case SOLVER_ADVISOR_CONVERGED:
      ksp->reason = test_reason > 0 ? test_reason : KSP_CONVERGED_RTOL;
      break;
    case SOLVER_ADVISOR_STOPPED:
      ksp->reason = test_reason;
      break;
    /* The residual is at the attainable accuracy, so an enclosing solver should continue. */
    case SOLVER_ADVISOR_OUT_OF_REACH:
      ksp->reason =
          ksp->converged == KSPConvergedSkip ? KSP_CONVERGED_ITS : KSP_CONVERGED_HAPPY_BREAKDOWN;
      break;
    case SOLVER_ADVISOR_LEAST_SQUARES:
      ksp->reason = LEAST_SQUARES_REASON;
      break;
    case SOLVER_ADVISOR_ITERATION_LIMIT:
      ksp->reason = ksp->converged == KSPConvergedSkip ? KSP_CONVERGED_ITS : KSP_DIVERGED_ITS;
      break;
    case SOLVER_ADVISOR_NOT_FINITE:
      ksp->reason = KSP_DIVERGED_NANORINF;
      break;
    case SOLVER_ADVISOR_NO_MEMORY:
      PetscCall(PCSetFailedReason(ksp->pc, PC_FACTOR_OUTMEMORY));
      ksp->reason = KSP_DIVERGED_PC_FAILED;
      break;
    default:
      PetscCall(PCGetFailedReason(ksp->pc, (PCFailedReason*)&pc_failed_reason));
      PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &pc_failed_reason, 1, MPI_INT, MPI_MAX,
                                 PetscObjectComm((PetscObject)ksp)));
      ksp->reason = pc_failed_reason ? KSP_DIVERGED_PC_FAILED : KSP_DIVERGED_BREAKDOWN;
  }
  PetscFunctionReturn(0);
}

PetscErrorCode solve_system(KSP ksp) {
  Backend* backend = get_backend(ksp);
  solver_advisor_outcome outcome = SOLVER_ADVISOR_UNSOLVED;
  const double start_time = MPI_Wtime();
  PetscFunctionBeginUser;
  PetscCall(replace_default_pc(ksp));
  if (backend->replaces_pc) PetscCall(PCSetFailedReason(ksp->pc, PC_NOERROR));
  ksp->reason = KSP_CONVERGED_ITERATING;
  PetscCall(run_adaptive_solve(backend, &outcome));
  backend->solve.outcome = outcome;
  PetscCall(set_converged_reason(ksp, outcome));
  if (backend->settings.prints_summary)
    PetscCall(add_to_summary(backend, MPI_Wtime() - start_time, ksp->reason > 0));
  PetscCall(check_log_writes(backend));
  PetscFunctionReturn(0);
}

PetscErrorCode solve_columns(KSP ksp, Mat right_hand_sides, Mat solutions) {
  /* A negative reason comes from an earlier batch of this call, because KSPSetUp() clears it. */
  KSPConvergedReason first_failure = ksp->reason < 0 ? ksp->reason : KSP_CONVERGED_ITERATING;
  PetscErrorCode (*solve)(KSP, Vec, Vec) =
      ksp->transpose_solve && HAS_TRANSPOSED_MAT_SOLVE ? KSPSolveTranspose : KSPSolve;
  PetscInt column_count = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetSize(right_hand_sides, nullptr, &column_count));
  for (PetscInt column = 0; column < column_count; ++column) {
    Vec b = nullptr;
    Vec x = nullptr;
    PetscCall(MatDenseGetColumnVecRead(right_hand_sides, column, &b));
    PetscCall(MatDenseGetColumnVec(solutions, column, &x));
    PetscCall(solve(ksp, b, x));
    PetscCall(MatDenseRestoreColumnVec(solutions, column, &x));
    PetscCall(MatDenseRestoreColumnVecRead(right_hand_sides, column, &b));
    if (!first_failure && ksp->reason < 0) first_failure = ksp->reason;
  }
  if (first_failure) ksp->reason = first_failure;
  PetscFunctionReturn(0);
}

#include "backend/preconditioner.h"

#include <fenv.h>
#include <petsc/private/pcimpl.h>

#include "backend/operators.h"
#include "backend/vectors.h"
#include "problem_context.h"
#include "runtime.h"

PetscLogEvent setup_event = 0;

static PetscErrorCode record_suppressed_error(MPI_Comm comm, int /*line*/, const char* /*function*/,
                                              const char* /*file*/, PetscErrorCode code,
                                              PetscErrorType type, const char* message,
                                              void* context) {
  SuppressedError* error = context;
  if (type != PETSC_ERROR_INITIAL) return code;
  error->code = code;
  snprintf(error->message, sizeof error->message, "%s", message ? message : "");
  MPI_Comm_size(comm, &error->rank_count);
  return code;
}

static PetscErrorCode begin_error_suppression(Backend* backend) {
  backend->suppressed_error.code = 0;
  backend->suppressed_error.rank_count = 0;
  return PetscPushErrorHandler(record_suppressed_error, &backend->suppressed_error);
}

static PetscErrorCode end_error_suppression(Backend* backend) {
  if (backend->suppressed_error.rank_count > 0 && backend->active.traits.uses_hypre)
    clear_hypre_error();
  return PetscPopErrorHandler();
}

/* During an iteration, suppressing an error that only some ranks have would deadlock the others. */
static PetscErrorCode raise_noncollective_error(Backend* backend) {
  const SuppressedError* error = &backend->suppressed_error;
  PetscMPIInt rank_count = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(get_backend_comm(backend), &rank_count));
  PetscCheck(error->rank_count == 0 || error->rank_count == rank_count, PETSC_COMM_SELF,
             PETSC_ERR_LIB,
             "solver-advisor cannot recover from an error on one rank during an iteration: %s. "
             "-advisor_log shows the candidate, and -advisor_exclude avoids it",
             error->message);
  PetscFunctionReturn(0);
}

/* Block Jacobi passes the reuse flag to its blocks only when it is applied. */
static PetscErrorCode clear_reuse_flag(PC pc) {
  PetscBool is_block_jacobi = PETSC_FALSE;
  PetscInt block_count = 0;
  KSP* block_solvers = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCSetReusePreconditioner(pc, PETSC_FALSE));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCBJACOBI, &is_block_jacobi));
  if (is_block_jacobi) PetscCall(PCBJacobiGetSubKSP(pc, &block_count, nullptr, &block_solvers));
  for (PetscInt block = 0; block < block_count; ++block)
    PetscCall(KSPSetReusePreconditioner(block_solvers[block], PETSC_FALSE));
  PetscFunctionReturn(0);
}

/* SOR detects a zero diagonal entry only in PCApply(), and only on the rank that owns the row. */
static PetscErrorCode require_nonzero_diagonal(Mat aij) {
  IS zero_rows = nullptr;
  PetscInt zero_count = 0;
  PetscFunctionBeginUser;
  PetscCall(MatFindZeroDiagonals(aij, &zero_rows));
  PetscCall(ISGetSize(zero_rows, &zero_count));
  PetscCall(ISDestroy(&zero_rows));
  PetscCheck(zero_count == 0, PetscObjectComm((PetscObject)aij), PETSC_ERR_ARG_WRONG,
             "the diagonal must have no zero, but has %" PetscInt_FMT, zero_count);
  PetscFunctionReturn(0);
}

/* Recent versions of PETSc defer the set-up of a redundant solver until its first application. */
static PetscErrorCode set_up_nested_solvers(PC pc) {
  KSP redundant = nullptr;
  PetscBool is_redundant = PETSC_FALSE;
  PetscFunctionBeginUser;
  if (pc->failedreason) PetscFunctionReturn(0);
  PetscCall(PCSetUpOnBlocks(pc));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCREDUNDANT, &is_redundant));
  if (!is_redundant) PetscFunctionReturn(0);
  PetscCall(PCRedundantGetKSP(pc, &redundant));
  PetscCall(KSPSetUp(redundant));
  PetscCall(PCSetUp(redundant->pc));
  pc->failedreason = redundant->pc->failedreason;
  PetscFunctionReturn(0);
}

typedef struct {
  Backend* backend;
  SetupRequest request;
  BuildContext build_context;
} SetupArguments;

static PetscErrorCode run_config_setup(void* context) {
  const SetupArguments* arguments = context;
  Backend* backend = arguments->backend;
  const solver_advisor_config* config = arguments->request.config;
  Mat matrix = arguments->build_context.matrix;
  PC pc = backend->active.pc;
  PetscFunctionBeginUser;
  PetscCall(PCSetOperators(pc, matrix, matrix));
  if (config) {
    PetscCall(arguments->request.create_method(backend, config));
    PetscCall(build_pc(&arguments->build_context, config, pc));
  } else {
    PetscCall(clear_reuse_flag(pc));
  }
  /* For the first set-up of a ranked configuration, ApplicabilityFilter checked the diagonal. */
  if (backend->active.traits.requires_nonzero_diagonal && (!config || backend->pinned_config))
    PetscCall(require_nonzero_diagonal(matrix));
  PetscCall(PCSetUp(pc));
  PetscCall(set_up_nested_solvers(pc));
  /* Only the adaptive solver decides when to rebuild. */
  PetscCall(PCSetReusePreconditioner(pc, PETSC_TRUE));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_config_pc(Backend* backend, SetupRequest request, Mat matrix,
                                       PetscBool* succeeded) {
  const ConfigTraits* traits = &backend->active.traits;
  MPI_Comm comm = get_backend_comm(backend);
  SetupArguments arguments = {backend,
                              request,
                              {.ksp = backend->ksp,
                               .matrix = matrix,
                               .keeps_interpolation = !backend->pinned_config,
                               .build_child = build_pc}};
  PetscBool is_baij = PETSC_FALSE;
  PetscMPIInt rank_count = 0;
  PetscFunctionBeginUser;
  if (traits->uses_dense_blas) {
    int has_blas_buffer = reserve_blas_buffer();
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_blas_buffer, 1, MPI_INT, MPI_MIN, comm));
    if (!has_blas_buffer) PetscFunctionReturn(0);
  }
  PetscCallMPI(MPI_Comm_size(comm, &rank_count));
  PetscCall(PetscObjectTypeCompare((PetscObject)matrix, rank_count == 1 ? MATSEQBAIJ : MATMPIBAIJ,
                                   &is_baij));
  if (!is_baij || !traits->prefers_baij)
    PetscCall(get_aij_matrix(backend, &arguments.build_context.matrix));
  PetscCall(find_application_dm(backend->ksp, &arguments.build_context.dm));
  PetscCall(begin_error_suppression(backend));
  /* A configuration that overflows or divides by zero must break down, not raise a signal. */
  fenv_t environment;
  feholdexcept(&environment);
  const PetscErrorCode error =
      run_with_options(backend->active.options, run_config_setup, &arguments);
  fesetenv(&environment);
  PetscCall(end_error_suppression(backend));
  if (!error) PetscCall(check_preconditioner(backend, succeeded));
  PetscFunctionReturn(0);
}

/* Selects Jacobi or no preconditioner for a matrix that gets no advice. */
static PetscErrorCode configure_fallback_pc(PC pc, Mat matrix) {
  PetscBool has_diagonal = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PCSetOperators(pc, matrix, matrix));
  PetscCall(is_aij(matrix, &has_diagonal));
  PetscCall(PCSetType(pc, has_diagonal ? PCJACOBI : PCNONE));
  PetscFunctionReturn(0);
}

static void notify_observer(const Backend* backend, bool is_refresh, double seconds) {
  const BackendObserver* observer = &backend->observer;
  const SetupReport report = {.pc = backend->active.pc,
                              .is_refresh = is_refresh,
                              .seconds = seconds,
                              .failed_reason = backend->active.pc->failedreason,
                              .error = backend->suppressed_error.code,
                              .error_message = backend->suppressed_error.message};
  if (observer->record_setup) observer->record_setup(observer->context, &report);
}

PetscErrorCode set_up_preconditioner(Backend* backend, SetupRequest request, PetscBool* succeeded) {
  ActiveSolver* active = &backend->active;
  KSP ksp = backend->ksp;
  Mat matrix = nullptr;
  const double start_time = MPI_Wtime();
  PetscFunctionBeginUser;
  *succeeded = PETSC_FALSE;
  active->has_failed = false;
  backend->suppressed_error.code = 0;
  PetscCall(PCGetOperators(ksp->pc, nullptr, &matrix));
  PetscCall(PetscLogEventBegin(setup_event, ksp, 0, 0, 0));
  if (active->options) {
    PetscCall(set_up_config_pc(backend, request, matrix, succeeded));
  } else {
    if (active->pc != ksp->pc) PetscCall(configure_fallback_pc(active->pc, matrix));
    if (request.create_method) PetscCall(request.create_method(backend, nullptr));
    PetscCall(check_preconditioner(backend, succeeded));
  }
  active->has_failed = !*succeeded;
  PetscCall(PetscLogEventEnd(setup_event, ksp, 0, 0, 0));
  const double seconds = MPI_Wtime() - start_time;
  backend->solve.setup_seconds += seconds;
  backend->solve.setup_count += 1;
  notify_observer(backend, !request.create_method, seconds);
  PetscFunctionReturn(0);
}

/* If the user has chosen a PC, appends "advisor_" to the KSP's prefix, so that a configuration does
 * not read that PC's options. */
PetscErrorCode get_config_prefix(const Backend* backend, char* prefix) {
  return PetscSNPrintf(prefix, PETSC_MAX_OPTION_NAME, "%s%s", get_options_prefix(backend->ksp),
                       reads_pc_options(backend) ? "" : "advisor_");
}

PetscErrorCode create_preconditioner(Backend* backend, const solver_advisor_config* config) {
  ActiveSolver* active = &backend->active;
  KSP ksp = backend->ksp;
  char prefix[PETSC_MAX_OPTION_NAME];
  PetscFunctionBeginUser;
  active->traits = config ? get_config_traits(config) : (ConfigTraits){.has_transpose = true};
  if (!config && !backend->replaces_pc) {
    active->pc = ksp->pc;
    PetscFunctionReturn(PetscObjectReference((PetscObject)active->pc));
  }
  PetscCall(get_config_prefix(backend, prefix));
  PetscCall(PCCreate(get_backend_comm(backend), &active->pc));
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)active->pc, (PetscObject)ksp, 1));
  PetscCall(PCSetOptionsPrefix(active->pc, *prefix ? prefix : nullptr));
  if (config) PetscCall(create_config_options(config, prefix, &active->options));
  PetscFunctionReturn(0);
}

PetscErrorCode destroy_preconditioner(Backend* backend) {
  PetscFunctionBeginUser;
  PetscCall(PCDestroy(&backend->active.pc));
  PetscCall(PetscFree(backend->active.options));
  PetscFunctionReturn(0);
}

PetscErrorCode apply_preconditioner(Backend* backend, Vec input, Vec output) {
  ActiveSolver* active = &backend->active;
  const bool is_transposed = backend->ksp->transpose_solve && !active->traits.is_symmetric;
  PetscInt lock_count = 0;
  PetscFunctionBeginUser;
  if (active->pc == backend->ksp->pc)
    PetscFunctionReturn(apply_application_pc(backend, input, output));
  if (is_transposed && !active->traits.has_transpose) active->has_failed = true;
  if (!active->has_failed) {
    PetscCall(VecLockGet(input, &lock_count));
    PetscCall(begin_error_suppression(backend));
    if ((is_transposed ? PCApplyTranspose : PCApply)(active->pc, input, output))
      active->has_failed = true;
    PetscCall(end_error_suppression(backend));
    PetscCall(restore_locks(input, lock_count));
    PetscCall(raise_noncollective_error(backend));
  }
  if (active->has_failed) PetscCall(VecSet(output, 0));
  PetscFunctionReturn(0);
}

PetscErrorCode check_preconditioner(Backend* backend, PetscBool* succeeded) {
  PCFailedReason failed_reason = PC_NOERROR;
  PetscFunctionBeginUser;
  PetscCall(PCGetFailedReason(backend->active.pc, &failed_reason));
  *succeeded = backend->active.has_failed || failed_reason ? PETSC_FALSE : PETSC_TRUE;
  PetscFunctionReturn(0);
}

#include "pc/type.h"

#include <petsc/private/pcimpl.h>
#include <solver_advisor/petsc.h>

#include "backend/krylov.h"
#include "backend/operators.h"
#include "ksp/pc_forwarding.h"
#include "pc/snapshot.h"

/* A solve to this tolerance has direct-solver accuracy, and is a linear operator for any outer
 * method. The solve also ends when its residual is rounding error. */
static constexpr PetscReal kDirectTolerance = 1e-12;

/* If rounding errors leave a larger residual, the matrix is nearly singular. Each iteration or
 * refinement then perturbs the solution differently, which gives an eigensolver spurious values. */
static constexpr PetscReal kMaxRoundingResidual = 1e-9;
/* A factorisation with this tolerance is only refined if it has failed. */
static constexpr PetscReal kUnrefinedTolerance = 0.1;

typedef struct {
  KSP ksp;
  Mat snapshot;
  MatrixState copied_state;
  /* True once a fixed factorisation has replaced the advice. */
  bool is_factorised;
  PetscReal rtol;
  /* True while the outer method needs a preconditioner that is a fixed linear operator. */
  bool must_be_linear;
} AdvisorPc;

static AdvisorPc* get_advisor_pc(PC pc) { return pc->data; }

/* With this prefix, the candidates do not read the options that were meant for a factorisation. */
static PetscErrorCode set_inner_prefix(PC pc) {
  KSP ksp = get_advisor_pc(pc)->ksp;
  PetscFunctionBeginUser;
  PetscCall(KSPSetOptionsPrefix(ksp, ((PetscObject)pc)->prefix));
  PetscCall(KSPAppendOptionsPrefix(ksp, PC_ADVISOR_PREFIX));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_from_options(PC pc, OptionItems PetscOptionsObject) {
  AdvisorPc* advisor = get_advisor_pc(pc);
  MPI_Comm comm = PetscObjectComm((PetscObject)pc);
  PetscFunctionBeginUser;
  PetscOptionsHeadBegin(PetscOptionsObject, "PC advisor options");
  PetscCall(PetscOptionsReal("-pc_advisor_rtol", "The relative residual tolerance of each solve",
                             "PCADVISOR", advisor->rtol, &advisor->rtol, nullptr));
  PetscOptionsHeadEnd();
  PetscCheck(advisor->rtol >= 0 && advisor->rtol < 1, comm, PETSC_ERR_ARG_OUTOFRANGE,
             "-pc_advisor_rtol must be at least 0 and below 1, but is %g", (double)advisor->rtol);
  /* The -advisor_* options have the prefix of the PC. */
  PetscCall(KSPSetOptionsPrefix(advisor->ksp, ((PetscObject)pc)->prefix));
  PetscCall(read_ksp_type_options(advisor->ksp));
  PetscCall(set_inner_prefix(pc));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_pc(PC pc) {
  AdvisorPc* advisor = get_advisor_pc(pc);
  KSP ksp = advisor->ksp;
  int changes = 0;
  PetscFunctionBeginUser;
  PetscCheck(!get_advisor(ksp)->is_report_only, PetscObjectComm((PetscObject)pc), PETSC_ERR_SUP,
             "-advisor_report_only needs the program's own PC, so remove -pc_type advisor");
  pc->failedreason = PC_NOERROR;
  PetscCall(set_inner_prefix(pc));
  PetscCall(PCSetDM(ksp->pc, pc->dm));
  PetscCall(detect_matrix_changes(PetscObjectComm((PetscObject)pc), pc->pmat,
                                  &advisor->copied_state, &changes));
  PetscCall(update_snapshot(pc->pmat, !(changes & SOLVER_ADVISOR_NEW_PATTERN), &advisor->snapshot));
  PetscCall(KSPSetOperators(ksp, advisor->snapshot, advisor->snapshot));
  PetscFunctionReturn(0);
}

static PetscErrorCode inspect_outer_method(PC pc, KSP outer, Vec /*b*/, Vec /*x*/) {
  PetscBool is_flexible = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)outer, &is_flexible, KSPPREONLY, KSPRICHARDSON,
                                      KSPFGMRES, KSPFCG, KSPGCR, KSPFBCGS, KSPFBCGSR, KSPPIPEFGMRES,
                                      KSPPIPEFCG, KSPPIPEGCR, ""));
  get_advisor_pc(pc)->must_be_linear = !is_flexible;
  /* A failure is due to one right-hand side, unlike a zero pivot. */
  if (pc->failedreason && outer->reason == KSP_DIVERGED_PC_FAILED)
    outer->reason = KSP_CONVERGED_ITERATING;
  pc->failedreason = PC_NOERROR;
  PetscFunctionReturn(0);
}

typedef PetscErrorCode (*SolveFunction)(KSP, Vec, Vec);

/* Returns NULL if the user's options or this PETSc build allow no such fallback. */
static const char* select_factorisation(KSP ksp) {
  const BackendSettings* settings = &get_backend(ksp)->settings;
  PetscMPIInt rank_count = 0;
  if (settings->pinned_config_id || settings->excluded_ids || settings->advice.restricts_candidates)
    return nullptr;
  if (PetscDefined(HAVE_MUMPS)) return "mumps-lu";
  MPI_Comm_size(PetscObjectComm((PetscObject)ksp), &rank_count);
  return rank_count == 1 ? "lu-nd" : nullptr;
}

static PetscErrorCode needs_factorisation(KSP ksp, Vec b, PetscBool* result) {
  const solver_advisor_outcome outcome = get_backend(ksp)->solve.outcome;
  Mat matrix = nullptr;
  PetscReal b_norm = 0;
  PetscFunctionBeginUser;
  *result = PETSC_FALSE;
  if (outcome != SOLVER_ADVISOR_OUT_OF_REACH && outcome != SOLVER_ADVISOR_UNSOLVED)
    PetscFunctionReturn(0);
  PetscCall(VecNorm(b, NORM_2, &b_norm));
  PetscCall(KSPGetOperators(ksp, nullptr, &matrix));
  if (ksp->rnorm > kMaxRoundingResidual * b_norm) PetscCall(is_sparse(matrix, result));
  PetscFunctionReturn(0);
}

/* Verifies an unrefined solution by its normwise backward error. */
static PetscErrorCode verify_backward_error(KSP ksp, Vec x) {
  const Backend* backend = get_backend(ksp);
  PetscReal matrix_norm = 0;
  PetscReal x_norm = 0;
  PetscFunctionBeginUser;
  PetscCall(
      MatNorm(backend->aij_copy ? backend->aij_copy : ksp->pc->pmat, NORM_INFINITY, &matrix_norm));
  PetscCall(VecNorm(x, NORM_2, &x_norm));
  if (backend->solve.outcome != SOLVER_ADVISOR_LEAST_SQUARES &&
      ksp->rnorm > kMaxRoundingResidual * matrix_norm * x_norm)
    ksp->reason = KSP_DIVERGED_BREAKDOWN;
  PetscFunctionReturn(0);
}

static PetscErrorCode solve_inner_system(PC pc, SolveFunction solve, Vec b, Vec x) {
  AdvisorPc* advisor = get_advisor_pc(pc);
  KSP ksp = advisor->ksp;
  BackendSettings* settings = &get_backend(ksp)->settings;
  const char* factorisation_id = select_factorisation(ksp);
  PetscBool is_nearly_singular = PETSC_FALSE;
  PetscReal rtol =
      advisor->must_be_linear ? PetscMin(advisor->rtol, kDirectTolerance) : advisor->rtol;
  PetscFunctionBeginUser;
  if (advisor->is_factorised) {
    rtol = kUnrefinedTolerance;
    settings->projects_guess = PETSC_FALSE;
  }
  /* A factorisation has no absolute tolerance. */
  PetscCall(KSPSetTolerances(ksp, rtol, 0, ksp->divtol, ksp->max_it));
  PetscCall(solve(ksp, b, x));
  if (advisor->is_factorised) PetscFunctionReturn(verify_backward_error(ksp, x));
  if (factorisation_id) PetscCall(needs_factorisation(ksp, b, &is_nearly_singular));
  if (!is_nearly_singular) PetscFunctionReturn(0);
  PetscCall(reset_solvers(ksp));
  PetscCall(PetscStrallocpy(factorisation_id, &settings->pinned_config_id));
  advisor->is_factorised = true;
  PetscCall(solve_inner_system(pc, solve, b, x));
  PetscFunctionReturn(0);
}

static PetscErrorCode solve_to_tolerance(PC pc, SolveFunction solve, Vec b, Vec x) {
  const AdvisorPc* advisor = get_advisor_pc(pc);
  KSP ksp = advisor->ksp;
  PetscFunctionBeginUser;
  PetscCall(share_null_spaces(pc->pmat, pc->mat, advisor->snapshot));
  PetscCall(solve_inner_system(pc, solve, b, x));
  if (ksp->reason > 0) PetscFunctionReturn(0);
  PetscCheck(!pc->erroriffailure, PetscObjectComm((PetscObject)pc), PETSC_ERR_NOT_CONVERGED,
             "-pc_type advisor failed with %s. -advisor_log shows the cause",
             KSPConvergedReasons[ksp->reason]);
  pc->failedreason = ksp->pc->failedreason ? ksp->pc->failedreason : PC_SUBPC_ERROR;
  /* The outer method detects a failed preconditioner by these values. */
  PetscScalar* values = nullptr;
  PetscInt row_count = 0;
  PetscCall(VecGetLocalSize(x, &row_count));
  PetscCall(VecGetArray(x, &values));
  for (PetscInt row = 0; row < row_count; ++row) values[row] = INFINITY;
  PetscCall(VecRestoreArray(x, &values));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_pc(PC pc, Vec input, Vec output) {
  return solve_to_tolerance(pc, KSPSolve, input, output);
}

static PetscErrorCode apply_transposed_pc(PC pc, Vec input, Vec output) {
  return solve_to_tolerance(pc, KSPSolveTranspose, input, output);
}

static PetscErrorCode reject_factor_query(PC pc, Mat* /*factor*/) {
  SETERRQ(PetscObjectComm((PetscObject)pc), PETSC_ERR_SUP,
          "-pc_type advisor has no factor matrix, because it may select an iterative method. For "
          "the inertia or the determinant, use -pc_type cholesky or lu");
}

static PetscErrorCode forward_coordinates(PC pc, PetscInt dimension, PetscInt node_count,
                                          PetscReal* coordinates) {
  return PCSetCoordinates(get_advisor_pc(pc)->ksp->pc, dimension, node_count, coordinates);
}

static PetscErrorCode view_pc(PC pc, PetscViewer viewer) {
  PetscBool is_ascii = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii) PetscFunctionReturn(0);
  PetscCall(PetscViewerASCIIPushTab(viewer));
  PetscCall(KSPView(get_advisor_pc(pc)->ksp, viewer));
  PetscCall(PetscViewerASCIIPopTab(viewer));
  PetscFunctionReturn(0);
}

static PetscErrorCode reset_pc(PC pc) {
  AdvisorPc* advisor = get_advisor_pc(pc);
  PetscFunctionBeginUser;
  PetscCall(KSPReset(advisor->ksp));
  PetscCall(MatDestroy(&advisor->snapshot));
  PetscFunctionReturn(0);
}

static PetscErrorCode destroy_pc(PC pc) {
  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(&get_advisor_pc(pc)->ksp));
  PetscCall(MatDestroy(&get_advisor_pc(pc)->snapshot));
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", nullptr));
  PetscCall(PetscFree(pc->data));
  PetscFunctionReturn(0);
}

PetscErrorCode create_advisor_pc(PC pc) {
  AdvisorPc* advisor = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscNew(&advisor));
  pc->data = advisor;
  advisor->rtol = kDirectTolerance;
  pc->ops->setfromoptions = set_from_options;
  pc->ops->setup = set_up_pc;
  pc->ops->presolve = inspect_outer_method;
  pc->ops->apply = apply_pc;
  pc->ops->applytranspose = apply_transposed_pc;
  pc->ops->getfactoredmatrix = reject_factor_query;
  pc->ops->view = view_pc;
  pc->ops->reset = reset_pc;
  pc->ops->destroy = destroy_pc;
  PetscCall(KSPCreate(PetscObjectComm((PetscObject)pc), &advisor->ksp));
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)advisor->ksp, (PetscObject)pc, 1));
  PetscCall(KSPSetType(advisor->ksp, KSPADVISOR));
  get_backend(advisor->ksp)->is_inside_pc = true;
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", forward_coordinates));
  PetscFunctionReturn(0);
}

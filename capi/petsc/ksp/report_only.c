#include "ksp/report_only.h"

#include "backend/operators.h"
#include "config_tree.h"
#include "ksp/view.h"
#include "registry.h"

typedef struct {
  AdviceSettings advice;
  MatrixState matrix_state;
  int64_t solve_count;
  int64_t matrix_count;
  int64_t iteration_count;
  /* The latest ranking for the sequence; it is NULL except on rank 0. */
  solver_advisor_ranking* ranking;
} SequenceReport;

static PetscErrorCode print_sequence_report(const char* title, void* state) {
  SequenceReport* report = state;
  const char* id = nullptr;
  const char* options = nullptr;
  PetscFunctionBeginUser;
  if (report->ranking && !solver_advisor_ranking_id(report->ranking, 0, &id) &&
      !solver_advisor_ranking_options(report->ranking, 0, &options))
    PetscCall(PetscPrintf(PETSC_COMM_SELF,
                          "solver-advisor's advice for the whole sequence of %s:\n"
                          "  solves: %" PetscInt64_FMT ", matrices: %" PetscInt64_FMT
                          ", iterations: %" PetscInt64_FMT "\n  choice: %s\n  options: %s\n",
                          title, report->solve_count, report->matrix_count, report->iteration_count,
                          id, options));
  solver_advisor_ranking_destroy(report->ranking);
  PetscCall(destroy_advice_settings(&report->advice));
  PetscFunctionReturn(0);
}

static PetscErrorCode get_sequence_report(KSP ksp, SequenceReport** report) {
  static const SharedStateType type = {sizeof(SequenceReport), print_sequence_report};
  char prefix[PETSC_MAX_OPTION_NAME];
  char title[2 * PETSC_MAX_OPTION_NAME];
  Mat matrix = nullptr;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  get_stable_prefix((PetscObject)ksp, prefix);
  PetscCall(PCGetOperators(ksp->pc, nullptr, &matrix));
  PetscCall(MatGetSize(matrix, &row_count, nullptr));
  PetscCall(
      PetscSNPrintf(title, sizeof title, "%sksp with %" PetscInt_FMT " rows", prefix, row_count));
  PetscCall(get_shared_state(&type, title, (void*)report));
  PetscFunctionReturn(0);
}

static PetscErrorCode rank_for_options(Backend* backend, solver_advisor_ranking** ranking) {
  KSP ksp = backend->ksp;
  solver_advisor_request* request = backend->settings.advice.request;
  PetscFunctionBeginUser;
  PetscCall(check_status(PETSC_COMM_SELF,
                         solver_advisor_request_set_prefix(request, get_options_prefix(ksp))));
  if (ksp->rtol > 0 && ksp->rtol < 1)
    PetscCall(
        check_status(PETSC_COMM_SELF, solver_advisor_request_set_tolerance(request, ksp->rtol)));
  PetscCall(rank_candidates(backend, request, ranking));
  PetscFunctionReturn(0);
}

/* Ranks the current matrix for the mean number of solves per matrix, each time that the solve count
 * has doubled. Ranks may have seen different solvers of this prefix, so rank 0 decides. */
static PetscErrorCode record_solve(KSP ksp, void* /*context*/) {
  MPI_Comm comm = PetscObjectComm((PetscObject)ksp);
  SequenceReport* report = nullptr;
  solver_advisor_ranking* ranking = nullptr;
  Mat matrix = nullptr;
  PetscMPIInt rank = 0;
  int changes = 0;
  PetscFunctionBeginUser;
  PetscCall(get_sequence_report(ksp, &report));
  if (!report->advice.request) PetscFunctionReturn(0);
  PetscCall(PCGetOperators(ksp->pc, nullptr, &matrix));
  PetscCall(detect_matrix_changes(comm, matrix, &report->matrix_state, &changes));
  report->solve_count += 1;
  report->matrix_count += changes ? 1 : 0;
  report->iteration_count += ksp->its;
  const int64_t count = report->solve_count;
  int64_t solves_per_matrix =
      count > 1 && (count & (count - 1)) == 0 ? count / PetscMax(report->matrix_count, 1) : 0;
  PetscCallMPI(MPI_Bcast(&solves_per_matrix, 1, MPI_INT64_T, 0, comm));
  if (solves_per_matrix == 0) PetscFunctionReturn(0);
  PetscCall(check_status(comm, solver_advisor_request_set_right_hand_sides(report->advice.request,
                                                                           solves_per_matrix)));
  Backend backend = {.ksp = ksp, .settings.advice = report->advice};
  const PetscErrorCode error = rank_for_options(&backend, &ranking);
  PetscCall(MatDestroy(&backend.aij_copy));
  PetscCall(PetscFree(backend.no_advice_reason));
  PetscCall(error);
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  solver_advisor_ranking_destroy(rank == 0 ? report->ranking : ranking);
  if (rank == 0) report->ranking = ranking;
  PetscFunctionReturn(0);
}

static PetscErrorCode print_advice(Backend* backend) {
  solver_advisor_ranking* ranking = nullptr;
  PetscViewer viewer = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscViewerASCIIGetStdout(get_backend_comm(backend), &viewer));
  PetscCall(rank_for_options(backend, &ranking));
  if (!ranking)
    PetscFunctionReturn(PetscViewerASCIIPrintf(viewer, "solver-advisor has no advice: %s\n",
                                               backend->no_advice_reason));
  PetscCall(PetscViewerASCIIPrintf(viewer, "solver-advisor would have chosen:\n"));
  const PetscErrorCode error = print_recommendation(viewer, ranking, 0);
  solver_advisor_ranking_destroy(ranking);
  PetscFunctionReturn(error);
}

PetscErrorCode begin_report(KSP ksp) {
  Backend* backend = get_backend(ksp);
  SequenceReport* report = nullptr;
  PetscFunctionBeginUser;
  PetscCall(print_advice(backend));
  PetscCall(get_sequence_report(ksp, &report));
  const AdviceSettings previous = report->advice;
  report->advice = backend->settings.advice;
  backend->settings.advice = previous;
  /* PETSc ignores a callback that is already registered. */
  PetscCall(KSPConvergedReasonViewSet(ksp, record_solve, nullptr, nullptr));
  PetscFunctionReturn(0);
}

#include "backend/summary.h"

#include <stdlib.h>
#include <string.h>

#include "config_tree.h"
#include "registry.h"

typedef struct {
  int64_t solve_count;
  int64_t failure_count;
  int64_t iteration_count;
  int64_t setup_count;
  PetscInt max_row_count;
  double total_seconds;
  double advice_seconds;
  double setup_seconds;
  /* These two reproduce the choice, with the plug-in and without it. Either may be NULL. */
  char* pinning_options;
  char* plain_options;
} SolverTotals;

typedef struct {
  bool has_advised_solve;
  bool has_skipped_solver;
} RunSummary;

/* NULL without -advisor_all. */
static RunSummary* run_summary = nullptr;

static PetscErrorCode print_totals(const char* title, void* state) {
  SolverTotals* totals = state;
  PetscFunctionBeginUser;
  PetscCall(PetscPrintf(
      PETSC_COMM_SELF,
      "solver-advisor summary: %s\n"
      "  solves: %" PetscInt64_FMT ", failed: %" PetscInt64_FMT ", setups: %" PetscInt64_FMT
      ", iterations: %" PetscInt64_FMT ", rows: up to %" PetscInt_FMT
      "\n"
      "  seconds: %.3g in total, %.3g for advice, %.3g for setups, %.3g for iterations and "
      "checks\n",
      title, totals->solve_count, totals->failure_count, totals->setup_count,
      totals->iteration_count, totals->max_row_count, totals->total_seconds, totals->advice_seconds,
      totals->setup_seconds,
      totals->total_seconds - totals->advice_seconds - totals->setup_seconds));
  if (totals->pinning_options)
    PetscCall(PetscPrintf(PETSC_COMM_SELF, "  to pin it: %s\n", totals->pinning_options));
  if (totals->plain_options)
    PetscCall(PetscPrintf(PETSC_COMM_SELF, "  without the plug-in: %s\n", totals->plain_options));
  PetscCall(PetscFree(totals->pinning_options));
  PetscCall(PetscFree(totals->plain_options));
  PetscFunctionReturn(0);
}

static PetscErrorCode record_options(const Backend* backend, const char* prefix,
                                     const solver_advisor_config* config, SolverTotals* totals) {
  const char* options = get_config_options(config);
  const char* type_option = backend->is_inside_pc ? "pc_type" : "ksp_type";
  char text[4 * PETSC_MAX_OPTION_NAME];
  PetscFunctionBeginUser;
  /* A new ranking has no variants, so only their options can pin them. */
  const bool is_variant = is_variant_id(get_config_id(config));
  PetscCall(PetscSNPrintf(
      text, sizeof text,
      is_variant ? "-%s%s advisor -%sadvisor_config \" %s\"" : "-%s%s advisor -%sadvisor_config %s",
      prefix, type_option, prefix, is_variant ? options : get_config_id(config)));
  PetscCall(PetscStrallocpy(text, &totals->pinning_options));
  /* A preconditioner with this stem needs a builder. */
  if (strstr(options, "pc_type advisor_")) PetscFunctionReturn(0);
  PetscCall(PetscStrallocpy("", &totals->plain_options));
  PetscCall(append_options(options, prefix, &totals->plain_options));
  if (backend->is_inside_pc && !get_config_traits(config).is_direct)
    PetscCall(append_options("-ksp_rtol 1e-12", prefix, &totals->plain_options));
  memmove(totals->plain_options, totals->plain_options + 1, strlen(totals->plain_options));
  PetscFunctionReturn(0);
}

PetscErrorCode add_to_summary(const Backend* backend, double seconds, bool is_solved) {
  static const SharedStateType type = {sizeof(SolverTotals), print_totals};
  const solver_advisor_config* config = nullptr;
  SolverTotals* totals = nullptr;
  PetscMPIInt rank = 0;
  PetscInt row_count = 0;
  char prefix[PETSC_MAX_OPTION_NAME];
  char title[2 * PETSC_MAX_OPTION_NAME];
  PetscFunctionBeginUser;
  if (run_summary) run_summary->has_advised_solve = true;
  PetscCallMPI(MPI_Comm_rank(get_backend_comm(backend), &rank));
  if (rank != 0) PetscFunctionReturn(0);
  PetscCall(get_active_config(backend, &config));
  const char* method = backend->replaces_pc ? "no candidate" : "the application's preconditioner";
  get_stable_prefix((PetscObject)backend->ksp, prefix);
  const bool has_address = strcmp(prefix, get_options_prefix(backend->ksp)) != 0;
  if (backend->is_inside_pc) prefix[strlen(prefix) - strlen(PC_ADVISOR_PREFIX)] = '\0';
  PetscCall(PetscSNPrintf(title, sizeof title, "%s%s with %s", prefix,
                          backend->is_inside_pc ? "pc" : "ksp",
                          config ? get_config_id(config) : method));
  PetscCall(get_shared_state(&type, title, (void*)&totals));
  /* A prefix with an address is not valid in the next run. */
  if (has_address) *prefix = '\0';
  if (config && !backend->pinned_config && !totals->pinning_options)
    PetscCall(record_options(backend, prefix, config, totals));
  PetscCall(VecGetSize(backend->ksp->vec_sol, &row_count));
  totals->solve_count += 1;
  totals->failure_count += is_solved ? 0 : 1;
  totals->iteration_count += backend->ksp->its;
  totals->setup_count += backend->solve.setup_count;
  totals->max_row_count = PetscMax(totals->max_row_count, row_count);
  totals->total_seconds += seconds;
  totals->advice_seconds += backend->solve.advice_seconds;
  totals->setup_seconds += backend->solve.setup_seconds;
  PetscFunctionReturn(0);
}

/* Writes the status that `solver-advisor run` reads. Other hosts have no such file. */
static void write_run_status(const char* status) {
  const char* path = getenv("SOLVER_ADVISOR_RUN_STATUS");
  FILE* file = path ? fopen(path, "r+e") : nullptr;
  if (!file) return;
  fputs(status, file);
  fclose(file);
}

static PetscErrorCode print_run_summary(const char* /*key*/, void* state) {
  const RunSummary* summary = state;
  PetscFunctionBeginUser;
  run_summary = nullptr;
  write_run_status("finalised");
  if (summary->has_advised_solve) PetscFunctionReturn(0);
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "solver-advisor: no solver was advised%s.\n",
                        summary->has_skipped_solver
                            ? ""
                            : ", because the program has not used a KSP of a general-purpose type "
                              "such as gmres, cg or preonly"));
  PetscFunctionReturn(0);
}

PetscErrorCode begin_run_summary(void) {
  static const SharedStateType type = {sizeof(RunSummary), print_run_summary};
  write_run_status("loaded");
  return get_shared_state(&type, "", (void*)&run_summary);
}

bool is_run_summarised(void) { return run_summary != nullptr; }

static PetscErrorCode print_skipped_solver(const char* text, void* /*state*/) {
  return PetscPrintf(PETSC_COMM_SELF, "solver-advisor: %s.\n", text);
}

PetscErrorCode report_skipped_solver(PetscObject solver, const char* reason) {
  static const SharedStateType type = {1, print_skipped_solver};
  char prefix[PETSC_MAX_OPTION_NAME];
  char text[4 * PETSC_MAX_OPTION_NAME];
  void* state = nullptr;
  PetscMPIInt rank = 0;
  PetscFunctionBeginUser;
  if (!run_summary) PetscFunctionReturn(0);
  run_summary->has_skipped_solver = true;
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm(solver), &rank));
  if (rank != 0) PetscFunctionReturn(0);
  get_stable_prefix(solver, prefix);
  PetscCall(PetscSNPrintf(text, sizeof text, "%sksp runs the program's solver, because %s", prefix,
                          reason));
  PetscCall(get_shared_state(&type, text, (void*)&state));
  PetscFunctionReturn(0);
}

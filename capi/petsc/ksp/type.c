#include "ksp/type.h"

#include <petsc/private/pcimpl.h>
#include <solver_advisor/petsc.h>

#include "backend/backend.h"
#include "backend/krylov.h"
#include "backend/summary.h"
#include "blocks/attachments.h"
#include "config_tree.h"
#include "ksp/interception.h"
#include "ksp/pc_forwarding.h"
#include "ksp/pc_ownership.h"
#include "ksp/queries.h"
#include "ksp/report_only.h"
#include "ksp/solve.h"
#include "ksp/view.h"
#include "matrices.h"

static PetscErrorCode read_string_option(OptionItems PetscOptionsObject, const char* name,
                                         const char* help, char** value) {
  char text[PETSC_MAX_PATH_LEN];
  PetscBool is_set = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscOptionsString(name, help, "KSPADVISOR", *value ? *value : "", text, sizeof text,
                               &is_set));
  if (!is_set) PetscFunctionReturn(0);
  PetscCheck(*text, PetscOptionsObject->comm, PETSC_ERR_ARG_WRONG, "%s needs a value", name);
  PetscCall(PetscFree(*value));
  PetscCall(PetscStrallocpy(text, value));
  PetscFunctionReturn(0);
}

static PetscErrorCode read_capture_options(KSP ksp, OptionItems PetscOptionsObject) {
  char* directory = nullptr;
  PetscReal max_bytes = 0;
  PetscFunctionBeginUser;
  PetscCall(PetscOptionsReal("-advisor_capture_bytes",
                             "The maximum total size of the captured systems", "KSPADVISOR", 1e9,
                             &max_bytes, nullptr));
  PetscCall(read_string_option(
      PetscOptionsObject, "-advisor_capture",
      "Save sample systems in this directory, for `solver-advisor collect`", &directory));
  const PetscErrorCode error =
      directory ? solver_advisor_petsc_capture(ksp, directory, max_bytes) : 0;
  PetscCall(PetscFree(directory));
  PetscFunctionReturn(error);
}

static PetscErrorCode set_from_options(KSP ksp, OptionItems PetscOptionsObject) {
  AdvisorKsp* advisor = get_advisor(ksp);
  BackendSettings* settings = &advisor->backend.settings;
  PetscFunctionBeginUser;
  PetscOptionsHeadBegin(PetscOptionsObject, "KSP advisor options");
  PetscCall(PetscOptionsBool("-advisor_report_only",
                             "Run the application's solver, and print the advice", "KSPADVISOR",
                             advisor->is_report_only, &advisor->is_report_only, nullptr));
  PetscCall(
      PetscOptionsBool("-advisor_reuse",
                       "Reuse a preconditioner for new values while that is estimated to be faster",
                       "KSPADVISOR", settings->allows_reuse, &settings->allows_reuse, nullptr));
  PetscCall(PetscOptionsBool("-advisor_learn",
                             "Decide by measured times, and try other candidates and parameters",
                             "KSPADVISOR", settings->is_learning, &settings->is_learning, nullptr));
  PetscCall(PetscOptionsReal("-advisor_trial_fraction",
                             "The fraction of the time that the trials of -advisor_learn may lose",
                             "KSPADVISOR", settings->trial_fraction, &settings->trial_fraction,
                             nullptr));
  PetscCall(PetscOptionsBool("-advisor_guess", "Project initial guesses on earlier solutions",
                             "KSPADVISOR", settings->projects_guess, &settings->projects_guess,
                             nullptr));
  PetscCall(PetscOptionsBool(
      "-advisor_process_cache", "Share observations with the other solvers of this process",
      "KSPADVISOR", settings->uses_process_cache, &settings->uses_process_cache, nullptr));
  PetscCall(read_string_option(
      PetscOptionsObject, "-advisor_cache",
      "Start from the observations in this file, and update it with -advisor_learn",
      &settings->cache_path));
  PetscCall(PetscOptionsBool("-advisor_summary", "Print the choices and their times at exit",
                             "KSPADVISOR", settings->prints_summary, &settings->prints_summary,
                             nullptr));
  PetscCall(read_string_option(PetscOptionsObject, "-advisor_config",
                               "The id of the only configuration to run",
                               &settings->pinned_config_id));
  PetscCall(read_string_option(PetscOptionsObject, "-advisor_exclude",
                               "The ids of candidates to exclude, separated by commas",
                               &settings->excluded_ids));
  PetscCall(read_string_option(PetscOptionsObject, "-advisor_log",
                               "Write each decision and its reason to this file",
                               &settings->log_path));
  PetscCall(read_string_option(PetscOptionsObject, "-advisor_replay",
                               "Replay the decisions of this log", &settings->replay_path));
  PetscCall(read_capture_options(ksp, PetscOptionsObject));
  PetscCall(read_advice_settings(PetscOptionsObject, &settings->advice));
  if (settings->pinned_config_id && !is_generated_id(settings->pinned_config_id)) {
    solver_advisor_config* config = nullptr;
    PetscCall(check_status(PetscOptionsObject->comm,
                           solver_advisor_config_parse(settings->pinned_config_id, &config)));
    solver_advisor_config_destroy(config);
  }
  if (settings->excluded_ids)
    PetscCall(check_status(
        PetscOptionsObject->comm,
        solver_advisor_model_check_candidate_ids(settings->advice.model, settings->excluded_ids)));
  PetscOptionsHeadEnd();
  PetscCall(accept_attachments(ksp));
  PetscFunctionReturn(0);
}

/* Restores the type that the KSP would have had without -ksp_type advisor. */
static PetscErrorCode restore_ksp_type(KSP ksp) {
  const char* original_type = get_advisor(ksp)->original_ksp_type;
  char method[256];
  KSPNormType norm = KSP_NORM_DEFAULT;
  PetscFunctionBeginUser;
  if (!original_type) original_type = ksp->normtype == KSP_NORM_NATURAL ? KSPCG : KSPGMRES;
  PetscCall(PetscStrncpy(method, original_type, sizeof method));
  PetscCall(PetscInfo(ksp, "Reverting from advisor to KSP type %s\n", method));
  PetscCall(KSPSetType(ksp, method));
  cancel_interception(ksp);
  PetscCall(read_ksp_type_options(ksp));
  /* This call resolves the default norm type and preconditioning side. */
  PetscCall(KSPGetNormType(ksp, &norm));
  PetscTryTypeMethod(ksp, setup);
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_advisor(KSP ksp) {
  const PetscBool is_report_only = get_advisor(ksp)->is_report_only;
  PetscBool is_deferred = PETSC_FALSE;
  PetscBool has_advisor_pc = PETSC_FALSE;
  PetscFunctionBeginUser;
  if (is_report_only) PetscCall(begin_report(ksp));
  PetscCall(PetscObjectTypeCompare((PetscObject)ksp->pc, PCADVISOR, &has_advisor_pc));
  /* Any other PC with a pre-solve transforms the system, so the residual cannot be verified. */
  if (is_report_only || ksp->normtype != KSP_NORM_UNPRECONDITIONED ||
      (ksp->pc->ops->presolve && !has_advisor_pc)) {
    PetscCall(report_skipped_solver(
        (PetscObject)ksp, is_report_only
                              ? "-advisor_report_only is set"
                              : "the program's norm type or preconditioner prevents verification"));
    PetscFunctionReturn(restore_ksp_type(ksp));
  }
  PetscCall(defer_pc_replacement(ksp, &is_deferred));
  if (!is_deferred) PetscCall(replace_default_pc(ksp));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_restart(KSP ksp, PetscInt restart) {
  Backend* backend = get_backend(ksp);
  backend->settings.gmres_restart = restart;
  return backend->active.krylov ? KSPGMRESSetRestart(backend->active.krylov, restart) : 0;
}

static PetscErrorCode destroy_advisor(KSP ksp) {
  AdvisorKsp* advisor = get_advisor(ksp);
  PetscFunctionBeginUser;
  PetscCall(reset_solvers(ksp));
  PetscCall(restore_pc(ksp));
  PetscCall(finalise_backend(&advisor->backend));
  PetscCall(PetscObjectComposeFunction((PetscObject)ksp, "KSPGMRESSetRestart_C", nullptr));
  PetscCall(PetscObjectComposeFunction((PetscObject)ksp, SOLVE_REPORT_METHOD, nullptr));
  PetscCall(PetscFree(advisor->original_ksp_type));
  PetscCall(PetscFree(ksp->data));
  PetscFunctionReturn(0);
}

PetscErrorCode create_advisor(KSP ksp) {
  AdvisorKsp* advisor = nullptr;
  PetscFunctionBeginUser;
  PetscCall(require_real_doubles(PetscObjectComm((PetscObject)ksp)));
  PetscCall(PetscNew(&advisor));
  ksp->data = advisor;
  ksp->ops->setfromoptions = set_from_options;
  ksp->ops->setup = set_up_advisor;
  ksp->ops->solve = solve_system;
  ksp->ops->buildsolution = build_solution;
  ksp->ops->matsolve = solve_columns;
  ksp->ops->computeextremesingularvalues = compute_singular_values;
  ksp->ops->computeeigenvalues = compute_eigenvalues;
  ksp->ops->view = view_advisor;
  ksp->ops->reset = reset_solvers;
  ksp->ops->destroy = destroy_advisor;
  PetscCall(PetscObjectComposeFunction((PetscObject)ksp, "KSPGMRESSetRestart_C", set_restart));
  PetscCall(PetscObjectComposeFunction((PetscObject)ksp, SOLVE_REPORT_METHOD, describe_last_solve));
  PetscCall(PetscStrallocpy(((PetscObject)ksp)->type_name, &advisor->original_ksp_type));
  PetscCall(initialise_backend(ksp, &advisor->backend));
  advisor->backend.settings.prints_summary = is_run_summarised() ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(accept_attachments(ksp));
  /* The unpreconditioned norm has priority. With another norm, the set-up restores the original
   * type. */
  for (int side = PC_LEFT; side <= PC_SYMMETRIC; ++side) {
    for (int norm = KSP_NORM_NONE; norm <= KSP_NORM_NATURAL; ++norm)
      PetscCall(
          KSPSetSupportedNorm(ksp, (KSPNormType)norm, (PCSide)side,
                              (norm == KSP_NORM_UNPRECONDITIONED ? 3 : 1) + (side == PC_RIGHT)));
  }
  PetscFunctionReturn(0);
}

void set_backend_observer(KSP ksp, BackendObserver observer) {
  get_backend(ksp)->observer = observer;
}

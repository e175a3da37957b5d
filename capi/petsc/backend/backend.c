#include "backend/backend.h"

#include <ctype.h>
#include <string.h>

#include "backend/decision_log.h"
#include "backend/krylov.h"
#include "backend/operators.h"
#include "backend/preconditioner.h"
#include "backend/tuning_cache.h"
#include "backend/vectors.h"
#include "config_tree.h"
#include "registry.h"
#include "runtime.h"

/* Converts a result to a return code of solver_advisor_host, and defers an error to the end of the
 * solve. `succeeded` may be NULL. */
static int to_callback_code(Backend* backend, PetscErrorCode error, const PetscBool* succeeded) {
  if (error) {
    backend->solve.deferred_error = error;
    return -1;
  }
  return succeeded && !*succeeded ? SOLVER_ADVISOR_CANNOT : SOLVER_ADVISOR_DONE;
}

static int run_on_arrays(Backend* backend, PetscErrorCode (*operation)(Backend*, PetscBool*),
                         const double* input, double* output) {
  PetscBool succeeded = PETSC_TRUE;
  PetscErrorCode error = attach_arrays(backend, input, output);
  if (error) return to_callback_code(backend, error, nullptr);
  error = operation(backend, &succeeded);
  const PetscErrorCode detach_error = detach_arrays(backend, output);
  return to_callback_code(backend, error ? error : detach_error, &succeeded);
}

static PetscErrorCode apply_operator(Backend* backend, PetscBool* /*succeeded*/) {
  return apply_application_operator(backend, backend->vectors.input, backend->vectors.output);
}

static PetscErrorCode project_output(Backend* backend, PetscBool* /*succeeded*/) {
  return remove_null_space(backend, backend->vectors.output);
}

static PetscErrorCode set_up_candidate(Backend* backend, const solver_advisor_ranking* ranking,
                                       int64_t position, PetscBool* succeeded) {
  const solver_advisor_config* config = backend->pinned_config;
  PetscFunctionBeginUser;
  if (ranking) PetscCall(get_ranked_config(ranking, position, &config));
  PetscCall(set_up_active_solver(backend, config, succeeded));
  PetscFunctionReturn(0);
}

/* The user's options override a configuration's, so a variant might not run as its id says. */
static PetscErrorCode has_user_parameter(const Backend* backend,
                                         const solver_advisor_config* config, PetscBool* result) {
  char prefix[PETSC_MAX_OPTION_NAME];
  char** words = nullptr;
  int word_count = 0;
  PetscFunctionBeginUser;
  PetscCall(get_config_prefix(backend, prefix));
  PetscCall(PetscOptionsHasName(nullptr, prefix, "-pc_hypre_boomeramg_relax_type_all", result));
  if (backend->settings.gmres_restart > 0 && strstr(get_config_id(config), ":restart="))
    *result = PETSC_TRUE;
  PetscCall(PetscStrToArray(get_config_options(config), ' ', &word_count, &words));
  /* The first two words are -ksp_type and its value. */
  for (int index = 2; index < word_count && !*result; ++index) {
    if (words[index][0] == '-' && isalpha(words[index][1]))
      PetscCall(PetscOptionsHasName(nullptr, prefix, words[index], result));
  }
  PetscCall(PetscStrToArrayDestroy(word_count, words));
  PetscFunctionReturn(0);
}

static PetscErrorCode is_candidate_available(Backend* backend,
                                             const solver_advisor_ranking* ranking,
                                             int64_t position, PetscBool* is_available) {
  static const char* const package_options[] = {"-pc_factor_mat_solver_type", "-pc_hypre_type",
                                                nullptr};
  const char* excluded_ids = backend->settings.excluded_ids;
  const char* prefix = ((PetscObject)backend->ksp)->prefix;
  const solver_advisor_config* config = nullptr;
  PetscBool is_excluded = PETSC_FALSE;
  PetscBool is_package_requested = PETSC_FALSE;
  PetscFunctionBeginUser;
  *is_available = PETSC_FALSE;
  PetscCall(get_ranked_config(ranking, position, &config));
  const ConfigTraits traits = get_config_traits(config);
  if (backend->pinned_generated_id) {
    PetscCall(PetscStrcasecmp(get_config_id(config), backend->pinned_generated_id, is_available));
    PetscFunctionReturn(0);
  }
  if (excluded_ids)
    PetscCall(PetscStrInList(get_config_id(config), excluded_ids, ',', &is_excluded));
  if (!is_excluded && is_variant_id(get_config_id(config)))
    PetscCall(has_user_parameter(backend, config, &is_excluded));
  /* Serial SuperLU exits or crashes on some singular matrices, so the user must request it. */
  if (traits.uses_serial_superlu && reads_pc_options(backend))
    PetscCall(PetscOptionsHasName(nullptr, prefix, package_options[0], &is_package_requested));
  if (is_excluded || (traits.uses_serial_superlu && !is_package_requested) ||
      (backend->ksp->transpose_solve && !traits.is_symmetric && !traits.has_transpose) ||
      (traits.uses_dense_blas && !can_use_dense_blas()))
    PetscFunctionReturn(0);
  *is_available = PETSC_TRUE;
  if (reads_pc_options(backend))
    PetscCall(matches_user_options(ranking, position, traits.has_factor_package, prefix,
                                   package_options, is_available));
  PetscFunctionReturn(0);
}

static PetscErrorCode require_pinned_candidate(Backend* backend,
                                               const solver_advisor_ranking* ranking) {
  PetscBool is_ranked = PETSC_FALSE;
  int64_t count = 0;
  PetscFunctionBeginUser;
  if (ranking)
    PetscCall(check_status(PETSC_COMM_SELF, solver_advisor_ranking_count(ranking, &count)));
  for (int64_t position = 0; position < count && !is_ranked; ++position)
    PetscCall(is_candidate_available(backend, ranking, position, &is_ranked));
  PetscCheck(is_ranked, get_backend_comm(backend), PETSC_ERR_ARG_WRONG,
             "-advisor_config %s does not apply to this matrix, or is not an id. Without that "
             "option, -advisor_summary shows the options that pin the choice",
             backend->pinned_generated_id);
  PetscFunctionReturn(0);
}

/* Calls the application's monitors once per iteration, and its convergence test every time. */
static PetscErrorCode run_application_test(Backend* backend, PetscInt iteration,
                                           PetscReal residual_norm) {
  KSP ksp = backend->ksp;
  SolveState* solve = &backend->solve;
  PetscBool is_direct = PETSC_FALSE;
  PetscFunctionBeginUser;
  ksp->its = iteration;
  ksp->rnorm = residual_norm;
  if (iteration > solve->last_monitored_iteration) {
    solve->last_monitored_iteration = iteration;
    PetscCall(KSPLogResidualHistory(ksp, residual_norm));
    PetscCall(KSPMonitor(ksp, iteration, residual_norm));
  }
  solve->test_reason = KSP_CONVERGED_ITERATING;
  PetscCall((*ksp->converged)(ksp, iteration, residual_norm, &solve->test_reason, ksp->cnvP));
  /* An application that has chosen a factorisation expects it to be applied even if |b| < atol. */
  if (iteration == 0 && residual_norm > 0 && solve->test_reason == KSP_CONVERGED_ATOL &&
      ksp->guess_zero)
    PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp->pc, &is_direct, PCLU, PCCHOLESKY, ""));
  if (is_direct) solve->test_reason = KSP_CONVERGED_ITERATING;
  PetscFunctionReturn(0);
}

/* The handle_* functions implement the members of solver_advisor_host. */

static int handle_multiply(void* backend, const double* x, double* y) {
  return run_on_arrays(backend, apply_operator, x, y);
}

static int handle_precondition(void* backend, const double* residual, double* correction) {
  return run_on_arrays(backend, apply_active_pc, residual, correction);
}

static int handle_iterate(void* backend, solver_advisor_guard* /*guard*/, const double* residual,
                          double* correction) {
  return run_on_arrays(backend, run_krylov_method, residual, correction);
}

static int handle_set_up(void* backend, const solver_advisor_ranking* ranking, int64_t position) {
  PetscBool succeeded = PETSC_FALSE;
  return to_callback_code(backend, set_up_candidate(backend, ranking, position, &succeeded),
                          &succeeded);
}

static int handle_refresh(void* backend) {
  PetscBool succeeded = PETSC_FALSE;
  return to_callback_code(backend, refresh_active_solver(backend, &succeeded), &succeeded);
}

static int handle_release(void* backend) {
  return to_callback_code(backend, release_active_solver(backend), nullptr);
}

static int handle_advise(void* context, const solver_advisor_request* request,
                         solver_advisor_ranking** ranking) {
  Backend* backend = context;
  const double start_time = MPI_Wtime();
  PetscErrorCode error = rank_candidates(backend, request, ranking);
  if (!error && backend->pinned_generated_id) error = require_pinned_candidate(backend, *ranking);
  backend->solve.advice_seconds += MPI_Wtime() - start_time;
  return to_callback_code(backend, error, nullptr);
}

static int handle_get_no_advice_reason(void* context, const char** reason) {
  Backend* backend = context;
  if (!backend->no_advice_reason && to_callback_code(backend, check_matrix_type(backend), nullptr))
    return -1;
  *reason = backend->no_advice_reason;
  return *reason ? SOLVER_ADVISOR_DONE : SOLVER_ADVISOR_CANNOT;
}

static int handle_offers(void* backend, const solver_advisor_ranking* ranking, int64_t position) {
  PetscBool is_available = PETSC_FALSE;
  return to_callback_code(
      backend, is_candidate_available(backend, ranking, position, &is_available), &is_available);
}

static int handle_row_norms(void* backend, double* norms) {
  PetscBool is_available = PETSC_FALSE;
  return to_callback_code(backend, compute_row_norms(backend, norms, &is_available), &is_available);
}

static int handle_diagonal(void* backend, double* diagonal) {
  PetscBool is_available = PETSC_FALSE;
  return to_callback_code(backend, extract_diagonal(backend, diagonal, &is_available),
                          &is_available);
}

static int handle_visit_matrix(void* backend, solver_advisor_matrix_visitor visitor,
                               void* argument) {
  PetscBool is_available = PETSC_FALSE;
  return to_callback_code(backend,
                          visit_preconditioning_matrix(backend, visitor, argument, &is_available),
                          &is_available);
}

static int handle_remove_null_space(void* backend, int is_query, double* vector) {
  MatNullSpace null_space = nullptr;
  if (to_callback_code(backend, get_null_space(backend, &null_space), nullptr)) return -1;
  if (!null_space) return SOLVER_ADVISOR_CANNOT;
  return is_query ? SOLVER_ADVISOR_DONE : run_on_arrays(backend, project_output, vector, vector);
}

static int handle_test(void* context, int64_t iteration, double residual_norm,
                       const double* correction) {
  Backend* backend = context;
  backend->solve.correction = correction;
  if (to_callback_code(backend, run_application_test(backend, (PetscInt)iteration, residual_norm),
                       nullptr))
    return -1;
  switch (backend->solve.test_reason) {
    case KSP_CONVERGED_ITERATING:
      return SOLVER_ADVISOR_GO_ON;
    case KSP_DIVERGED_DTOL:
    case KSP_DIVERGED_NANORINF:
      return SOLVER_ADVISOR_DIVERGING;
    /* These two reasons do not imply a small residual. */
    case KSP_CONVERGED_ITS:
    case KSP_CONVERGED_STEP_LENGTH:
      return SOLVER_ADVISOR_STOP;
    default:
      return backend->solve.test_reason > 0 ? SOLVER_ADVISOR_GOOD_ENOUGH : SOLVER_ADVISOR_STOP;
  }
}

static int handle_note(void* backend, const char* line) {
  return to_callback_code(backend, write_log_line(backend, line), nullptr);
}

static PetscErrorCode pin_config(Backend* backend) {
  const char* id = backend->settings.pinned_config_id;
  MPI_Comm comm = get_backend_comm(backend);
  PetscFunctionBeginUser;
  if (!id) PetscFunctionReturn(0);
  if (is_generated_id(id)) PetscFunctionReturn(PetscStrallocpy(id, &backend->pinned_generated_id));
  PetscCall(check_status(comm, solver_advisor_config_parse(id, &backend->pinned_config)));
  const solver_advisor_config* config = backend->pinned_config;
  PetscCall(check_status(
      comm, solver_advisor_guard_pin_config(backend->adaptive_solver, get_config_id(config),
                                            get_config_traits(config).is_direct)));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_adaptive_solver(Backend* backend) {
  const BackendSettings* settings = &backend->settings;
  MPI_Comm comm = get_backend_comm(backend);
  solver_advisor_request* request = settings->advice.request;
  solver_advisor_team team;
  char name[256];
  char prefix[PETSC_MAX_OPTION_NAME];
  char config_prefix[PETSC_MAX_OPTION_NAME];
  int solver_number = 1;
  PetscFunctionBeginUser;
  get_stable_prefix((PetscObject)backend->ksp, prefix);
  if (settings->log_path || settings->replay_path)
    PetscCall(assign_solver_number(comm, prefix, &solver_number));
  PetscCall(PetscSNPrintf(name, sizeof name, "%sksp%d", prefix, solver_number));
  PetscCall(make_team((PetscObject)backend->ksp, &team));
  const solver_advisor_host callbacks = {.size = sizeof callbacks,
                                         .context = backend,
                                         .name = name,
                                         .team = &team,
                                         .multiply = handle_multiply,
                                         .set_up = handle_set_up,
                                         .precondition = handle_precondition,
                                         .advise = handle_advise,
                                         .offers = handle_offers,
                                         .row_norms = handle_row_norms,
                                         .refresh = handle_refresh,
                                         .release = handle_release,
                                         .iterate = handle_iterate,
                                         .test = handle_test,
                                         .note = handle_note,
                                         .diagonal = handle_diagonal,
                                         .visit_matrix = handle_visit_matrix,
                                         .remove_null_space = handle_remove_null_space,
                                         .get_no_advice_reason = handle_get_no_advice_reason};
  PetscCall(get_config_prefix(backend, config_prefix));
  PetscCall(check_status(comm, solver_advisor_request_set_prefix(request, config_prefix)));
  /* The adaptive solver copies the request. Report-only mode shares it, and prints plain options.
   */
  PetscCall(check_status(comm, solver_advisor_request_allow_builders(request, 1)));
  const solver_advisor_status status =
      solver_advisor_guard_create(&callbacks, request, &backend->adaptive_solver);
  PetscCall(check_status(comm, solver_advisor_request_allow_builders(request, 0)));
  PetscCall(check_status(comm, status));
  PetscErrorCode error = pin_config(backend);
  if (!error) error = attach_tuning_cache(backend);
  if (!error) error = open_decision_logs(backend);
  if (error) PetscCall(reset_backend(backend));
  PetscFunctionReturn(error);
}

/* Checks the matrix type for -advisor_config. A ranked configuration needs no check, because an
 * unsupported matrix gets no ranking. */
static PetscErrorCode require_matrix_entries(Backend* backend) {
  Mat matrix = nullptr;
  PetscBool has_entries = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(backend->ksp->pc, nullptr, &matrix));
  PetscCall(is_sparse(matrix, &has_entries));
  PetscCheck(has_entries, get_backend_comm(backend), PETSC_ERR_SUP,
             "-advisor_config needs a preconditioning matrix of type AIJ, BAIJ or SBAIJ, or a nest "
             "of them, but the type is %s",
             ((PetscObject)matrix)->type_name);
  PetscFunctionReturn(0);
}

static PetscErrorCode prepare_solve(Backend* backend) {
  KSP ksp = backend->ksp;
  const WorkVectors* vectors = &backend->vectors;
  MPI_Comm comm = get_backend_comm(backend);
  PetscInt row_count = 0;
  PetscInt previous_row_count = 0;
  PetscBool is_nested = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(VecGetSize(ksp->vec_sol, &row_count));
  if (vectors->input) PetscCall(VecGetSize(vectors->input, &previous_row_count));
  PetscCall(PetscObjectTypeCompare((PetscObject)ksp->vec_sol, VECNEST, &is_nested));
  if (vectors->input && (row_count != previous_row_count || !is_nested != !vectors->nested_input))
    PetscCall(reset_backend(backend));
  if (!vectors->input) PetscCall(create_work_vectors(backend));
  if (!backend->adaptive_solver) PetscCall(create_adaptive_solver(backend));
  if (backend->pinned_config) PetscCall(require_matrix_entries(backend));
  solver_advisor_guard* solver = backend->adaptive_solver;
  /* Applications disable a test with a negative tolerance. */
  PetscCall(check_status(comm, solver_advisor_guard_set_tolerances(solver, PetscMax(ksp->rtol, 0),
                                                                   PetscMax(ksp->abstol, 0),
                                                                   PetscMax(ksp->max_it, 0))));
  PetscCall(
      check_status(comm, solver_advisor_guard_set_reuse(solver, backend->settings.allows_reuse)));
  PetscCall(
      check_status(comm, solver_advisor_guard_set_learning(solver, backend->settings.is_learning)));
  PetscCall(check_status(
      comm, solver_advisor_guard_set_trial_fraction(solver, backend->settings.trial_fraction)));
  /* The estimates of singular values need a long run of the Krylov method. */
  PetscCall(check_status(comm, solver_advisor_guard_set_guess_projection(
                                   solver, backend->settings.projects_guess && !ksp->calc_sings)));
  backend->solve = (SolveState){.last_monitored_iteration = -1};
  backend->log.recent_lines[0] = '\0';
  PetscFunctionReturn(0);
}

PetscErrorCode run_adaptive_solve(Backend* backend, solver_advisor_outcome* outcome) {
  KSP ksp = backend->ksp;
  const PetscScalar* b = nullptr;
  PetscScalar* x = nullptr;
  PetscInt local_row_count = 0;
  int changes = 0;
  int64_t iteration_count = 0;
  double residual_norm = 0;
  PetscFunctionBeginUser;
  PetscCall(prepare_solve(backend));
  PetscCall(detect_system_changes(backend, &changes));
  /* With the application's PC, rank_candidates() may not run and clear the stale reason. */
  if (!backend->replaces_pc && (changes & SOLVER_ADVISOR_NEW_PATTERN))
    PetscCall(PetscFree(backend->no_advice_reason));
  PetscCall(VecGetLocalSize(ksp->vec_sol, &local_row_count));
  PetscCall(VecGetArrayRead(ksp->vec_rhs, &b));
  PetscCall(VecGetArray(ksp->vec_sol, &x));
  backend->solve.x = (const double*)x;
  backend->solve.is_solving = true;
  const solver_advisor_status status = solver_advisor_guard_solve(
      backend->adaptive_solver, local_row_count, (const double*)b, (double*)x, changes, outcome);
  backend->solve.is_solving = false;
  PetscCall(VecRestoreArray(ksp->vec_sol, &x));
  PetscCall(VecRestoreArrayRead(ksp->vec_rhs, &b));
  /* A failed call may not have processed `changes`, so the next solve must report them again. */
  if (status) backend->solved_state = (MatrixState){};
  PetscCall(backend->solve.deferred_error);
  PetscCall(check_status(get_backend_comm(backend), status));
  PetscCall(check_status(
      PETSC_COMM_SELF,
      solver_advisor_guard_result(backend->adaptive_solver, &iteration_count, &residual_norm)));
  ksp->its = (PetscInt)iteration_count;
  ksp->rnorm = residual_norm;
  PetscCall(update_cache_file(backend));
  PetscFunctionReturn(0);
}

PetscErrorCode initialise_backend(KSP ksp, Backend* backend) {
  PetscFunctionBeginUser;
  backend->ksp = ksp;
  backend->settings.allows_reuse = PETSC_TRUE;
  backend->settings.trial_fraction = 0.05;
  backend->settings.projects_guess = PETSC_TRUE;
  backend->settings.uses_process_cache = PETSC_TRUE;
  PetscCall(PetscLogEventRegister("AdvisorAdvise", KSP_CLASSID, &advice_event));
  PetscCall(PetscLogEventRegister("AdvisorSetUp", KSP_CLASSID, &setup_event));
  PetscCall(create_advice_settings(&backend->settings.advice));
  PetscFunctionReturn(0);
}

PetscErrorCode reset_backend(Backend* backend) {
  PetscFunctionBeginUser;
  solver_advisor_guard_destroy(backend->adaptive_solver);
  backend->adaptive_solver = nullptr;
  solver_advisor_config_destroy(backend->pinned_config);
  backend->pinned_config = nullptr;
  PetscCall(PetscFree(backend->pinned_generated_id));
  backend->solved_state = backend->copied_state = (MatrixState){};
  PetscCall(release_active_solver(backend));
  PetscCall(PetscFree(backend->no_advice_reason));
  PetscCall(MatDestroy(&backend->aij_copy));
  PetscCall(destroy_work_vectors(backend));
  PetscFunctionReturn(0);
}

PetscErrorCode finalise_backend(Backend* backend) {
  BackendSettings* settings = &backend->settings;
  PetscFunctionBeginUser;
  PetscCall(reset_backend(backend));
  PetscCall(destroy_advice_settings(&settings->advice));
  PetscCall(PetscFree(settings->pinned_config_id));
  PetscCall(PetscFree(settings->excluded_ids));
  PetscCall(PetscFree(settings->log_path));
  PetscCall(PetscFree(settings->replay_path));
  PetscCall(PetscFree(settings->cache_path));
  PetscFunctionReturn(0);
}

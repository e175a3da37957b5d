#include "backend/krylov.h"

#include <string.h>

#include "backend/operators.h"
#include "backend/preconditioner.h"
#include "backend/vectors.h"
#include "config_tree.h"
#include "probe.h"

PetscErrorCode read_ksp_type_options(KSP ksp) {
  PetscFunctionBeginUser;
  PetscObjectOptionsBegin((PetscObject)ksp);
  PetscTryTypeMethod(ksp, setfromoptions, PetscOptionsObject);
  PetscOptionsEnd();
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_shell_operator(Mat shell, Vec input, Vec output) {
  Backend* backend = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(shell, (void*)&backend));
  PetscCall(apply_application_operator(backend, input, output));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_shell_pc(PC shell, Vec input, Vec output) {
  Backend* backend = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(shell, (void*)&backend));
  PetscCall(apply_preconditioner(backend, input, output));
  /* With right preconditioning, a null-space component does not affect the iteration. */
  if (backend->active.krylov->pc_side == PC_LEFT) PetscCall(remove_null_space(backend, output));
  PetscFunctionReturn(0);
}

static PetscErrorCode view_shell_pc(PC shell, PetscViewer viewer) {
  Backend* backend = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(shell, (void*)&backend));
  if (backend->active.pc != backend->ksp->pc) PetscCall(PCView(backend->active.pc, viewer));
  PetscFunctionReturn(0);
}

/* The inner KSP's convergence test, which leaves the decision to the adaptive solver. */
static PetscErrorCode report_iteration(KSP /*krylov*/, PetscInt iteration, PetscReal residual_norm,
                                       KSPConvergedReason* reason, void* context) {
  Backend* backend = context;
  SolveState* solve = &backend->solve;
  int should_continue = !backend->active.has_failed;
  PetscFunctionBeginUser;
  /* A restart reports its first iteration twice. */
  if (should_continue && iteration > solve->last_krylov_iteration) {
    solve->last_krylov_iteration = iteration;
    const solver_advisor_status status =
        solver_advisor_guard_watch(backend->adaptive_solver, residual_norm, &should_continue);
    if (!solve->deferred_error) solve->deferred_error = check_status(PETSC_COMM_SELF, status);
  }
  *reason = should_continue && residual_norm > 0 ? KSP_CONVERGED_ITERATING : KSP_CONVERGED_RTOL;
  PetscFunctionReturn(solve->deferred_error);
}

static PetscErrorCode create_inner_ksp(Backend* backend) {
  MPI_Comm comm = get_backend_comm(backend);
  const PetscInt local_row_count = backend->vectors.local_row_count;
  PetscInt row_count = 0;
  Mat shell = nullptr;
  PC pc = nullptr;
  PetscFunctionBeginUser;
  PetscCall(KSPCreate(comm, &backend->active.krylov));
  KSP krylov = backend->active.krylov;
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)krylov, (PetscObject)backend->ksp, 1));
  PetscCall(KSPSetTolerances(krylov, 0, 0, PETSC_DEFAULT, INT_MAX / 2));
  PetscCall(KSPSetConvergenceTest(krylov, report_iteration, backend, nullptr));
  PetscCall(VecGetSize(backend->vectors.input, &row_count));
  PetscCall(MatCreateShell(comm, local_row_count, local_row_count, row_count, row_count, backend,
                           &shell));
  PetscCall(MatShellSetManageScalingShifts(shell));
  PetscCall(MatShellSetOperation(shell, MATOP_MULT, (void (*)(void))apply_shell_operator));
  PetscCall(KSPSetOperators(krylov, shell, shell));
  PetscCall(MatDestroy(&shell));
  PetscCall(KSPGetPC(krylov, &pc));
  PetscCall(PCSetType(pc, PCSHELL));
  PetscCall(PCShellSetName(pc, "the active preconditioner"));
  PetscCall(PCShellSetContext(pc, backend));
  PetscCall(PCShellSetApply(pc, apply_shell_pc));
  PetscCall(PCShellSetView(pc, view_shell_pc));
  PetscFunctionReturn(0);
}

/* The inner KSP has the PC's prefix only while it reads the options. Otherwise each inner solve
 * would act on options such as -ksp_converged_reason. */
static PetscErrorCode read_method_options(Backend* backend) {
  KSP krylov = backend->active.krylov;
  const PetscInt restart = backend->settings.gmres_restart;
  PetscFunctionBeginUser;
  PetscCall(
      PetscObjectSetOptionsPrefix((PetscObject)krylov, ((PetscObject)backend->active.pc)->prefix));
  PetscCall(read_ksp_type_options(krylov));
  PetscCall(PetscObjectAppendOptionsPrefix((PetscObject)krylov, "advisor_"));
  if (restart > 0) PetscCall(KSPGMRESSetRestart(krylov, restart));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_method(Backend* backend, const char* method) {
  KSP krylov = backend->active.krylov;
  const PetscBool needs_singular_values = backend->ksp->calc_sings;
  PetscFunctionBeginUser;
  PetscCall(KSPSetType(krylov, method));
  /* CG gains the operation only in its set-up. */
  if (needs_singular_values && !krylov->ops->computeextremesingularvalues &&
      strcmp(method, KSPCG) != 0)
    PetscFunctionReturn(set_method(backend, KSPFGMRES));
  PetscCall(KSPSetComputeSingularValues(krylov, needs_singular_values));
  /* CG then allocates four values for each possible iteration. A longer run is restarted. */
  if (needs_singular_values) PetscCall(KSPSetTolerances(krylov, 0, 0, PETSC_DEFAULT, 100000));
  backend->active.requires_symmetry = is_symmetric_method(method);
  PetscCall(KSPSetPCSide(krylov, PC_SIDE_DEFAULT));
  /* MINRES is a candidate only without a preconditioner, and may support only its default norm. */
  PetscCall(KSPSetNormType(
      krylov, strcmp(method, KSPMINRES) == 0 ? KSP_NORM_DEFAULT : KSP_NORM_UNPRECONDITIONED));
  PetscCall(read_method_options(backend));
  PetscFunctionReturn(0);
}

/* The application's PC gets CG while it and the operator test as symmetric, and otherwise FGMRES.
 */
static PetscErrorCode create_method(Backend* backend, const solver_advisor_config* config) {
  PetscBool needs_flexible_method = PETSC_FALSE;
  PetscFunctionBeginUser;
  if (backend->active.traits.is_direct) PetscFunctionReturn(0);
  PetscCall(create_inner_ksp(backend));
  if (config) {
    const char* method = get_krylov_method(config);
    PetscFunctionReturn(set_method(backend, *method ? method : KSPGMRES));
  }
  PetscCall(PetscObjectTypeCompareAny((PetscObject)backend->ksp->pc, &needs_flexible_method, PCLU,
                                      PCCHOLESKY, PCREDUNDANT, PCFIELDSPLIT, PCKSP, ""));
  PetscCall(set_method(backend, needs_flexible_method ? KSPFGMRES : KSPCG));
  PetscFunctionReturn(0);
}

/* Tests u'Bv = v'Bu, where `probes` holds u and v, and `images` holds Bu and Bv. */
static PetscErrorCode compare_bilinear_forms(const Vec* probes, const Vec* images,
                                             PetscReal tolerance, PetscBool* are_equal) {
  PetscScalar forms[2];
  PetscReal term_norm = 0;
  Vec terms = nullptr;
  PetscFunctionBeginUser;
  for (int index = 0; index < 2; ++index)
    PetscCall(VecDot(images[index], probes[1 - index], &forms[index]));
  PetscCall(VecDuplicate(probes[0], &terms));
  PetscCall(VecPointwiseMult(terms, probes[0], images[1]));
  PetscCall(VecNorm(terms, NORM_2, &term_norm));
  PetscCall(VecDestroy(&terms));
  *are_equal =
      PetscAbsScalar(forms[0] - forms[1]) <= tolerance * term_norm ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(0);
}

/* Equilibrates the operator symmetrically, so that penalty rows do not dominate the test. `image`
 * is the operator applied to a probe, and is overwritten. */
static PetscErrorCode scale_probes(const Vec* probes, Vec image) {
  PetscFunctionBeginUser;
  PetscCall(VecSqrtAbs(image));
  PetscCall(VecReciprocal(image));
  for (int index = 0; index < 2; ++index)
    PetscCall(VecPointwiseMult(probes[index], probes[index], image));
  PetscFunctionReturn(0);
}

/* The application's PC receives only vectors in the operator's range, because it may contain a
 * solver that fails on inconsistent right-hand sides. */
static PetscErrorCode probe_symmetry(Backend* backend, Mat operator_matrix,
                                     PetscBool* is_symmetric) {
  Vec* work_vectors = nullptr;
  PetscBool is_finite_difference = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)operator_matrix, MATMFFD, &is_finite_difference));
  PetscCall(VecDuplicateVecs(backend->vectors.input, 4, &work_vectors));
  Vec* probes = work_vectors;
  Vec* images = work_vectors + 2;
  for (unsigned index = 0; index < 2; ++index) PetscCall(fill_probe(probes[index], index));
  PetscCall(apply_application_operator(backend, probes[0], images[0]));
  PetscCall(scale_probes(probes, images[0]));
  for (int index = 0; index < 2; ++index)
    PetscCall(apply_application_operator(backend, probes[index], images[index]));
  PetscCall(
      compare_bilinear_forms(probes, images, is_finite_difference ? 1e-6 : 1e-8, is_symmetric));
  if (*is_symmetric && backend->active.pc == backend->ksp->pc) {
    probes = work_vectors + 2;
    images = work_vectors;
    for (int index = 0; index < 2; ++index)
      PetscCall(apply_application_pc(backend, probes[index], images[index]));
    PetscCall(compare_bilinear_forms(probes, images, 1e-8, is_symmetric));
  }
  PetscCall(VecDestroyVecs(4, &work_vectors));
  PetscFunctionReturn(0);
}

/* Switches to FGMRES for a nonsymmetric system. The adaptive solver tests symmetry only for a
 * configuration whose operator is the preconditioning matrix. */
static PetscErrorCode verify_symmetry(Backend* backend) {
  ActiveSolver* active = &backend->active;
  Mat operator_matrix = nullptr;
  Mat matrix = nullptr;
  PetscBool is_symmetric = PETSC_TRUE;
  int changes = 0;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(backend->ksp->pc, &operator_matrix, &matrix));
  if (!active->requires_symmetry || (active->options && operator_matrix == matrix))
    PetscFunctionReturn(0);
  PetscCall(detect_matrix_changes(get_backend_comm(backend), operator_matrix, &active->probed_state,
                                  &changes));
  if (changes) PetscCall(probe_symmetry(backend, operator_matrix, &is_symmetric));
  if (!is_symmetric) PetscCall(set_method(backend, KSPFGMRES));
  PetscFunctionReturn(0);
}

PetscErrorCode set_up_active_solver(Backend* backend, const solver_advisor_config* config,
                                    PetscBool* succeeded) {
  PetscFunctionBeginUser;
  PetscCall(release_active_solver(backend));
  PetscCall(create_preconditioner(backend, config));
  PetscCall(set_up_preconditioner(backend, (SetupRequest){config, create_method}, succeeded));
  PetscFunctionReturn(0);
}

PetscErrorCode refresh_active_solver(Backend* backend, PetscBool* succeeded) {
  return set_up_preconditioner(backend, (SetupRequest){}, succeeded);
}

PetscErrorCode release_active_solver(Backend* backend) {
  PetscFunctionBeginUser;
  backend->active.probed_state = (MatrixState){};
  PetscCall(KSPDestroy(&backend->active.krylov));
  PetscCall(destroy_preconditioner(backend));
  PetscFunctionReturn(0);
}

PetscErrorCode apply_active_pc(Backend* backend, PetscBool* succeeded) {
  PetscFunctionBeginUser;
  PetscCall(apply_preconditioner(backend, backend->vectors.input, backend->vectors.output));
  PetscCall(check_preconditioner(backend, succeeded));
  PetscCall(remove_null_space(backend, backend->vectors.output));
  PetscFunctionReturn(0);
}

static PetscErrorCode run_inner_ksp(Backend* backend, PetscBool* succeeded) {
  const BackendObserver* observer = &backend->observer;
  SolveState* solve = &backend->solve;
  KSP krylov = backend->active.krylov;
  PetscFunctionBeginUser;
  solve->last_krylov_iteration = 0;
  solve->is_iterating = true;
  PetscCall(PCSetFailedReason(krylov->pc, PC_NOERROR));
  const PetscErrorCode error = KSPSolve(krylov, backend->vectors.input, backend->vectors.output);
  solve->is_iterating = false;
  PetscCall(error);
  if (observer->record_krylov_reason)
    observer->record_krylov_reason(observer->context, krylov->reason);
  if (krylov->calc_sings && krylov->its > solve->max_run_iteration_count) {
    solve->max_run_iteration_count = krylov->its;
    PetscCall(KSPComputeExtremeSingularValues(krylov, &solve->max_singular_value,
                                              &solve->min_singular_value));
  }
  PetscCall(check_preconditioner(backend, succeeded));
  PetscFunctionReturn(0);
}

PetscErrorCode run_krylov_method(Backend* backend, PetscBool* succeeded) {
  PetscFunctionBeginUser;
  PetscCall(verify_symmetry(backend));
  PetscCall(run_inner_ksp(backend, succeeded));
  /* The probe does not test definiteness, and the application's method has no fallback. */
  const KSPConvergedReason reason = backend->active.krylov->reason;
  if (!backend->active.options &&
      (reason == KSP_DIVERGED_INDEFINITE_MAT || reason == KSP_DIVERGED_INDEFINITE_PC)) {
    PetscCall(set_method(backend, KSPFGMRES));
    PetscCall(run_inner_ksp(backend, succeeded));
  }
  PetscCall(remove_null_space(backend, backend->vectors.output));
  PetscFunctionReturn(0);
}

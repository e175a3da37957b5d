#include "ksp/interception.h"

#include <petsc/private/pcimpl.h>
#include <string.h>

#include "backend/krylov.h"
#include "backend/summary.h"
#include "call_stack.h"
#include "ksp/pc_ownership.h"
#include "ksp/solve.h"
#include "pc/factor_override.h"

/* The other types solve other problems, such as least squares, or serve as smoothers. */
/* clang-format off */
#define FOR_EACH_INTERCEPTED_TYPE(APPLY)                                                      \
  APPLY(preonly) APPLY(gmres) APPLY(fgmres) APPLY(lgmres) APPLY(gcr) APPLY(cg) APPLY(fcg)     \
  APPLY(pipecg) APPLY(cr) APPLY(minres) APPLY(symmlq) APPLY(bcgs) APPLY(bcgsl) APPLY(fbcgs)   \
  APPLY(bicg) APPLY(cgs) APPLY(tfqmr)
/* clang-format on */

typedef struct {
  const char* name;
  PetscErrorCode (*create_intercepted)(KSP);
  PetscErrorCode (*create_original)(KSP);
  PetscErrorCode (*set_up_original)(KSP);
  PetscErrorCode (*solve_original)(KSP);
} InterceptedType;

static PetscErrorCode create_intercepted_ksp(KSP ksp, const char* type_name);

/* PETSc does not tell a constructor the name of its type. */
#define DEFINE_CONSTRUCTOR(type) \
  static PetscErrorCode create_##type(KSP ksp) { return create_intercepted_ksp(ksp, #type); }
FOR_EACH_INTERCEPTED_TYPE(DEFINE_CONSTRUCTOR)

#define DESCRIBE_TYPE(type) {.name = #type, .create_intercepted = create_##type},
static InterceptedType intercepted_types[] = {FOR_EACH_INTERCEPTED_TYPE(DESCRIBE_TYPE)};

static InterceptedType* find_intercepted_type(const char* name) {
  InterceptedType* type = intercepted_types;
  while (strcmp(type->name, name) != 0) ++type;
  return type;
}

/* A KSP does not know its owner, so this looks for an enclosing solver among the callers. */
static bool is_inner_solver(void) {
  typedef void (*Function)(void);
  CallLimit limits[] = {{(Function)KSPSetUp, 1},          {(Function)KSPSolve, 1},
                        {(Function)KSPSolveTranspose, 1}, {(Function)PCSetUp, 0},
                        {(Function)PCSetUpOnBlocks, 0},   {(Function)PCApply, 0},
                        {(Function)PCApplyTranspose, 0},  {(Function)PCApplyRichardson, 0},
                        {(Function)PCMatApply, 0},        {(Function)MatMult, 0},
                        {(Function)MatMultTranspose, 0},  {(Function)solve_system, 0}};
  return exceeds_call_limits(limits, PETSC_STATIC_ARRAY_LENGTH(limits));
}

/* The unprefixed options apply to every solver, and the prefixed ones override them. */
static PetscErrorCode change_to_advisor_type(KSP ksp) {
  PetscObject object = (PetscObject)ksp;
  KSPNormType norm = KSP_NORM_DEFAULT;
  char* prefix = object->prefix;
  PetscFunctionBeginUser;
  PetscCall(KSPSetType(ksp, KSPADVISOR));
  object->prefix = nullptr;
  const PetscErrorCode error = read_ksp_type_options(ksp);
  object->prefix = prefix;
  PetscCall(error);
  if (prefix) PetscCall(read_ksp_type_options(ksp));
  /* This call resolves the default norm type and preconditioning side. */
  PetscCall(KSPGetNormType(ksp, &norm));
  PetscFunctionReturn(0);
}

static PetscErrorCode is_report_only(KSP ksp, PetscBool* result) {
  static const char name[] = "-advisor_report_only";
  PetscFunctionBeginUser;
  *result = PETSC_FALSE;
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, name, result, nullptr));
  PetscCall(PetscOptionsGetBool(nullptr, get_options_prefix(ksp), name, result, nullptr));
  PetscFunctionReturn(0);
}

static PetscErrorCode has_square_sparse_matrix(KSP ksp, PetscBool* result) {
  PetscInt row_count = 0;
  PetscInt column_count = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetSize(ksp->pc->pmat, &row_count, &column_count));
  PetscCall(is_sparse(ksp->pc->pmat, result));
  if (row_count != column_count) *result = PETSC_FALSE;
  PetscFunctionReturn(0);
}

static PetscErrorCode has_factorisation(KSP ksp, PetscBool* result) {
  return PetscObjectTypeCompareAny((PetscObject)ksp->pc, result, PCLU, PCCHOLESKY, "");
}

static PetscErrorCode advise_factorisation(KSP ksp) {
  const char* obstacle = nullptr;
  PetscBool reports_only = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(is_report_only(ksp, &reports_only));
  if (reports_only || is_factorisation_overridden(ksp->pc)) PetscFunctionReturn(0);
  PetscCall(find_override_obstacle(ksp->pc, &obstacle));
  PetscCall(obstacle ? report_skipped_solver((PetscObject)ksp, obstacle)
                     : override_factorisation(ksp->pc));
  PetscFunctionReturn(0);
}

static PetscErrorCode report_chosen_pc(KSP ksp) {
  const char* pc_type = ((PetscObject)ksp->pc)->type_name;
  char prefix[PETSC_MAX_OPTION_NAME];
  char reason[3 * PETSC_MAX_OPTION_NAME];
  PetscFunctionBeginUser;
  get_stable_prefix((PetscObject)ksp, prefix);
  /* A prefix with an address is not valid in the next run. */
  PetscCall(PetscSNPrintf(reason, sizeof reason,
                          strcmp(prefix, get_options_prefix(ksp)) == 0
                              ? "the program has chosen the preconditioner %s. To replace it, pass "
                                "-%sksp_type advisor -%spc_type advisor"
                              : "the program has chosen the preconditioner %s. To replace it, set "
                                "its ksp_type and pc_type to advisor",
                          pc_type ? pc_type : "in its options", prefix, prefix));
  PetscCall(report_skipped_solver((PetscObject)ksp, reason));
  PetscFunctionReturn(0);
}

/* Changes the type of an outermost KSP unless the program has configured its PC. */
static PetscErrorCode advise_unconfigured_ksp(KSP ksp) {
  PetscObject object = (PetscObject)ksp;
  PetscBool matches = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)ksp->pc, PCADVISOR, &matches));
  if (matches) PetscFunctionReturn(0);
  PetscCall(has_square_sparse_matrix(ksp, &matches));
  if (!matches)
    PetscFunctionReturn(
        report_skipped_solver(object, "its matrix is not square, sparse and assembled"));
  PetscCall(is_report_only(ksp, &matches));
  if (matches) PetscFunctionReturn(change_to_advisor_type(ksp));
  PetscCall(has_factorisation(ksp, &matches));
  if (matches) PetscFunctionReturn(0);
  PetscCall(PetscObjectTypeCompare(object, KSPPREONLY, &matches));
  if (matches)
    PetscFunctionReturn(report_skipped_solver(object, "it only applies a preconditioner"));
  if (ksp->calc_sings)
    PetscFunctionReturn(report_skipped_solver(object, "the program estimates its spectrum"));
  PetscCall(is_default_pc(ksp->pc, &matches));
  PetscCall(matches ? change_to_advisor_type(ksp) : report_chosen_pc(ksp));
  PetscFunctionReturn(0);
}

/* The program may have set up an inner solver itself, so only a solve shows that it is outermost.
 */
static PetscErrorCode solve_intercepted_ksp(KSP ksp) {
  PetscFunctionBeginUser;
  cancel_interception(ksp);
  if (!is_inner_solver()) {
    PetscCall(advise_unconfigured_ksp(ksp));
    const bool has_failed_pc = ksp->reason == KSP_DIVERGED_PC_FAILED;
    const bool has_new_type = ksp->setupstage == KSP_SETUP_NEW;
    if (has_new_type) PetscCall(KSPSetUp(ksp));
    /* KSPSolve() has filled the solution with Inf for the PC that is now replaced. */
    if (has_new_type && has_failed_pc) PetscCall(VecSet(ksp->vec_sol, 0));
  } else if (is_factorisation_overridden(ksp->pc)) {
    PetscCall(restore_factorisation(ksp->pc, nullptr));
  }
  PetscUseTypeMethod(ksp, solve);
  PetscFunctionReturn(0);
}

/* Acts before the PC's set-up, whose cost is thus saved. */
static PetscErrorCode set_up_intercepted_ksp(KSP ksp) {
  PetscBool is_direct = PETSC_FALSE;
  PetscFunctionBeginUser;
  ksp->ops->setup = find_intercepted_type(((PetscObject)ksp)->type_name)->set_up_original;
  const bool is_outermost = !is_inner_solver();
  if (is_outermost) PetscCall(has_factorisation(ksp, &is_direct));
  if (is_direct) PetscCall(has_square_sparse_matrix(ksp, &is_direct));
  if (is_direct) PetscCall(advise_factorisation(ksp));
  /* Only KSPSolve() sets the right-hand side. */
  if (!is_outermost || ksp->vec_rhs) cancel_interception(ksp);
  if (is_outermost && ksp->vec_rhs) PetscCall(advise_unconfigured_ksp(ksp));
  PetscTryTypeMethod(ksp, setup);
  PetscFunctionReturn(0);
}

static PetscErrorCode create_intercepted_ksp(KSP ksp, const char* type_name) {
  InterceptedType* type = find_intercepted_type(type_name);
  PetscFunctionBeginUser;
  PetscCall(type->create_original(ksp));
  type->set_up_original = ksp->ops->setup;
  type->solve_original = ksp->ops->solve;
  ksp->ops->setup = set_up_intercepted_ksp;
  ksp->ops->solve = solve_intercepted_ksp;
  PetscFunctionReturn(0);
}

void cancel_interception(KSP ksp) {
  if (ksp->ops->solve != solve_intercepted_ksp) return;
  const InterceptedType* type = find_intercepted_type(((PetscObject)ksp)->type_name);
  ksp->ops->setup = type->set_up_original;
  ksp->ops->solve = type->solve_original;
}

PetscErrorCode intercept_solvers(void) {
  PetscFunctionBeginUser;
  if (is_run_summarised()) PetscFunctionReturn(0);
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(intercepted_types); ++index) {
    InterceptedType* type = &intercepted_types[index];
    PetscCall(PetscFunctionListFind(KSPList, type->name, &type->create_original));
    PetscCall(KSPRegister(type->name, type->create_intercepted));
  }
  PetscCall(observe_factorisations());
  PetscCall(begin_run_summary());
  PetscFunctionReturn(0);
}

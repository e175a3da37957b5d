#include "pc/factor_override.h"

#include <petsc/private/pcimpl.h>
#include <solver_advisor/petsc.h>
#include <string.h>

#include "backend/summary.h"
#include "probe.h"

/* A factorisation of fewer rows takes less time than a ranking. */
static constexpr PetscInt kMinRowCount = 200;

static const char replacement_key[] = "solver_advisor_replacement";
static const char factors_reason[] = "the program needs the factors";

typedef struct {
  PetscErrorCode (*create_original)(PC);
  struct _PCOps operations;
} FactorType;

static FactorType lu_type;
static FactorType cholesky_type;

static PetscErrorCode get_replacement(PC pc, PC* replacement) {
  return PetscObjectQuery((PetscObject)pc, replacement_key, (PetscObject*)replacement);
}

static FactorType* get_factor_type(PC pc) {
  return strcmp(((PetscObject)pc)->type_name, PCLU) == 0 ? &lu_type : &cholesky_type;
}

static PetscErrorCode restore_operations(PC pc) {
  *pc->ops = get_factor_type(pc)->operations;
  return PetscObjectCompose((PetscObject)pc, replacement_key, nullptr);
}

/* Once the program has requested the factors, the operation is the original one again. */
static PetscErrorCode record_factor_request(PC pc, Mat* factors) {
  pc->ops->getfactoredmatrix = get_factor_type(pc)->operations.getfactoredmatrix;
  return pc->ops->getfactoredmatrix(pc, factors);
}

static PetscErrorCode create_observed_pc(PC pc, FactorType* type) {
  PetscFunctionBeginUser;
  PetscCall(type->create_original(pc));
  type->operations = *pc->ops;
  pc->ops->getfactoredmatrix = record_factor_request;
  PetscFunctionReturn(0);
}

static PetscErrorCode create_observed_lu(PC pc) { return create_observed_pc(pc, &lu_type); }

static PetscErrorCode create_observed_cholesky(PC pc) {
  return create_observed_pc(pc, &cholesky_type);
}

PetscErrorCode observe_factorisations(void) {
  PetscFunctionBeginUser;
  PetscCall(PetscFunctionListFind(PCList, PCLU, &lu_type.create_original));
  PetscCall(PetscFunctionListFind(PCList, PCCHOLESKY, &cholesky_type.create_original));
  PetscCall(PCRegister(PCLU, create_observed_lu));
  PetscCall(PCRegister(PCCHOLESKY, create_observed_cholesky));
  PetscFunctionReturn(0);
}

PetscErrorCode restore_factorisation(PC pc, const char* reason) {
  PetscFunctionBeginUser;
  if (reason) PetscCall(report_skipped_solver((PetscObject)pc, reason));
  PetscCall(restore_operations(pc));
  if (!pc->setupcalled) PetscFunctionReturn(0);
  pc->setupcalled = 0;
  PetscCall(PCSetUp(pc));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_replacement(PC pc) {
  PC replacement = nullptr;
  PetscFunctionBeginUser;
  PetscCall(get_replacement(pc, &replacement));
  PetscCall(PCSetDM(replacement, pc->dm));
  PetscCall(PCSetOperators(replacement, pc->mat, pc->pmat));
  PetscCall(PCSetUp(replacement));
  PetscFunctionReturn(0);
}

/* The members of `ops` are called directly, because PCApply() rejects the result of a failure. */
static PetscErrorCode solve_with_fallback(PC pc, bool is_transposed, Vec b, Vec x) {
  PC replacement = nullptr;
  PetscFunctionBeginUser;
  PetscCall(get_replacement(pc, &replacement));
  PetscCall((is_transposed ? replacement->ops->applytranspose : replacement->ops->apply)(
      replacement, b, x));
  if (!replacement->failedreason) PetscFunctionReturn(0);
  PetscCall(restore_factorisation(pc, "an advised solve has failed"));
  if (pc->failedreason) PetscFunctionReturn(0);
  PetscCall((is_transposed ? pc->ops->applytranspose : pc->ops->apply)(pc, b, x));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_replacement(PC pc, Vec input, Vec output) {
  return solve_with_fallback(pc, false, input, output);
}

static PetscErrorCode apply_transposed_replacement(PC pc, Vec input, Vec output) {
  return solve_with_fallback(pc, true, input, output);
}

static PetscErrorCode get_factors(PC pc, Mat* factors) {
  const PetscErrorCode error = restore_factorisation(pc, factors_reason);
  return error ? error : PCFactorGetMatrix(pc, factors);
}

static PetscErrorCode apply_left_factor(PC pc, Vec input, Vec output) {
  const PetscErrorCode error = restore_factorisation(pc, factors_reason);
  return error ? error : PCApplySymmetricLeft(pc, input, output);
}

static PetscErrorCode apply_right_factor(PC pc, Vec input, Vec output) {
  const PetscErrorCode error = restore_factorisation(pc, factors_reason);
  return error ? error : PCApplySymmetricRight(pc, input, output);
}

static PetscErrorCode view_replacement(PC pc, PetscViewer viewer) {
  PC replacement = nullptr;
  const PetscErrorCode error = get_replacement(pc, &replacement);
  return error ? error : replacement->ops->view(replacement, viewer);
}

/* Reading the options has created an empty factor matrix, which the original operation frees. */
static PetscErrorCode reset_replacement(PC pc) {
  PC replacement = nullptr;
  PetscFunctionBeginUser;
  PetscCall(get_replacement(pc, &replacement));
  if (replacement) PetscCall(PCReset(replacement));
  PetscCall(get_factor_type(pc)->operations.reset(pc));
  PetscFunctionReturn(0);
}

/* PCSetType() calls this too, so the replacement may otherwise outlive the override. */
static PetscErrorCode destroy_override(PC pc) {
  const PetscErrorCode error = restore_operations(pc);
  return error ? error : pc->ops->destroy(pc);
}

/* PCSetFromOptions() would also read the program's -pc_type. */
static PetscErrorCode read_pc_type_options(PC pc, const char* prefix) {
  PetscFunctionBeginUser;
  PetscCall(PCSetOptionsPrefix(pc, prefix));
  PetscObjectOptionsBegin((PetscObject)pc);
  PetscTryTypeMethod(pc, setfromoptions, PetscOptionsObject);
  PetscOptionsEnd();
  PetscFunctionReturn(0);
}

/* Cholesky reads only the upper triangle, so the lower one may be missing. */
static PetscErrorCode has_lower_triangle(Mat matrix, PetscBool* result) {
  Vec probe = nullptr;
  Vec product = nullptr;
  PetscReal norm = 0;
  PetscReal difference_norm = 0;
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(matrix, &probe, &product));
  PetscCall(fill_probe(probe, 0));
  PetscCall(MatMult(matrix, probe, product));
  PetscCall(VecNorm(product, NORM_2, &norm));
  PetscCall(VecScale(product, -1));
  PetscCall(MatMultTransposeAdd(matrix, probe, product, product));
  PetscCall(VecNorm(product, NORM_2, &difference_norm));
  *result = difference_norm <= 1e-12 * norm ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(VecDestroy(&probe));
  PetscCall(VecDestroy(&product));
  PetscFunctionReturn(0);
}

PetscErrorCode find_override_obstacle(PC pc, const char** reason) {
  PetscInt row_count = 0;
  PetscBool is_cholesky = PETSC_FALSE;
  PetscBool is_symmetric = PETSC_TRUE;
  PetscFunctionBeginUser;
  PetscCall(MatGetSize(pc->pmat, &row_count, nullptr));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCCHOLESKY, &is_cholesky));
  if (is_cholesky) PetscCall(has_lower_triangle(pc->pmat, &is_symmetric));
  *reason = nullptr;
  if (!is_symmetric)
    *reason = "the matrix of its Cholesky factorisation is not stored symmetrically";
  if (pc->ops->getfactoredmatrix != record_factor_request) *reason = factors_reason;
  if (row_count < kMinRowCount) *reason = "its factorisation is too small to gain from advice";
  PetscFunctionReturn(0);
}

PetscErrorCode override_factorisation(PC pc) {
  const char* prefix = ((PetscObject)pc)->prefix;
  PC replacement = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCCreate(PetscObjectComm((PetscObject)pc), &replacement));
  PetscCall(PetscObjectCompose((PetscObject)pc, replacement_key, (PetscObject)replacement));
  PetscCall(PetscObjectDereference((PetscObject)replacement));
  PetscCall(PCSetType(replacement, PCADVISOR));
  PetscCall(read_pc_type_options(replacement, nullptr));
  if (prefix) PetscCall(read_pc_type_options(replacement, prefix));
  *pc->ops = (struct _PCOps){.setup = set_up_replacement,
                             .apply = apply_replacement,
                             .applytranspose = apply_transposed_replacement,
                             .setfromoptions = pc->ops->setfromoptions,
                             .getfactoredmatrix = get_factors,
                             .applysymmetricleft = apply_left_factor,
                             .applysymmetricright = apply_right_factor,
                             .destroy = destroy_override,
                             .view = view_replacement,
                             .reset = reset_replacement};
  PetscFunctionReturn(0);
}

bool is_factorisation_overridden(PC pc) { return pc->ops->apply == apply_replacement; }

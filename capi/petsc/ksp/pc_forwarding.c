#include "ksp/pc_forwarding.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/pcimpl.h>

#include "backend/backend.h"
#include "backend/operators.h"
#include "backend/preconditioner.h"
#include "backend/vectors.h"

/* Selects the active preconditioner if it is valid for the current matrix, and otherwise PETSc's
 * default. */
static PetscErrorCode select_preconditioner(KSP ksp, bool is_transposed, PC* selected) {
  AdvisorKsp* advisor = get_advisor(ksp);
  const ActiveSolver* active = &advisor->backend.active;
  MPI_Comm comm = PetscObjectComm((PetscObject)ksp);
  MatrixState solved_state = advisor->backend.solved_state;
  Mat matrix = nullptr;
  int changes = 0;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(advisor->replaced_pc, nullptr, &matrix));
  PetscCall(detect_matrix_changes(comm, matrix, &solved_state, &changes));
  *selected = active->pc;
  if (active->pc && !active->has_failed &&
      (!changes || advisor->replaced_pc->reusepreconditioner) &&
      (!is_transposed || active->traits.has_transpose || active->traits.is_symmetric))
    PetscFunctionReturn(0);
  /* A PC that has been set up rejects a matrix of another size. */
  if (advisor->default_pc && advisor->default_pc->pmat->rmap->N != matrix->rmap->N)
    PetscCall(PCDestroy(&advisor->default_pc));
  if (!advisor->default_pc) {
    PetscCall(PCCreate(comm, &advisor->default_pc));
    char prefix[PETSC_MAX_OPTION_NAME];
    PetscCall(get_config_prefix(&advisor->backend, prefix));
    PetscCall(PCSetOptionsPrefix(advisor->default_pc, *prefix ? prefix : nullptr));
    PetscCall(PCSetOperators(advisor->default_pc, matrix, matrix));
    PetscCall(PCSetFromOptions(advisor->default_pc));
    PetscCall(PCFactorSetShiftType(advisor->default_pc, MAT_SHIFT_NONZERO));
  }
  PetscCall(PCSetOperators(advisor->default_pc, matrix, matrix));
  *selected = advisor->default_pc;
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_selected_pc(KSP ksp, PetscErrorCode (*apply)(PC, Vec, Vec), Vec input,
                                        Vec output) {
  const bool is_transposed = apply == PCApplyTranspose;
  const ActiveSolver* active = &get_backend(ksp)->active;
  PC pc = nullptr;
  PetscBool is_nested = PETSC_FALSE;
  Vec flat_input = nullptr;
  Vec flat_output = nullptr;
  PetscFunctionBeginUser;
  PetscCall(select_preconditioner(ksp, is_transposed, &pc));
  if (is_transposed && pc == active->pc && active->traits.is_symmetric) apply = PCApply;
  PetscCall(PetscObjectTypeCompare((PetscObject)input, VECNEST, &is_nested));
  if (!is_nested) PetscFunctionReturn(apply(pc, input, output));
  PetscCall(create_flat_copy(input, &flat_input));
  PetscCall(VecDuplicate(flat_input, &flat_output));
  PetscCall(apply(pc, flat_input, flat_output));
  PetscCall(copy_entries(flat_output, output));
  PetscCall(VecDestroy(&flat_input));
  PetscCall(VecDestroy(&flat_output));
  PetscFunctionReturn(0);
}

static PetscErrorCode forward_apply(PC pc, Vec input, Vec output) {
  return apply_selected_pc(pc->data, PCApply, input, output);
}

static PetscErrorCode forward_transpose(PC pc, Vec input, Vec output) {
  return apply_selected_pc(pc->data, PCApplyTranspose, input, output);
}

static PetscErrorCode forward_left_factor(PC pc, Vec input, Vec output) {
  return apply_selected_pc(pc->data, PCApplySymmetricLeft, input, output);
}

static PetscErrorCode forward_right_factor(PC pc, Vec input, Vec output) {
  return apply_selected_pc(pc->data, PCApplySymmetricRight, input, output);
}

static PetscErrorCode forward_factor_query(PC pc, Mat* factor) {
  PC selected = nullptr;
  PetscFunctionBeginUser;
  PetscCall(select_preconditioner(pc->data, false, &selected));
  PetscCall(PCSetUp(selected));
  PetscCall(PCFactorGetMatrix(selected, factor));
  PetscFunctionReturn(0);
}

KSP get_forwarding_target(PC pc) { return pc->ops->apply == forward_apply ? pc->data : nullptr; }

/* PCNONE does not use `data`, and PCSetType() resets both it and the operations. */
void start_forwarding(KSP ksp) {
  PC pc = get_advisor(ksp)->replaced_pc;
  pc->data = ksp;
  pc->ops->apply = forward_apply;
  pc->ops->applytranspose = forward_transpose;
  pc->ops->applysymmetricleft = forward_left_factor;
  pc->ops->applysymmetricright = forward_right_factor;
  pc->ops->getfactoredmatrix = forward_factor_query;
  pc->ops->matapply = nullptr;
}

PetscErrorCode stop_forwarding(KSP ksp) {
  PC pc = get_advisor(ksp)->replaced_pc;
  PetscFunctionBeginUser;
  if (pc->data != ksp) PetscFunctionReturn(0);
  pc->data = nullptr;
  /* PCSetType() does nothing if the type is unchanged. */
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(PCSetType(pc, PCNONE));
  PetscFunctionReturn(0);
}

PetscErrorCode reset_solvers(KSP ksp) {
  PetscFunctionBeginUser;
  PetscCall(reset_backend(get_backend(ksp)));
  PetscCall(PCDestroy(&get_advisor(ksp)->default_pc));
  PetscFunctionReturn(0);
}

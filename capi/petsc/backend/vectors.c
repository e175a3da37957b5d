#include "backend/vectors.h"

static PetscErrorCode create_flat_vector(Vec prototype, Vec* flat) {
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(prototype, &row_count));
  PetscCall(VecCreate(PetscObjectComm((PetscObject)prototype), flat));
  PetscCall(VecSetSizes(*flat, row_count, PETSC_DETERMINE));
  PetscCall(VecSetType(*flat, VECSTANDARD));
  PetscFunctionReturn(0);
}

PetscErrorCode copy_entries(Vec source, Vec destination) {
  const PetscScalar* source_array = nullptr;
  PetscScalar* destination_array = nullptr;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(source, &row_count));
  PetscCall(VecGetArrayRead(source, &source_array));
  PetscCall(VecGetArray(destination, &destination_array));
  PetscCall(PetscArraycpy(destination_array, source_array, row_count));
  PetscCall(VecRestoreArray(destination, &destination_array));
  PetscCall(VecRestoreArrayRead(source, &source_array));
  PetscFunctionReturn(0);
}

PetscErrorCode create_flat_copy(Vec vector, Vec* copy) {
  PetscFunctionBeginUser;
  PetscCall(create_flat_vector(vector, copy));
  PetscCall(copy_entries(vector, *copy));
  PetscFunctionReturn(0);
}

/* The work vectors duplicate the solution vector, so that the application's operator finds their
 * DM. A VECNEST is the exception, because it does not support VecPlaceArray(). */
PetscErrorCode create_work_vectors(Backend* backend) {
  WorkVectors* vectors = &backend->vectors;
  Vec solution = backend->ksp->vec_sol;
  Mat operator_matrix = nullptr;
  PetscBool is_square = PETSC_FALSE;
  PetscBool is_nested = PETSC_FALSE;
  Vec local_form = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(backend->ksp->pc, &operator_matrix, nullptr));
  PetscCall(MatHasCongruentLayouts(operator_matrix, &is_square));
  PetscCheck(is_square, get_backend_comm(backend), PETSC_ERR_SUP,
             "KSP advisor needs a square operator with equal row and column layouts. For least "
             "squares, use -ksp_type lsqr");
  PetscCall(PetscObjectTypeCompare((PetscObject)solution, VECNEST, &is_nested));
  PetscCall(VecGetLocalSize(solution, &vectors->local_row_count));
  if (is_nested) {
    PetscCall(VecDuplicate(solution, &vectors->nested_input));
    PetscCall(VecDuplicate(solution, &vectors->nested_output));
  }
  PetscCall((is_nested ? create_flat_vector : VecDuplicate)(solution, &vectors->input));
  PetscCall(VecDuplicate(vectors->input, &vectors->output));
  PetscCall(VecGhostGetLocalForm(vectors->input, &local_form));
  vectors->has_ghosts = local_form && local_form != vectors->input;
  PetscCall(VecGhostRestoreLocalForm(vectors->input, &local_form));
  PetscFunctionReturn(0);
}

PetscErrorCode destroy_work_vectors(Backend* backend) {
  WorkVectors* vectors = &backend->vectors;
  PetscFunctionBeginUser;
  PetscCall(VecDestroy(&vectors->input));
  PetscCall(VecDestroy(&vectors->output));
  PetscCall(VecDestroy(&vectors->nested_input));
  PetscCall(VecDestroy(&vectors->nested_output));
  PetscCall(VecDestroy(&vectors->iterate));
  PetscFunctionReturn(0);
}

/* An optimised build of PETSc 3.18 has no locks, and its macros ignore `vector`. */
PetscErrorCode restore_locks([[maybe_unused]] Vec vector, PetscInt lock_count) {
  PetscInt current_count = 0;
  PetscFunctionBeginUser;
  PetscCall(VecLockGet(vector, &current_count));
  for (; current_count > lock_count; --current_count) PetscCall(VecLockReadPop(vector));
  PetscFunctionReturn(0);
}

/* A ghosted vector is longer than the adaptive solver's arrays, so the entries are copied. */
PetscErrorCode attach_arrays(Backend* backend, const double* input, double* output) {
  const WorkVectors* vectors = &backend->vectors;
  PetscScalar* array = nullptr;
  PetscFunctionBeginUser;
  if (!vectors->has_ghosts) {
    PetscCall(VecPlaceArray(vectors->input, (const PetscScalar*)input));
    PetscFunctionReturn(VecPlaceArray(vectors->output, (const PetscScalar*)output));
  }
  /* An in-place operation reads the output vector. */
  Vec destination = input == output ? vectors->output : vectors->input;
  PetscCall(VecGetArrayWrite(destination, &array));
  PetscCall(PetscMemcpy(array, input, vectors->local_row_count * sizeof *input));
  PetscCall(VecRestoreArrayWrite(destination, &array));
  PetscFunctionReturn(0);
}

PetscErrorCode detach_arrays(Backend* backend, double* output) {
  const WorkVectors* vectors = &backend->vectors;
  const PetscScalar* array = nullptr;
  PetscFunctionBeginUser;
  PetscCall(restore_locks(vectors->input, 0));
  if (vectors->has_ghosts) {
    PetscCall(VecGetArrayRead(vectors->output, &array));
    PetscCall(PetscMemcpy(output, array, vectors->local_row_count * sizeof *output));
    PetscFunctionReturn(VecRestoreArrayRead(vectors->output, &array));
  }
  PetscCall(VecResetArray(vectors->input));
  PetscCall(VecResetArray(vectors->output));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_to_application_vectors(Backend* backend,
                                                   PetscErrorCode (*apply)(KSP, Vec, Vec),
                                                   Vec input, Vec output) {
  const WorkVectors* vectors = &backend->vectors;
  PetscFunctionBeginUser;
  if (!vectors->nested_input) PetscFunctionReturn(apply(backend->ksp, input, output));
  PetscCall(copy_entries(input, vectors->nested_input));
  PetscCall(apply(backend->ksp, vectors->nested_input, vectors->nested_output));
  PetscCall(copy_entries(vectors->nested_output, output));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_ksp_operator(KSP ksp, Vec input, Vec output) {
  Mat operator_matrix = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(ksp->pc, &operator_matrix, nullptr));
  PetscCall(KSP_MatMult(ksp, operator_matrix, input, output));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_ksp_pc(KSP ksp, Vec input, Vec output) {
  return (ksp->transpose_solve ? PCApplyTranspose : PCApply)(ksp->pc, input, output);
}

PetscErrorCode apply_application_operator(Backend* backend, Vec input, Vec output) {
  return apply_to_application_vectors(backend, apply_ksp_operator, input, output);
}

PetscErrorCode apply_application_pc(Backend* backend, Vec input, Vec output) {
  return apply_to_application_vectors(backend, apply_ksp_pc, input, output);
}

PetscErrorCode get_null_space(Backend* backend, MatNullSpace* null_space) {
  KSP ksp = backend->ksp;
  Mat operator_matrix = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(ksp->pc, &operator_matrix, nullptr));
  PetscCall((ksp->transpose_solve ? MatGetTransposeNullSpace : MatGetNullSpace)(operator_matrix,
                                                                                null_space));
  PetscFunctionReturn(0);
}

PetscErrorCode remove_null_space(Backend* backend, Vec vector) {
  Vec nested = backend->vectors.nested_output;
  MatNullSpace null_space = nullptr;
  PetscFunctionBeginUser;
  PetscCall(get_null_space(backend, &null_space));
  if (!null_space) PetscFunctionReturn(0);
  if (nested) PetscCall(copy_entries(vector, nested));
  PetscCall(MatNullSpaceRemove(null_space, nested ? nested : vector));
  if (nested) PetscCall(copy_entries(nested, vector));
  PetscFunctionReturn(0);
}

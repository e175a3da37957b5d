#include "backend/operators.h"

#include <fenv.h>

#include "aij_conversion.h"
#include "backend/vectors.h"
#include "baij_conversion.h"
#include "blocks/ams.h"
#include "blocks/constraints.h"
#include "blocks/near_null_space.h"
#include "problem_context.h"

PetscLogEvent advice_event = 0;

/* MatSetValuesBlocked() can add blocks to a BAIJ or SBAIJ matrix without changing its nonzero
 * state. Other types give 0. */
static PetscErrorCode count_blocked_entries(Mat matrix, PetscObjectState* count) {
  PetscBool is_counted = PETSC_FALSE;
  MatInfo info = {};
  PetscFunctionBeginUser;
  PetscCall(MatAssembled(matrix, &is_counted));
  if (is_counted) PetscCall(is_square_and_blocked(matrix, &is_counted));
  if (is_counted) PetscCall(MatGetInfo(matrix, MAT_LOCAL, &info));
  *count = (PetscObjectState)info.nz_used;
  PetscFunctionReturn(0);
}

/* The counters of a nest do not change when one of its blocks does. */
static PetscErrorCode accumulate_state(Mat matrix, MatrixState* sum) {
  MatrixState state = {};
  PetscObjectState entry_count = 0;
  NestBlocks blocks;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectGetId((PetscObject)matrix, &state.id));
  PetscCall(PetscObjectStateGet((PetscObject)matrix, &state.value_state));
  PetscCall(MatGetNonzeroState(matrix, &state.pattern_state));
  PetscCall(count_blocked_entries(matrix, &entry_count));
  sum->id += state.id;
  sum->value_state += state.value_state;
  sum->pattern_state += state.pattern_state + entry_count;
  PetscCall(get_nest_blocks(matrix, &blocks));
  for (PetscInt index = 0; index < blocks.count; ++index) {
    Mat block = get_nest_block(&blocks, index);
    if (block) PetscCall(accumulate_state(block, sum));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode detect_local_changes(Mat matrix, MatrixState* state, int* changes) {
  MatrixState current = {};
  PetscFunctionBeginUser;
  PetscCall(accumulate_state(matrix, &current));
  *changes = current.value_state != state->value_state ? SOLVER_ADVISOR_NEW_VALUES : 0;
  if (current.id != state->id || current.pattern_state != state->pattern_state)
    *changes = SOLVER_ADVISOR_NEW_VALUES | SOLVER_ADVISOR_NEW_PATTERN;
  *state = current;
  PetscFunctionReturn(0);
}

PetscErrorCode detect_matrix_changes(MPI_Comm comm, Mat matrix, MatrixState* state, int* changes) {
  PetscFunctionBeginUser;
  PetscCall(detect_local_changes(matrix, state, changes));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, changes, 1, MPI_INT, MPI_MAX, comm));
  PetscFunctionReturn(0);
}

/* The adaptive solver reduces the flags over the ranks. */
PetscErrorCode detect_system_changes(Backend* backend, int* changes) {
  KSP ksp = backend->ksp;
  Mat operator_matrix = nullptr;
  Mat matrix = nullptr;
  PetscBool is_inexact = PETSC_FALSE;
  PetscBool reuses_pc = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(ksp->pc, &operator_matrix, &matrix));
  PetscCall(detect_local_changes(matrix, &backend->solved_state, changes));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)operator_matrix, &is_inexact, MATMFFD,
                                      MATSCHURCOMPLEMENT, ""));
  PetscCall(PCGetReusePreconditioner(ksp->pc, &reuses_pc));
  if (operator_matrix != matrix) *changes |= SOLVER_ADVISOR_OTHER_OPERATOR;
  if (is_inexact) *changes |= SOLVER_ADVISOR_INEXACT_OPERATOR;
  if (reuses_pc) *changes |= SOLVER_ADVISOR_KEEP_SET_UP;
  if (!backend->replaces_pc && !backend->pinned_generated_id)
    *changes |= SOLVER_ADVISOR_OWN_METHOD_FIRST;
  if (ksp->transpose_solve) *changes |= SOLVER_ADVISOR_TRANSPOSED;
  PetscFunctionReturn(0);
}

/* A configuration's preconditioner receives no nested vectors and must not call the application's
 * code, so the vectors are copied and a null-space callback is omitted. */
static PetscErrorCode attach_flat_null_space(MatNullSpace null_space, Mat aij,
                                             PetscErrorCode (*attach)(Mat, MatNullSpace)) {
  PetscBool has_constant = PETSC_FALSE;
  PetscInt vector_count = 0;
  const Vec* vectors = nullptr;
  Vec* copies = nullptr;
  MatNullSpace flat = nullptr;
  PetscFunctionBeginUser;
  if (null_space)
    PetscCall(MatNullSpaceGetVecs(null_space, &has_constant, &vector_count, &vectors));
  if (!has_constant && vector_count == 0) PetscFunctionReturn(attach(aij, nullptr));
  PetscCall(PetscMalloc1(vector_count, &copies));
  for (PetscInt index = 0; index < vector_count; ++index)
    PetscCall(create_flat_copy(vectors[index], &copies[index]));
  PetscCall(MatNullSpaceCreate(PetscObjectComm((PetscObject)aij), has_constant, vector_count,
                               copies, &flat));
  PetscCall(attach(aij, flat));
  PetscCall(MatNullSpaceDestroy(&flat));
  for (PetscInt index = 0; index < vector_count; ++index) PetscCall(VecDestroy(&copies[index]));
  PetscCall(PetscFree(copies));
  PetscFunctionReturn(0);
}

static PetscErrorCode copy_null_spaces(Mat source, Mat destination) {
  MatNullSpace null_space = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatGetNullSpace(source, &null_space));
  PetscCall(attach_flat_null_space(null_space, destination, MatSetNullSpace));
  PetscCall(MatGetNearNullSpace(source, &null_space));
  PetscCall(attach_flat_null_space(null_space, destination, MatSetNearNullSpace));
  PetscFunctionReturn(0);
}

PetscErrorCode get_aij_matrix(Backend* backend, Mat* aij) {
  Mat matrix = nullptr;
  Mat single_rank_block = nullptr;
  PetscBool has_aij_type = PETSC_FALSE;
  int changes = 0;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(backend->ksp->pc, nullptr, &matrix));
  PetscCall(is_aij(matrix, &has_aij_type));
  PetscCall(get_single_rank_block(matrix, &single_rank_block));
  *aij = matrix;
  if (has_aij_type && !single_rank_block) PetscFunctionReturn(0);
  PetscCall(
      detect_matrix_changes(get_backend_comm(backend), matrix, &backend->copied_state, &changes));
  if (changes & SOLVER_ADVISOR_NEW_PATTERN) PetscCall(MatDestroy(&backend->aij_copy));
  if (changes || !backend->aij_copy) {
    /* The preconditioner must keep its Mat. */
    PetscCall(backend->aij_copy ? update_aij_copy(matrix, backend->aij_copy)
                                : convert_to_aij(matrix, &backend->aij_copy));
    PetscCall(copy_null_spaces(matrix, backend->aij_copy));
  }
  *aij = backend->aij_copy;
  PetscFunctionReturn(0);
}

PetscErrorCode check_matrix_type(Backend* backend) {
  char reason[256];
  Mat matrix = nullptr;
  MatType type = nullptr;
  PetscBool has_entries = PETSC_FALSE;
  PetscBool is_matrix_free = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscFree(backend->no_advice_reason));
  PetscCall(PCGetOperators(backend->ksp->pc, nullptr, &matrix));
  PetscCall(is_sparse(matrix, &has_entries));
  if (has_entries) PetscFunctionReturn(0);
  PetscCall(MatGetType(matrix, &type));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)matrix, &is_matrix_free, MATSHELL, MATMFFD,
                                      MATSCHURCOMPLEMENT, ""));
  PetscCall(PetscSNPrintf(reason, sizeof reason,
                          "the preconditioning matrix %s (type %s); the advice needs AIJ, BAIJ, "
                          "SBAIJ or a nest of them",
                          is_matrix_free ? "is matrix-free" : "has an unsupported format", type));
  PetscCall(PetscStrallocpy(reason, &backend->no_advice_reason));
  PetscFunctionReturn(0);
}

/* The tests compute with Inf and NaN, so they suspend the application's floating-point traps. */
static PetscErrorCode describe_entries(KSP ksp, Mat aij, solver_advisor_problem_context* context) {
  fenv_t environment;
  feholdexcept(&environment);
  PetscErrorCode error = describe_saddle_point(ksp, aij, context);
  if (!error) error = describe_near_null_space(ksp, aij, context);
  if (!error) error = describe_edge_elements(ksp, aij, context);
  fesetenv(&environment);
  return error;
}

PetscErrorCode rank_candidates(Backend* backend, const solver_advisor_request* request,
                               solver_advisor_ranking** ranking) {
  KSP ksp = backend->ksp;
  solver_advisor_problem_context context;
  solver_advisor_status status = SOLVER_ADVISOR_OK;
  Mat matrix = nullptr;
  PetscFunctionBeginUser;
  PetscCall(check_matrix_type(backend));
  if (backend->no_advice_reason) PetscFunctionReturn(0);
  PetscCall(PetscLogEventBegin(advice_event, ksp, 0, 0, 0));
  PetscCall(get_ksp_problem_context(ksp, &context));
  PetscCall(read_reduced_grid(ksp, &context, &(IS){nullptr}));
  PetscCall(get_aij_matrix(backend, &matrix));
  PetscCall(describe_entries(ksp, matrix, &context));
  PetscCall(
      compute_ranking(matrix, &context, backend->settings.advice.model, request, ranking, &status));
  PetscCall(PetscLogEventEnd(advice_event, ksp, 0, 0, 0));
  if (status == SOLVER_ADVISOR_INVALID_MATRIX)
    PetscFunctionReturn(PetscStrallocpy(solver_advisor_last_error(), &backend->no_advice_reason));
  PetscCall(check_status(get_backend_comm(backend), status));
  PetscCall(require_petsc_options(get_backend_comm(backend), ranking));
  PetscFunctionReturn(0);
}

PetscErrorCode visit_preconditioning_matrix(Backend* backend, solver_advisor_matrix_visitor visitor,
                                            void* argument, PetscBool* is_available) {
  solver_advisor_status status = SOLVER_ADVISOR_OK;
  Mat matrix = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(backend->ksp->pc, nullptr, &matrix));
  PetscCall(is_sparse(matrix, is_available));
  if (!*is_available) PetscFunctionReturn(0);
  PetscCall(get_aij_matrix(backend, &matrix));
  PetscCall(visit_matrix_view(matrix, nullptr, visitor, argument, &status));
  if (status) *is_available = PETSC_FALSE;
  PetscFunctionReturn(0);
}

/* Selects the operator if it is AIJ, else the preconditioning matrix if that is AIJ, else NULL. */
static PetscErrorCode select_row_source(Backend* backend, Mat* source, PetscBool* is_operator) {
  Mat operator_matrix = nullptr;
  PetscBool has_rows = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(backend->ksp->pc, &operator_matrix, source));
  PetscCall(is_aij(operator_matrix, is_operator));
  PetscCall(is_aij(*source, &has_rows));
  /* An application that sets the PC need not have assembled the preconditioning matrix. */
  if (!has_rows || !backend->replaces_pc) *source = nullptr;
  if (*is_operator) *source = operator_matrix;
  PetscFunctionReturn(0);
}

PetscErrorCode compute_row_norms(Backend* backend, double* norms, PetscBool* is_available) {
  Mat source = nullptr;
  PetscBool is_operator = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(select_row_source(backend, &source, &is_operator));
  *is_available = source ? PETSC_TRUE : PETSC_FALSE;
  if (source) PetscCall(sum_magnitudes(source, backend->ksp->transpose_solve, norms));
  if (!source || is_operator) PetscFunctionReturn(0);
  int has_empty_row = 0;
  for (PetscInt row = 0; row < backend->vectors.local_row_count; ++row)
    has_empty_row |= norms[row] == 0;
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &has_empty_row, 1, MPI_INT, MPI_MAX, get_backend_comm(backend)));
  if (has_empty_row) *is_available = PETSC_FALSE;
  PetscFunctionReturn(0);
}

PetscErrorCode extract_diagonal(Backend* backend, double* diagonal, PetscBool* is_available) {
  Mat source = nullptr;
  PetscBool is_operator = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(select_row_source(backend, &source, &is_operator));
  *is_available = PETSC_FALSE;
  if (source) PetscCall(MatHasCongruentLayouts(source, is_available));
  if (*is_available) PetscCall(copy_diagonal(source, diagonal));
  PetscFunctionReturn(0);
}

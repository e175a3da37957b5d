#include "blocks/constraints.h"

#include <math.h>

#include "blocks/extraction.h"
#include "fields.h"
#include "probe.h"
#include "problem_context.h"

/* Clears `*result` if the diagonal of `matrix` is not that of its diagonal blocks. */
static PetscErrorCode check_diagonal_blocks(Mat matrix, PetscBool* result) {
  NestBlocks blocks;
  PetscFunctionBeginUser;
  PetscCall(get_nest_blocks(matrix, &blocks));
  if (blocks.count != blocks.column_count * blocks.column_count) *result = PETSC_FALSE;
  for (PetscInt index = 0; *result && index < blocks.column_count; ++index) {
    Mat block = blocks.matrices[index][index];
    if (block) PetscCall(MatHasCongruentLayouts(block, result));
    if (block && *result) PetscCall(check_diagonal_blocks(block, result));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode get_saddle_point_matrix(KSP ksp, Mat aij, Mat* matrix) {
  Mat preconditioning_matrix = nullptr;
  PetscBool is_usable = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(KSPGetOperators(ksp, matrix, &preconditioning_matrix));
  PetscCall(is_sparse(*matrix, &is_usable));
  if (is_usable) PetscCall(check_diagonal_blocks(*matrix, &is_usable));
  if (!is_usable || *matrix == preconditioning_matrix) *matrix = aij;
  PetscFunctionReturn(0);
}

PetscErrorCode create_complement(Mat matrix, IS rows, IS* complement) {
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(matrix, &first_row, &end_row));
  PetscCall(ISComplement(rows, first_row, end_row, complement));
  PetscFunctionReturn(0);
}

/* The local rows that are taken as constraints so far. */
typedef struct {
  MPI_Comm comm;
  PetscInt first_row;
  PetscInt row_count;
  bool* is_constraint;
  /* The number of constraint rows on all ranks. */
  PetscInt global_count;
} RowMarks;

/* Marks the rows whose diagonal entry is zero or has the less frequent sign. */
static PetscErrorCode mark_by_sign(Vec diagonal, RowMarks* marks) {
  const PetscScalar* array = nullptr;
  PetscInt sign_counts[2] = {};
  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(diagonal, &array));
  const double* values = (const double*)array;
  for (PetscInt row = 0; row < marks->row_count; ++row) {
    sign_counts[0] += values[row] > 0;
    sign_counts[1] += values[row] < 0;
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sign_counts, 2, MPIU_INT, MPI_SUM, marks->comm));
  const double primal_sign = sign_counts[0] >= sign_counts[1] ? 1 : -1;
  for (PetscInt row = 0; row < marks->row_count; ++row)
    marks->is_constraint[row] = !(primal_sign * values[row] > 0);
  PetscCall(VecRestoreArrayRead(diagonal, &array));
  PetscCall(VecGetSize(diagonal, &marks->global_count));
  marks->global_count -= PetscMax(sign_counts[0], sign_counts[1]);
  PetscFunctionReturn(0);
}

/* A Dirichlet row constrains no other unknown, and often has the opposite sign to the interior. */
static PetscErrorCode unmark_decoupled_rows(Mat matrix, Vec diagonal, RowMarks* marks) {
  Vec* work = nullptr;
  const PetscScalar* products[2] = {};
  PetscFunctionBeginUser;
  PetscCall(VecDuplicateVecs(diagonal, 2, &work));
  PetscCall(fill_probe(work[0], 0));
  PetscCall(MatMult(matrix, work[0], work[1]));
  PetscCall(VecPointwiseMult(work[0], work[0], diagonal));
  for (int index = 0; index < 2; ++index) PetscCall(VecGetArrayRead(work[index], &products[index]));
  marks->global_count = 0;
  for (PetscInt row = 0; row < marks->row_count; ++row) {
    marks->is_constraint[row] &= products[0][row] == 0 || products[0][row] != products[1][row];
    marks->global_count += marks->is_constraint[row];
  }
  for (int index = 0; index < 2; ++index)
    PetscCall(VecRestoreArrayRead(work[index], &products[index]));
  PetscCall(VecDestroyVecs(2, &work));
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &marks->global_count, 1, MPIU_INT, MPI_SUM, marks->comm));
  PetscFunctionReturn(0);
}

static PetscErrorCode mark_field(IS field, RowMarks* marks) {
  const PetscInt* rows = nullptr;
  PetscInt count = 0;
  PetscFunctionBeginUser;
  PetscCall(ISGetLocalSize(field, &count));
  PetscCall(ISGetIndices(field, &rows));
  for (PetscInt index = 0; index < count; ++index)
    marks->is_constraint[rows[index] - marks->first_row] = true;
  PetscCall(ISRestoreIndices(field, &rows));
  PetscFunctionReturn(0);
}

/* Counts the rows of `field` that are marked, and those that are not local, on all ranks. */
static PetscErrorCode count_field_rows(IS field, const RowMarks* marks, PetscInt* marked_count,
                                       PetscInt* nonlocal_count) {
  const PetscInt* rows = nullptr;
  PetscInt count = 0;
  PetscInt totals[2] = {};
  PetscFunctionBeginUser;
  PetscCall(ISGetLocalSize(field, &count));
  PetscCall(ISGetIndices(field, &rows));
  for (PetscInt index = 0; index < count; ++index) {
    const PetscInt row = rows[index] - marks->first_row;
    const bool is_local = row >= 0 && row < marks->row_count;
    totals[0] += is_local && marks->is_constraint[row];
    totals[1] += !is_local;
  }
  PetscCall(ISRestoreIndices(field, &rows));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPIU_INT, MPI_SUM, marks->comm));
  *marked_count = totals[0];
  *nonlocal_count = totals[1];
  PetscFunctionReturn(0);
}

/* Tests for the form [K B'; -B C], in which the diagonal of a stabilised system has one sign. The
 * estimated trace of -B diag(K)^-1 B' must oppose that of C, and must not be much smaller. */
static PetscErrorCode has_skew_coupling(Mat matrix, Vec diagonal, IS field, PetscBool* result) {
  constexpr double kMinTraceRatio = 0.1;
  Vec* work = nullptr;
  PetscScalar block_trace = 0;
  PetscScalar coupling_trace = 0;
  PetscFunctionBeginUser;
  PetscCall(VecDuplicateVecs(diagonal, 3, &work));
  PetscCall(fill_probe(work[0], 0));
  PetscCall(VecCopy(work[0], work[1]));
  PetscCall(VecISSet(work[1], field, 0));
  PetscCall(VecAXPY(work[0], -1, work[1]));
  PetscCall(MatMult(matrix, work[0], work[1]));
  PetscCall(VecDot(work[0], work[1], &block_trace));
  PetscCall(VecISSet(work[1], field, 0));
  PetscCall(VecPointwiseDivide(work[1], work[1], diagonal));
  PetscCall(MatMult(matrix, work[1], work[2]));
  PetscCall(VecDot(work[0], work[2], &coupling_trace));
  PetscCall(VecDestroyVecs(3, &work));
  *result =
      PetscRealPart(coupling_trace / block_trace) < -kMinTraceRatio ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(0);
}

/* Extends the marks to whole fields, because a row that fixes one pressure value has a primal sign.
 * If no row is marked, the last field may still be a stabilised constraint. */
static PetscErrorCode mark_by_fields(KSP ksp, Mat matrix, Vec diagonal, RowMarks* marks) {
  solver_advisor_problem_context context;
  PetscInt field_count = 0;
  IS* fields = nullptr;
  PetscFunctionBeginUser;
  PetscCall(get_ksp_problem_context(ksp, &context));
  if (context.field_count < 2) PetscFunctionReturn(0);
  PetscCall(create_fields(ksp, &field_count, &fields));
  const bool has_marks = marks->global_count > 0;
  for (PetscInt field = has_marks ? 0 : PetscMax(field_count - 1, 0); field < field_count;
       ++field) {
    PetscInt row_count = 0;
    PetscInt marked_count = 0;
    PetscInt nonlocal_count = 0;
    PetscCall(ISGetSize(fields[field], &row_count));
    PetscCall(count_field_rows(fields[field], marks, &marked_count, &nonlocal_count));
    /* A nested or reduced solver may have the DM of a larger system. */
    if (nonlocal_count > 0) break;
    PetscBool is_constraint = marked_count > row_count / 2 ? PETSC_TRUE : PETSC_FALSE;
    if (!has_marks) PetscCall(has_skew_coupling(matrix, diagonal, fields[field], &is_constraint));
    if (!is_constraint) continue;
    PetscCall(mark_field(fields[field], marks));
    marks->global_count += row_count - marked_count;
  }
  PetscCall(destroy_fields(field_count, &fields));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_marked_rows(const RowMarks* marks, IS* marked_rows) {
  PetscInt* rows = nullptr;
  PetscInt count = 0;
  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(marks->row_count, &rows));
  for (PetscInt row = 0; row < marks->row_count; ++row) {
    if (marks->is_constraint[row]) rows[count++] = marks->first_row + row;
  }
  PetscCall(ISCreateGeneral(marks->comm, count, rows, PETSC_COPY_VALUES, marked_rows));
  PetscCall(PetscFree(rows));
  PetscFunctionReturn(0);
}

PetscErrorCode find_constraint_rows(KSP ksp, Mat aij, IS* constraint_rows) {
  RowMarks marks = {.comm = PetscObjectComm((PetscObject)aij)};
  Mat matrix = nullptr;
  Vec diagonal = nullptr;
  PetscBool has_diagonal = PETSC_FALSE;
  PetscInt global_row_count = 0;
  PetscFunctionBeginUser;
  *constraint_rows = nullptr;
  PetscCall(get_saddle_point_matrix(ksp, aij, &matrix));
  /* An application may have removed the operation. */
  PetscCall(MatHasOperation(matrix, MATOP_GET_DIAGONAL, &has_diagonal));
  if (!has_diagonal) PetscFunctionReturn(0);
  PetscCall(MatCreateVecs(aij, nullptr, &diagonal));
  PetscCall(MatGetDiagonal(matrix, diagonal));
  PetscCall(MatGetOwnershipRange(aij, &marks.first_row, nullptr));
  PetscCall(VecGetLocalSize(diagonal, &marks.row_count));
  PetscCall(VecGetSize(diagonal, &global_row_count));
  PetscCall(PetscMalloc1(marks.row_count, &marks.is_constraint));
  PetscCall(mark_by_sign(diagonal, &marks));
  if (marks.global_count > 0) PetscCall(unmark_decoupled_rows(matrix, diagonal, &marks));
  PetscCall(mark_by_fields(ksp, matrix, diagonal, &marks));
  /* With more constraints than primal unknowns, B cannot have full rank. */
  if (marks.global_count > 0 && marks.global_count <= global_row_count / 2)
    PetscCall(create_marked_rows(&marks, constraint_rows));
  PetscCall(PetscFree(marks.is_constraint));
  PetscCall(VecDestroy(&diagonal));
  PetscFunctionReturn(0);
}

/* Returns |row sum| / |diagonal entry| within the block, or NaN for a decoupled row. */
static double compute_row_sum_ratio(const GhostedRows* rows, PetscInt row, const PetscInt* labels) {
  double sum = 0;
  sum_row_by_label(rows, row, labels, &sum);
  const double diagonal = get_diagonal_entry(rows, row);
  return sum == diagonal ? NAN : fabs(sum / diagonal);
}

/* Rows next to a Dirichlet boundary have large sums, and a quarter of the rows of a mass matrix on
 * quadratic triangles sum to zero. The quantile lies between the two groups. */
PetscErrorCode compute_mass_ratio(Mat aij, IS block_rows, double* ratio) {
  constexpr double kQuantile = 0.3;
  /* Bin b counts the ratios near 2^(-b / 2). */
  constexpr int kBinCount = 64;
  double histogram[kBinCount] = {};
  GhostedRows rows;
  PetscInt* labels = nullptr;
  PetscInt global_count = 0;
  PetscFunctionBeginUser;
  PetscCall(get_ghosted_rows(aij, &rows));
  PetscCall(create_block_numbering(&rows, block_rows, &labels));
  for (PetscInt column = 0; column < rows.ghosted_count; ++column)
    labels[column] = PetscMin(labels[column], 0);
  PetscCall(ISGetSize(block_rows, &global_count));
  const PetscInt stride = get_sample_stride(global_count);
  for (PetscInt row = 0, index = 0; row < rows.row_count; ++row) {
    if (labels[row] < 0 || index++ % stride != 0) continue;
    const double row_ratio = compute_row_sum_ratio(&rows, row, labels);
    if (!isnan(row_ratio))
      histogram[(int)fmin(fmax(round(-2 * log2(row_ratio)), 0), kBinCount - 1)] += 1;
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, histogram, kBinCount, MPI_DOUBLE, MPI_SUM, rows.comm));
  PetscCall(PetscFree(labels));
  PetscCall(restore_ghosted_rows(&rows));
  for (int bin = kBinCount - 2; bin >= 0; --bin) histogram[bin] += histogram[bin + 1];
  int bin = kBinCount - 1;
  while (bin > 0 && histogram[bin] <= kQuantile * histogram[0]) --bin;
  *ratio = exp2(-0.5 * bin);
  PetscFunctionReturn(0);
}

PetscErrorCode describe_saddle_point(KSP ksp, Mat aij, solver_advisor_problem_context* context) {
  IS constraint_rows = nullptr;
  IS primal_rows = nullptr;
  PetscInt count = 0;
  PetscFunctionBeginUser;
  PetscCall(find_constraint_rows(ksp, aij, &constraint_rows));
  context->constraint_row_count = 0;
  if (!constraint_rows) PetscFunctionReturn(0);
  PetscCall(ISGetSize(constraint_rows, &count));
  context->constraint_row_count = count;
  PetscCall(create_complement(aij, constraint_rows, &primal_rows));
  PetscCall(compute_mass_ratio(aij, primal_rows, &context->primal_mass_ratio));
  PetscCall(ISDestroy(&primal_rows));
  PetscCall(ISDestroy(&constraint_rows));
  PetscFunctionReturn(0);
}

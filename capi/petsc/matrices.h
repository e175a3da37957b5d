/* Conversions of PETSc's matrices, communicators and errors to and from those of the core library.
 */
#ifndef SOLVER_ADVISOR_PETSC_MATRICES_H
#define SOLVER_ADVISOR_PETSC_MATRICES_H

#include <solver_advisor/config.h>
#include <solver_advisor/guard.h>
#include <solver_advisor/petsc.h>

#ifdef PETSC_USE_64BIT_INDICES
#define FOR_PETSC_INT(function) function##_i64
#else
#define FOR_PETSC_INT(function) function##_i32
#endif

/* Raises a PETSc error for a failed `status`, which must be equal on all ranks of `comm`. */
PetscErrorCode check_status(MPI_Comm comm, solver_advisor_status status);
PetscErrorCode require_real_doubles(MPI_Comm comm);

/* Replaces `*condition` by whether it holds on all ranks of `object`. */
PetscErrorCode reduce_condition(PetscObject object, PetscBool* condition);

/* Wraps the communicator of `object`, which must outlive `team`. */
PetscErrorCode make_team(PetscObject object, solver_advisor_team* team);

typedef struct {
  PetscInt row_count;
  const PetscInt* offsets;
  const PetscInt* indices;
  const PetscScalar* values;
} CsrView;

/* `block` must be a MATSEQAIJ. */
PetscErrorCode get_csr_view(Mat block, CsrView* rows);
PetscErrorCode restore_csr_view(Mat block, CsrView* rows);

/* The local rows of an AIJ matrix. `global_columns` maps the off-diagonal block's column indices.
 */
typedef struct {
  Mat diagonal_block;
  /* NULL for a MATSEQAIJ. */
  Mat off_diagonal_block;
  CsrView diagonal;
  CsrView off_diagonal;
  const PetscInt* global_columns;
} LocalBlocks;

PetscErrorCode get_local_blocks(Mat aij, LocalBlocks* blocks);
PetscErrorCode restore_local_blocks(LocalBlocks* blocks);

typedef struct {
  PetscInt count;
  PetscInt column_count;
  Mat** matrices;
} NestBlocks;

/* `count` is 0 if `matrix` is not a MATNEST. */
PetscErrorCode get_nest_blocks(Mat matrix, NestBlocks* blocks);

/* Returns NULL for a zero block. `index` is in row-major order. */
static inline Mat get_nest_block(const NestBlocks* blocks, PetscInt index) {
  return blocks->matrices[index / blocks->column_count][index % blocks->column_count];
}

PetscErrorCode is_aij(Mat matrix, PetscBool* result);
/* Tests whether convert_to_aij() supports the type of `matrix`. */
PetscErrorCode is_sparse(Mat matrix, PetscBool* result);
/* Gets the sequential matrix inside a parallel type on one rank, and otherwise NULL. */
PetscErrorCode get_single_rank_block(Mat matrix, Mat* block);

/* Gives 0 if `null_space` is NULL. */
PetscErrorCode get_null_space_dimension(MatNullSpace null_space, PetscInt* dimension);

/* Calls `visitor` with a view of the arrays of `aij`. `context` may be NULL. Collective. */
PetscErrorCode visit_matrix_view(Mat aij, const solver_advisor_problem_context* context,
                                 solver_advisor_matrix_visitor visitor, void* argument,
                                 solver_advisor_status* status);
/* Does the same for `blocks`, which may have rows and columns besides those of `aij`. */
PetscErrorCode visit_blocks_view(Mat aij, const LocalBlocks* blocks,
                                 const solver_advisor_problem_context* context,
                                 solver_advisor_matrix_visitor visitor, void* argument,
                                 solver_advisor_status* status);
/* Calls solver_advisor_recommend() on such a view. Collective. */
PetscErrorCode compute_ranking(Mat aij, const solver_advisor_problem_context* context,
                               const solver_advisor_model* model,
                               const solver_advisor_request* request,
                               solver_advisor_ranking** ranking, solver_advisor_status* status);
/* Destroys a ranking whose candidates have no PETSc options, and raises an error. */
PetscErrorCode require_petsc_options(MPI_Comm comm, solver_advisor_ranking** ranking);

/* Computes the 1-norms of the local rows, or of the local columns. */
PetscErrorCode sum_magnitudes(Mat aij, PetscBool by_columns, double* sums);
/* Equals MatGetDiagonal() for a matrix with congruent layouts, which searches each whole row. */
PetscErrorCode copy_diagonal(Mat aij, double* diagonal);

#endif

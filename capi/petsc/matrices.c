#include "matrices.h"

#include <math.h>
#include <petsc/private/petscimpl.h>
#include <stdlib.h>

PetscErrorCode check_status(MPI_Comm comm, solver_advisor_status status) {
  PetscFunctionBeginUser;
  PetscCheck(status == SOLVER_ADVISOR_OK, comm,
             status == SOLVER_ADVISOR_OUT_OF_MEMORY ? PETSC_ERR_MEM : PETSC_ERR_ARG_WRONG, "%s",
             solver_advisor_last_error());
  PetscFunctionReturn(0);
}

PetscErrorCode require_real_doubles(MPI_Comm comm) {
  PetscFunctionBeginUser;
  PetscCheck(!PetscDefined(USE_COMPLEX), comm, PETSC_ERR_SUP,
             "solver-advisor needs real scalars, but this PETSc's scalars are complex");
  PetscCheck(PetscDefined(USE_REAL_DOUBLE), comm, PETSC_ERR_SUP,
             "solver-advisor needs a PETSc build with double precision");
  PetscFunctionReturn(0);
}

PetscErrorCode reduce_condition(PetscObject object, PetscBool* condition) {
  PetscFunctionBeginUser;
  int holds = *condition;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_INT, MPI_MIN, PetscObjectComm(object)));
  *condition = holds ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(0);
}

static int reduce_values(void* object, double* values, int64_t count, int is_maximum) {
  return MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, is_maximum ? MPI_MAX : MPI_SUM,
                       PetscObjectComm(object))
             ? -1
             : 0;
}

/* Unlike MPI_Alltoallv(), this involves only the ranks with a nonzero count. */
static PetscErrorCode exchange_over_comm(PetscObject object, const double* send_buffer,
                                         const int64_t* send_counts, double* receive_buffer,
                                         const int64_t* receive_counts) {
  PetscMPIInt rank_count = 0;
  PetscMPIInt request_count = 0;
  MPI_Comm comm = PetscObjectComm(object);
  const PetscMPIInt tag = object->tag;
  MPI_Request* requests = nullptr;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(comm, &rank_count));

  PetscCall(PetscMalloc1(2 * rank_count, &requests));
  for (PetscMPIInt rank = 0; rank < rank_count; ++rank) {
    PetscCheck(
        PetscMax(send_counts[rank], receive_counts[rank]) <= INT_MAX, PETSC_COMM_SELF,
        PETSC_ERR_SUP,
        "solver-advisor cannot exchange more than 2^31 - 1 values with one rank. Use more ranks");
    if (receive_counts[rank] > 0) {
      PetscCallMPI(MPI_Irecv(receive_buffer, (int)receive_counts[rank], MPI_DOUBLE, rank, tag, comm,
                             &requests[request_count]));
      receive_buffer += receive_counts[rank];
      ++request_count;
    }
    if (send_counts[rank] > 0) {
      PetscCallMPI(MPI_Isend(send_buffer, (int)send_counts[rank], MPI_DOUBLE, rank, tag, comm,
                             &requests[request_count]));
      send_buffer += send_counts[rank];
      ++request_count;
    }
  }
  PetscCallMPI(MPI_Waitall(request_count, requests, MPI_STATUSES_IGNORE));
  PetscCall(PetscFree(requests));
  PetscFunctionReturn(0);
}

static int exchange_values(void* object, const double* send_buffer, const int64_t* send_counts,
                           double* receive_buffer, const int64_t* receive_counts) {
  return exchange_over_comm(object, send_buffer, send_counts, receive_buffer, receive_counts) ? -1
                                                                                              : 0;
}

/* The launcher's environment also counts the ranks outside a subcommunicator. */
static PetscErrorCode count_ranks_on_node(MPI_Comm comm, PetscMPIInt rank_count, int* count) {
  static const char* const variable_names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                               "SLURM_STEP_TASKS_PER_NODE"};
  PetscFunctionBeginUser;
  *count = rank_count;
  if (rank_count > 1 && PetscDefined(HAVE_MPI_PROCESS_SHARED_MEMORY)) {
    PetscShmComm node = nullptr;
    MPI_Comm node_comm = MPI_COMM_NULL;
    PetscCall(PetscShmCommGet(comm, &node));
    PetscCall(PetscShmCommGetMpiShmComm(node, &node_comm));
    PetscCallMPI(MPI_Comm_size(node_comm, count));
  }
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(variable_names); ++index) {
    const char* value = getenv(variable_names[index]);
    if (value) *count = PetscMax(*count, (int)strtol(value, nullptr, 10));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode make_team(PetscObject object, solver_advisor_team* team) {
  MPI_Comm comm = PetscObjectComm(object);
  PetscFunctionBeginUser;
  *team = (solver_advisor_team){.size = sizeof *team,
                                .context = object,
                                .reduce = reduce_values,
                                .exchange = exchange_values};
  PetscCallMPI(MPI_Comm_rank(comm, &team->rank));
  PetscCallMPI(MPI_Comm_size(comm, &team->ranks));
  PetscCall(count_ranks_on_node(comm, team->ranks, &team->ranks_on_node));
  PetscFunctionReturn(0);
}

PetscErrorCode get_csr_view(Mat block, CsrView* rows) {
  PetscBool is_supported = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows->row_count, &rows->offsets,
                        &rows->indices, &is_supported));
  PetscCheck(is_supported, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "solver-advisor needs MatGetRowIJ(), which this matrix type does not support");
  PetscCall(MatSeqAIJGetArrayRead(block, &rows->values));
  PetscFunctionReturn(0);
}

PetscErrorCode restore_csr_view(Mat block, CsrView* rows) {
  PetscBool is_supported = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(MatSeqAIJRestoreArrayRead(block, &rows->values));
  PetscCall(MatRestoreRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows->row_count, &rows->offsets,
                            &rows->indices, &is_supported));
  PetscFunctionReturn(0);
}

PetscErrorCode is_aij(Mat matrix, PetscBool* result) {
  return PetscObjectBaseTypeCompareAny((PetscObject)matrix, result, MATSEQAIJ, MATMPIAIJ, "");
}

PetscErrorCode get_single_rank_block(Mat matrix, Mat* block) {
  PetscMPIInt rank_count = 0;
  PetscBool is_parallel = PETSC_FALSE;
  PetscFunctionBeginUser;
  *block = nullptr;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)matrix), &rank_count));
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)matrix, &is_parallel, MATMPIAIJ, MATMPIBAIJ,
                                          MATMPISBAIJ, ""));
  if (rank_count == 1 && is_parallel) PetscCall(MatGetDiagonalBlock(matrix, block));
  PetscFunctionReturn(0);
}

PetscErrorCode get_nest_blocks(Mat matrix, NestBlocks* blocks) {
  PetscBool is_nest = PETSC_FALSE;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  *blocks = (NestBlocks){};
  PetscCall(PetscObjectTypeCompare((PetscObject)matrix, MATNEST, &is_nest));
  if (is_nest)
    PetscCall(MatNestGetSubMats(matrix, &row_count, &blocks->column_count, &blocks->matrices));
  blocks->count = row_count * blocks->column_count;
  PetscFunctionReturn(0);
}

PetscErrorCode is_sparse(Mat matrix, PetscBool* result) {
  NestBlocks blocks;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)matrix, result, MATSEQAIJ, MATMPIAIJ,
                                          MATSEQBAIJ, MATMPIBAIJ, MATSEQSBAIJ, MATMPISBAIJ, ""));
  if (*result) PetscFunctionReturn(0);
  PetscCall(get_nest_blocks(matrix, &blocks));
  *result = blocks.count > 0 ? PETSC_TRUE : PETSC_FALSE;
  for (PetscInt index = 0; *result && index < blocks.count; ++index) {
    Mat block = get_nest_block(&blocks, index);
    if (block) PetscCall(is_sparse(block, result));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode get_null_space_dimension(MatNullSpace null_space, PetscInt* dimension) {
  PetscBool has_constant = PETSC_FALSE;
  PetscFunctionBeginUser;
  *dimension = 0;
  if (null_space) PetscCall(MatNullSpaceGetVecs(null_space, &has_constant, dimension, nullptr));
  if (has_constant) *dimension += 1;
  PetscFunctionReturn(0);
}

PetscErrorCode require_petsc_options(MPI_Comm comm, solver_advisor_ranking** ranking) {
  const char* options = nullptr;
  PetscFunctionBeginUser;
  PetscCall(check_status(comm, solver_advisor_ranking_options(*ranking, 0, &options)));
  if (*options) PetscFunctionReturn(0);
  solver_advisor_ranking_destroy(*ranking);
  *ranking = nullptr;
  SETERRQ(comm, PETSC_ERR_ARG_WRONG,
          "solver-advisor: this model ranks an application's custom solvers, which have no PETSc "
          "options");
}

PetscErrorCode get_local_blocks(Mat aij, LocalBlocks* blocks) {
  PetscBool is_distributed = PETSC_FALSE;
  PetscFunctionBeginUser;
  *blocks = (LocalBlocks){.diagonal_block = aij};
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)aij, MATMPIAIJ, &is_distributed));
  if (is_distributed) {
    PetscCall(MatMPIAIJGetSeqAIJ(aij, &blocks->diagonal_block, &blocks->off_diagonal_block,
                                 &blocks->global_columns));
    PetscCall(get_csr_view(blocks->off_diagonal_block, &blocks->off_diagonal));
  }
  PetscCall(get_csr_view(blocks->diagonal_block, &blocks->diagonal));
  PetscFunctionReturn(0);
}

PetscErrorCode restore_local_blocks(LocalBlocks* blocks) {
  PetscFunctionBeginUser;
  PetscCall(restore_csr_view(blocks->diagonal_block, &blocks->diagonal));
  if (blocks->off_diagonal_block)
    PetscCall(restore_csr_view(blocks->off_diagonal_block, &blocks->off_diagonal));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_distributed_view(Mat aij, const LocalBlocks* blocks,
                                              solver_advisor_matrix** view,
                                              solver_advisor_status* status) {
  const CsrView* diagonal = &blocks->diagonal;
  const CsrView* off_diagonal = &blocks->off_diagonal;
  solver_advisor_team team;
  PetscBool is_square = PETSC_FALSE;
  PetscInt* columns = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatHasCongruentLayouts(aij, &is_square));
  PetscCheck(is_square, PetscObjectComm((PetscObject)aij), PETSC_ERR_SUP,
             "solver-advisor needs a square matrix with equal row and column layouts");
  PetscCall(make_team((PetscObject)aij, &team));
  PetscCall(PetscMalloc1(off_diagonal->offsets[off_diagonal->row_count], &columns));
  for (PetscInt entry = 0; entry < off_diagonal->offsets[off_diagonal->row_count]; ++entry)
    columns[entry] = blocks->global_columns[off_diagonal->indices[entry]];
  *status = FOR_PETSC_INT(solver_advisor_matrix_create_shared)(
      &team, diagonal->row_count, diagonal->offsets, diagonal->indices,
      (const double*)diagonal->values, off_diagonal->offsets, columns,
      (const double*)off_diagonal->values, 0, view);
  PetscCall(PetscFree(columns));
  PetscFunctionReturn(0);
}

/* A grid that contradicts the matrix, as from a DM with another distribution, is omitted. */
static void attach_context(solver_advisor_problem_context context, solver_advisor_matrix* view) {
  if (!solver_advisor_matrix_set_context(view, &context)) return;
  for (int axis = 0; axis < 3; ++axis) {
    context.grid_shape[axis] = context.local_grid_start[axis] = context.local_grid_shape[axis] = 0;
    context.is_periodic[axis] = 0;
  }
  (void)solver_advisor_matrix_set_context(view, &context);
}

PetscErrorCode visit_blocks_view(Mat aij, const LocalBlocks* blocks,
                                 const solver_advisor_problem_context* context,
                                 solver_advisor_matrix_visitor visitor, void* argument,
                                 solver_advisor_status* status) {
  solver_advisor_matrix* view = nullptr;
  PetscFunctionBeginUser;
  if (blocks->off_diagonal_block) {
    PetscCall(create_distributed_view(aij, blocks, &view, status));
  } else {
    const CsrView* rows = &blocks->diagonal;
    PetscInt row_count = 0;
    PetscInt column_count = 0;
    PetscCall(MatGetSize(aij, &row_count, &column_count));
    column_count += rows->row_count - row_count;
    *status = FOR_PETSC_INT(solver_advisor_matrix_create)(
        rows->row_count, column_count, rows->offsets[rows->row_count], rows->offsets, rows->indices,
        (const double*)rows->values, 0, SOLVER_ADVISOR_BY_ROWS, &view);
  }
  if (!*status && context) attach_context(*context, view);
  if (!*status) *status = visitor(view, argument);
  solver_advisor_matrix_destroy(view);
  PetscFunctionReturn(0);
}

PetscErrorCode visit_matrix_view(Mat aij, const solver_advisor_problem_context* context,
                                 solver_advisor_matrix_visitor visitor, void* argument,
                                 solver_advisor_status* status) {
  LocalBlocks blocks;
  PetscFunctionBeginUser;
  PetscCall(get_local_blocks(aij, &blocks));
  PetscCall(visit_blocks_view(aij, &blocks, context, visitor, argument, status));
  PetscCall(restore_local_blocks(&blocks));
  PetscFunctionReturn(0);
}

typedef struct {
  const solver_advisor_model* model;
  const solver_advisor_request* request;
  solver_advisor_ranking** ranking;
} RankingArguments;

static solver_advisor_status rank_view(const solver_advisor_matrix* view, void* context) {
  const RankingArguments* arguments = context;
  return solver_advisor_recommend(arguments->model, view, arguments->request, arguments->ranking);
}

PetscErrorCode compute_ranking(Mat aij, const solver_advisor_problem_context* context,
                               const solver_advisor_model* model,
                               const solver_advisor_request* request,
                               solver_advisor_ranking** ranking, solver_advisor_status* status) {
  return visit_matrix_view(aij, context, rank_view, &(RankingArguments){model, request, ranking},
                           status);
}

static void add_row_magnitudes(const CsrView* rows, double* sums) {
  const double* values = (const double*)rows->values;
  for (PetscInt row = 0; row < rows->row_count; ++row) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (PetscInt entry = rows->offsets[row]; entry < rows->offsets[row + 1]; ++entry)
      sum += fabs(values[entry]);
    sums[row] += sum;
  }
}

static void add_column_magnitudes(const CsrView* rows, double* sums) {
  for (PetscInt entry = 0; entry < rows->offsets[rows->row_count]; ++entry)
    sums[rows->indices[entry]] += PetscAbsScalar(rows->values[entry]);
}

static PetscErrorCode add_ghost_column_sums(Mat aij, const LocalBlocks* blocks, double* sums) {
  PetscInt ghost_count = 0;
  PetscScalar* ghost_sums = nullptr;
  Vec total = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatGetSize(blocks->off_diagonal_block, nullptr, &ghost_count));
  PetscCall(PetscCalloc1(ghost_count, &ghost_sums));
  add_column_magnitudes(&blocks->off_diagonal, (double*)ghost_sums);
  PetscCall(VecCreateMPIWithArray(PetscObjectComm((PetscObject)aij), 1, blocks->diagonal.row_count,
                                  PETSC_DECIDE, (PetscScalar*)sums, &total));
  PetscCall(VecSetValues(total, ghost_count, blocks->global_columns, ghost_sums, ADD_VALUES));
  PetscCall(VecAssemblyBegin(total));
  PetscCall(VecAssemblyEnd(total));
  PetscCall(VecDestroy(&total));
  PetscCall(PetscFree(ghost_sums));
  PetscFunctionReturn(0);
}

PetscErrorCode sum_magnitudes(Mat aij, PetscBool by_columns, double* sums) {
  LocalBlocks blocks;
  PetscFunctionBeginUser;
  PetscCall(get_local_blocks(aij, &blocks));
  PetscCall(PetscArrayzero(sums, blocks.diagonal.row_count));
  if (by_columns) {
    add_column_magnitudes(&blocks.diagonal, sums);
    if (blocks.off_diagonal_block) PetscCall(add_ghost_column_sums(aij, &blocks, sums));
  } else {
    add_row_magnitudes(&blocks.diagonal, sums);
    add_row_magnitudes(&blocks.off_diagonal, sums);
  }
  PetscCall(restore_local_blocks(&blocks));
  PetscFunctionReturn(0);
}

PetscErrorCode copy_diagonal(Mat aij, double* diagonal) {
  LocalBlocks blocks;
  PetscFunctionBeginUser;
  PetscCall(get_local_blocks(aij, &blocks));
  const CsrView* rows = &blocks.diagonal;
  /* The diagonal's position is usually within one entry of that in the previous row. */
  PetscInt position = 0;
  for (PetscInt row = 0; row < rows->row_count; ++row) {
    const PetscInt* columns = rows->indices + rows->offsets[row];
    const PetscInt length = rows->offsets[row + 1] - rows->offsets[row];
    position = PetscMax(PetscMin(position, length - 1), 0);
    while (position + 1 < length && columns[position] < row) ++position;
    while (position > 0 && columns[position] > row) --position;
    const bool is_stored = length > 0 && columns[position] == row;
    diagonal[row] = is_stored ? PetscRealPart(rows->values[rows->offsets[row] + position]) : 0;
  }
  PetscCall(restore_local_blocks(&blocks));
  PetscFunctionReturn(0);
}

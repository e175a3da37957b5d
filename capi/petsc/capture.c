/* Gathers sample systems on rank 0 of a KSP. Only that rank writes, so that a write error cannot
 * deadlock the others. */
#include <math.h>
#include <petsc/private/kspimpl.h>
#include <petscdm.h>

#include "aij_conversion.h"
#include "blocks/constraints.h"
#include "fields.h"
#include "matrices.h"
#include "problem_context.h"
#include "registry.h"

static const char* const guess_key = "solver_advisor_guess";

/* The copy of a system on rank 0; `row_count` is 0 on the other ranks. */
typedef struct {
  PetscInt row_count;
  bool is_root;
  CaptureState* state;
  solver_advisor_system system;
  solver_advisor_problem_context context;
  /* The preconditioning matrix on rank 0, while it is being saved. */
  Mat global_matrix;
  /* The application's row for each row in the grid's natural order, or NULL if they are equal. */
  PetscInt* source_rows;
  PetscInt rows_per_node;
} GatheredSystem;

/* This is a pre-solve callback, because a monitor would change the code path of some methods. */
static PetscErrorCode save_initial_guess(KSP ksp, Vec /*b*/, Vec x, void* /*context*/) {
  Vec guess = nullptr;
  PetscFunctionBeginUser;
  if (ksp->guess_zero) PetscFunctionReturn(0);
  PetscCall(VecDuplicate(x, &guess));
  PetscCall(VecCopy(x, guess));
  PetscCall(PetscObjectCompose((PetscObject)ksp, guess_key, (PetscObject)guess));
  PetscCall(VecDestroy(&guess));
  PetscFunctionReturn(0);
}

/* `values` has `length` elements, equally many for each node. */
static PetscErrorCode permute_to_natural_order(const GatheredSystem* gathered, PetscInt length,
                                               double* values) {
  double* copy = nullptr;
  PetscFunctionBeginUser;
  if (!gathered->source_rows) PetscFunctionReturn(0);
  const size_t node_count = gathered->row_count / gathered->rows_per_node;
  const size_t width = length / node_count;
  PetscCall(PetscMalloc1(length, &copy));
  PetscCall(PetscArraycpy(copy, values, length));
  for (size_t node = 0; node < node_count; ++node) {
    const size_t source_node =
        gathered->source_rows[node * gathered->rows_per_node] / gathered->rows_per_node;
    PetscCall(PetscArraycpy(values + node * width, copy + source_node * width, width));
  }
  PetscCall(PetscFree(copy));
  PetscFunctionReturn(0);
}

/* `destination` is used only on rank 0. */
static PetscErrorCode gather_vector(const GatheredSystem* gathered, Vec vector,
                                    double* destination) {
  MPI_Comm comm = PetscObjectComm((PetscObject)vector);
  const PetscInt* row_ranges = nullptr;
  const PetscScalar* local_values = nullptr;
  PetscMPIInt rank = 0;
  PetscMPIInt rank_count = 0;
  PetscMPIInt* counts = nullptr;
  PetscMPIInt* displacements = nullptr;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &rank_count));
  PetscCall(VecGetOwnershipRanges(vector, &row_ranges));
  PetscCall(PetscMalloc2(rank_count, &counts, rank_count, &displacements));
  for (PetscMPIInt index = 0; index < rank_count; ++index) {
    displacements[index] = (PetscMPIInt)row_ranges[index];
    counts[index] = (PetscMPIInt)(row_ranges[index + 1] - row_ranges[index]);
  }
  PetscCall(VecGetArrayRead(vector, &local_values));
  PetscCallMPI(MPI_Gatherv(local_values, counts[rank], MPI_DOUBLE, destination, counts,
                           displacements, MPI_DOUBLE, 0, comm));
  PetscCall(VecRestoreArrayRead(vector, &local_values));
  PetscCall(PetscFree2(counts, displacements));
  PetscCall(permute_to_natural_order(gathered, row_ranges[rank_count], destination));
  PetscFunctionReturn(0);
}

/* Fills `natural_rows`, which has the rows of this rank's box of grid nodes. */
static PetscErrorCode compute_natural_rows(const GatheredSystem* gathered, Vec natural_rows) {
  const int64_t* shape = gathered->context.grid_shape;
  const int64_t* start = gathered->context.local_grid_start;
  const int64_t* box = gathered->context.local_grid_shape;
  const int64_t line_length = box[0] * gathered->rows_per_node;
  PetscScalar* values = nullptr;
  PetscFunctionBeginUser;
  PetscCall(VecGetArray(natural_rows, &values));
  for (int64_t line = 0; line < box[1] * box[2]; ++line) {
    const int64_t global_line = (start[2] + line / box[1]) * shape[1] + start[1] + line % box[1];
    const int64_t first_row = (global_line * shape[0] + start[0]) * gathered->rows_per_node;
    for (int64_t offset = 0; offset < line_length; ++offset)
      values[line * line_length + offset] = (PetscScalar)(first_row + offset);
  }
  PetscCall(VecRestoreArray(natural_rows, &values));
  PetscFunctionReturn(0);
}

/* Sets `source_rows`, or removes the grid if its boxes do not match the matrix's distribution.
 * `buffer` must have the length of one global vector. */
static PetscErrorCode gather_row_order(Mat aij, GatheredSystem* gathered, double* buffer) {
  solver_advisor_problem_context* context = &gathered->context;
  const int64_t* box = context->local_grid_shape;
  PetscInt local_row_count = 0;
  Vec natural_rows = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(aij, &local_row_count, nullptr));
  int has_matching_boxes = box[0] * box[1] * box[2] * gathered->rows_per_node == local_row_count;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_matching_boxes, 1, MPI_INT, MPI_LAND,
                             PetscObjectComm((PetscObject)aij)));
  if (has_matching_boxes) {
    PetscCall(MatCreateVecs(aij, nullptr, &natural_rows));
    PetscCall(compute_natural_rows(gathered, natural_rows));
    PetscCall(gather_vector(gathered, natural_rows, buffer));
    PetscCall(VecDestroy(&natural_rows));
    if (gathered->is_root) PetscCall(PetscMalloc1(gathered->row_count, &gathered->source_rows));
    for (PetscInt row = 0; row < gathered->row_count; ++row)
      gathered->source_rows[(PetscInt)buffer[row]] = row;
  }
  for (int axis = 0; axis < 3; ++axis) {
    context->local_grid_start[axis] = context->local_grid_shape[axis] = 0;
    if (!has_matching_boxes) context->grid_shape[axis] = context->is_periodic[axis] = 0;
  }
  PetscFunctionReturn(0);
}

/* Gathers the DM's coordinates if it has them for exactly the matrix's nodes. The caller frees
 * `*destination`. */
static PetscErrorCode gather_coordinates(KSP ksp, PetscInt node_count, GatheredSystem* gathered,
                                         double** destination) {
  DM dm = nullptr;
  Vec coordinates = nullptr;
  PetscInt dimension = 0;
  PetscInt length = 0;
  PetscFunctionBeginUser;
  PetscCall(find_application_dm(ksp, &dm));
  if (dm) PetscCall(DMGetCoordinates(dm, &coordinates));
  if (!coordinates) PetscFunctionReturn(0);
  PetscCall(DMGetCoordinateDim(dm, &dimension));
  PetscCall(VecGetSize(coordinates, &length));
  if (dimension > 3 || length != (int64_t)node_count * dimension) PetscFunctionReturn(0);
  if (gathered->is_root) PetscCall(PetscMalloc1(length, destination));
  PetscCall(gather_vector(gathered, coordinates, *destination));
  gathered->context.coordinate_dimension = dimension;
  gathered->system.coordinates = *destination;
  PetscFunctionReturn(0);
}

/* This must precede the gathering of all vectors, which are permuted to the grid's order. */
static PetscErrorCode gather_geometry(KSP ksp, Mat aij, GatheredSystem* gathered, double* buffer,
                                      double** coordinates) {
  const int64_t* shape = gathered->context.grid_shape;
  const bool has_grid = shape[0] > 0;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetSize(aij, &row_count, nullptr));
  const PetscInt node_count = has_grid ? (PetscInt)(shape[0] * shape[1] * shape[2])
                                       : row_count / gathered->system.block_size;
  if (has_grid) {
    gathered->rows_per_node = row_count / node_count;
    PetscCall(gather_row_order(aij, gathered, buffer));
    /* The coordinates have the same unknown order as a grid that was removed. */
    if (shape[0] == 0) PetscFunctionReturn(0);
  }
  PetscCall(gather_coordinates(ksp, node_count, gathered, coordinates));
  PetscFunctionReturn(0);
}

/* Projects the right-hand side off the transpose null space, as KSPSolve() does. */
static PetscErrorCode gather_right_hand_side(KSP ksp, const GatheredSystem* gathered,
                                             double* destination) {
  Mat matrix = nullptr;
  MatNullSpace transpose_null_space = nullptr;
  Vec b = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(ksp->pc, nullptr, &matrix));
  PetscCall(MatGetTransposeNullSpace(matrix, &transpose_null_space));
  PetscCall(VecDuplicate(ksp->vec_rhs, &b));
  PetscCall(VecCopy(ksp->vec_rhs, b));
  if (transpose_null_space) PetscCall(MatNullSpaceRemove(transpose_null_space, b));
  PetscCall(gather_vector(gathered, b, destination));
  PetscCall(VecDestroy(&b));
  PetscFunctionReturn(0);
}

static PetscErrorCode gather_null_space(const GatheredSystem* gathered, MatNullSpace space,
                                        double* destination) {
  const PetscInt row_count = gathered->row_count;
  PetscBool has_constant = PETSC_FALSE;
  PetscInt vector_count = 0;
  const Vec* vectors = nullptr;
  PetscFunctionBeginUser;
  if (space) PetscCall(MatNullSpaceGetVecs(space, &has_constant, &vector_count, &vectors));
  for (PetscInt index = 0; index < vector_count; ++index)
    PetscCall(gather_vector(gathered, vectors[index], destination + (size_t)index * row_count));
  for (PetscInt row = 0; has_constant && row < row_count; ++row)
    destination[(size_t)vector_count * row_count + row] = 1 / sqrt((double)row_count);
  PetscFunctionReturn(0);
}

/* `buffer` must have the length of one global vector. */
static PetscErrorCode gather_fields(KSP ksp, Mat aij, GatheredSystem* gathered, double* buffer,
                                    int32_t* field_indices) {
  PetscInt count = 0;
  IS* fields = nullptr;
  Vec field_labels = nullptr;
  PetscFunctionBeginUser;
  PetscCall(create_fields(ksp, &count, &fields));
  PetscCall(MatCreateVecs(aij, nullptr, &field_labels));
  for (PetscInt field = 1; field < count; ++field)
    PetscCall(VecISSet(field_labels, fields[field], (PetscScalar)field));
  PetscCall(gather_vector(gathered, field_labels, buffer));
  for (PetscInt row = 0; row < gathered->row_count; ++row)
    field_indices[row] = (int32_t)buffer[row];
  gathered->system.fields = count > 1 ? field_indices : nullptr;
  PetscCall(VecDestroy(&field_labels));
  PetscCall(destroy_fields(count, &fields));
  PetscFunctionReturn(0);
}

static solver_advisor_status save_system(const solver_advisor_matrix* view, void* context) {
  GatheredSystem* gathered = context;
  gathered->system.matrix = view;
  return solver_advisor_capture_save(gathered->state->capture, &gathered->system);
}

static solver_advisor_status save_system_with_operator(const solver_advisor_matrix* view,
                                                       void* context) {
  GatheredSystem* gathered = context;
  solver_advisor_status status = SOLVER_ADVISOR_OK;
  gathered->system.operator_matrix = view;
  return visit_matrix_view(gathered->global_matrix, &gathered->context, save_system, gathered,
                           &status)
             ? SOLVER_ADVISOR_FAILED
             : status;
}

static void print_warning_once(CaptureState* state, const char* reason) {
  if (!state->has_printed_warning)
    fprintf(stderr, "solver-advisor could not capture a system; the run continues: %s\n", reason);
  state->has_printed_warning = true;
}

/* `*aij` is a new reference to `matrix`, or to its conversion. */
static PetscErrorCode reference_as_aij(Mat matrix, Mat* aij) {
  PetscBool has_aij_type = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(is_aij(matrix, &has_aij_type));
  if (!has_aij_type) PetscFunctionReturn(convert_to_aij(matrix, aij));
  PetscCall(PetscObjectReference((PetscObject)matrix));
  *aij = matrix;
  PetscFunctionReturn(0);
}

/* `*global_matrix` is a new reference to an AIJ matrix, which has all rows on rank 0. */
static PetscErrorCode gather_matrix(const GatheredSystem* gathered, Mat matrix,
                                    Mat* global_matrix) {
  PetscMPIInt rank_count = 0;
  Mat aij = nullptr;
  Mat* submatrices = nullptr;
  IS rows = nullptr;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)matrix), &rank_count));
  if (rank_count == 1) PetscFunctionReturn(reference_as_aij(matrix, global_matrix));
  PetscCall(reference_as_aij(matrix, &aij));
  PetscCall(gathered->source_rows
                ? ISCreateGeneral(PETSC_COMM_SELF, gathered->row_count, gathered->source_rows,
                                  PETSC_USE_POINTER, &rows)
                : ISCreateStride(PETSC_COMM_SELF, gathered->row_count, 0, 1, &rows));
  PetscCall(MatCreateSubMatrices(aij, 1, &rows, &rows, MAT_INITIAL_MATRIX, &submatrices));
  PetscCall(MatDuplicate(*submatrices, MAT_COPY_VALUES, global_matrix));
  PetscCall(MatDestroySubMatrices(1, &submatrices));
  PetscCall(ISDestroy(&rows));
  PetscCall(MatDestroy(&aij));
  PetscFunctionReturn(0);
}

/* `operator_matrix` is NULL unless it differs from `aij`. */
static PetscErrorCode gather_matrices_and_save(Mat aij, Mat operator_matrix,
                                               GatheredSystem* gathered) {
  solver_advisor_status status = SOLVER_ADVISOR_OK;
  Mat global_operator = nullptr;
  PetscFunctionBeginUser;
  PetscCall(gather_matrix(gathered, aij, &gathered->global_matrix));
  if (operator_matrix) PetscCall(gather_matrix(gathered, operator_matrix, &global_operator));
  if (gathered->is_root && global_operator) {
    PetscCall(
        visit_matrix_view(global_operator, nullptr, save_system_with_operator, gathered, &status));
  } else if (gathered->is_root) {
    status = save_system_with_operator(nullptr, gathered);
  }
  if (status) print_warning_once(gathered->state, solver_advisor_last_error());
  PetscCall(MatDestroy(&global_operator));
  PetscCall(MatDestroy(&gathered->global_matrix));
  PetscFunctionReturn(0);
}

static PetscErrorCode gather_and_save_system(KSP ksp, Mat aij, Mat operator_matrix,
                                             const MatNullSpace* spaces, GatheredSystem* gathered) {
  solver_advisor_system* system = &gathered->system;
  const size_t row_count = gathered->row_count;
  Vec guess = nullptr;
  double* b = nullptr;
  double* coordinates = nullptr;
  int32_t* fields = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscCalloc2(1 + row_count * (2 + system->null_vectors + system->near_null_vectors), &b,
                         row_count, &fields));
  system->b = b;
  system->guess = b + row_count;
  double* null_space = b + 2 * row_count;
  double* near_null_space = null_space + row_count * system->null_vectors;
  system->null_space = null_space;
  system->near_null_space = near_null_space;
  PetscCall(gather_geometry(ksp, aij, gathered, b, &coordinates));
  PetscCall(gather_fields(ksp, aij, gathered, b, fields));
  PetscCall(gather_right_hand_side(ksp, gathered, b));
  PetscCall(PetscObjectQuery((PetscObject)ksp, guess_key, (PetscObject*)&guess));
  if (guess) PetscCall(gather_vector(gathered, guess, b + row_count));
  PetscCall(gather_null_space(gathered, spaces[0], null_space));
  PetscCall(gather_null_space(gathered, spaces[1], near_null_space));
  PetscCall(gather_matrices_and_save(aij, operator_matrix, gathered));
  PetscCall(PetscFree(gathered->source_rows));
  PetscCall(PetscFree(coordinates));
  PetscCall(PetscFree2(b, fields));
  PetscFunctionReturn(0);
}

static PetscErrorCode accumulate_entry_count(Mat matrix, double* entry_count) {
  NestBlocks blocks;
  MatInfo info = {};
  PetscFunctionBeginUser;
  PetscCall(get_nest_blocks(matrix, &blocks));
  if (blocks.count == 0) PetscCall(MatGetInfo(matrix, MAT_GLOBAL_SUM, &info));
  *entry_count += info.nz_used;
  for (PetscInt index = 0; index < blocks.count; ++index) {
    Mat block = get_nest_block(&blocks, index);
    if (block) PetscCall(accumulate_entry_count(block, entry_count));
  }
  PetscFunctionReturn(0);
}

/* Reaching a small iteration limit is no failure, because inner solvers set one on purpose. */
static bool has_failed(KSP ksp) {
  return ksp->reason < 0 && (ksp->reason != KSP_DIVERGED_ITS || ksp->max_it >= 20);
}

static PetscErrorCode offer_system(KSP ksp, CaptureState* state) {
  MPI_Comm comm = PetscObjectComm((PetscObject)ksp);
  GatheredSystem gathered = {.state = state,
                             .system = {.size = sizeof gathered.system,
                                        .name = ((PetscObject)ksp)->prefix,
                                        .rtol = ksp->rtol,
                                        .atol = ksp->abstol}};
  solver_advisor_system* system = &gathered.system;
  Mat operator_matrix = nullptr;
  Mat matrix = nullptr;
  MatNullSpace spaces[2] = {nullptr, nullptr};
  PetscBool is_usable = PETSC_FALSE;
  PetscMPIInt rank = 0;
  PetscInt dimension = 0;
  double entry_count = 0;
  int should_save = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(PCGetOperators(ksp->pc, &operator_matrix, &matrix));
  PetscCall(is_sparse(matrix, &is_usable));
  if (is_usable) PetscCall(MatHasCongruentLayouts(matrix, &is_usable));
  if (!is_usable && rank == 0)
    print_warning_once(state,
                       "the matrix is not square, or not AIJ, BAIJ, SBAIJ or a nest of them");
  if (!is_usable || ksp->transpose_solve || !ksp->vec_rhs) PetscFunctionReturn(0);
  PetscCall(MatGetNullSpace(operator_matrix, &spaces[0]));
  PetscCall(MatGetNearNullSpace(matrix, &spaces[1]));
  PetscCall(get_null_space_dimension(spaces[0], &dimension));
  system->null_vectors = (int)dimension;
  PetscCall(get_null_space_dimension(spaces[1], &dimension));
  system->near_null_vectors = (int)dimension;
  PetscCall(accumulate_entry_count(matrix, &entry_count));
  PetscCall(is_sparse(operator_matrix, &is_usable));
  Mat separate_operator = is_usable && operator_matrix != matrix ? operator_matrix : nullptr;
  if (separate_operator) PetscCall(accumulate_entry_count(separate_operator, &entry_count));
  gathered.is_root = rank == 0;
  if (gathered.is_root) {
    PetscCall(MatGetSize(matrix, &gathered.row_count, nullptr));
    if (solver_advisor_capture_offer(state->capture, gathered.row_count, (int64_t)entry_count,
                                     system->null_vectors + system->near_null_vectors,
                                     has_failed(ksp), &should_save))
      print_warning_once(state, solver_advisor_last_error());
    if (!should_save && !state->has_offered_system)
      print_warning_once(state, "the system exceeds -advisor_capture_bytes or the free memory");
    state->has_offered_system = true;
  }
  PetscCallMPI(MPI_Bcast(&should_save, 1, MPI_INT, 0, comm));
  if (!should_save) PetscFunctionReturn(0);
  PetscCall(get_ksp_problem_context(ksp, &gathered.context));
  system->block_size = (int)PetscMax(gathered.context.block_size, 1);
  Mat aij = nullptr;
  PetscCall(reference_as_aij(matrix, &aij));
  PetscErrorCode error = describe_saddle_point(ksp, aij, &gathered.context);
  if (!error) error = gather_and_save_system(ksp, aij, separate_operator, spaces, &gathered);
  PetscCall(MatDestroy(&aij));
  PetscFunctionReturn(error);
}

static PetscErrorCode capture_after_solve(KSP ksp, void* state) {
  PetscFunctionBeginUser;
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  if (offer_system(ksp, state))
    print_warning_once(state, "PETSc raised an error while copying the system");
  PetscCall(PetscPopErrorHandler());
  PetscCall(PetscObjectCompose((PetscObject)ksp, guess_key, nullptr));
  PetscFunctionReturn(0);
}

PetscErrorCode solver_advisor_petsc_capture(KSP ksp, const char* directory, double max_bytes) {
  CaptureState* state = nullptr;
  PetscMPIInt rank_count = 0;
  PetscMPIInt world_rank_count = 0;
  PetscFunctionBeginUser;
  PetscCheck(ksp && directory, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL,
             "solver-advisor: `ksp` or `directory` is NULL");
  PetscCall(require_real_doubles(PetscObjectComm((PetscObject)ksp)));
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)ksp), &rank_count));
  PetscCallMPI(MPI_Comm_size(MPI_COMM_WORLD, &world_rank_count));
  /* The budget is divided by rank count, because other communicators may capture too. */
  PetscCall(get_capture_state(
      directory, (max_bytes == 0 ? 1e9 : max_bytes) * rank_count / world_rank_count, &state));
  if (!ksp->presolve) PetscCall(KSPSetPreSolve(ksp, save_initial_guess, nullptr));
  /* PETSc ignores a callback that is already registered. */
  PetscCall(KSPConvergedReasonViewSet(ksp, capture_after_solve, state, nullptr));
  PetscFunctionReturn(0);
}

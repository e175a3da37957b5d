#include "problem_context.h"

#include <petscdmcomposite.h>
#include <petscdmda.h>

#include "elements.h"
#include "matrices.h"
#include "stored_context.h"

PetscErrorCode find_application_dm(KSP ksp, DM* dm) {
  PC pc = nullptr;
  Mat matrix = nullptr;
  PetscFunctionBeginUser;
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCGetDM(pc, dm));
  if (*dm) PetscFunctionReturn(0);
  PetscCall(PCGetOperators(pc, nullptr, &matrix));
  PetscCall(MatGetDM(matrix, dm));
  PetscFunctionReturn(0);
}

static PetscErrorCode read_grid(DM dmda, Mat matrix, bool is_reduced,
                                solver_advisor_problem_context* context) {
  PetscInt dimension = 0;
  PetscInt shape[3] = {};
  PetscInt local_start[3] = {};
  PetscInt local_shape[3] = {};
  DMBoundaryType boundaries[3] = {};
  PetscInt field_count = 0;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(DMDAGetInfo(dmda, &dimension, &shape[0], &shape[1], &shape[2], nullptr, nullptr,
                        nullptr, &field_count, nullptr, &boundaries[0], &boundaries[1],
                        &boundaries[2], nullptr));
  PetscCall(DMDAGetCorners(dmda, &local_start[0], &local_start[1], &local_start[2], &local_shape[0],
                           &local_shape[1], &local_shape[2]));
  PetscCall(MatGetSize(matrix, &row_count, nullptr));
  for (PetscInt axis = PetscMax(dimension, 0); axis < 3; ++axis) shape[axis] = 1;
  /* A nested or reduced solver may have the DM of a larger system. */
  if (!is_reduced && (int64_t)shape[0] * shape[1] * shape[2] * field_count != row_count)
    PetscFunctionReturn(0);
  for (int axis = 0; axis < 3; ++axis) {
    context->grid_shape[axis] = shape[axis];
    context->is_periodic[axis] = axis < dimension && boundaries[axis] == DM_BOUNDARY_PERIODIC;
    context->local_grid_start[axis] = local_start[axis];
    context->local_grid_shape[axis] = local_shape[axis];
  }
  context->field_count = field_count;
  PetscFunctionReturn(0);
}

static PetscErrorCode read_dm(DM dm, Mat matrix, solver_advisor_problem_context* context) {
  PetscBool is_grid = PETSC_FALSE;
  PetscBool is_composite = PETSC_FALSE;
  PetscInt field_count = 0;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)dm, DMDA, &is_grid));
  if (is_grid) PetscFunctionReturn(read_grid(dm, matrix, false, context));
  PetscCall(PetscObjectTypeCompare((PetscObject)dm, DMCOMPOSITE, &is_composite));
  PetscCall((is_composite ? DMCompositeGetNumberDM : DMGetNumFields)(dm, &field_count));
  context->field_count = field_count;
  PetscFunctionReturn(0);
}

static PetscErrorCode fill_context(Mat operator_matrix, Mat matrix, DM dm,
                                   solver_advisor_problem_context* context) {
  MatNullSpace null_space = nullptr;
  NestBlocks blocks;
  PetscInt count = 0;
  PetscFunctionBeginUser;
  *context = (solver_advisor_problem_context){
      .size = sizeof *context, .has_separate_preconditioning_matrix = operator_matrix != matrix};
  PetscCall(MatGetBlockSize(matrix, &count));
  context->block_size = count;
  PetscCall(MatGetNullSpace(operator_matrix, &null_space));
  PetscCall(get_null_space_dimension(null_space, &count));
  context->null_space_dimension = count;
  PetscCall(MatGetNearNullSpace(matrix, &null_space));
  PetscCall(get_null_space_dimension(null_space, &count));
  context->near_null_space_dimension = count;
  if (dm) PetscCall(read_dm(dm, matrix, context));
  PetscCall(count_mesh_levels(dm, &count));
  context->mesh_level_count = count;
  PetscCall(get_element_degree(dm, matrix, &count));
  context->element_degree = count;
  PetscCall(get_nest_blocks(matrix, &blocks));
  if (blocks.count > 0) context->field_count = blocks.count / blocks.column_count;
  PetscCall(read_stored_context(matrix, context));
  PetscFunctionReturn(0);
}

PetscErrorCode get_ksp_problem_context(KSP ksp, solver_advisor_problem_context* context) {
  Mat operator_matrix = nullptr;
  Mat matrix = nullptr;
  DM dm = nullptr;
  PetscFunctionBeginUser;
  PetscCall(KSPGetOperators(ksp, &operator_matrix, &matrix));
  PetscCall(find_application_dm(ksp, &dm));
  PetscCall(fill_context(operator_matrix, matrix, dm, context));
  PetscFunctionReturn(0);
}

PetscErrorCode get_matrix_problem_context(Mat matrix, solver_advisor_problem_context* context) {
  DM dm = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatGetDM(matrix, &dm));
  PetscCall(fill_context(matrix, matrix, dm, context));
  PetscFunctionReturn(0);
}

/* The leading members of what DMSetVI() composes with a DM. The SNES, which has the only public
 * accessor, cannot be reached from its KSP. */
typedef struct {
  PetscInt local_row_count;
  IS inactive_rows;
} ReducedSpace;

PetscErrorCode read_reduced_grid(KSP ksp, solver_advisor_problem_context* context, IS* kept_rows) {
  DM dm = nullptr;
  Mat matrix = nullptr;
  PetscContainer container = nullptr;
  ReducedSpace* space = nullptr;
  PetscBool is_grid = PETSC_FALSE;
  PetscInt local_row_count = 0;
  PetscFunctionBeginUser;
  *kept_rows = nullptr;
  PetscCall(find_application_dm(ksp, &dm));
  PetscCall(PetscObjectTypeCompare((PetscObject)dm, DMDA, &is_grid));
  if (is_grid) PetscCall(PetscObjectQuery((PetscObject)dm, "VI", (PetscObject*)&container));
  if (!container || context->grid_shape[0] > 0) PetscFunctionReturn(0);
  PetscCall(PetscContainerGetPointer(container, (void**)&space));
  PetscCall(KSPGetOperators(ksp, nullptr, &matrix));
  PetscCall(MatGetLocalSize(matrix, &local_row_count, nullptr));
  PetscBool matches_matrix = space->local_row_count == local_row_count ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(reduce_condition((PetscObject)ksp, &matches_matrix));
  if (!matches_matrix) PetscFunctionReturn(0);
  PetscCall(read_grid(dm, matrix, true, context));
  context->is_grid_reduced = 1;
  /* The kept rows of a node need not form a block or belong to every field. */
  context->field_count = 0;
  *kept_rows = space->inactive_rows;
  PetscFunctionReturn(0);
}

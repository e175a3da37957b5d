#include "blocks/ams.h"

#include <math.h>

#include "blocks/attachments.h"
#include "blocks/extraction.h"

typedef struct {
  Mat gradient;
  /* The last one is NULL in 2D. */
  Vec constants[3];
} EdgeSpace;

static PetscErrorCode destroy_edge_space(EdgeSpace* space) {
  PetscFunctionBeginUser;
  PetscCall(MatDestroy(&space->gradient));
  for (int axis = 0; axis < 3; ++axis) PetscCall(VecDestroy(&space->constants[axis]));
  PetscFunctionReturn(0);
}

/* A constant field is the gradient of a coordinate. */
static PetscErrorCode compute_constants(Vec coordinates, EdgeSpace* space) {
  Vec nodal = nullptr;
  PetscInt dimension = 0;
  PetscInt value_count = 0;
  PetscInt node_count = 0;
  PetscFunctionBeginUser;
  PetscCall(VecGetBlockSize(coordinates, &dimension));
  PetscCall(VecGetLocalSize(coordinates, &value_count));
  PetscCall(MatGetLocalSize(space->gradient, nullptr, &node_count));
  PetscBool matches =
      value_count == dimension * node_count && dimension <= 3 ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(reduce_condition((PetscObject)space->gradient, &matches));
  if (!matches) PetscFunctionReturn(0);
  PetscCall(MatCreateVecs(space->gradient, &nodal, nullptr));
  for (PetscInt axis = 0; axis < dimension; ++axis) {
    PetscCall(MatCreateVecs(space->gradient, nullptr, &space->constants[axis]));
    PetscCall(VecStrideGather(coordinates, axis, nodal, INSERT_VALUES));
    PetscCall(MatMult(space->gradient, nodal, space->constants[axis]));
  }
  PetscCall(VecDestroy(&nodal));
  PetscFunctionReturn(0);
}

/* Leaves `space` empty if an attachment is missing or does not fit `aij`. */
static PetscErrorCode create_edge_space(KSP ksp, Mat aij, EdgeSpace* space) {
  Vec coordinates = nullptr;
  PetscInt edge_count = 0;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  *space = (EdgeSpace){};
  PetscCall(find_attachment(ksp, DISCRETE_GRADIENT, (PetscObject*)&space->gradient));
  if (!space->gradient) PetscFunctionReturn(0);
  PetscCall(PetscObjectReference((PetscObject)space->gradient));
  for (int axis = 0; axis < 3; ++axis) {
    PetscObject* constant = (PetscObject*)&space->constants[axis];
    PetscCall(find_attachment(ksp, (Attachment)(EDGE_CONSTANTS_X + axis), constant));
    PetscCall(PetscObjectReference(*constant));
  }
  PetscCall(find_attachment(ksp, COORDINATES, (PetscObject*)&coordinates));
  if (coordinates && !space->constants[0] && !space->constants[1] && !space->constants[2])
    PetscCall(compute_constants(coordinates, space));
  PetscCall(MatGetSize(space->gradient, &edge_count, nullptr));
  PetscCall(MatGetSize(aij, &row_count, nullptr));
  PetscBool fits = edge_count == row_count && space->constants[0] && space->constants[1]
                       ? PETSC_TRUE
                       : PETSC_FALSE;
  for (int axis = 0; axis < 3 && fits && space->constants[axis]; ++axis) {
    PetscCall(has_row_layout(aij, space->constants[axis], &fits));
    if (fits) PetscCall(has_row_layout(space->gradient, space->constants[axis], &fits));
  }
  if (!fits) PetscCall(destroy_edge_space(space));
  PetscFunctionReturn(0);
}

PetscErrorCode describe_edge_elements(KSP ksp, Mat aij, solver_advisor_problem_context* context) {
  EdgeSpace space;
  PetscFunctionBeginUser;
  PetscCall(create_edge_space(ksp, aij, &space));
  context->has_discrete_gradient = space.gradient != nullptr;
  PetscCall(destroy_edge_space(&space));
  PetscFunctionReturn(0);
}

/* Counts the significant entries of `row` in `*count`, and inserts them if `copy` is not NULL. */
static PetscErrorCode copy_gradient_row(Mat gradient, PetscInt row, Mat copy, PetscInt* count) {
  PetscInt length = 0;
  const PetscInt* columns = nullptr;
  const PetscScalar* values = nullptr;
  double max_magnitude = 0;
  PetscFunctionBeginUser;
  *count = 0;
  PetscCall(MatGetRow(gradient, row, &length, &columns, &values));
  for (PetscInt entry = 0; entry < length; ++entry)
    max_magnitude = fmax(max_magnitude, PetscAbsScalar(values[entry]));
  for (PetscInt entry = 0; entry < length; ++entry) {
    if (PetscAbsScalar(values[entry]) <= kDropTolerance * max_magnitude) continue;
    ++*count;
    if (copy) PetscCall(MatSetValue(copy, row, columns[entry], values[entry], INSERT_VALUES));
  }
  PetscCall(MatRestoreRow(gradient, row, &length, &columns, &values));
  PetscFunctionReturn(0);
}

/* An assembled gradient stores zeros for the other nodes of an edge's cells. AMS would carry them
 * into all its auxiliary matrices, and take three times as long. */
static PetscErrorCode drop_stored_zeros(Mat* gradient) {
  Mat copy = nullptr;
  PetscInt first_row = 0;
  PetscInt row_count = 0;
  PetscInt column_count = 0;
  PetscInt max_length = 0;
  PetscInt length = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(*gradient, &first_row, nullptr));
  PetscCall(MatGetLocalSize(*gradient, &row_count, &column_count));
  for (PetscInt row = first_row; row < first_row + row_count; ++row) {
    PetscCall(copy_gradient_row(*gradient, row, nullptr, &length));
    max_length = PetscMax(max_length, length);
  }
  PetscCall(MatCreateAIJ(PetscObjectComm((PetscObject)*gradient), row_count, column_count,
                         PETSC_DETERMINE, PETSC_DETERMINE, max_length, nullptr, max_length, nullptr,
                         &copy));
  for (PetscInt row = first_row; row < first_row + row_count; ++row)
    PetscCall(copy_gradient_row(*gradient, row, copy, &length));
  PetscCall(MatAssemblyBegin(copy, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(copy, MAT_FINAL_ASSEMBLY));
  PetscCall(MatDestroy(gradient));
  *gradient = copy;
  PetscFunctionReturn(0);
}

typedef struct {
  EdgeSpace space;
  PC solver;
} Ams;

/* hypre keeps the auxiliary matrices of its first set-up, so new values need a new solver. */
static PetscErrorCode set_up_ams(PC pc) {
  Ams* ams = nullptr;
  Mat matrix = nullptr;
  const char* prefix = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&ams));
  PetscCall(PCGetOperators(pc, nullptr, &matrix));
  PetscCall(PCGetOptionsPrefix(pc, &prefix));
  PetscCall(PCDestroy(&ams->solver));
  PetscCall(PCCreate(PetscObjectComm((PetscObject)pc), &ams->solver));
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)ams->solver, (PetscObject)pc, 1));
  PetscCall(PCSetOptionsPrefix(ams->solver, prefix));
  PetscCall(PCAppendOptionsPrefix(ams->solver, "ams_"));
  PetscCall(PCSetOperators(ams->solver, matrix, matrix));
  PetscCall(PCSetFromOptions(ams->solver));
#ifdef PETSC_HAVE_HYPRE
  Vec* constants = ams->space.constants;
  PetscCall(PCHYPRESetDiscreteGradient(ams->solver, ams->space.gradient));
  PetscCall(PCHYPRESetEdgeConstantVectors(ams->solver, constants[0], constants[1], constants[2]));
#endif
  PetscCall(PCSetUp(ams->solver));
  /* Otherwise it would set itself up again whenever the matrix changes. */
  PetscCall(PCSetReusePreconditioner(ams->solver, PETSC_TRUE));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_ams(PC pc, Vec input, Vec output) {
  Ams* ams = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&ams));
  PetscCall(PCApply(ams->solver, input, output));
  PetscFunctionReturn(0);
}

static PetscErrorCode view_ams(PC pc, PetscViewer viewer) {
  Ams* ams = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&ams));
  if (ams->solver) PetscCall(PCView(ams->solver, viewer));
  PetscFunctionReturn(0);
}

static PetscErrorCode destroy_ams(PC pc) {
  Ams* ams = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&ams));
  PetscCall(PCDestroy(&ams->solver));
  PetscCall(destroy_edge_space(&ams->space));
  PetscCall(PetscFree(ams));
  PetscFunctionReturn(0);
}

PetscErrorCode build_ams(const BuildContext* context, const solver_advisor_config* /*config*/,
                         PC pc) {
  Ams* ams = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscNew(&ams));
  PetscCall(PCShellSetContext(pc, ams));
  PetscCall(PCShellSetDestroy(pc, destroy_ams));
  PetscCall(PCShellSetName(pc, "auxiliary-space Maxwell solver"));
  PetscCall(PCShellSetSetUp(pc, set_up_ams));
  PetscCall(PCShellSetApply(pc, apply_ams));
  PetscCall(PCShellSetView(pc, view_ams));
  PetscCall(create_edge_space(context->ksp, context->matrix, &ams->space));
  PetscCheck(ams->space.gradient, PetscObjectComm((PetscObject)pc), PETSC_ERR_ARG_WRONG,
             "advisor_ams needs the discrete gradient, and the edge constants or the coordinates");
  PetscCall(drop_stored_zeros(&ams->space.gradient));
  PetscFunctionReturn(0);
}

#include "blocks/attachments.h"

#include "matrices.h"

static const char* const attachment_names[] = {
    [COORDINATES] = "solver_advisor_coordinates",
    [DISCRETE_GRADIENT] = "solver_advisor_discrete_gradient",
    [EDGE_CONSTANTS_X] = "solver_advisor_edge_constants_x",
    [EDGE_CONSTANTS_Y] = "solver_advisor_edge_constants_y",
    [EDGE_CONSTANTS_Z] = "solver_advisor_edge_constants_z"};

PetscErrorCode find_attachment(KSP ksp, Attachment attachment, PetscObject* object) {
  const char* name = attachment_names[attachment];
  const bool is_matrix = attachment == DISCRETE_GRADIENT;
  PC pc = nullptr;
  Mat matrices[2] = {};
  PetscClassId class_id = 0;
  PetscFunctionBeginUser;
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCGetOperators(pc, &matrices[1], &matrices[0]));
  PetscCall(PetscObjectQuery((PetscObject)pc, name, object));
  for (int index = 0; index < 2 && !*object; ++index)
    PetscCall(PetscObjectQuery((PetscObject)matrices[index], name, object));
  if (!*object) PetscFunctionReturn(0);
  PetscCall(PetscObjectGetClassId(*object, &class_id));
  PetscCheck(class_id == (is_matrix ? MAT_CLASSID : VEC_CLASSID), PetscObjectComm((PetscObject)ksp),
             PETSC_ERR_ARG_WRONG, "the object composed as %s must be a %s", name,
             is_matrix ? "Mat" : "Vec");
  PetscFunctionReturn(0);
}

static PetscErrorCode store_attachment(PC pc, Attachment attachment, void* object) {
  return PetscObjectCompose((PetscObject)pc, attachment_names[attachment], object);
}

static PetscErrorCode store_coordinates(PC pc, PetscInt dimension, PetscInt node_count,
                                        const PetscReal* coordinates) {
  Vec vector = nullptr;
  PetscScalar* values = nullptr;
  /* GAMG accepts NULL for "no coordinates", which an empty rank may also pass. */
  const PetscInt count = coordinates ? dimension * node_count : 0;
  PetscFunctionBeginUser;
  PetscCall(VecCreate(PetscObjectComm((PetscObject)pc), &vector));
  PetscCall(VecSetSizes(vector, count, PETSC_DETERMINE));
  PetscCall(VecSetBlockSize(vector, PetscMax(dimension, 1)));
  PetscCall(VecSetType(vector, VECSTANDARD));
  PetscCall(VecGetArrayWrite(vector, &values));
  for (PetscInt index = 0; index < count; ++index) values[index] = coordinates[index];
  PetscCall(VecRestoreArrayWrite(vector, &values));
  PetscCall(store_attachment(pc, COORDINATES, vector));
  PetscCall(VecDestroy(&vector));
  PetscFunctionReturn(0);
}

static PetscErrorCode store_gradient(PC pc, Mat gradient) {
  return store_attachment(pc, DISCRETE_GRADIENT, gradient);
}

static PetscErrorCode store_edge_constants(PC pc, Vec x, Vec y, Vec z) {
  PetscFunctionBeginUser;
  PetscCall(store_attachment(pc, EDGE_CONSTANTS_X, x));
  PetscCall(store_attachment(pc, EDGE_CONSTANTS_Y, y));
  PetscCall(store_attachment(pc, EDGE_CONSTANTS_Z, z));
  PetscFunctionReturn(0);
}

PetscErrorCode accept_attachments(KSP ksp) {
  typedef void (*Method)(void);
  static const struct {
    const char* name;
    Method store;
  } methods[] = {{"PCSetCoordinates_C", (Method)store_coordinates},
                 {"PCHYPRESetDiscreteGradient_C", (Method)store_gradient},
                 {"PCHYPRESetEdgeConstantVectors_C", (Method)store_edge_constants}};
  PC pc = nullptr;
  PetscFunctionBeginUser;
  PetscCall(KSPGetPC(ksp, &pc));
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(methods); ++index) {
    Method existing = nullptr;
    PetscCall(PetscObjectQueryFunction((PetscObject)pc, methods[index].name, &existing));
    if (!existing)
      PetscCall(
          PetscObjectComposeFunction((PetscObject)pc, methods[index].name, methods[index].store));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode has_row_layout(Mat matrix, Vec vector, PetscBool* result) {
  PetscInt row_count = 0;
  PetscInt entry_count = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(matrix, &row_count, nullptr));
  PetscCall(VecGetLocalSize(vector, &entry_count));
  *result = row_count == entry_count ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(reduce_condition((PetscObject)matrix, result));
  PetscFunctionReturn(0);
}

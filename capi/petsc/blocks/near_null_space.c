#include "blocks/near_null_space.h"

#include <math.h>
#include <petscdmplex.h>

#include "blocks/attachments.h"
#include "blocks/ghosted_rows.h"
#include "problem_context.h"

/* Projecting the modes on a DMPLEX is slow, so the KSP keeps those of the last advice. */
static const char derived_modes_key[] = "SolverAdvisorDerivedModes";

/* Clears `*space` unless its vectors have the layout of `aij`. */
static PetscErrorCode require_layout(Mat aij, MatNullSpace* space) {
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  PetscBool matches = PETSC_TRUE;
  PetscFunctionBeginUser;
  if (*space) PetscCall(MatNullSpaceGetVecs(*space, nullptr, &count, &vectors));
  if (count > 0) PetscCall(has_row_layout(aij, vectors[0], &matches));
  if (!matches) *space = nullptr;
  PetscFunctionReturn(0);
}

/* Gets the discretisation of a DM with one field, and otherwise NULL. */
static PetscErrorCode get_only_field(DM dm, PetscObject* field) {
  PetscInt count = 0;
  PetscFunctionBeginUser;
  *field = nullptr;
  if (dm) PetscCall(DMGetNumFields(dm, &count));
  if (count == 1) PetscCall(DMGetField(dm, 0, nullptr, field));
  PetscFunctionReturn(0);
}

static PetscErrorCode get_attached_space(KSP ksp, Mat aij, MatNullSpace* space) {
  Mat operator_matrix = nullptr;
  DM dm = nullptr;
  PetscObject field = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatGetNearNullSpace(aij, space));
  PetscCall(KSPGetOperators(ksp, &operator_matrix, nullptr));
  if (!*space) PetscCall(MatGetNearNullSpace(operator_matrix, space));
  PetscCall(find_application_dm(ksp, &dm));
  PetscCall(get_only_field(dm, &field));
  if (!*space && field) PetscCall(PetscObjectQuery(field, "nearnullspace", (PetscObject*)space));
  PetscCall(require_layout(aij, space));
  PetscFunctionReturn(0);
}

/* Creates the modes of a DMPLEX whose only field is a finite element vector of `dimension`. */
static PetscErrorCode create_mesh_modes(DM dm, Mat aij, PetscInt dimension, MatNullSpace* space) {
  PetscObject field = nullptr;
  PetscClassId class_id = 0;
  PetscInt counts[3] = {};
  PetscFunctionBeginUser;
  PetscCall(get_only_field(dm, &field));
  if (field) PetscCall(PetscObjectGetClassId(field, &class_id));
  if (!field || class_id != PETSCFE_CLASSID) PetscFunctionReturn(0);
  PetscCall(PetscFEGetNumComponents((PetscFE)field, &counts[0]));
  PetscCall(DMGetDimension(dm, &counts[1]));
  PetscCall(DMGetCoordinateDim(dm, &counts[2]));
  if (counts[0] != dimension || counts[1] != dimension || counts[2] != dimension)
    PetscFunctionReturn(0);
  PetscCall(DMPlexCreateRigidBody(dm, 0, space));
  MatNullSpace checked = *space;
  PetscCall(require_layout(aij, &checked));
  if (!checked) PetscCall(MatNullSpaceDestroy(space));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_rigid_body_modes(KSP ksp, Mat aij, PetscInt dimension,
                                              MatNullSpace* space) {
  Vec coordinates = nullptr;
  DM dm = nullptr;
  PetscBool is_mesh = PETSC_FALSE;
  PetscBool matches = PETSC_FALSE;
  PetscInt coordinate_dimension = 0;
  PetscFunctionBeginUser;
  PetscCall(find_attachment(ksp, COORDINATES, (PetscObject*)&coordinates));
  PetscCall(find_application_dm(ksp, &dm));
  if (!coordinates && dm) {
    PetscCall(PetscObjectTypeCompare((PetscObject)dm, DMPLEX, &is_mesh));
    if (is_mesh) PetscFunctionReturn(create_mesh_modes(dm, aij, dimension, space));
    PetscCall(DMGetCoordinates(dm, &coordinates));
  }
  if (!coordinates) PetscFunctionReturn(0);
  PetscCall(VecGetBlockSize(coordinates, &coordinate_dimension));
  PetscCall(has_row_layout(aij, coordinates, &matches));
  if (matches && coordinate_dimension == dimension)
    PetscCall(MatNullSpaceCreateRigidBody(coordinates, space));
  PetscFunctionReturn(0);
}

/* Tests that the terms of a row's product with `mode` cancel. They must also cancel relative to the
 * row's own node, because a rotation about a distant point is nearly a translation. */
static bool is_annihilated(RowPart entries, PetscInt row, PetscInt dimension, const double* mode) {
  constexpr double kTolerance = 1e-2;
  double sums[2] = {};
  double magnitudes[2] = {};
  for (PetscInt entry = 0; entry < entries.count; ++entry) {
    const PetscInt column = entries.indices[entry];
    const double node_value = mode[row - row % dimension + column % dimension];
    for (int is_relative = 0; is_relative < 2; ++is_relative) {
      const double term = entries.values[entry] * (mode[column] - is_relative * node_value);
      sums[is_relative] += term;
      magnitudes[is_relative] += fabs(term);
    }
  }
  /* The last term allows for the rounding errors of a translation. */
  return fabs(sums[0]) <= kTolerance * magnitudes[0] &&
         fabs(sums[1]) <= kTolerance * magnitudes[1] + 1e-10 * magnitudes[0];
}

/* The rows next to a Dirichlet boundary fail, and can be the majority. */
static PetscErrorCode test_modes(Mat aij, PetscInt dimension, MatNullSpace space,
                                 bool* are_near_null) {
  constexpr double kMinPassingShare = 0.1;
  GhostedRows rows;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  PetscInt global_row_count = 0;
  double excess_pass_counts[6] = {};
  PetscFunctionBeginUser;
  PetscCall(MatNullSpaceGetVecs(space, nullptr, &count, &vectors));
  PetscCall(MatGetSize(aij, &global_row_count, nullptr));
  PetscCall(get_ghosted_rows(aij, &rows));
  for (PetscInt index = 0; index < count; ++index) {
    const PetscScalar* mode = nullptr;
    PetscCall(VecGetArrayRead(vectors[index], &mode));
    /* Each sample is a whole node, because a translation along one axis is trivial in the others.
     */
    for (PetscInt row = 0; row < rows.row_count;
         row += dimension * get_sample_stride(global_row_count)) {
      bool passes = true;
      for (PetscInt component = 0; component < dimension; ++component)
        passes &= is_annihilated(get_row_part(&rows, row + component, 0), row + component,
                                 dimension, (const double*)mode);
      if (rows.part_count == 1 || get_row_part(&rows, row, 1).count == 0)
        excess_pass_counts[index] += passes - kMinPassingShare;
    }
    PetscCall(VecRestoreArrayRead(vectors[index], &mode));
  }
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, excess_pass_counts, (int)count, MPI_DOUBLE, MPI_SUM, rows.comm));
  PetscCall(restore_ghosted_rows(&rows));
  *are_near_null = true;
  for (PetscInt index = 0; index < count; ++index) *are_near_null &= excess_pass_counts[index] > 0;
  PetscFunctionReturn(0);
}

static PetscErrorCode derive_modes(KSP ksp, Mat aij, MatNullSpace* space) {
  PetscInt dimension = 0;
  bool are_near_null = false;
  PetscFunctionBeginUser;
  *space = nullptr;
  PetscCall(MatGetBlockSize(aij, &dimension));
  if (dimension == 2 || dimension == 3)
    PetscCall(create_rigid_body_modes(ksp, aij, dimension, space));
  if (*space) PetscCall(test_modes(aij, dimension, *space, &are_near_null));
  if (!are_near_null) PetscCall(MatNullSpaceDestroy(space));
  PetscFunctionReturn(0);
}

PetscErrorCode find_near_null_space(KSP ksp, Mat aij, MatNullSpace* space) {
  PetscFunctionBeginUser;
  PetscCall(get_attached_space(ksp, aij, space));
  if (!*space) {
    PetscCall(PetscObjectQuery((PetscObject)ksp, derived_modes_key, (PetscObject*)space));
    PetscCall(require_layout(aij, space));
  }
  PetscCall(*space ? PetscObjectReference((PetscObject)*space) : derive_modes(ksp, aij, space));
  PetscFunctionReturn(0);
}

PetscErrorCode describe_near_null_space(KSP ksp, Mat aij, solver_advisor_problem_context* context) {
  MatNullSpace space = nullptr;
  PetscInt dimension = 0;
  PetscFunctionBeginUser;
  PetscCall(get_attached_space(ksp, aij, &space));
  PetscCall(get_null_space_dimension(space, &dimension));
  context->near_null_space_dimension = dimension;
  if (space) PetscFunctionReturn(0);
  PetscCall(derive_modes(ksp, aij, &space));
  context->coordinate_dimension = space ? context->block_size : 0;
  PetscCall(PetscObjectCompose((PetscObject)ksp, derived_modes_key, (PetscObject)space));
  PetscCall(MatNullSpaceDestroy(&space));
  PetscFunctionReturn(0);
}

#include "fields.h"

#include <petscdm.h>

PetscErrorCode create_fields(KSP ksp, PetscInt* count, IS** fields) {
  Mat matrix = nullptr;
  PC pc = nullptr;
  DM dm = nullptr;
  PetscBool is_nest = PETSC_FALSE;
  PetscFunctionBeginUser;
  *count = 0;
  *fields = nullptr;
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCGetOperators(pc, nullptr, &matrix));
  PetscCall(PCGetDM(pc, &dm));
  PetscCall(PetscObjectTypeCompare((PetscObject)matrix, MATNEST, &is_nest));
  if (is_nest) {
    PetscCall(MatNestGetSize(matrix, count, nullptr));
    PetscCall(PetscMalloc1(*count, fields));
    PetscCall(MatNestGetISs(matrix, *fields, nullptr));
    for (PetscInt field = 0; field < *count; ++field)
      PetscCall(PetscObjectReference((PetscObject)(*fields)[field]));
  } else if (dm) {
    PetscCall(DMCreateFieldDecomposition(dm, count, nullptr, fields, nullptr));
  }
  if (!*fields) *count = 0;
  PetscFunctionReturn(0);
}

PetscErrorCode destroy_fields(PetscInt count, IS** fields) {
  PetscFunctionBeginUser;
  for (PetscInt field = 0; field < count; ++field) PetscCall(ISDestroy(&(*fields)[field]));
  PetscCall(PetscFree(*fields));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_two_fields(PC pc, Mat matrix, const IS* fields) {
  Vec diagonal = nullptr;
  PetscReal diagonal_norms[2];
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(matrix, &diagonal, nullptr));
  PetscCall(MatGetDiagonal(matrix, diagonal));
  for (int field = 0; field < 2; ++field) {
    Vec subvector = nullptr;
    PetscCall(VecGetSubVector(diagonal, fields[field], &subvector));
    PetscCall(VecNorm(subvector, NORM_1, &diagonal_norms[field]));
    PetscCall(VecRestoreSubVector(diagonal, fields[field], &subvector));
  }
  PetscCall(VecDestroy(&diagonal));
  const int constraint_index = diagonal_norms[1] <= diagonal_norms[0];
  PetscCall(PCFieldSplitSetIS(pc, "0", fields[1 - constraint_index]));
  PetscCall(PCFieldSplitSetIS(pc, "1", fields[constraint_index]));
  PetscFunctionReturn(0);
}

PetscErrorCode set_split_fields(PC pc, Mat aij, PetscInt count, const IS* fields) {
  PetscFunctionBeginUser;
  if (count == 2) PetscFunctionReturn(set_two_fields(pc, aij, fields));
  for (PetscInt field = 0; field < count; ++field)
    PetscCall(PCFieldSplitSetIS(pc, nullptr, fields[field]));
  PetscFunctionReturn(0);
}

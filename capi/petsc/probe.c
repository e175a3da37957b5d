#include "probe.h"

#include <petsc/private/kspimpl.h>

PetscErrorCode fill_probe(Vec vector, unsigned seed) {
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  PetscScalar* values = nullptr;
  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(vector, &first_row, &end_row));
  PetscCall(VecGetArrayWrite(vector, &values));
  for (PetscInt row = first_row; row < end_row; ++row)
    values[row - first_row] = KSPNoisyHash_Private(2 * row + (PetscInt)seed);
  PetscCall(VecRestoreArrayWrite(vector, &values));
  PetscFunctionReturn(0);
}

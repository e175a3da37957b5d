#include "pc/snapshot.h"

#include <petsc/private/petscimpl.h>

#include "matrices.h"

/* In PETSc 3.18, MatCopy() crashes on a nest with a zero block. */
static PetscErrorCode copy_values(Mat source, Mat destination) {
  NestBlocks blocks;
  NestBlocks copied_blocks;
  PetscFunctionBeginUser;
  PetscCall(get_nest_blocks(source, &blocks));
  PetscCall(get_nest_blocks(destination, &copied_blocks));
  if (blocks.count == 0) {
    PetscCall(MatCopy(source, destination, SAME_NONZERO_PATTERN));
    /* This invalidates the inverse diagonal that PETSc caches for SOR. */
    PetscCall(MatAssemblyBegin(destination, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(destination, MAT_FINAL_ASSEMBLY));
  }
  for (PetscInt index = 0; index < blocks.count; ++index) {
    Mat block = get_nest_block(&blocks, index);
    if (block) PetscCall(copy_values(block, get_nest_block(&copied_blocks, index)));
  }
  PetscCall(MatPropagateSymmetryOptions(source, destination));
  PetscFunctionReturn(0);
}

PetscErrorCode update_snapshot(Mat matrix, bool has_same_pattern, Mat* snapshot) {
  PetscBool has_entries = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(is_sparse(matrix, &has_entries));
  if (has_entries && *snapshot && has_same_pattern)
    PetscFunctionReturn(copy_values(matrix, *snapshot));
  PetscCall(MatDestroy(snapshot));
  if (!has_entries) {
    *snapshot = matrix;
    PetscFunctionReturn(PetscObjectReference((PetscObject)matrix));
  }
  PetscCall(MatDuplicate(matrix, MAT_COPY_VALUES, snapshot));
  /* These objects include the DM and the discrete gradient. */
  PetscCall(
      PetscObjectListDuplicate(((PetscObject)matrix)->olist, &((PetscObject)*snapshot)->olist));
  PetscFunctionReturn(0);
}

PetscErrorCode share_null_spaces(Mat matrix, Mat operator_matrix, Mat snapshot) {
  static const struct {
    PetscErrorCode (*get)(Mat, MatNullSpace*);
    PetscErrorCode (*set)(Mat, MatNullSpace);
  } kinds[] = {{MatGetNullSpace, MatSetNullSpace},
               {MatGetTransposeNullSpace, MatSetTransposeNullSpace},
               {MatGetNearNullSpace, MatSetNearNullSpace}};
  NestBlocks blocks;
  NestBlocks copied_blocks;
  PetscFunctionBeginUser;
  if (snapshot == matrix) PetscFunctionReturn(0);
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(kinds); ++index) {
    MatNullSpace space = nullptr;
    PetscCall(kinds[index].get(matrix, &space));
    if (!space) PetscCall(kinds[index].get(operator_matrix, &space));
    PetscCall(kinds[index].set(snapshot, space));
  }
  PetscCall(get_nest_blocks(matrix, &blocks));
  PetscCall(get_nest_blocks(snapshot, &copied_blocks));
  for (PetscInt index = 0; index < blocks.count && blocks.count == copied_blocks.count; ++index) {
    Mat block = get_nest_block(&blocks, index);
    Mat copied_block = get_nest_block(&copied_blocks, index);
    if (block && copied_block) PetscCall(share_null_spaces(block, block, copied_block));
  }
  PetscFunctionReturn(0);
}

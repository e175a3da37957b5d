#include "aij_conversion.h"

#include "baij_conversion.h"
#include "matrices.h"

static PetscErrorCode contains_mpibaij(Mat matrix, PetscBool* result) {
  NestBlocks blocks;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)matrix, MATMPIBAIJ, result));
  PetscCall(get_nest_blocks(matrix, &blocks));
  for (PetscInt index = 0; !*result && index < blocks.count; ++index) {
    Mat block = get_nest_block(&blocks, index);
    if (block) PetscCall(contains_mpibaij(block, result));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode convert_to_aij(Mat matrix, Mat* aij) {
  Mat block = nullptr;
  Mat duplicate = nullptr;
  PetscBool is_blocked = PETSC_FALSE;
  PetscBool needs_duplicate = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(is_square_and_blocked(matrix, &is_blocked));
  if (is_blocked) PetscFunctionReturn(convert_blocked_to_aij(matrix, aij));
  PetscCall(get_single_rank_block(matrix, &block));
  if (block) PetscFunctionReturn(MatConvert(block, MATSEQAIJ, MAT_INITIAL_MATRIX, aij));
  /* Converting an MPIBAIJ matrix reallocates its arrays, into which a MatFDColoring points. */
  PetscCall(contains_mpibaij(matrix, &needs_duplicate));
  if (needs_duplicate) PetscCall(MatDuplicate(matrix, MAT_COPY_VALUES, &duplicate));
  PetscCall(MatConvert(duplicate ? duplicate : matrix, MATAIJ, MAT_INITIAL_MATRIX, aij));
  PetscCall(MatDestroy(&duplicate));
  PetscCall(get_single_rank_block(*aij, &block));
  if (!block) PetscFunctionReturn(0);
  Mat parallel = *aij;
  PetscCall(convert_to_aij(parallel, aij));
  PetscCall(MatDestroy(&parallel));
  PetscFunctionReturn(0);
}

PetscErrorCode update_aij_copy(Mat matrix, Mat aij) {
  Mat converted = nullptr;
  PetscBool is_blocked = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(is_square_and_blocked(matrix, &is_blocked));
  if (is_blocked) PetscFunctionReturn(copy_blocked_values(matrix, aij));
  PetscCall(convert_to_aij(matrix, &converted));
  PetscCall(MatCopy(converted, aij, SAME_NONZERO_PATTERN));
  PetscCall(MatDestroy(&converted));
  PetscFunctionReturn(0);
}

#include "blocks/schur_approximation.h"

#include "blocks/constraints.h"

PetscErrorCode create_scaled_gradient(Mat primal_block, const CouplingBlocks* coupling,
                                      Mat* scaled_gradient) {
  Vec scale = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(primal_block, nullptr, &scale));
  PetscCall(MatGetDiagonal(primal_block, scale));
  PetscCall(VecReciprocal(scale));
  PetscCall(VecScale(scale, -1));
  PetscCall(MatDuplicate(coupling->gradient, MAT_COPY_VALUES, scaled_gradient));
  PetscCall(MatDiagonalScale(*scaled_gradient, scale, nullptr));
  PetscCall(VecDestroy(&scale));
  PetscFunctionReturn(0);
}

PetscErrorCode create_laplacian(const CouplingBlocks* coupling, Mat scaled_gradient,
                                Mat* laplacian) {
  PetscFunctionBeginUser;
  PetscCall(MatMatMult(coupling->divergence, scaled_gradient, MAT_INITIAL_MATRIX, PETSC_DEFAULT,
                       laplacian));
  PetscCall(MatProductClear(*laplacian));
  if (coupling->stabilisation)
    PetscCall(MatAXPY(*laplacian, 1, coupling->stabilisation, UNKNOWN_NONZERO_PATTERN));
  PetscFunctionReturn(0);
}

static PetscErrorCode add_row_product(Mat left, Mat right, PetscInt row, PetscScalar* sum) {
  const Mat matrices[] = {left, right};
  PetscInt counts[2];
  const PetscInt* columns[2];
  const PetscScalar* values[2];
  PetscFunctionBeginUser;
  for (int side = 0; side < 2; ++side)
    PetscCall(MatGetRow(matrices[side], row, &counts[side], &columns[side], &values[side]));
  for (PetscInt entry = 0, match = 0; entry < counts[0]; ++entry) {
    while (match < counts[1] && columns[1][match] < columns[0][entry]) ++match;
    if (match < counts[1] && columns[1][match] == columns[0][entry])
      *sum += values[0][entry] * values[1][match];
  }
  for (int side = 0; side < 2; ++side)
    PetscCall(MatRestoreRow(matrices[side], row, &counts[side], &columns[side], &values[side]));
  PetscFunctionReturn(0);
}

/* Adds the diagonal of the product of `left` and `right` to `diagonal`. */
static PetscErrorCode add_product_diagonal(Mat left, Mat right, Vec diagonal) {
  Mat transpose = nullptr;
  PetscScalar* sums = nullptr;
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  PetscFunctionBeginUser;
  PetscCall(MatTranspose(right, MAT_INITIAL_MATRIX, &transpose));
  PetscCall(MatGetOwnershipRange(left, &first_row, &end_row));
  PetscCall(VecGetArray(diagonal, &sums));
  for (PetscInt row = first_row; row < end_row; ++row)
    PetscCall(add_row_product(left, transpose, row, &sums[row - first_row]));
  PetscCall(VecRestoreArray(diagonal, &sums));
  PetscCall(MatDestroy(&transpose));
  PetscFunctionReturn(0);
}

/* Creates the block of `aij` in `rows`, with a positive diagonal, if it is a mass matrix whose
 * diagonal differs from `stabilisation_diagonal`. */
static PetscErrorCode extract_mass_matrix(Mat aij, IS rows, Vec stabilisation_diagonal, Mat* mass) {
  /* A stabilisation or a Laplacian has row sums near zero. */
  constexpr double kMinMassRatio = 0.1;
  Vec diagonal = nullptr;
  double mass_ratio = 0;
  PetscScalar trace = 0;
  PetscBool is_stabilisation = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(compute_mass_ratio(aij, rows, &mass_ratio));
  if (mass_ratio < kMinMassRatio) PetscFunctionReturn(0);
  PetscCall(extract_block(aij, (BlockSelection){.rows = rows, .columns = rows}, mass));
  PetscCall(VecDuplicate(stabilisation_diagonal, &diagonal));
  PetscCall(MatGetDiagonal(*mass, diagonal));
  PetscCall(VecEqual(diagonal, stabilisation_diagonal, &is_stabilisation));
  PetscCall(VecSum(diagonal, &trace));
  PetscCall(VecDestroy(&diagonal));
  if (PetscRealPart(trace) < 0) PetscCall(MatScale(*mass, -1));
  if (is_stabilisation) PetscCall(MatDestroy(mass));
  PetscFunctionReturn(0);
}

/* Scales `mass` symmetrically, so that it follows the viscosity and the weakly constrained rows in
 * corners. This halves the iterations on tetrahedra. */
static PetscErrorCode scale_to_diagonal(Mat mass, Vec diagonal) {
  Vec scale = nullptr;
  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(diagonal, &scale));
  PetscCall(MatGetDiagonal(mass, scale));
  PetscCall(VecReciprocal(scale));
  PetscCall(VecPointwiseMult(scale, scale, diagonal));
  PetscCall(VecSqrtAbs(scale));
  PetscCall(MatDiagonalScale(mass, scale, scale));
  PetscCall(VecDestroy(&scale));
  PetscFunctionReturn(0);
}

PetscErrorCode create_mass_approximation(const CouplingBlocks* coupling, Mat scaled_gradient,
                                         Mat preconditioning_matrix, IS constraint_rows,
                                         Mat* mass) {
  Vec diagonal = nullptr;
  PetscInt count = 0;
  PetscFunctionBeginUser;
  *mass = nullptr;
  PetscCall(MatCreateVecs(coupling->divergence, nullptr, &diagonal));
  PetscCall(coupling->stabilisation ? MatGetDiagonal(coupling->stabilisation, diagonal)
                                    : VecSet(diagonal, 0));
  if (preconditioning_matrix)
    PetscCall(extract_mass_matrix(preconditioning_matrix, constraint_rows, diagonal, mass));
  PetscCall(add_product_diagonal(coupling->divergence, scaled_gradient, diagonal));
  PetscCall(VecAbs(diagonal));
  PetscCall(VecGetLocalSize(diagonal, &count));
  if (*mass)
    PetscCall(scale_to_diagonal(*mass, diagonal));
  else
    PetscCall(MatCreateAIJ(PetscObjectComm((PetscObject)diagonal), count, count, PETSC_DETERMINE,
                           PETSC_DETERMINE, 1, nullptr, 0, nullptr, mass));
  PetscCall(MatDiagonalSet(*mass, diagonal, INSERT_VALUES));
  PetscCall(VecDestroy(&diagonal));
  PetscFunctionReturn(0);
}

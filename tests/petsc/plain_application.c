/* A PETSc program that does not link solver-advisor. It solves with the matrix in the file -f,
 * -solves times, under the options prefix -prefix, and succeeds only if the true residual is small
 * and PETSc has used every option. */
#include <petscksp.h>

int main(int argc, char** argv) {
  char path[PETSC_MAX_PATH_LEN] = "";
  char prefix[64] = "";
  PetscViewer viewer = nullptr;
  Mat matrix = nullptr;
  Vec x = nullptr;
  Vec b = nullptr;
  Vec residual = nullptr;
  KSP ksp = nullptr;
  PetscRandom generator = nullptr;
  PetscReal b_norm = 0;
  PetscReal residual_norm = 0;
  PetscInt solve_count = 1;
  PetscInt unused_option_count = 0;
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(PetscOptionsGetString(nullptr, nullptr, "-f", path, sizeof path, nullptr));
  PetscCall(PetscOptionsGetString(nullptr, nullptr, "-prefix", prefix, sizeof prefix, nullptr));
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-solves", &solve_count, nullptr));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, FILE_MODE_READ, &viewer));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &matrix));
  PetscCall(MatSetFromOptions(matrix));
  PetscCall(MatLoad(matrix, viewer));
  PetscCall(MatCreateVecs(matrix, &x, &b));
  PetscCall(VecDuplicate(b, &residual));
  PetscCall(PetscRandomCreate(PETSC_COMM_WORLD, &generator));

  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOptionsPrefix(ksp, prefix[0] ? prefix : nullptr));
  PetscCall(KSPSetOperators(ksp, matrix, matrix));
  PetscCall(KSPSetFromOptions(ksp));
  for (PetscInt solve = 0; solve < solve_count; ++solve) {
    PetscCall(VecSetRandom(b, generator));
    PetscCall(KSPSolve(ksp, b, x));
  }

  PetscCall(MatResidual(matrix, b, x, residual));
  PetscCall(VecNorm(b, NORM_2, &b_norm));
  PetscCall(VecNorm(residual, NORM_2, &residual_norm));
  PetscCall(PetscOptionsAllUsed(nullptr, &unused_option_count));
  PetscCall(PetscOptionsLeft(nullptr));
  PetscCall(PetscFinalize());
  return residual_norm <= 1e-7 * b_norm && unused_option_count == 0 ? 0 : 1;
}

/* Solves a 2D Poisson problem with the recommended solver, which -ksp_view prints. */
#include <solver_advisor/petsc.h>

static PetscErrorCode assemble_laplacian(PetscInt side_length, Mat* matrix) {
  PetscFunctionBeginUser;
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, side_length * side_length, side_length * side_length,
                            5, NULL, matrix));
  for (PetscInt node = 0; node < side_length * side_length; ++node) {
    /* PETSc ignores negative indices. */
    const PetscInt columns[] = {
        node, node % side_length > 0 ? node - 1 : -1,
        node % side_length < side_length - 1 ? node + 1 : -1, node - side_length,
        node + side_length < side_length * side_length ? node + side_length : -1};
    const PetscScalar values[] = {4, -1, -1, -1, -1};
    PetscCall(MatSetValues(*matrix, 1, &node, 5, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

int main(int argc, char** argv) {
  Mat matrix = NULL;
  Vec x = NULL;
  Vec b = NULL;
  KSP ksp = NULL;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  /* This optional call enables -ksp_type advisor. */
  PetscCall(solver_advisor_petsc_register());
  PetscCall(assemble_laplacian(100, &matrix));
  PetscCall(MatCreateVecs(matrix, &x, &b));
  PetscCall(VecSet(b, 1));

  PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
  PetscCall(solver_advisor_petsc_configure(ksp, matrix, NULL));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPConvergedReasonView(ksp, PETSC_VIEWER_STDOUT_SELF));

  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&matrix));
  return PetscFinalize();
}

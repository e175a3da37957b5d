! Solves a 1D convection-diffusion problem with the recommended solver, which -ksp_view prints,
! and saves the system for `solver-advisor collect`.
program petsc_solve
#include <petsc/finclude/petscksp.h>
  use petscksp
  use solver_advisor
  use solver_advisor_petsc
  implicit none
  PetscInt, parameter :: n = 1000, one = 1
  PetscScalar, parameter :: subdiagonal = -1.5, diagonal = 2, superdiagonal = -0.5, rhs_value = 1
  PetscInt :: row
  PetscErrorCode :: ierr
  Mat :: matrix
  Vec :: x, b
  KSP :: ksp
  type(solver_advisor_spmv_time) :: time
  type(solver_advisor_diagnosis), allocatable :: diagnoses(:)

  PetscCallA(PetscInitialize(ierr))
  PetscCallA(solver_advisor_petsc_register(ierr))
  PetscCallA(MatCreate(PETSC_COMM_SELF, matrix, ierr))
  PetscCallA(MatSetSizes(matrix, n, n, n, n, ierr))
  PetscCallA(MatSetFromOptions(matrix, ierr))
  PetscCallA(MatSetUp(matrix, ierr))
  do row = 0, n - 1
    PetscCallA(MatSetValue(matrix, row, row, diagonal, INSERT_VALUES, ierr))
    if (row == 0) cycle
    PetscCallA(MatSetValue(matrix, row, row - one, subdiagonal, INSERT_VALUES, ierr))
    PetscCallA(MatSetValue(matrix, row - one, row, superdiagonal, INSERT_VALUES, ierr))
  end do
  PetscCallA(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY, ierr))
  PetscCallA(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY, ierr))
  PetscCallA(MatCreateVecs(matrix, x, b, ierr))
  PetscCallA(VecSet(b, rhs_value, ierr))

  PetscCallA(solver_advisor_petsc_diagnose(matrix, diagnoses, ierr))
  print '(a)', (diagnoses(row)%finding, diagnoses(row)%remedy, row=1, size(diagnoses))

  PetscCallA(KSPCreate(PETSC_COMM_SELF, ksp, ierr))
  PetscCallA(solver_advisor_petsc_capture(ksp, "systems", ierr))
  PetscCallA(solver_advisor_petsc_configure(ksp, matrix, ierr))
  PetscCallA(KSPSolve(ksp, b, x, ierr))
  PetscCallA(KSPConvergedReasonView(ksp, PETSC_VIEWER_STDOUT_SELF, ierr))
  PetscCallA(solver_advisor_petsc_spmv_predict(matrix, time, ierr))
  print '(a, es9.2, a)', "MatMult:", time%seconds, " s"

  PetscCallA(KSPDestroy(ksp, ierr))
  PetscCallA(VecDestroy(x, ierr))
  PetscCallA(VecDestroy(b, ierr))
  PetscCallA(MatDestroy(matrix, ierr))
  PetscCallA(PetscFinalize(ierr))
end program

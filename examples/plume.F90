! Solves a convection-diffusion equation with temperature-dependent conductivity by backward Euler.
! It does not call solver-advisor; docs/tutorial.md loads the plug-in into it and trains a model.
program plume
#include <petsc/finclude/petscksp.h>
  use petscksp
  implicit none
  PetscReal, parameter :: dt = 0.02, pi = 3.14159265358979d0, rtol = 1d-8
  PetscInt, parameter :: stencil_size = 5, max_iterations = 10000
  PetscInt :: n = 200, step_count = 40, step, iterations, total_iterations = 0
  PetscErrorCode :: ierr
  PetscBool :: is_set
  PetscLogDouble :: start_time, end_time, seconds = 0
  PetscScalar :: temperature_sum
  Mat :: matrix
  Vec :: temperature, b
  KSP :: ksp

  PetscCallA(PetscInitialize(ierr))
  PetscCallA(PetscOptionsGetInt(PETSC_NULL_OPTIONS, PETSC_NULL_CHARACTER, "-n", n, is_set, ierr))
  PetscCallA(PetscOptionsGetInt(PETSC_NULL_OPTIONS, PETSC_NULL_CHARACTER, "-steps", step_count, is_set, ierr))
  PetscCallA(MatCreateSeqAIJ(PETSC_COMM_SELF, n*n, n*n, stencil_size, spread(stencil_size, 1, n*n), matrix, ierr))
  PetscCallA(MatCreateVecs(matrix, temperature, b, ierr))
  PetscCallA(KSPCreate(PETSC_COMM_SELF, ksp, ierr))
  PetscCallA(KSPSetTolerances(ksp, rtol, 1d-50, 1d5, max_iterations, ierr))
  PetscCallA(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE, ierr))
  PetscCallA(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE, ierr))
  PetscCallA(KSPSetFromOptions(ksp, ierr))

  do step = 1, step_count
    call assemble_system(step*dt)
    PetscCallA(PetscTime(start_time, ierr))
    PetscCallA(KSPSetOperators(ksp, matrix, matrix, ierr))
    PetscCallA(KSPSolve(ksp, b, temperature, ierr))
    PetscCallA(PetscTime(end_time, ierr))
    PetscCallA(KSPGetIterationNumber(ksp, iterations, ierr))
    seconds = seconds + (end_time - start_time)
    total_iterations = total_iterations + iterations
  end do
  PetscCallA(VecSum(temperature, temperature_sum, ierr))
  print '(a, f8.5, a, i0, a, f6.2, a)', "mean temperature", temperature_sum/n**2, ", ", &
    total_iterations, " iterations,", seconds, " s"

  PetscCallA(KSPDestroy(ksp, ierr))
  PetscCallA(VecDestroy(temperature, ierr))
  PetscCallA(VecDestroy(b, ierr))
  PetscCallA(MatDestroy(matrix, ierr))
  PetscCallA(PetscFinalize(ierr))

contains

  ! Assembles upwind differences on the unit square with zero Dirichlet boundary conditions.
  ! The conductivity is evaluated at the temperature of the previous time step.
  subroutine assemble_system(time)
    PetscReal, intent(in) :: time
    PetscInt, parameter :: x_offset(4) = [1, -1, 0, 0], y_offset(4) = [0, 0, 1, -1]
    PetscInt :: i, j, face, row
    PetscScalar :: previous(0:n + 1, 0:n + 1), values(n*n), velocity(2), x, y, diagonal, coupling, source
    PetscCallA(VecGetValues(temperature, n*n, [(row, row=0, n*n - 1)], values, ierr))
    previous = 0
    previous(1:n, 1:n) = reshape(values, [n, n])
    do j = 1, n
      do i = 1, n
        x = (i - 0.5d0)/n
        y = (j - 0.5d0)/n
        velocity = 8*time*[sin(pi*x)*cos(pi*y), -cos(pi*x)*sin(pi*y)]
        row = (j - 1)*n + i - 1
        diagonal = 1/dt
        do face = 1, 4
          coupling = (0.002d0 + 0.25d0*(previous(i, j) + previous(i + x_offset(face), j + y_offset(face)))**2)*n**2 &
                   + max(0d0, -velocity(1)*x_offset(face) - velocity(2)*y_offset(face))*n
          diagonal = diagonal + coupling
          if (min(i + x_offset(face), j + y_offset(face)) < 1 .or. max(i + x_offset(face), j + y_offset(face)) > n) &
            cycle
          PetscCallA(MatSetValue(matrix, row, row + x_offset(face) + n*y_offset(face), -coupling, INSERT_VALUES, ierr))
        end do
        source = 60*exp(-100*((x - 0.5d0)**2 + (y - 0.25d0)**2))
        PetscCallA(MatSetValue(matrix, row, row, diagonal, INSERT_VALUES, ierr))
        PetscCallA(VecSetValue(b, row, previous(i, j)/dt + source, INSERT_VALUES, ierr))
      end do
    end do
    PetscCallA(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY, ierr))
    PetscCallA(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY, ierr))
    PetscCallA(VecAssemblyBegin(b, ierr))
    PetscCallA(VecAssemblyEnd(b, ierr))
  end subroutine

end program

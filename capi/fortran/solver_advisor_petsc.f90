!> Fortran bindings of solver_advisor/petsc.h, which documents each call in full. Each `ierr` is a
!> PetscErrorCode, so the subroutines can be wrapped in PetscCall().
module solver_advisor_petsc
  use, intrinsic :: iso_c_binding
  use petscksp, only: tKSP, tMat
  use solver_advisor, only: solver_advisor_model, solver_advisor_profile, solver_advisor_spmv_time, &
                            solver_advisor_spmv_time_take, solver_advisor_diagnosis, &
                            solver_advisor_diagnoses_take
  implicit none
  private
  public :: solver_advisor_petsc_configure, solver_advisor_petsc_diagnose, &
            solver_advisor_petsc_spmv_predict, solver_advisor_petsc_register, solver_advisor_petsc_capture

  interface
    integer(c_int) function c_register() bind(C, name="solver_advisor_petsc_register")
      import
    end function
    integer(c_int) function c_capture(ksp, directory, max_bytes) bind(C, name="solver_advisor_petsc_capture")
      import
      integer(c_intptr_t), value :: ksp
      character(kind=c_char), intent(in) :: directory(*)
      real(c_double), value :: max_bytes
    end function
    integer(c_int) function c_configure(ksp, matrix, model) &
      bind(C, name="solver_advisor_petsc_configure")
      import
      integer(c_intptr_t), value :: ksp, matrix
      type(c_ptr), value :: model
    end function
    integer(c_int) function c_spmv_predict(matrix, profile, time) &
      bind(C, name="solver_advisor_petsc_spmv_predict")
      import
      integer(c_intptr_t), value :: matrix
      type(c_ptr), value :: profile
      type(c_ptr), intent(out) :: time
    end function
    integer(c_int) function c_diagnose(matrix, diagnoses) bind(C, name="solver_advisor_petsc_diagnose")
      import
      integer(c_intptr_t), value :: matrix
      type(c_ptr), intent(out) :: diagnoses
    end function
  end interface

contains

  !> Registers the KSP type "advisor". Call it after PetscInitialize().
  !> @param[out] ierr Error code.
  subroutine solver_advisor_petsc_register(ierr)
    integer(c_int), intent(out) :: ierr
    ierr = c_register()
  end subroutine

  !> Configures a KSP with the best recommendation for a matrix and sets it up.
  !> @param[in] ksp Solver to configure.
  !> @param[in] matrix Matrix, which becomes the operator of `ksp`.
  !> @param[out] ierr Error code.
  !> @param[in] model Optional model; the default model if absent.
  subroutine solver_advisor_petsc_configure(ksp, matrix, ierr, model)
    type(tKSP), intent(in) :: ksp
    type(tMat), intent(in) :: matrix
    integer(c_int), intent(out) :: ierr
    type(solver_advisor_model), intent(in), optional :: model
    type(c_ptr) :: c_model
    c_model = c_null_ptr
    if (present(model)) c_model = model%handle
    ierr = c_configure(int(ksp%v, c_intptr_t), int(matrix%v, c_intptr_t), c_model)
  end subroutine

  !> Saves up to 32 systems from the later solves of a KSP, for `solver-advisor collect`.
  !> @param[in] ksp Solver whose systems are sampled.
  !> @param[in] folder Output directory.
  !> @param[out] ierr Error code.
  !> @param[in] bytes Optional limit on the total size of the files; 1e9 by default.
  subroutine solver_advisor_petsc_capture(ksp, folder, ierr, bytes)
    type(tKSP), intent(in) :: ksp
    character(*), intent(in) :: folder
    integer(c_int), intent(out) :: ierr
    real(c_double), intent(in), optional :: bytes
    real(c_double) :: c_bytes
    c_bytes = 0
    if (present(bytes)) c_bytes = bytes
    ierr = c_capture(int(ksp%v, c_intptr_t), trim(folder)//c_null_char, c_bytes)
  end subroutine

  !> Detects matrix properties that slow down or break solvers.
  !> @param[in] matrix Square matrix on one rank.
  !> @param[in,out] diagnoses Reallocated to hold the diagnoses, if any; unchanged on failure.
  !> @param[out] ierr Error code.
  subroutine solver_advisor_petsc_diagnose(matrix, diagnoses, ierr)
    type(tMat), intent(in) :: matrix
    type(solver_advisor_diagnosis), allocatable, intent(inout) :: diagnoses(:)
    integer(c_int), intent(out) :: ierr
    type(c_ptr) :: handle
    ierr = c_diagnose(int(matrix%v, c_intptr_t), handle)
    call solver_advisor_diagnoses_take(handle, diagnoses)
  end subroutine

  !> Predicts the time of MatMult().
  !> @param[in] matrix Square or rectangular MATSEQAIJ matrix.
  !> @param[in,out] time Prediction; unchanged on failure.
  !> @param[out] ierr Error code.
  !> @param[in] profile Optional profile of the target machine; this machine by default.
  subroutine solver_advisor_petsc_spmv_predict(matrix, time, ierr, profile)
    type(tMat), intent(in) :: matrix
    type(solver_advisor_spmv_time), intent(inout) :: time
    integer(c_int), intent(out) :: ierr
    type(solver_advisor_profile), intent(in), optional :: profile
    type(c_ptr) :: c_profile, handle
    c_profile = c_null_ptr
    if (present(profile)) c_profile = profile%handle
    ierr = c_spmv_predict(int(matrix%v, c_intptr_t), c_profile, handle)
    call solver_advisor_spmv_time_take(handle, time)
  end subroutine

end module

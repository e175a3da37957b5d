!> Fortran bindings of the measurement tables and the training in solver_advisor/learn.h. The
!> conventions of the module solver_advisor apply.
module solver_advisor_learn
  use, intrinsic :: iso_c_binding
  use solver_advisor, only: solver_advisor_matrix
  implicit none
  private
  public :: solver_advisor_table_open, solver_advisor_table_record, solver_advisor_destroy, solver_advisor_train

  !> A handle to a measurement table that is open for appending.
  type, public :: solver_advisor_table
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> Releases a table handle and its file lock, and resets the handle to null.
  interface solver_advisor_destroy
    module procedure table_destroy
  end interface

  interface
    integer(c_int) function c_open_table(path, table) bind(C, name="solver_advisor_table_open")
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: table
    end function
    integer(c_int) function c_record_solve(table, matrix, solver, rtol, seconds, converged) &
      bind(C, name="solver_advisor_table_record")
      import
      type(c_ptr), value :: table, matrix
      character(kind=c_char), intent(in) :: solver(*)
      real(c_double), value :: rtol, seconds
      integer(c_int), value :: converged
    end function
    subroutine c_destroy_table(table) bind(C, name="solver_advisor_table_destroy")
      import
      type(c_ptr), value :: table
    end subroutine
    integer(c_int) function c_train_model(table, model) bind(C, name="solver_advisor_train")
      import
      character(kind=c_char), intent(in) :: table(*), model(*)
    end function
  end interface

contains

  !> Opens a measurement table for appending, or creates it.
  !> @param[in] path Path of the CSV file.
  !> @param[out] table New handle.
  integer function solver_advisor_table_open(path, table) result(status)
    character(*), intent(in) :: path
    type(solver_advisor_table), intent(out) :: table
    status = c_open_table(trim(path)//c_null_char, table%handle)
  end function

  !> Appends the measurement of one solve.
  !> @param[in] table Handle of the table to append to.
  !> @param[in] matrix Square matrix.
  !> @param[in] solver Name of the solver, which a trained model returns as the candidate id.
  !> @param[in] rtol Requested relative tolerance, with 0 < rtol < 1.
  !> @param[in] seconds Positive wall-clock time of the setup and the solve.
  !> @param[in] converged Whether the recomputed residual met the tolerance.
  integer function solver_advisor_table_record(table, matrix, solver, rtol, seconds, converged) result(status)
    type(solver_advisor_table), intent(in) :: table
    type(solver_advisor_matrix), intent(in) :: matrix
    character(*), intent(in) :: solver
    real(c_double), intent(in) :: rtol, seconds
    logical, intent(in) :: converged
    status = c_record_solve(table%handle, matrix%handle, trim(solver)//c_null_char, rtol, seconds, &
                      merge(1_c_int, 0_c_int, converged))
  end function

  subroutine table_destroy(table)
    type(solver_advisor_table), intent(inout) :: table
    call c_destroy_table(table%handle)
    table%handle = c_null_ptr
  end subroutine

  !> Trains a model on the calling thread.
  !> @param[in] table Path of a measurement table, or of a directory of tables.
  !> @param[in] model Path of the model file, which is replaced atomically.
  integer function solver_advisor_train(table, model) result(status)
    character(*), intent(in) :: table, model
    status = c_train_model(trim(table)//c_null_char, trim(model)//c_null_char)
  end function

end module

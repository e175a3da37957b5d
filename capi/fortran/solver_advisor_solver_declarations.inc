! Declares the part of the module solver_advisor that binds solver.h.

  !> A handle to a square matrix with the state that a sequence of solves shares.
  type, public :: solver_advisor_solver
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int64_t), private :: entry_count = 0
  end type

  !> How a solve has ended.
  type, public :: solver_advisor_solve_result
    integer :: outcome = solver_advisor_unsolved
    integer(c_int64_t) :: iteration_count = 0
    !> The recomputed |b - A x| / |b|.
    real(c_double) :: relative_residual = 0
    !> The id and the PETSc options of the last candidate; empty if there is none.
    character(:), allocatable :: config_id, config_options
  end type

  !> Creates a solver from a copy of 32- or 64-bit compressed sparse arrays, or from a view of a
  !> matrix handle, whose arrays must then outlive the solver.
  !> @param[in] offsets Start of each row, or of each column for CSC; its size is the row count + 1.
  !> @param[in] indices Column index of each entry, or row index for CSC. Excess elements are
  !>   ignored.
  !> @param[in] values Finite value of each entry. Excess elements are ignored.
  !> @param[out] solver New handle.
  !> @param[in] layout Optional storage layout; solver_advisor_by_rows by default.
  interface solver_advisor_solver_create
    module procedure solver_create_i32, solver_create_i64, solver_create_view
  end interface

  !> Replaces the matrix of `solver` by a copy of such arrays. With the same pattern, later solves
  !> may reuse the setup.
  interface solver_advisor_solver_set_matrix
    module procedure solver_set_matrix_i32, solver_set_matrix_i64
  end interface

  public :: solver_advisor_solver_create, solver_advisor_solver_set_matrix, solver_advisor_solver_update_values, &
    solver_advisor_solver_set_tolerances, solver_advisor_solver_set_option, solver_advisor_solver_solve, &
    solver_advisor_solver_get_result

  abstract interface
    integer(c_int) function c_create_solver(row_count, entry_count, offsets, indices, values, index_base, layout, &
                                            solver) bind(C)
      import
      integer(c_int64_t), value :: row_count, entry_count
      type(c_ptr), value :: offsets, indices, values
      integer(c_int), value :: index_base, layout
      type(c_ptr), intent(out) :: solver
    end function
    integer(c_int) function c_set_matrix(solver, row_count, entry_count, offsets, indices, values, index_base, &
                                         layout) bind(C)
      import
      integer(c_int64_t), value :: row_count, entry_count
      type(c_ptr), value :: solver, offsets, indices, values
      integer(c_int), value :: index_base, layout
    end function
  end interface

  procedure(c_create_solver), bind(C, name="solver_advisor_solver_create_i32") :: c_create_solver_i32
  procedure(c_create_solver), bind(C, name="solver_advisor_solver_create_i64") :: c_create_solver_i64
  procedure(c_set_matrix), bind(C, name="solver_advisor_solver_set_matrix_i32") :: c_set_matrix_i32
  procedure(c_set_matrix), bind(C, name="solver_advisor_solver_set_matrix_i64") :: c_set_matrix_i64
  procedure(c_destroy), bind(C, name="solver_advisor_solver_destroy") :: c_solver_destroy

  interface
    integer(c_int) function c_create_solver_view(matrix, solver) bind(C, name="solver_advisor_solver_create")
      import
      type(c_ptr), value :: matrix
      type(c_ptr), intent(out) :: solver
    end function
    integer(c_int) function c_update_values(solver, entry_count, values) &
      bind(C, name="solver_advisor_solver_update_values")
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: entry_count
      real(c_double), intent(in) :: values(*)
    end function
    integer(c_int) function c_set_solver_tolerances(solver, rtol, atol, max_iterations) &
      bind(C, name="solver_advisor_solver_set_tolerances")
      import
      type(c_ptr), value :: solver
      real(c_double), value :: rtol, atol
      integer(c_int64_t), value :: max_iterations
    end function
    integer(c_int) function c_set_option(solver, name, string) bind(C, name="solver_advisor_solver_set_option")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*), string(*)
    end function
    integer(c_int) function c_solve(solver, row_count, b, initial_guess, x) &
      bind(C, name="solver_advisor_solver_solve")
      import
      type(c_ptr), value :: solver, b, initial_guess, x
      integer(c_int64_t), value :: row_count
    end function
    integer(c_int) function c_get_solve_result(solver, outcome, iteration_count, relative_residual) &
      bind(C, name="solver_advisor_solver_get_result")
      import
      type(c_ptr), value :: solver
      integer(c_int), intent(inout) :: outcome
      integer(c_int64_t), intent(inout) :: iteration_count
      real(c_double), intent(inout) :: relative_residual
    end function
    integer(c_int) function c_get_solve_config(solver, id, options) bind(C, name="solver_advisor_solver_get_config")
      import
      type(c_ptr), value :: solver
      type(c_ptr), intent(inout) :: id, options
    end function
  end interface

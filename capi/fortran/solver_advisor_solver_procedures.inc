! Defines the procedures of the module solver_advisor that bind solver.h.

  integer function solver_create_i32(offsets, indices, values, solver, layout) result(status)
    integer(c_int32_t), intent(in), target, contiguous :: offsets(:), indices(:)
    real(c_double), intent(in), target, contiguous :: values(:)
    type(solver_advisor_solver), intent(out) :: solver
    integer, intent(in), optional :: layout
    solver%entry_count = count_entries_i32(offsets, indices, values)
    status = c_create_solver_i32(size(offsets, kind=c_int64_t) - 1, solver%entry_count, &
                                 c_loc(offsets), c_loc(indices), c_loc(values), 1_c_int, get_layout(layout), solver%handle)
  end function

  integer function solver_set_matrix_i32(solver, offsets, indices, values, layout) result(status)
    type(solver_advisor_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in), target, contiguous :: offsets(:), indices(:)
    real(c_double), intent(in), target, contiguous :: values(:)
    integer, intent(in), optional :: layout
    status = c_set_matrix_i32(solver%handle, size(offsets, kind=c_int64_t) - 1, count_entries_i32(offsets, indices, values), &
                              c_loc(offsets), c_loc(indices), c_loc(values), 1_c_int, get_layout(layout))
    if (status == solver_advisor_ok) solver%entry_count = count_entries_i32(offsets, indices, values)
  end function

  integer(c_int64_t) function count_entries_i32(offsets, indices, values) result(entry_count)
    integer(c_int32_t), intent(in) :: offsets(:), indices(:)
    real(c_double), intent(in) :: values(:)
    entry_count = count_entries(int(maxval(offsets), c_int64_t), &
                                min(size(indices, kind=c_int64_t), size(values, kind=c_int64_t)))
  end function

  integer function solver_create_i64(offsets, indices, values, solver, layout) result(status)
    integer(c_int64_t), intent(in), target, contiguous :: offsets(:), indices(:)
    real(c_double), intent(in), target, contiguous :: values(:)
    type(solver_advisor_solver), intent(out) :: solver
    integer, intent(in), optional :: layout
    solver%entry_count = count_entries_i64(offsets, indices, values)
    status = c_create_solver_i64(size(offsets, kind=c_int64_t) - 1, solver%entry_count, &
                                 c_loc(offsets), c_loc(indices), c_loc(values), 1_c_int, get_layout(layout), solver%handle)
  end function

  integer function solver_set_matrix_i64(solver, offsets, indices, values, layout) result(status)
    type(solver_advisor_solver), intent(inout) :: solver
    integer(c_int64_t), intent(in), target, contiguous :: offsets(:), indices(:)
    real(c_double), intent(in), target, contiguous :: values(:)
    integer, intent(in), optional :: layout
    status = c_set_matrix_i64(solver%handle, size(offsets, kind=c_int64_t) - 1, count_entries_i64(offsets, indices, values), &
                              c_loc(offsets), c_loc(indices), c_loc(values), 1_c_int, get_layout(layout))
    if (status == solver_advisor_ok) solver%entry_count = count_entries_i64(offsets, indices, values)
  end function

  integer(c_int64_t) function count_entries_i64(offsets, indices, values) result(entry_count)
    integer(c_int64_t), intent(in) :: offsets(:), indices(:)
    real(c_double), intent(in) :: values(:)
    entry_count = count_entries(int(maxval(offsets), c_int64_t), &
                                min(size(indices, kind=c_int64_t), size(values, kind=c_int64_t)))
  end function

  integer function solver_create_view(matrix, solver) result(status)
    type(solver_advisor_matrix), intent(in) :: matrix
    type(solver_advisor_solver), intent(out) :: solver
    status = c_create_solver_view(matrix%handle, solver%handle)
  end function

  !> Replaces the values of the matrix. Later solves may reuse the setup.
  !> @param[in] solver Handle of a solver that has a copy of arrays.
  !> @param[in] values Finite value of each stored entry, in the same order. Excess elements are
  !>   ignored.
  integer function solver_advisor_solver_update_values(solver, values) result(status)
    type(solver_advisor_solver), intent(in) :: solver
    real(c_double), intent(in) :: values(:)
    status = c_update_values(solver%handle, min(size(values, kind=c_int64_t), solver%entry_count), values)
  end function

  !> Sets the stopping criteria: |b - A x| <= max(rtol |b|, atol), and an iteration limit.
  !> @param[in] solver Handle of the solver to modify.
  !> @param[in] rtol Relative tolerance, initially 1e-8.
  !> @param[in] atol Optional absolute tolerance; 0 by default.
  !> @param[in] max_iterations Optional limit over all attempts; 10,000 by default.
  integer function solver_advisor_solver_set_tolerances(solver, rtol, atol, max_iterations) result(status)
    type(solver_advisor_solver), intent(in) :: solver
    real(c_double), intent(in) :: rtol
    real(c_double), intent(in), optional :: atol
    integer, intent(in), optional :: max_iterations
    real(c_double) :: c_atol
    integer(c_int64_t) :: c_max_iterations
    c_atol = 0
    c_max_iterations = 10000
    if (present(atol)) c_atol = atol
    if (present(max_iterations)) c_max_iterations = max_iterations
    status = c_set_solver_tolerances(solver%handle, rtol, c_atol, c_max_iterations)
  end function

  !> Sets an -advisor_* option, and discards the setup.
  !> @param[in] solver Handle of the solver to modify.
  !> @param[in] name Name without "-advisor_", such as "memory_limit".
  !> @param[in] value Value, such as "8e9".
  integer function solver_advisor_solver_set_option(solver, name, value) result(status)
    type(solver_advisor_solver), intent(in) :: solver
    character(*), intent(in) :: name, value
    status = c_set_option(solver%handle, trim(name)//c_null_char, trim(value)//c_null_char)
  end function

  !> Solves A x = b. If the status is solver_advisor_not_converged, `x` holds the best iterate.
  !> @param[in] solver Handle of the solver.
  !> @param[in] b Right-hand side; its size is the row count.
  !> @param[in,out] x Solution; its size is the row count.
  !> @param[in] has_initial_guess Optional; if true, the solve starts from `x` instead of zero.
  integer function solver_advisor_solver_solve(solver, b, x, has_initial_guess) result(status)
    type(solver_advisor_solver), intent(in) :: solver
    real(c_double), intent(in), target, contiguous :: b(:)
    real(c_double), intent(inout), target, contiguous :: x(:)
    logical, intent(in), optional :: has_initial_guess
    type(c_ptr) :: initial_guess
    initial_guess = c_null_ptr
    if (present(has_initial_guess)) then
      if (has_initial_guess) initial_guess = c_loc(x)
    end if
    ! A length of -1 makes the C function report that the two sizes differ.
    status = c_solve(solver%handle, merge(size(b, kind=c_int64_t), -1_c_int64_t, size(b) == size(x)), c_loc(b), &
                     initial_guess, c_loc(x))
  end function

  !> Gets the result of the last solve, also of one that has not converged.
  !> @param[in] solver Handle of the solver.
  !> @param[in,out] solve_result The result; unchanged on failure.
  integer function solver_advisor_solver_get_result(solver, solve_result) result(status)
    type(solver_advisor_solver), intent(in) :: solver
    type(solver_advisor_solve_result), intent(inout) :: solve_result
    type(c_ptr) :: id, options
    integer(c_int) :: outcome
    status = c_get_solve_result(solver%handle, outcome, solve_result%iteration_count, solve_result%relative_residual)
    if (status == solver_advisor_ok) status = c_get_solve_config(solver%handle, id, options)
    if (status /= solver_advisor_ok) return
    solve_result%outcome = outcome
    call solver_advisor_copy_string(id, solve_result%config_id)
    call solver_advisor_copy_string(options, solve_result%config_options)
  end function

  subroutine solver_destroy(solver)
    type(solver_advisor_solver), intent(inout) :: solver
    call c_solver_destroy(solver%handle)
    solver%handle = c_null_ptr
  end subroutine

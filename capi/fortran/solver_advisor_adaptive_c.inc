! Declares the interfaces of the C functions that the module solver_advisor_adaptive calls.

  procedure(c_set_flag), bind(C, name="solver_advisor_guard_set_reuse") :: c_set_reuse
  procedure(c_set_flag), bind(C, name="solver_advisor_guard_set_learning") :: c_set_learning
  procedure(c_set_flag), bind(C, name="solver_advisor_guard_set_guess_projection") :: c_set_guess_projection

  interface
    integer(c_int) function c_create(host, request, guard) bind(C, name="solver_advisor_guard_create")
      import
      type(c_host), intent(in) :: host
      type(c_ptr), value :: request
      type(c_ptr), intent(out) :: guard
    end function
    integer(c_int) function c_set_tolerances(guard, rtol, atol, max_iterations) &
      bind(C, name="solver_advisor_guard_set_tolerances")
      import
      type(c_ptr), value :: guard
      real(c_double), value :: rtol, atol
      integer(c_int64_t), value :: max_iterations
    end function
    integer(c_int) function c_solve(guard, row_count, b, x, changes, outcome) bind(C, name="solver_advisor_guard_solve")
      import
      type(c_ptr), value :: guard
      integer(c_int64_t), value :: row_count
      real(c_double), intent(in) :: b(*)
      real(c_double), intent(inout) :: x(*)
      integer(c_int), value :: changes
      integer(c_int), intent(inout) :: outcome
    end function
    integer(c_int) function c_watch(guard, norm, should_continue) bind(C, name="solver_advisor_guard_watch")
      import
      type(c_ptr), value :: guard
      real(c_double), value :: norm
      integer(c_int), intent(inout) :: should_continue
    end function
    integer(c_int) function c_get_result(guard, iteration_count, residual_norm) bind(C, name="solver_advisor_guard_result")
      import
      type(c_ptr), value :: guard
      integer(c_int64_t), intent(inout) :: iteration_count
      real(c_double), intent(inout) :: residual_norm
    end function
    integer(c_int) function c_get_choice(guard, ranking, position) bind(C, name="solver_advisor_guard_choice")
      import
      type(c_ptr), value :: guard
      type(c_ptr), intent(out) :: ranking
      integer(c_int64_t), intent(out) :: position
    end function
    subroutine c_destroy(guard) bind(C, name="solver_advisor_guard_destroy")
      import
      type(c_ptr), value :: guard
    end subroutine
    integer(c_int) function c_recommend(model, matrix, request, ranking) bind(C, name="solver_advisor_recommend")
      import
      type(c_ptr), value :: model, matrix, request
      type(c_ptr), intent(out) :: ranking
    end function
  end interface

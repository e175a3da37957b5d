!> Fortran bindings of the adaptive solver in solver_advisor/guard.h, for applications that provide
!> their own solvers. The conventions of the module solver_advisor apply.
module solver_advisor_adaptive
  use, intrinsic :: iso_c_binding
  use solver_advisor
  use solver_advisor_distributed, only: solver_advisor_team, solver_advisor_team_bind
  implicit none
  private
  public :: solver_advisor_guard_create, solver_advisor_guard_set_tolerances, solver_advisor_guard_set_reuse, &
    solver_advisor_guard_set_learning, solver_advisor_guard_set_guess_projection, solver_advisor_guard_solve, &
    solver_advisor_guard_watch, solver_advisor_guard_result, solver_advisor_guard_choice, solver_advisor_destroy

  !> The results of a host's procedures. A negative value is an error.
  integer, parameter, public :: solver_advisor_done = 0, solver_advisor_cannot = 1
  !> The flags that describe a system relative to the previous one. Add them.
  integer, parameter, public :: solver_advisor_new_values = 1, solver_advisor_new_pattern = 2, &
    solver_advisor_transposed = 4, solver_advisor_other_operator = 8, solver_advisor_inexact_operator = 16, &
    solver_advisor_keep_set_up = 32, solver_advisor_own_method_first = 64

  !> The application's solvers. An extension defines the three deferred procedures, and may
  !> associate the optional ones before the solver is created. guard.h documents each.
  type, abstract, public :: solver_advisor_host
    !> The current matrix. Without it, there is no selection or fallback.
    type(solver_advisor_matrix) :: matrix
    type(solver_advisor_model) :: model
    procedure(test_candidate), pointer :: offers => null()
    procedure(fill_vector), pointer :: row_norms => null(), diagonal => null(), remove_null_space => null()
    procedure(change_setup), pointer :: refresh => null(), release => null()
    !> It must call solver_advisor_guard_watch() after each iteration.
    procedure(apply_operator), pointer :: iterate => null()
    procedure(receive_line), pointer :: note => null()
  contains
    procedure(apply_operator), deferred :: multiply, precondition
    procedure(set_up_candidate), deferred :: set_up
  end type

  ! C cannot point to a polymorphic object.
  type :: host_reference
    class(solver_advisor_host), pointer :: host => null()
    integer(c_int64_t) :: row_count = 0
  end type

  !> A handle to an adaptive solver.
  type, public :: solver_advisor_guard
    type(c_ptr) :: handle = c_null_ptr
    type(host_reference), pointer, private :: reference => null()
  end type

  ! The layout of the C struct solver_advisor_host.
  type, bind(C) :: c_host
    integer(c_size_t) :: size = 0
    type(c_ptr) :: context = c_null_ptr, name = c_null_ptr, team = c_null_ptr
    type(c_funptr) :: multiply = c_null_funptr, set_up = c_null_funptr, precondition = c_null_funptr, &
      advise = c_null_funptr, offers = c_null_funptr, row_norms = c_null_funptr, refresh = c_null_funptr, &
      release = c_null_funptr, iterate = c_null_funptr, test = c_null_funptr, note = c_null_funptr, &
      diagonal = c_null_funptr, visit_matrix = c_null_funptr, remove_null_space = c_null_funptr
  end type

  abstract interface
    integer function apply_operator(host, input, output)
      import
      class(solver_advisor_host), intent(inout) :: host
      real(c_double), intent(in) :: input(:)
      real(c_double), intent(out) :: output(:)
    end function
    !> `candidate` is absent for the application's own method.
    integer function set_up_candidate(host, candidate)
      import
      class(solver_advisor_host), intent(inout) :: host
      type(solver_advisor_recommendation), intent(in), optional :: candidate
    end function
    integer function test_candidate(host, candidate)
      import
      class(solver_advisor_host), intent(inout) :: host
      type(solver_advisor_recommendation), intent(in) :: candidate
    end function
    integer function fill_vector(host, vector)
      import
      class(solver_advisor_host), intent(inout) :: host
      real(c_double), intent(inout) :: vector(:)
    end function
    integer function change_setup(host)
      import
      class(solver_advisor_host), intent(inout) :: host
    end function
    integer function receive_line(host, line)
      import
      class(solver_advisor_host), intent(inout) :: host
      character(*), intent(in) :: line
    end function
    integer(c_int) function c_visit(matrix, argument) bind(C)
      import
      type(c_ptr), value :: matrix, argument
    end function
    integer(c_int) function c_set_flag(guard, flag) bind(C)
      import
      type(c_ptr), value :: guard
      integer(c_int), value :: flag
    end function
  end interface

  !> Releases an adaptive solver without calling its host, and resets the handle to null.
  interface solver_advisor_destroy
    module procedure guard_destroy
  end interface

  include "solver_advisor_adaptive_c.inc"

contains

  !> Creates an adaptive solver.
  !> @param[in] host It needs the TARGET attribute, and must outlive the solver.
  !> @param[out] guard New handle.
  !> @param[in] request Optional request for each ranking, which also gives the initial tolerance.
  !> @param[in] team Optional communicator; one rank by default.
  integer function solver_advisor_guard_create(host, guard, request, team) result(status)
    class(solver_advisor_host), intent(inout), target :: host
    type(solver_advisor_guard), intent(out) :: guard
    type(solver_advisor_request), intent(in), optional :: request
    class(solver_advisor_team), intent(inout), target, optional :: team
    type(c_host) :: callbacks
    type(c_ptr) :: c_request
    allocate (guard%reference)
    guard%reference%host => host
    callbacks%size = c_sizeof(callbacks)
    callbacks%context = c_loc(guard%reference)
    if (present(team)) callbacks%team = solver_advisor_team_bind(team)
    callbacks%multiply = c_funloc(call_multiply)
    callbacks%set_up = c_funloc(call_set_up)
    callbacks%precondition = c_funloc(call_precondition)
    callbacks%advise = c_funloc(call_advise)
    callbacks%visit_matrix = c_funloc(call_visit_matrix)
    if (associated(host%offers)) callbacks%offers = c_funloc(call_offers)
    if (associated(host%row_norms)) callbacks%row_norms = c_funloc(call_row_norms)
    if (associated(host%diagonal)) callbacks%diagonal = c_funloc(call_diagonal)
    if (associated(host%remove_null_space)) callbacks%remove_null_space = c_funloc(call_remove_null_space)
    if (associated(host%refresh)) callbacks%refresh = c_funloc(call_refresh)
    if (associated(host%release)) callbacks%release = c_funloc(call_release)
    if (associated(host%iterate)) callbacks%iterate = c_funloc(call_iterate)
    if (associated(host%note)) callbacks%note = c_funloc(call_note)
    c_request = c_null_ptr
    if (present(request)) c_request = request%handle
    status = c_create(callbacks, c_request, guard%handle)
    if (status /= solver_advisor_ok) deallocate (guard%reference)
  end function

  !> Sets the stopping criteria: |b - A x| <= max(rtol |b|, atol), and a limit over all attempts.
  integer function solver_advisor_guard_set_tolerances(guard, rtol, atol, max_iterations) result(status)
    type(solver_advisor_guard), intent(in) :: guard
    real(c_double), intent(in) :: rtol, atol
    integer, intent(in) :: max_iterations
    status = c_set_tolerances(guard%handle, rtol, atol, int(max_iterations, c_int64_t))
  end function

  !> Enables or disables the reuse of a preconditioner for new values, which is enabled by default.
  integer function solver_advisor_guard_set_reuse(guard, is_enabled) result(status)
    type(solver_advisor_guard), intent(in) :: guard
    logical, intent(in) :: is_enabled
    status = c_set_reuse(guard%handle, merge(1_c_int, 0_c_int, is_enabled))
  end function

  !> Enables or disables learning from wall-clock times, which is disabled by default.
  integer function solver_advisor_guard_set_learning(guard, is_enabled) result(status)
    type(solver_advisor_guard), intent(in) :: guard
    logical, intent(in) :: is_enabled
    status = c_set_learning(guard%handle, merge(1_c_int, 0_c_int, is_enabled))
  end function

  !> Enables or disables initial guesses from earlier solutions, which are enabled by default.
  integer function solver_advisor_guard_set_guess_projection(guard, is_enabled) result(status)
    type(solver_advisor_guard), intent(in) :: guard
    logical, intent(in) :: is_enabled
    status = c_set_guess_projection(guard%handle, merge(1_c_int, 0_c_int, is_enabled))
  end function

  !> Solves A x = b. The call is collective, and succeeds even if the system is not solved.
  !> @param[in] guard Handle of the solver.
  !> @param[in] b The local rows of the right-hand side.
  !> @param[in,out] x The initial guess and the solution; it has the size of `b`.
  !> @param[in] changes solver_advisor_new_values and the other flags, or 0 for the same matrix.
  !> @param[out] outcome solver_advisor_converged or another outcome.
  integer function solver_advisor_guard_solve(guard, b, x, changes, outcome) result(status)
    type(solver_advisor_guard), intent(in) :: guard
    real(c_double), intent(in) :: b(:)
    real(c_double), intent(inout) :: x(:)
    integer, intent(in) :: changes
    integer, intent(out) :: outcome
    integer(c_int64_t) :: row_count
    integer(c_int) :: c_outcome
    c_outcome = solver_advisor_unsolved
    ! A count of -1 makes the C function report that the two sizes differ.
    row_count = merge(size(b), -1, size(b) == size(x))
    if (associated(guard%reference)) guard%reference%row_count = row_count
    status = c_solve(guard%handle, row_count, b, x, int(changes, c_int), c_outcome)
    outcome = c_outcome
  end function

  !> Reports the residual norm of an iteration of the host's `iterate`, and whether that continues.
  integer function solver_advisor_guard_watch(guard, norm, should_continue) result(status)
    type(solver_advisor_guard), intent(in) :: guard
    real(c_double), intent(in) :: norm
    logical, intent(out) :: should_continue
    integer(c_int) :: flag
    flag = 0
    status = c_watch(guard%handle, norm, flag)
    should_continue = flag /= 0
  end function

  !> Gets the iteration count and the recomputed |b - A x| of the last solve.
  integer function solver_advisor_guard_result(guard, iteration_count, residual_norm) result(status)
    type(solver_advisor_guard), intent(in) :: guard
    integer(c_int64_t), intent(inout) :: iteration_count
    real(c_double), intent(inout) :: residual_norm
    status = c_get_result(guard%handle, iteration_count, residual_norm)
  end function

  !> Gets the candidate that is set up. `choice` is not allocated for the application's method.
  integer function solver_advisor_guard_choice(guard, choice) result(status)
    type(solver_advisor_guard), intent(in) :: guard
    type(solver_advisor_recommendation), allocatable, intent(out) :: choice
    type(c_ptr) :: ranking
    integer(c_int64_t) :: position
    status = c_get_choice(guard%handle, ranking, position)
    if (status == solver_advisor_ok) call copy_candidate(ranking, position, choice)
  end function

  subroutine guard_destroy(guard)
    type(solver_advisor_guard), intent(inout) :: guard
    call c_destroy(guard%handle)
    guard%handle = c_null_ptr
    if (associated(guard%reference)) deallocate (guard%reference)
  end subroutine

  subroutine copy_candidate(ranking, position, candidate)
    type(c_ptr), intent(in) :: ranking
    integer(c_int64_t), intent(in) :: position
    type(solver_advisor_recommendation), allocatable, intent(out) :: candidate
    if (.not. c_associated(ranking)) return
    allocate (candidate)
    call solver_advisor_copy_recommendation(ranking, position, candidate)
  end subroutine

  include "solver_advisor_adaptive_callbacks.inc"

end module

! Tests the adaptive solver and a distributed matrix on any number of MPI ranks. The matrix is
! tridiagonal, and the application's only preconditioner is Jacobi.
module tridiagonal_application
  use, intrinsic :: iso_fortran_env, only: real64
  use solver_advisor
  use solver_advisor_adaptive
  use solver_advisor_distributed
  implicit none
  integer, parameter :: row_count = 20

  type, extends(solver_advisor_team) :: mpi_team
  contains
    procedure :: reduce, exchange
  end type

  type, extends(solver_advisor_host) :: jacobi_host
    type(mpi_team) :: team
    integer :: setup_count = 0
    character(:), allocatable :: last_line
  contains
    procedure :: multiply, precondition, set_up
  end type

  ! These C functions use MPI, whose Fortran module may be for another compiler.
  interface
    subroutine start_mpi(rank, rank_count) bind(C)
      use, intrinsic :: iso_c_binding
      integer(c_int), intent(out) :: rank, rank_count
    end subroutine
    integer(c_int) function reduce_over_ranks(values, count, use_maximum) bind(C)
      use, intrinsic :: iso_c_binding
      real(c_double), intent(inout) :: values(*)
      integer(c_int), value :: count, use_maximum
    end function
    integer(c_int) function exchange_over_ranks(sent, send_counts, received, receive_counts) bind(C)
      use, intrinsic :: iso_c_binding
      real(c_double), intent(in) :: sent(*)
      real(c_double), intent(out) :: received(*)
      integer(c_int), intent(in) :: send_counts(*), receive_counts(*)
    end function
    subroutine stop_mpi() bind(C)
    end subroutine
  end interface

contains

  integer function reduce(team, values, use_maximum)
    class(mpi_team), intent(inout) :: team
    real(real64), intent(inout), contiguous :: values(:)
    logical, intent(in) :: use_maximum
    reduce = reduce_over_ranks(values, size(values), merge(1, 0, use_maximum))
  end function

  integer function exchange(team, send_buffer, send_counts, receive_buffer, receive_counts)
    class(mpi_team), intent(inout) :: team
    real(real64), intent(in), contiguous :: send_buffer(:)
    real(real64), intent(out), contiguous :: receive_buffer(:)
    integer, intent(in) :: send_counts(:), receive_counts(:)
    exchange = exchange_over_ranks(send_buffer, send_counts, receive_buffer, receive_counts)
  end function

  integer function multiply(host, input, output)
    class(jacobi_host), intent(inout) :: host
    real(real64), intent(in) :: input(:)
    real(real64), intent(out) :: output(:)
    real(real64) :: whole(0:row_count*host%team%rank_count + 1)
    associate (first => row_count*host%team%rank + 1, last => row_count*(host%team%rank + 1))
      whole = 0
      whole(first:last) = input
      multiply = host%team%reduce(whole, .false.)
      output = 4*input - whole(first - 1:last - 1) - whole(first + 1:last + 1)
    end associate
  end function

  integer function precondition(host, input, output)
    class(jacobi_host), intent(inout) :: host
    real(real64), intent(in) :: input(:)
    real(real64), intent(out) :: output(:)
    output = input/4
    precondition = solver_advisor_done
  end function

  ! The first setup breaks down.
  integer function set_up(host, candidate)
    class(jacobi_host), intent(inout) :: host
    type(solver_advisor_recommendation), intent(in), optional :: candidate
    host%setup_count = host%setup_count + 1
    set_up = merge(solver_advisor_done, solver_advisor_cannot, host%setup_count > 1 .and. present(candidate))
  end function

  integer function offer_jacobi(host, candidate)
    class(solver_advisor_host), intent(inout) :: host
    type(solver_advisor_recommendation), intent(in) :: candidate
    offer_jacobi = merge(solver_advisor_done, solver_advisor_cannot, candidate%preconditioner == "jacobi")
  end function

  integer function store_line(host, line)
    class(solver_advisor_host), intent(inout) :: host
    character(*), intent(in) :: line
    select type (host)
    class is (jacobi_host)
      host%last_line = line
    end select
    store_line = solver_advisor_done
  end function

end module

program adaptive_test
  use, intrinsic :: iso_fortran_env, only: int64
  use expectations
  use tridiagonal_application
  implicit none
  type(jacobi_host), target :: host
  type(solver_advisor_guard) :: guard
  type(solver_advisor_features) :: features
  type(solver_advisor_recommendation), allocatable :: choice
  integer, allocatable, target :: offsets(:), columns(:), other_offsets(:), other_columns(:)
  real(real64), allocatable, target :: values(:), other_values(:)
  real(real64) :: b(row_count), x(row_count), value
  integer(int64) :: iteration_count
  integer :: row, column, outcome

  call start_mpi(host%team%rank, host%team%rank_count)
  allocate (offsets(1), other_offsets(1), source=1)
  allocate (columns(0), other_columns(0), values(0), other_values(0))
  do row = 1, row_count
    do column = row - 1, row + 1
      associate (global_column => column + row_count*host%team%rank)
        if (column >= 1 .and. column <= row_count) then
          columns = [columns, column]
          values = [values, merge(4.0_real64, -1.0_real64, column == row)]
        else if (global_column >= 1 .and. global_column <= row_count*host%team%rank_count) then
          other_columns = [other_columns, global_column]
          other_values = [other_values, -1.0_real64]
        end if
      end associate
    end do
    offsets = [offsets, size(columns) + 1]
    other_offsets = [other_offsets, size(other_columns) + 1]
  end do
  call expect_error(solver_advisor_matrix_create_shared(host%team, offsets, columns, values, other_offsets(2:), &
                                                        other_columns, other_values, host%matrix), &
                    solver_advisor_invalid_matrix, "not valid sizes")
  call expect_success(solver_advisor_matrix_create_shared(host%team, offsets, columns, values, other_offsets, &
                                                          other_columns, other_values, host%matrix))
  call expect_success(solver_advisor_features_compute(host%matrix, solver_advisor_features_basic, features))
  call expect_success(solver_advisor_features_value(features, "nonzeros", value))
  call expect_true(nint(value) == 3*row_count*host%team%rank_count - 2, "the nonzeros of all ranks")

  host%offers => offer_jacobi
  host%note => store_line
  call expect_success(solver_advisor_guard_create(host, guard, team=host%team))
  call expect_success(solver_advisor_guard_set_tolerances(guard, 1e-12_real64, 0.0_real64, 500))
  call expect_success(solver_advisor_guard_set_reuse(guard, .false.))
  call expect_success(host%multiply([(1.0_real64, row=1, row_count)], b))
  x = 0
  call expect_success(solver_advisor_guard_solve(guard, b, x, 0, outcome))
  call expect_true(outcome == solver_advisor_converged .and. all(abs(x - 1) < 1e-10), "the solution")
  call expect_success(solver_advisor_guard_choice(guard, choice))
  call expect_true(host%setup_count == 2 .and. index(host%last_line, "done "//choice%id) > 0, "the fallback")
  call expect_success(solver_advisor_guard_result(guard, iteration_count, value))
  call expect_true(iteration_count > 1 .and. value < 1e-10, "the statistics")
  call expect_error(solver_advisor_guard_solve(guard, b, x(2:), 0, outcome), solver_advisor_invalid_argument, "`b` and `x`")
  call solver_advisor_destroy(guard)
  call solver_advisor_destroy(features)
  call solver_advisor_destroy(host%matrix)
  call stop_mpi()
end program

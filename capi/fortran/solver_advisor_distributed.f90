!> Fortran bindings of distributed matrices. The conventions of the module solver_advisor apply.
module solver_advisor_distributed
  use, intrinsic :: iso_c_binding
  use solver_advisor, only: solver_advisor_matrix
  implicit none
  private
  public :: solver_advisor_matrix_create_shared
  ! This is public only for the module solver_advisor_adaptive.
  public :: solver_advisor_team_bind

  ! The layout of the C struct solver_advisor_team.
  type, bind(C) :: c_team
    integer(c_size_t) :: size = 0
    type(c_ptr) :: context = c_null_ptr
    integer(c_int) :: rank = 0, rank_count = 0, node_rank_count = 0
    type(c_funptr) :: reduce = c_null_funptr, exchange = c_null_funptr
  end type

  ! C cannot point to a polymorphic object.
  type :: team_reference
    class(solver_advisor_team), pointer :: team => null()
  end type

  !> The application's communicator. An object needs the TARGET attribute, and must outlive the
  !> matrices and solvers that use it. Its operations return 0, or a negative error code.
  type, abstract, public :: solver_advisor_team
    !> The rank from 0, the number of ranks, and the number of those that share this node's memory.
    integer :: rank = 0, rank_count = 1, node_rank_count = 1
    type(team_reference), private :: reference
    type(c_team), private :: c_struct
  contains
    procedure(reduce_values), deferred :: reduce
    procedure(exchange_values), deferred :: exchange
  end type

  abstract interface
    !> Implements MPI_Allreduce() with MPI_IN_PLACE, and MPI_MAX or MPI_SUM.
    integer function reduce_values(team, values, use_maximum)
      import
      class(solver_advisor_team), intent(inout) :: team
      real(c_double), intent(inout), contiguous :: values(:)
      logical, intent(in) :: use_maximum
    end function
    !> Implements MPI_Alltoallv() on contiguous buffers in rank order.
    integer function exchange_values(team, send_buffer, send_counts, receive_buffer, receive_counts)
      import
      class(solver_advisor_team), intent(inout) :: team
      real(c_double), intent(in), contiguous :: send_buffer(:)
      real(c_double), intent(out), contiguous :: receive_buffer(:)
      integer, intent(in) :: send_counts(:), receive_counts(:)
    end function
    integer(c_int) function c_create_shared(team, row_count, offsets, indices, values, off_diagonal_offsets, &
                                            off_diagonal_columns, off_diagonal_values, index_base, matrix) bind(C)
      import
      type(c_ptr), value :: team, offsets, indices, values, off_diagonal_offsets, off_diagonal_columns, off_diagonal_values
      integer(c_int64_t), value :: row_count
      integer(c_int), value :: index_base
      type(c_ptr), intent(out) :: matrix
    end function
  end interface

  procedure(c_create_shared), bind(C, name="solver_advisor_matrix_create_shared_i32") :: c_create_shared_i32
  procedure(c_create_shared), bind(C, name="solver_advisor_matrix_create_shared_i64") :: c_create_shared_i64

  !> Creates a distributed square matrix from each rank's rows, which are contiguous in rank order.
  !> The call is collective, as are solver_advisor_recommend() and solver_advisor_features_compute()
  !> on the result.
  !> @param[in] team Communicator.
  !> @param[in] offsets, indices, values CSR arrays of the diagonal block, with columns relative to
  !>   the rank's first row. They need the TARGET attribute, and must outlive `matrix` unchanged.
  !> @param[in] off_diagonal_offsets, off_diagonal_columns, off_diagonal_values CSR arrays of the
  !>   other entries, with global columns. They are copied.
  !> @param[out] matrix New handle.
  interface solver_advisor_matrix_create_shared
    module procedure create_shared_i32, create_shared_i64
  end interface

contains

  !> Returns the address of the C struct that calls `team`.
  type(c_ptr) function solver_advisor_team_bind(team)
    class(solver_advisor_team), intent(inout), target :: team
    team%reference%team => team
    team%c_struct = c_team(c_sizeof(team%c_struct), c_loc(team%reference), team%rank, team%rank_count, &
                           team%node_rank_count, c_funloc(call_reduce), c_funloc(call_exchange))
    solver_advisor_team_bind = c_loc(team%c_struct)
  end function

  integer(c_int) function call_reduce(context, values, count, use_maximum) bind(C, name="")
    type(c_ptr), value :: context
    integer(c_int64_t), value :: count
    real(c_double), intent(inout) :: values(count)
    integer(c_int), value :: use_maximum
    type(team_reference), pointer :: reference
    call c_f_pointer(context, reference)
    call_reduce = reference%team%reduce(values, use_maximum /= 0)
  end function

  integer(c_int) function call_exchange(context, send_buffer, send_counts, receive_buffer, receive_counts) &
    bind(C, name="")
    type(c_ptr), value :: context
    real(c_double), intent(in) :: send_buffer(*)
    real(c_double), intent(out) :: receive_buffer(*)
    integer(c_int64_t), intent(in) :: send_counts(*), receive_counts(*)
    type(team_reference), pointer :: reference
    call c_f_pointer(context, reference)
    associate (sent => send_counts(:reference%team%rank_count), received => receive_counts(:reference%team%rank_count))
      call_exchange = reference%team%exchange(send_buffer(:sum(sent)), int(sent), receive_buffer(:sum(received)), &
                                              int(received))
    end associate
  end function

  ! A count of -1 makes the C function report on all ranks that the arrays are too short.
  integer(c_int64_t) function get_row_count(offset_count, is_valid)
    integer, intent(in) :: offset_count
    logical, intent(in) :: is_valid
    get_row_count = merge(offset_count - 1, -1, is_valid)
  end function

  integer function create_shared_i32(team, offsets, indices, values, off_diagonal_offsets, off_diagonal_columns, &
                                     off_diagonal_values, matrix) result(status)
    class(solver_advisor_team), intent(inout), target :: team
    integer(c_int32_t), intent(in), pointer, contiguous :: offsets(:), indices(:)
    real(c_double), intent(in), pointer, contiguous :: values(:)
    integer(c_int32_t), intent(in), target, contiguous :: off_diagonal_offsets(:), off_diagonal_columns(:)
    real(c_double), intent(in), target, contiguous :: off_diagonal_values(:)
    type(solver_advisor_matrix), intent(out) :: matrix
    logical :: is_valid
    is_valid = size(off_diagonal_offsets) == size(offsets) .and. maxval(offsets) <= 1 + min(size(indices), size(values)) .and. &
           maxval(off_diagonal_offsets) <= 1 + min(size(off_diagonal_columns), size(off_diagonal_values))
    status = c_create_shared_i32(solver_advisor_team_bind(team), get_row_count(size(offsets), is_valid), c_loc(offsets), &
                                 c_loc(indices), c_loc(values), c_loc(off_diagonal_offsets), c_loc(off_diagonal_columns), &
                                 c_loc(off_diagonal_values), 1_c_int, matrix%handle)
  end function

  integer function create_shared_i64(team, offsets, indices, values, off_diagonal_offsets, off_diagonal_columns, &
                                     off_diagonal_values, matrix) result(status)
    class(solver_advisor_team), intent(inout), target :: team
    integer(c_int64_t), intent(in), pointer, contiguous :: offsets(:), indices(:)
    real(c_double), intent(in), pointer, contiguous :: values(:)
    integer(c_int64_t), intent(in), target, contiguous :: off_diagonal_offsets(:), off_diagonal_columns(:)
    real(c_double), intent(in), target, contiguous :: off_diagonal_values(:)
    type(solver_advisor_matrix), intent(out) :: matrix
    logical :: is_valid
    is_valid = size(off_diagonal_offsets) == size(offsets) .and. maxval(offsets) <= 1 + min(size(indices), size(values)) .and. &
           maxval(off_diagonal_offsets) <= 1 + min(size(off_diagonal_columns), size(off_diagonal_values))
    status = c_create_shared_i64(solver_advisor_team_bind(team), get_row_count(size(offsets), is_valid), c_loc(offsets), &
                                 c_loc(indices), c_loc(values), c_loc(off_diagonal_offsets), c_loc(off_diagonal_columns), &
                                 c_loc(off_diagonal_values), 1_c_int, matrix%handle)
  end function

end module

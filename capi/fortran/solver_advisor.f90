!> Fortran 2008 bindings of solver_advisor.h, which documents valid values and defaults.
!> Every integer function returns solver_advisor_ok or an error status, whose message
!> solver_advisor_last_error() returns. Indices start at 1. Trailing blanks of strings are
!> ignored. Release each handle with solver_advisor_destroy().
module solver_advisor
  use, intrinsic :: iso_c_binding
  implicit none
  private

  !> Status codes.
  integer, parameter, public :: solver_advisor_ok = 0, solver_advisor_invalid_argument = 1, &
    solver_advisor_invalid_matrix = 2, solver_advisor_invalid_file = 3, &
    solver_advisor_invalid_model = 4, solver_advisor_out_of_memory = 5, solver_advisor_failed = 6, &
    solver_advisor_not_converged = 7
  !> Storage layouts: CSR, CSC, and a flag to add for one triangle of a symmetric matrix.
  integer, parameter, public :: solver_advisor_by_rows = 0, solver_advisor_by_columns = 1, &
    solver_advisor_one_triangle = 2
  !> Levels of solver_advisor_features_compute().
  integer, parameter, public :: solver_advisor_features_basic = 0, &
    solver_advisor_features_advice = 1, solver_advisor_features_advanced = 2
  !> The outcomes of a solve, which guard.h documents.
  integer, parameter, public :: solver_advisor_converged = 0, solver_advisor_stopped = 1, &
    solver_advisor_iteration_limit = 2, solver_advisor_out_of_reach = 3, solver_advisor_inconsistent = 4, &
    solver_advisor_not_finite = 5, solver_advisor_no_memory = 6, solver_advisor_unsolved = 7, &
    solver_advisor_least_squares = 8

  !> A handle to a validated sparse matrix.
  type, public :: solver_advisor_matrix
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> What the application knows besides the matrix entries. config.h documents the components. Zero
  !> means unknown. The first direction of the grid is the fastest in the row order.
  type, public :: solver_advisor_problem_context
    integer(c_int64_t) :: grid_shape(3) = 0
    logical :: is_periodic(3) = .false.
    integer(c_int64_t) :: block_size = 0, field_count = 0, null_space_dimension = 0, &
      near_null_space_dimension = 0, coordinate_dimension = 0, mesh_level_count = 0, element_degree = 0, &
      constraint_row_count = 0
    logical :: has_discrete_gradient = .false., has_separate_preconditioning_matrix = .false.
    real(c_double) :: primal_mass_ratio = 0
  end type

  !> A handle to a trained model of solver costs.
  type, public :: solver_advisor_model
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> A handle to the constraints and solve parameters for a ranking.
  type, public :: solver_advisor_request
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> A handle to the named numerical features of a matrix.
  type, public :: solver_advisor_features
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> A handle to the SpMV performance model of one machine.
  type, public :: solver_advisor_profile
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> A prediction of the time of one sparse matrix-vector product (SpMV). Each component NAME is a
  !> copy of solver_advisor_spmv_time_NAME().
  type, public :: solver_advisor_spmv_time
    real(c_double) :: seconds = 0, low = 0, high = 0
    character(:), allocatable :: machine
    integer :: busy_cores = 0
    logical :: calibrated = .false.
  end type

  !> A matrix property that slows down or breaks solvers: its identifier, its description and the
  !> recommended action.
  type, public :: solver_advisor_diagnosis
    character(:), allocatable :: kind, finding, remedy
  end type

  !> One PETSc option of a candidate. A flag has an empty value.
  type, public :: solver_advisor_parameter
    character(:), allocatable :: name, value
  end type

  !> One candidate of a ranking. Each component NAME is a copy of solver_advisor_ranking_NAME().
  type, public :: solver_advisor_recommendation
    character(:), allocatable :: id, options, method, preconditioner, reason
    type(solver_advisor_parameter), allocatable :: parameters(:)
    real(c_double) :: seconds = 0, risk = 0, seconds_low = 0, seconds_high = 0, setup_seconds = 0, &
      iterations = 0, memory = 0
    !> Whether the matrix is outside the training distribution; equal for all candidates.
    logical :: unfamiliar = .false.
    !> The bounds of the 90% prediction interval of `memory`.
    real(c_double) :: memory_low = 0, memory_high = 0
  end type

  !> Validates the 32- or 64-bit compressed sparse arrays of a square matrix and creates a view of
  !> them. The arrays need the TARGET attribute, and must outlive `matrix` and remain unchanged.
  !> @param[in] offsets Start of each row, or of each column for CSC; its size is the row count + 1.
  !> @param[in] indices Column index of each entry, or row index for CSC. Excess elements are
  !>   ignored.
  !> @param[in] values Finite value of each entry. Excess elements are ignored.
  !> @param[out] matrix New handle.
  !> @param[in] layout Optional storage layout; solver_advisor_by_rows by default.
  interface solver_advisor_matrix_create
    module procedure matrix_create_i32, matrix_create_i64
  end interface

  !> Predicts the SpMV time of `matrix`, or of the full CSR pattern in `offsets` and `indices`.
  !> @param[in] matrix Matrix handle.
  !> @param[in] offsets Start of each row; its size is the row count + 1.
  !> @param[in] indices Column indices, ascending in each row.
  !> @param[in,out] time Prediction; unchanged on failure.
  !> @param[in] columns Optional column count of the pattern; the row count by default.
  !> @param[in] profile Optional profile of the target machine; this machine by default.
  interface solver_advisor_spmv_predict
    module procedure spmv_predict_matrix, spmv_predict_i32, spmv_predict_i64
  end interface

  !> Releases a handle and resets it to null. It accepts a null handle.
  interface solver_advisor_destroy
    module procedure matrix_destroy, model_destroy, request_destroy, features_destroy, profile_destroy, &
      solver_destroy
  end interface

  public :: solver_advisor_version, solver_advisor_last_error, solver_advisor_destroy, &
    solver_advisor_matrix_create, solver_advisor_matrix_read, solver_advisor_model_load, &
    solver_advisor_request_create, solver_advisor_request_set_packages, &
    solver_advisor_request_set_prefix, solver_advisor_request_set_tolerance, &
    solver_advisor_request_set_hint, solver_advisor_request_set_method, solver_advisor_recommend, &
    solver_advisor_features_compute, solver_advisor_features_value, solver_advisor_profile_load, &
    solver_advisor_spmv_predict, solver_advisor_diagnose, solver_advisor_request_set_right_hand_sides, &
    solver_advisor_request_set_memory_limit, solver_advisor_request_set_ranks, &
    solver_advisor_request_set_iterative_only, solver_advisor_request_set_structure, &
    solver_advisor_request_set_profile, solver_advisor_request_set_top, solver_advisor_allow_threads, &
    solver_advisor_matrix_set_context
  ! These are public only for the other modules of this library.
  public :: solver_advisor_spmv_time_take, solver_advisor_diagnoses_take, solver_advisor_copy_recommendation, &
    solver_advisor_copy_string

  include "solver_advisor_c.inc"
  include "solver_advisor_solver_declarations.inc"

contains

  include "solver_advisor_solver_procedures.inc"

  !> Copies a null-terminated C string into `text`.
  subroutine solver_advisor_copy_string(pointer, text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(pointer, characters, [c_strlen(pointer)])
    allocate (character(size(characters)) :: text)
    text = transfer(characters, text)
  end subroutine

  !> Returns the version of the library, such as "0.6.0".
  function solver_advisor_version() result(text)
    character(:), allocatable :: text
    call solver_advisor_copy_string(c_get_version(), text)
  end function

  !> Returns the error message of the calling thread's last failed call, or an empty string.
  function solver_advisor_last_error() result(text)
    character(:), allocatable :: text
    call solver_advisor_copy_string(c_get_last_error(), text)
  end function

  !> Sets the maximum thread count for the calling thread's later calls.
  !> @param[in] threads Maximum thread count, at least 1.
  integer function solver_advisor_allow_threads(threads) result(status)
    integer, intent(in) :: threads
    status = c_allow_threads(int(threads, c_int))
  end function

  !> Returns the entry count that the last offset implies, clamped to the array size `capacity`. If
  !> it was clamped, the C function reports the mismatch with the offsets.
  integer(c_int64_t) function count_entries(last_offset, capacity)
    integer(c_int64_t), intent(in) :: last_offset, capacity
    count_entries = max(0_c_int64_t, min(last_offset - 1, capacity))
  end function

  integer(c_int) function get_layout(layout)
    integer, intent(in), optional :: layout
    get_layout = solver_advisor_by_rows
    if (present(layout)) get_layout = int(layout, c_int)
  end function

  integer function create_matrix_view(c_create, offsets, indices, values, row_count, last_offset, capacity, matrix, &
                                      layout) result(status)
    procedure(c_create_matrix) :: c_create
    type(c_ptr), intent(in) :: offsets, indices, values
    integer(c_int64_t), intent(in) :: row_count, last_offset, capacity
    type(solver_advisor_matrix), intent(out) :: matrix
    integer, intent(in), optional :: layout
    status = c_create(row_count, row_count, count_entries(last_offset, capacity), offsets, indices, values, &
                      1_c_int, get_layout(layout), matrix%handle)
  end function

  integer function matrix_create_i32(offsets, indices, values, matrix, layout) result(status)
    integer(c_int32_t), intent(in), pointer, contiguous :: offsets(:), indices(:)
    real(c_double), intent(in), pointer, contiguous :: values(:)
    type(solver_advisor_matrix), intent(out) :: matrix
    integer, intent(in), optional :: layout
    status = create_matrix_view(c_create_i32, c_loc(offsets), c_loc(indices), c_loc(values), &
                                size(offsets, kind=c_int64_t) - 1, int(maxval(offsets), c_int64_t), &
                                min(size(indices, kind=c_int64_t), size(values, kind=c_int64_t)), matrix, layout)
  end function

  integer function matrix_create_i64(offsets, indices, values, matrix, layout) result(status)
    integer(c_int64_t), intent(in), pointer, contiguous :: offsets(:), indices(:)
    real(c_double), intent(in), pointer, contiguous :: values(:)
    type(solver_advisor_matrix), intent(out) :: matrix
    integer, intent(in), optional :: layout
    status = create_matrix_view(c_create_i64, c_loc(offsets), c_loc(indices), c_loc(values), &
                                size(offsets, kind=c_int64_t) - 1, maxval(offsets), &
                                min(size(indices, kind=c_int64_t), size(values, kind=c_int64_t)), matrix, layout)
  end function

  !> Reads a Matrix Market, Harwell-Boeing, Rutherford-Boeing or PETSc binary file.
  !> @param[in] path Path of the matrix file.
  !> @param[out] matrix New handle, which owns its arrays.
  integer function solver_advisor_matrix_read(path, matrix) result(status)
    character(*), intent(in) :: path
    type(solver_advisor_matrix), intent(out) :: matrix
    status = c_matrix_read(trim(path)//c_null_char, matrix%handle)
  end function

  !> Attaches a context, from which solver_advisor_recommend() generates candidates.
  !> @param[in] matrix Handle of the matrix to modify.
  !> @param[in] context Copied. It must agree with the row count.
  integer function solver_advisor_matrix_set_context(matrix, context) result(status)
    type(solver_advisor_matrix), intent(in) :: matrix
    type(solver_advisor_problem_context), intent(in) :: context
    type(c_problem_context) :: copy
    copy%size = c_sizeof(copy)
    copy%grid_shape = context%grid_shape
    copy%is_periodic = merge(1_c_int, 0_c_int, context%is_periodic)
    copy%block_size = context%block_size
    copy%field_count = context%field_count
    copy%null_space_dimension = context%null_space_dimension
    copy%near_null_space_dimension = context%near_null_space_dimension
    copy%coordinate_dimension = context%coordinate_dimension
    copy%mesh_level_count = context%mesh_level_count
    copy%element_degree = context%element_degree
    copy%constraint_row_count = context%constraint_row_count
    copy%primal_mass_ratio = context%primal_mass_ratio
    copy%has_discrete_gradient = merge(1_c_int, 0_c_int, context%has_discrete_gradient)
    copy%has_separate_preconditioning_matrix = merge(1_c_int, 0_c_int, context%has_separate_preconditioning_matrix)
    status = c_set_context(matrix%handle, copy)
  end function

  !> Loads a model that `solver-advisor train` wrote.
  !> @param[in] path Path of the model file.
  !> @param[out] model New handle.
  integer function solver_advisor_model_load(path, model) result(status)
    character(*), intent(in) :: path
    type(solver_advisor_model), intent(out) :: model
    status = c_model_load(trim(path)//c_null_char, model%handle)
  end function

  !> Creates a request with default settings.
  !> @param[out] request New handle.
  integer function solver_advisor_request_create(request) result(status)
    type(solver_advisor_request), intent(out) :: request
    status = c_request_create(request%handle)
  end function

  !> Declares the external packages of the application's PETSc.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] packages Package names, such as "hypre mumps".
  integer function solver_advisor_request_set_packages(request, packages) result(status)
    type(solver_advisor_request), intent(in) :: request
    character(*), intent(in) :: packages
    status = c_set_packages(request%handle, trim(packages)//c_null_char)
  end function

  !> Sets the prefix of the options in each options string.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] prefix Options prefix of the KSP, such as "pressure_".
  integer function solver_advisor_request_set_prefix(request, prefix) result(status)
    type(solver_advisor_request), intent(in) :: request
    character(*), intent(in) :: prefix
    status = c_set_prefix(request%handle, trim(prefix)//c_null_char)
  end function

  !> Selects the ranking method.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] method "default", "paper" or "paper-advanced".
  integer function solver_advisor_request_set_method(request, method) result(status)
    type(solver_advisor_request), intent(in) :: request
    character(*), intent(in) :: method
    status = c_set_method(request%handle, trim(method)//c_null_char)
  end function

  !> Sets the tolerance to rank for, and adds -ksp_rtol to each options string.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] rtol Relative residual tolerance, with 0 < rtol < 1.
  integer function solver_advisor_request_set_tolerance(request, rtol) result(status)
    type(solver_advisor_request), intent(in) :: request
    real(c_double), intent(in) :: rtol
    status = c_set_tolerance(request%handle, rtol)
  end function

  !> Sets the number of solves that share one setup.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] count Number of right-hand sides, at least 1.
  integer function solver_advisor_request_set_right_hand_sides(request, count) result(status)
    type(solver_advisor_request), intent(in) :: request
    integer, intent(in) :: count
    status = c_set_right_hand_sides(request%handle, int(count, c_int64_t))
  end function

  !> Limits the length of the ranking.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] count Maximum number of candidates, at least 1.
  integer function solver_advisor_request_set_top(request, count) result(status)
    type(solver_advisor_request), intent(in) :: request
    integer, intent(in) :: count
    status = c_set_top(request%handle, int(count, c_int64_t))
  end function

  !> Excludes candidates whose solver data may exceed a memory limit.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] bytes Positive limit for all ranks together.
  integer function solver_advisor_request_set_memory_limit(request, bytes) result(status)
    type(solver_advisor_request), intent(in) :: request
    real(c_double), intent(in) :: bytes
    status = c_set_memory_limit(request%handle, bytes)
  end function

  !> Sets the number of MPI ranks that will run the solve.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] ranks Number of ranks, at least 1.
  integer function solver_advisor_request_set_ranks(request, ranks) result(status)
    type(solver_advisor_request), intent(in) :: request
    integer, intent(in) :: ranks
    status = c_set_ranks(request%handle, int(ranks, c_int))
  end function

  !> Excludes or includes direct solvers.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] only True to exclude direct solvers.
  integer function solver_advisor_request_set_iterative_only(request, only) result(status)
    type(solver_advisor_request), intent(in) :: request
    logical, intent(in) :: only
    status = c_set_iterative_only(request%handle, merge(1_c_int, 0_c_int, only))
  end function

  !> Declares the symmetry and definiteness of the matrix.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] structure "unknown", "symmetric", "definite" or "indefinite".
  integer function solver_advisor_request_set_structure(request, structure) result(status)
    type(solver_advisor_request), intent(in) :: request
    character(*), intent(in) :: structure
    status = c_set_structure(request%handle, trim(structure)//c_null_char)
  end function

  !> Selects the machine for which times are predicted.
  !> @param[in] request Handle of the request to modify.
  !> @param[in] profile Profile of the target machine, or a null handle for this machine.
  integer function solver_advisor_request_set_profile(request, profile) result(status)
    type(solver_advisor_request), intent(in) :: request
    type(solver_advisor_profile), intent(in) :: profile
    status = c_set_profile(request%handle, profile%handle)
  end function

  !> Sets a property of the mesh, for the methods "paper" and "paper-advanced".
  !> @param[in] request Handle of the request to modify.
  !> @param[in] name Name of the hint, such as "dimensions".
  !> @param[in] value Value of the hint.
  integer function solver_advisor_request_set_hint(request, name, value) result(status)
    type(solver_advisor_request), intent(in) :: request
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    status = c_set_hint(request%handle, trim(name)//c_null_char, value)
  end function

  !> Ranks the candidate solver configurations that apply to a matrix.
  !> @param[in] matrix Square matrix.
  !> @param[in,out] ranking Reallocated to hold the candidates, best first; unchanged on failure.
  !> @param[in] request Optional request; default settings if absent.
  !> @param[in] model Optional model; the default model if absent.
  integer function solver_advisor_recommend(matrix, ranking, request, model) result(status)
    type(solver_advisor_matrix), intent(in) :: matrix
    type(solver_advisor_recommendation), allocatable, intent(inout) :: ranking(:)
    type(solver_advisor_request), intent(in), optional :: request
    type(solver_advisor_model), intent(in), optional :: model
    type(c_ptr) :: c_model, c_ranking
    integer(c_int64_t) :: count, position
    c_model = c_null_ptr
    if (present(model)) c_model = model%handle
    status = c_recommend(c_model, matrix%handle, get_request_handle(request), c_ranking)
    if (status /= solver_advisor_ok) return
    count = 0
    status = c_get_ranking_count(c_ranking, count)
    if (allocated(ranking)) deallocate (ranking)
    allocate (ranking(count))
    do position = 1, count
      call solver_advisor_copy_recommendation(c_ranking, position - 1, ranking(position))
    end do
    call c_ranking_destroy(c_ranking)
  end function

  type(c_ptr) function get_request_handle(request)
    type(solver_advisor_request), intent(in), optional :: request
    get_request_handle = c_null_ptr
    if (present(request)) get_request_handle = request%handle
  end function

  !> Copies the candidate at the 0-based `position`, which must be in range.
  subroutine solver_advisor_copy_recommendation(ranking, position, copy)
    type(c_ptr), intent(in) :: ranking
    integer(c_int64_t), intent(in) :: position
    type(solver_advisor_recommendation), intent(out) :: copy
    type(c_ptr) :: name, text
    integer(c_int64_t) :: count, item_index
    integer(c_int) :: status, c_flag
    if (c_get_id(ranking, position, text) == 0) call solver_advisor_copy_string(text, copy%id)
    if (c_get_options(ranking, position, text) == 0) call solver_advisor_copy_string(text, copy%options)
    if (c_get_method(ranking, position, text) == 0) call solver_advisor_copy_string(text, copy%method)
    if (c_get_preconditioner(ranking, position, text) == 0) call solver_advisor_copy_string(text, copy%preconditioner)
    if (c_get_reason(ranking, position, text) == 0) call solver_advisor_copy_string(text, copy%reason)
    status = c_get_seconds(ranking, position, copy%seconds)
    status = c_get_risk(ranking, position, copy%risk)
    status = c_get_seconds_low(ranking, position, copy%seconds_low)
    status = c_get_seconds_high(ranking, position, copy%seconds_high)
    status = c_get_setup_seconds(ranking, position, copy%setup_seconds)
    status = c_get_iterations(ranking, position, copy%iterations)
    status = c_get_memory(ranking, position, copy%memory)
    status = c_get_memory_low(ranking, position, copy%memory_low)
    status = c_get_memory_high(ranking, position, copy%memory_high)
    if (c_get_unfamiliar(ranking, c_flag) == 0) copy%unfamiliar = c_flag /= 0
    count = 0
    status = c_get_parameter_count(ranking, position, count)
    allocate (copy%parameters(count))
    do item_index = 1, count
      status = c_get_parameter(ranking, position, item_index - 1, name, text)
      call solver_advisor_copy_string(name, copy%parameters(item_index)%name)
      call solver_advisor_copy_string(text, copy%parameters(item_index)%value)
    end do
  end subroutine

  !> Computes the features of a matrix.
  !> @param[in] matrix Square matrix.
  !> @param[in] level One of the solver_advisor_features_* levels.
  !> @param[out] features New handle.
  !> @param[in] request Optional request whose hints add features.
  integer function solver_advisor_features_compute(matrix, level, features, request) result(status)
    type(solver_advisor_matrix), intent(in) :: matrix
    integer, intent(in) :: level
    type(solver_advisor_features), intent(out) :: features
    type(solver_advisor_request), intent(in), optional :: request
    status = c_features_compute(matrix%handle, get_request_handle(request), int(level, c_int), features%handle)
  end function

  !> Gets the value of a computed feature.
  !> @param[in] features Feature set to query.
  !> @param[in] name Feature name, such as "frobenius_norm".
  !> @param[in,out] value Feature value; unchanged on failure.
  integer function solver_advisor_features_value(features, name, value) result(status)
    type(solver_advisor_features), intent(in) :: features
    character(*), intent(in) :: name
    real(c_double), intent(inout) :: value
    status = c_get_feature_value(features%handle, trim(name)//c_null_char, value)
  end function

  !> Detects matrix properties that slow down or break solvers.
  !> @param[in] matrix Square matrix.
  !> @param[in,out] diagnoses Reallocated to hold the diagnoses, if any; unchanged on failure.
  integer function solver_advisor_diagnose(matrix, diagnoses) result(status)
    type(solver_advisor_matrix), intent(in) :: matrix
    type(solver_advisor_diagnosis), allocatable, intent(inout) :: diagnoses(:)
    type(c_ptr) :: handle
    status = c_diagnose(matrix%handle, handle)
    call solver_advisor_diagnoses_take(handle, diagnoses)
  end function

  !> Copies the diagnoses of a C handle and releases the handle.
  !> @param[in] handle C handle, or null.
  !> @param[in,out] diagnoses Reallocated to hold the copy; unchanged if `handle` is null.
  subroutine solver_advisor_diagnoses_take(handle, diagnoses)
    type(c_ptr), intent(in) :: handle
    type(solver_advisor_diagnosis), allocatable, intent(inout) :: diagnoses(:)
    type(c_ptr) :: text
    integer(c_int64_t) :: count, item_index
    if (.not. c_associated(handle)) return
    if (c_get_diagnoses_count(handle, count) /= 0) count = 0
    if (allocated(diagnoses)) deallocate (diagnoses)
    allocate (diagnoses(count))
    do item_index = 1, count
      if (c_get_kind(handle, item_index - 1, text) == 0) &
        call solver_advisor_copy_string(text, diagnoses(item_index)%kind)
      if (c_get_finding(handle, item_index - 1, text) == 0) &
        call solver_advisor_copy_string(text, diagnoses(item_index)%finding)
      if (c_get_remedy(handle, item_index - 1, text) == 0) &
        call solver_advisor_copy_string(text, diagnoses(item_index)%remedy)
    end do
    call c_diagnoses_destroy(handle)
  end subroutine

  !> Loads a profile that `solver-advisor calibrate` wrote.
  !> @param[in] path Path of the profile file.
  !> @param[out] profile New handle.
  integer function solver_advisor_profile_load(path, profile) result(status)
    character(*), intent(in) :: path
    type(solver_advisor_profile), intent(out) :: profile
    status = c_profile_load(trim(path)//c_null_char, profile%handle)
  end function

  type(c_ptr) function get_profile_handle(profile)
    type(solver_advisor_profile), intent(in), optional :: profile
    get_profile_handle = c_null_ptr
    if (present(profile)) get_profile_handle = profile%handle
  end function

  !> Copies the prediction of a C handle and releases the handle.
  !> @param[in] handle C handle, or null.
  !> @param[in,out] time The copy; unchanged if `handle` is null.
  subroutine solver_advisor_spmv_time_take(handle, time)
    type(c_ptr), intent(in) :: handle
    type(solver_advisor_spmv_time), intent(inout) :: time
    type(c_ptr) :: text
    integer(c_int) :: status, c_value
    if (.not. c_associated(handle)) return
    status = c_get_spmv_seconds(handle, time%seconds)
    status = c_get_spmv_low(handle, time%low)
    status = c_get_spmv_high(handle, time%high)
    if (c_get_machine(handle, text) == 0) call solver_advisor_copy_string(text, time%machine)
    if (c_get_busy_cores(handle, c_value) == 0) time%busy_cores = c_value
    if (c_get_calibrated(handle, c_value) == 0) time%calibrated = c_value /= 0
    call c_time_destroy(handle)
  end subroutine

  integer function spmv_predict_matrix(matrix, time, profile) result(status)
    type(solver_advisor_matrix), intent(in) :: matrix
    type(solver_advisor_spmv_time), intent(inout) :: time
    type(solver_advisor_profile), intent(in), optional :: profile
    type(c_ptr) :: handle
    status = c_predict(get_profile_handle(profile), matrix%handle, handle)
    call solver_advisor_spmv_time_take(handle, time)
  end function

  integer function predict_pattern(c_predict_sized, offsets, indices, row_count, column_count, last_offset, capacity, &
                                   time, profile) result(status)
    procedure(c_predict_pattern) :: c_predict_sized
    type(c_ptr), intent(in) :: offsets, indices
    integer(c_int64_t), intent(in) :: row_count, column_count, last_offset, capacity
    type(solver_advisor_spmv_time), intent(inout) :: time
    type(solver_advisor_profile), intent(in), optional :: profile
    type(c_ptr) :: handle
    status = c_predict_sized(get_profile_handle(profile), row_count, column_count, &
                             count_entries(last_offset, capacity), offsets, indices, 1_c_int, handle)
    call solver_advisor_spmv_time_take(handle, time)
  end function

  integer function spmv_predict_i32(offsets, indices, time, columns, profile) result(status)
    integer(c_int32_t), intent(in), target, contiguous :: offsets(:), indices(:)
    type(solver_advisor_spmv_time), intent(inout) :: time
    integer(c_int32_t), intent(in), optional :: columns
    type(solver_advisor_profile), intent(in), optional :: profile
    integer(c_int64_t) :: row_count, column_count
    row_count = size(offsets, kind=c_int64_t) - 1
    column_count = row_count
    if (present(columns)) column_count = columns
    status = predict_pattern(c_predict_i32, c_loc(offsets), c_loc(indices), row_count, column_count, &
                             int(sum(offsets(max(1_c_int64_t, row_count + 1):)), c_int64_t), &
                             size(indices, kind=c_int64_t), time, profile)
  end function

  integer function spmv_predict_i64(offsets, indices, time, columns, profile) result(status)
    integer(c_int64_t), intent(in), target, contiguous :: offsets(:), indices(:)
    type(solver_advisor_spmv_time), intent(inout) :: time
    integer(c_int64_t), intent(in), optional :: columns
    type(solver_advisor_profile), intent(in), optional :: profile
    integer(c_int64_t) :: row_count, column_count
    row_count = size(offsets, kind=c_int64_t) - 1
    column_count = row_count
    if (present(columns)) column_count = columns
    status = predict_pattern(c_predict_i64, c_loc(offsets), c_loc(indices), row_count, column_count, &
                             int(sum(offsets(max(1_c_int64_t, row_count + 1):)), c_int64_t), &
                             size(indices, kind=c_int64_t), time, profile)
  end function

  subroutine profile_destroy(profile)
    type(solver_advisor_profile), intent(inout) :: profile
    call c_profile_destroy(profile%handle)
    profile%handle = c_null_ptr
  end subroutine

  subroutine matrix_destroy(matrix)
    type(solver_advisor_matrix), intent(inout) :: matrix
    call c_matrix_destroy(matrix%handle)
    matrix%handle = c_null_ptr
  end subroutine

  subroutine model_destroy(model)
    type(solver_advisor_model), intent(inout) :: model
    call c_model_destroy(model%handle)
    model%handle = c_null_ptr
  end subroutine

  subroutine request_destroy(request)
    type(solver_advisor_request), intent(inout) :: request
    call c_request_destroy(request%handle)
    request%handle = c_null_ptr
  end subroutine

  subroutine features_destroy(features)
    type(solver_advisor_features), intent(inout) :: features
    call c_features_destroy(features%handle)
    features%handle = c_null_ptr
  end subroutine

end module

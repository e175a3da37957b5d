!> Requests the best recommendation for 1-based CSR arrays, as a Fortran application does.
integer(c_int) function advise_from_fortran(row_count, offsets, indices, values) result(status) bind(C)
  use, intrinsic :: iso_c_binding
  use solver_advisor
  implicit none
  integer(c_int32_t), value :: row_count
  integer(c_int32_t), intent(in), target :: offsets(row_count + 1), indices(offsets(row_count + 1) - 1)
  real(c_double), intent(in), target :: values(offsets(row_count + 1) - 1)
  type(solver_advisor_matrix) :: matrix
  type(solver_advisor_request) :: request
  type(solver_advisor_recommendation), allocatable :: ranking(:)
  status = solver_advisor_request_create(request)
  if (status == 0) status = solver_advisor_request_set_packages(request, "hypre mumps suitesparse superlu")
  if (status == 0) status = solver_advisor_request_set_top(request, 1)
  if (status == 0) status = solver_advisor_matrix_create(offsets, indices, values, matrix)
  if (status == 0) status = solver_advisor_recommend(matrix, ranking, request)
  call solver_advisor_destroy(matrix)
  call solver_advisor_destroy(request)
end function

! Prints the recommended PETSc options for a matrix in 1-based CSR arrays.
program advise
  use solver_advisor
  implicit none
  integer, target :: offsets(4) = [1, 3, 6, 8], columns(7) = [1, 2, 1, 2, 3, 2, 3]
  double precision, target :: values(7) = [2, -1, -1, 2, -1, -1, 2]
  type(solver_advisor_matrix) :: matrix
  type(solver_advisor_recommendation), allocatable :: ranking(:)
  integer :: status

  status = solver_advisor_matrix_create(offsets, columns, values, matrix)
  if (status == solver_advisor_ok) status = solver_advisor_recommend(matrix, ranking)
  call solver_advisor_destroy(matrix)
  if (status /= solver_advisor_ok) then
    print '(a)', solver_advisor_last_error()
    error stop
  end if
  print '(a)', ranking(1)%options
end program

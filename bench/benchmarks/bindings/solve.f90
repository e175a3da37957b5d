! Creates a solver, solves and destroys it, as a Fortran application would.
integer(c_int) function solve_from_fortran(row_count, offsets, indices, values, b, x) result(status) bind(C)
  use, intrinsic :: iso_c_binding
  use solver_advisor
  implicit none
  integer(c_int), value :: row_count
  integer(c_int), intent(in) :: offsets(row_count + 1), indices(offsets(row_count + 1) - 1)
  real(c_double), intent(in) :: values(size(indices)), b(row_count)
  real(c_double), intent(inout) :: x(row_count)
  type(solver_advisor_solver) :: solver
  status = solver_advisor_solver_create(offsets, indices, values, solver)
  if (status == solver_advisor_ok) status = solver_advisor_solver_solve(solver, b, x)
  call solver_advisor_destroy(solver)
end function

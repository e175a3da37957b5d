! Solves two systems with the same pattern from 1-based CSR arrays.
program solve
  use solver_advisor
  implicit none
  integer :: offsets(4) = [1, 3, 6, 8], columns(7) = [1, 2, 1, 2, 3, 2, 3], status
  double precision :: values(7) = [2, -1, -1, 2, -1, -1, 2], b(3) = [1, 0, 1], x(3) = 0
  type(solver_advisor_solver) :: solver

  status = solver_advisor_solver_create(offsets, columns, values, solver)
  if (status == solver_advisor_ok) status = solver_advisor_solver_solve(solver, b, x)
  print '(a, 3f6.2)', "x =", x
  if (status == solver_advisor_ok) status = solver_advisor_solver_update_values(solver, 2*values)
  if (status == solver_advisor_ok) status = solver_advisor_solver_solve(solver, b, x)
  print '(a, 3f6.2)', "x =", x
  if (status /= solver_advisor_ok) print '(a)', solver_advisor_last_error()
  call solver_advisor_destroy(solver)
  if (status /= solver_advisor_ok) error stop
end program

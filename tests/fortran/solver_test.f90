! Tests the Fortran bindings of solver.h, with floating-point traps enabled.
program solver_test
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use expectations
  use solver_advisor
  implicit none
  ! The matrix is [2 1; 0 4] by rows, and its transpose by columns.
  integer, target :: offsets(3) = [1, 3, 4], indices(4) = [1, 2, 2, -7]
  real(real64), target :: values(4) = [2, 1, 4, 0]
  real(real64) :: x(2), strided(2, 2)
  type(solver_advisor_solver) :: solver
  type(solver_advisor_matrix) :: matrix
  type(solver_advisor_solve_result) :: solve_result

  call expect_success(solver_advisor_solver_create(int(offsets, int64), int(indices, int64), values, solver))
  call expect_success(solver_advisor_solver_set_tolerances(solver, 1e-12_real64, max_iterations=100))
  call expect_success(solver_advisor_solver_set_option(solver, "config  ", "lu-natural  "))
  strided(1, :) = [4, 8]
  call expect_success(solver_advisor_solver_solve(solver, [4.0_real64, 8.0_real64], strided(2, :)))
  call expect_true(all(abs(strided(2, :) - [1, 2]) < 1e-10), "the solution in a strided array")
  call expect_success(solver_advisor_solver_get_result(solver, solve_result))
  call expect_true(solve_result%config_id == "lu-natural" .and. solve_result%outcome == solver_advisor_converged .and. &
                   solve_result%iteration_count == 1, "the result")
  x = [1, 2]
  call expect_success(solver_advisor_solver_solve(solver, strided(1, :), x, has_initial_guess=.true.))
  call expect_success(solver_advisor_solver_get_result(solver, solve_result))
  call expect_true(solve_result%iteration_count == 0, "no iteration from the solution")

  call expect_success(solver_advisor_solver_set_matrix(solver, offsets, indices, values, solver_advisor_by_columns))
  call expect_success(solver_advisor_solver_solve(solver, strided(1, :), x))
  call expect_true(all(abs(x - [2.0, 1.5]) < 1e-10), "the solution for the transpose")
  call expect_error(solver_advisor_solver_solve(solver, strided(1, :), x(:1)), solver_advisor_invalid_argument, "`b` and `x`")
  call expect_error(solver_advisor_solver_update_values(solver, values(:2)), solver_advisor_invalid_argument, "`values` has 2")
  call expect_error(solver_advisor_solver_set_matrix(solver, offsets, indices(:2), values), solver_advisor_invalid_matrix, &
                    "the offsets describe 3 entries")
  call expect_success(solver_advisor_solver_update_values(solver, 0*values))
  call expect_error(solver_advisor_solver_solve(solver, strided(1, :), x), solver_advisor_not_converged, "residual")
  call solver_advisor_destroy(solver)

  call expect_success(solver_advisor_matrix_create(offsets, indices, values, matrix))
  call expect_success(solver_advisor_solver_create(matrix, solver))
  call expect_success(solver_advisor_solver_solve(solver, strided(1, :), x))
  call expect_true(all(abs(x - [1, 2]) < 1e-7), "the solution for a view")
  call solver_advisor_destroy(solver)
  call solver_advisor_destroy(matrix)
end program

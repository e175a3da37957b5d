/* Solves two systems with the same pattern from CSR arrays, without PETSc or MPI in this file. */
#include <solver_advisor/solver.h>
#include <stdio.h>

int main(void) {
  const int32_t offsets[] = {0, 2, 5, 7};
  const int32_t columns[] = {0, 1, 0, 1, 2, 1, 2};
  const double values[] = {2, -1, -1, 2, -1, -1, 2};
  const double new_values[] = {3, -1, -1, 3, -1, -1, 3};
  const double b[] = {1, 0, 1};
  double x[3] = {0};

  solver_advisor_solver* solver = NULL;
  int failed = solver_advisor_solver_create_i32(3, 7, offsets, columns, values, 0, 0, &solver) ||
               solver_advisor_solver_solve(solver, 3, b, NULL, x);
  printf("x = %g %g %g\n", x[0], x[1], x[2]);
  failed = failed || solver_advisor_solver_update_values(solver, 7, new_values) ||
           solver_advisor_solver_solve(solver, 3, b, x, x);
  printf("x = %.3f %.3f %.3f\n", x[0], x[1], x[2]);
  if (failed) puts(solver_advisor_last_error());
  solver_advisor_solver_destroy(solver);
  return failed;
}

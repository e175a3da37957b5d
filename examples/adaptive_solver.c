/* Runs the adaptive solver, which iterates and verifies the residual, with the application's
 * Jacobi preconditioner. */
#include <solver_advisor/guard.h>
#include <stdio.h>

enum { ROW_COUNT = 20 };

static int multiply_matrix(void* context, const double* x, double* y) {
  (void)context;
  for (int row = 0; row < ROW_COUNT; ++row)
    y[row] = 4 * x[row] - (row > 0 ? x[row - 1] : 0) - (row + 1 < ROW_COUNT ? x[row + 1] : 0);
  return SOLVER_ADVISOR_DONE;
}

/* With an `advise` callback, `ranking` and `position` would select the solver to set up. */
static int set_up_jacobi(void* inverse_diagonal, const solver_advisor_ranking* ranking,
                         int64_t position) {
  (void)ranking;
  (void)position;
  *(double*)inverse_diagonal = 1.0 / 4;
  return SOLVER_ADVISOR_DONE;
}

static int apply_jacobi(void* inverse_diagonal, const double* residual, double* correction) {
  for (int row = 0; row < ROW_COUNT; ++row)
    correction[row] = *(double*)inverse_diagonal * residual[row];
  return SOLVER_ADVISOR_DONE;
}

static int print_log_line(void* context, const char* line) {
  (void)context;
  return puts(line) < 0 ? -1 : SOLVER_ADVISOR_DONE;
}

int main(void) {
  double inverse_diagonal = 0;
  const double b[ROW_COUNT] = {1};
  double x[ROW_COUNT] = {0};
  const solver_advisor_host host = {.size = sizeof host,
                                    .context = &inverse_diagonal,
                                    .multiply = multiply_matrix,
                                    .set_up = set_up_jacobi,
                                    .precondition = apply_jacobi,
                                    .note = print_log_line};
  solver_advisor_guard* guard = NULL;
  solver_advisor_outcome outcome = SOLVER_ADVISOR_UNSOLVED;
  if (solver_advisor_guard_create(&host, NULL, &guard) ||
      solver_advisor_guard_solve(guard, ROW_COUNT, b, x, 0, &outcome))
    puts(solver_advisor_last_error());
  solver_advisor_guard_destroy(guard);
  return outcome != SOLVER_ADVISOR_CONVERGED;
}

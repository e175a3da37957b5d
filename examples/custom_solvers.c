/* Times two custom solvers on tridiagonal systems, trains a model on the times, and prints the
 * solver that the model recommends for a new matrix. It does not need PETSc. */
#include <math.h>
#include <solver_advisor/learn.h>
#include <stdio.h>
#include <time.h>

enum { ROW_COUNT = 20000 };
static const double rtol = 1e-8;
static int32_t offsets[ROW_COUNT + 1];
static int32_t columns[3 * ROW_COUNT];
static double values[3 * ROW_COUNT];
/* The solution is padded with a zero at each end. The right-hand side is all ones. */
static double x[ROW_COUNT + 2];

static solver_advisor_status create_matrix(double diagonal, solver_advisor_matrix** matrix) {
  int32_t entry_count = 0;
  for (int32_t row = 0; row < ROW_COUNT; offsets[++row] = entry_count) {
    for (int32_t column = row > 0 ? row - 1 : 0; column <= row + 1 && column < ROW_COUNT;
         ++column) {
      columns[entry_count] = column;
      values[entry_count++] = column == row ? diagonal : -1;
    }
  }
  return solver_advisor_matrix_create_i32(ROW_COUNT, ROW_COUNT, entry_count, offsets, columns,
                                          values, 0, SOLVER_ADVISOR_BY_ROWS, matrix);
}

static int has_converged(double diagonal) {
  double squared_residual_norm = 0;
  for (int row = 1; row <= ROW_COUNT; ++row)
    squared_residual_norm += pow(1 + x[row - 1] + x[row + 1] - diagonal * x[row], 2);
  return squared_residual_norm <= rtol * rtol * ROW_COUNT;
}

static int solve_gauss_seidel(double diagonal) {
  for (int row = 1; row <= ROW_COUNT; ++row) x[row] = 0;
  for (int iteration = 0; iteration < 100 && !has_converged(diagonal); ++iteration) {
    for (int row = 1; row <= ROW_COUNT; ++row) x[row] = (1 + x[row - 1] + x[row + 1]) / diagonal;
  }
  return has_converged(diagonal);
}

static int solve_thomas(double diagonal) {
  static double inverse_pivots[ROW_COUNT + 1];
  for (int row = 1; row <= ROW_COUNT; ++row) {
    inverse_pivots[row] = 1 / (diagonal - inverse_pivots[row - 1]);
    x[row] = (1 + x[row - 1]) * inverse_pivots[row];
  }
  for (int row = ROW_COUNT; row >= 1; --row) x[row] += inverse_pivots[row] * x[row + 1];
  return has_converged(diagonal);
}

static int time_solver(solver_advisor_table* table, double diagonal, const char* name,
                       int (*solve)(double)) {
  solver_advisor_matrix* matrix = NULL;
  const clock_t start = clock();
  const int converged = solve(diagonal);
  const double seconds = (double)(clock() - start + 1) / CLOCKS_PER_SEC;
  const int failed = create_matrix(diagonal, &matrix) ||
                     solver_advisor_table_record(table, matrix, name, rtol, seconds, converged);
  solver_advisor_matrix_destroy(matrix);
  return failed;
}

int main(void) {
  solver_advisor_table* table = NULL;
  solver_advisor_model* model = NULL;
  solver_advisor_matrix* matrix = NULL;
  solver_advisor_ranking* ranking = NULL;
  const char* best_id = NULL;
  int failed = solver_advisor_table_open("solver_times.csv", &table) != SOLVER_ADVISOR_OK;
  for (int exponent = -3; exponent <= 3 && !failed; ++exponent) {
    failed = time_solver(table, 2 + pow(10, exponent), "gauss-seidel", solve_gauss_seidel) ||
             time_solver(table, 2 + pow(10, exponent), "thomas", solve_thomas);
  }
  failed = failed || solver_advisor_train("solver_times.csv", "solver_times.model") ||
           solver_advisor_model_load("solver_times.model", &model) ||
           create_matrix(2.005, &matrix) ||
           solver_advisor_recommend(model, matrix, NULL, &ranking) ||
           solver_advisor_ranking_id(ranking, 0, &best_id);
  puts(failed ? solver_advisor_last_error() : best_id);
  solver_advisor_ranking_destroy(ranking);
  solver_advisor_matrix_destroy(matrix);
  solver_advisor_model_destroy(model);
  solver_advisor_table_destroy(table);
  return failed;
}

/* Prints the recommended PETSc options for a matrix in CSR format. */
#include <solver_advisor/solver_advisor.h>
#include <stdio.h>

int main(void) {
  const int32_t offsets[] = {0, 2, 5, 7};
  const int32_t columns[] = {0, 1, 0, 1, 2, 1, 2};
  const double values[] = {2, -1, -1, 2, -1, -1, 2};

  solver_advisor_matrix* matrix = NULL;
  solver_advisor_ranking* ranking = NULL;
  const char* options = NULL;
  const int failed = solver_advisor_matrix_create_i32(3, 3, 7, offsets, columns, values, 0,
                                                      SOLVER_ADVISOR_BY_ROWS, &matrix) ||
                     solver_advisor_recommend(NULL, matrix, NULL, &ranking) ||
                     solver_advisor_ranking_options(ranking, 0, &options);
  puts(failed ? solver_advisor_last_error() : options);

  solver_advisor_ranking_destroy(ranking);
  solver_advisor_matrix_destroy(matrix);
  return failed;
}

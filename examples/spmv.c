/* Predicts the SpMV time of a rectangular matrix from its sparsity pattern alone. */
#include <solver_advisor/solver_advisor.h>
#include <stdio.h>

int main(void) {
  const int32_t offsets[] = {0, 1, 3, 4};
  const int32_t columns[] = {0, 0, 1, 1};

  solver_advisor_spmv_time* time = NULL;
  double seconds = 0;
  const char* machine = NULL;
  const int failed = solver_advisor_spmv_predict_i32(NULL, 3, 2, 4, offsets, columns, 0, &time) ||
                     solver_advisor_spmv_time_seconds(time, &seconds) ||
                     solver_advisor_spmv_time_machine(time, &machine);
  if (failed) {
    puts(solver_advisor_last_error());
  } else {
    printf("MatMult: %.2g s on %s\n", seconds, machine);
  }
  solver_advisor_spmv_time_destroy(time);
  return failed;
}

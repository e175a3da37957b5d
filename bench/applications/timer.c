/* An LD_PRELOAD library that times a program's outermost KSPSetUp() and KSPSolve() calls, and
 * verifies each solution. At exit, each rank appends one JSON line to the file that the environment
 * variable SOLVER_ADVISOR_TIMER_OUTPUT names. */
#include <dlfcn.h>
#include <math.h>
#include <petscksp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static struct {
  double seconds;
  long solve_count;
  long failure_count;
  long iteration_count;
  long row_count;
  double residual;
} totals;

static int nesting_depth;

static double start_timer(void) {
  ++nesting_depth;
  return MPI_Wtime();
}

static void stop_timer(double start_time) {
  if (--nesting_depth == 0) totals.seconds += MPI_Wtime() - start_time;
}

/* Computes |b - Ax| / |b|. No x can reduce the component in the left null space, so it is removed.
 * Programs with symmetric matrices usually attach only the right null space. */
static PetscErrorCode compute_relative_residual(KSP ksp, Vec b, double* relative_residual) {
  Mat matrix = nullptr;
  MatNullSpace null_space = nullptr;
  Vec x = nullptr;
  Vec residual = nullptr;
  PetscReal b_norm = 0;
  PetscReal residual_norm = 0;
  PetscFunctionBeginUser;
  PetscCall(KSPGetOperators(ksp, &matrix, nullptr));
  PetscCall(KSPGetSolution(ksp, &x));
  PetscCall(VecDuplicate(b, &residual));
  PetscCall(MatResidual(matrix, b, x, residual));
  PetscCall(MatGetTransposeNullSpace(matrix, &null_space));
  if (!null_space) PetscCall(MatGetNullSpace(matrix, &null_space));
  if (null_space) PetscCall(MatNullSpaceRemove(null_space, residual));
  PetscCall(VecNorm(residual, NORM_2, &residual_norm));
  PetscCall(VecNorm(b, NORM_2, &b_norm));
  PetscCall(VecDestroy(&residual));
  *relative_residual = b_norm > 0 ? residual_norm / b_norm : residual_norm;
  PetscFunctionReturn(0);
}

/* `b` is the right-hand side, or null for that of the KSP. */
static PetscErrorCode record_solve(KSP ksp, Vec b) {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iteration_count = 0;
  PetscInt row_count = 0;
  double residual = 0;
  PetscFunctionBeginUser;
  if (!b) PetscCall(KSPGetRhs(ksp, &b));
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetIterationNumber(ksp, &iteration_count));
  PetscCall(VecGetSize(b, &row_count));
  if (reason > 0) PetscCall(compute_relative_residual(ksp, b, &residual));
  ++totals.solve_count;
  totals.iteration_count += iteration_count;
  totals.row_count = PetscMax(totals.row_count, row_count);
  if (reason > 0 && isfinite(residual))
    totals.residual = fmax(totals.residual, residual);
  else
    ++totals.failure_count;
  PetscFunctionReturn(0);
}

PetscErrorCode KSPSetUp(KSP ksp) {
  static PetscErrorCode (*set_up)(KSP);
  if (!set_up) *(void**)&set_up = dlsym(RTLD_NEXT, "KSPSetUp");
  const double start_time = start_timer();
  const PetscErrorCode error = set_up(ksp);
  stop_timer(start_time);
  return error;
}

PetscErrorCode KSPSolve(KSP ksp, Vec b, Vec x) {
  static PetscErrorCode (*solve)(KSP, Vec, Vec);
  if (!solve) *(void**)&solve = dlsym(RTLD_NEXT, "KSPSolve");
  if (nesting_depth > 0) return solve(ksp, b, x);
  Vec saved_b = nullptr;
  PetscFunctionBeginUser;
  if (b && b == x) {
    PetscCall(VecDuplicate(b, &saved_b));
    PetscCall(VecCopy(b, saved_b));
  }
  const double start_time = start_timer();
  const PetscErrorCode error = solve(ksp, b, x);
  stop_timer(start_time);
  if (error) {
    ++totals.failure_count;
  } else {
    /* The operator may contain solves, as a Schur complement does, which must not be timed. */
    ++nesting_depth;
    PetscCall(record_solve(ksp, saved_b));
    --nesting_depth;
  }
  PetscCall(VecDestroy(&saved_b));
  PetscFunctionReturn(error);
}

/* A destructor needs no communication, and also runs if the program omits PetscFinalize(). */
[[gnu::destructor]] static void write_totals(void) {
  const char* path = getenv("SOLVER_ADVISOR_TIMER_OUTPUT");
  if (!path || totals.solve_count == 0) return;
  FILE* file = fopen(path, "a");
  if (!file) {
    perror(path);
    return;
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  fprintf(
      file,
      "{\"seconds\": %.9g, \"solve_count\": %ld, \"failure_count\": %ld, "
      "\"iteration_count\": %ld, \"row_count\": %ld, \"residual\": %.3g, \"peak_bytes\": %ld}\n",
      totals.seconds, totals.solve_count, totals.failure_count, totals.iteration_count,
      totals.row_count, totals.residual, usage.ru_maxrss * 1024);
  fclose(file);
}

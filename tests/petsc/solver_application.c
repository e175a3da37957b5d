/* Uses solver.h in a program that has initialised MPI, and with the argument "petsc" PETSc too.
 * Only the last rank solves, which would hang if a call were collective. */
#include <petscksp.h>
#include <solver_advisor/solver.h>
#include <string.h>

static const int32_t offsets[] = {0, 2, 4};
static const int32_t columns[] = {0, 1, 0, 1};
static const double values[] = {0, 1, 2, 0};

static void print_solution(solver_advisor_solver** solver) {
  double x[] = {3, 8};
  if ((!*solver &&
       solver_advisor_solver_create_i32(2, 4, offsets, columns, values, 0, 0, solver)) ||
      solver_advisor_solver_solve(*solver, 2, x, nullptr, x)) {
    puts(solver_advisor_last_error());
  } else {
    printf("x = %g %g\n", x[0], x[1]);
  }
}

int main(int argc, char** argv) {
  const bool uses_petsc = (bool)(argc > 1 && strcmp(argv[1], "petsc") == 0);
  solver_advisor_solver* solver = nullptr;
  solver_advisor_solver* second_solver = nullptr;
  int rank = 0;
  int rank_count = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  const bool solves = rank == rank_count - 1;
  if (uses_petsc) PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  if (solves) print_solution(&solver);
  if (uses_petsc) PetscCall(PetscFinalize());
  if (solves && uses_petsc) {
    print_solution(&solver);
    print_solution(&second_solver);
  }
  MPI_Finalize();
  if (solves) print_solution(&solver);
  solver_advisor_solver_destroy(solver);
  solver_advisor_solver_destroy(second_solver);
  return 0;
}

/* Usage: record-scaling -table FILE -systems NAME,... -configs ID,... [PETSc options]
 * Appends one row to FILE for each system and configuration that it lacks at this rank count. It
 * records counts and no times, so the ranks may share a core. */
#include <petscksp.h>
#include <solver_advisor/petsc.h>
#include <stdio.h>
#include <string.h>

#include "mpi_counters.h"
#include "systems.h"

enum { kMaxNameCount = 64, kMaxLineLength = 1024 };

static const char kHeader[] =
    "system,candidate,ranks,rows,nonzeros,converged,iterations,levels,operator_complexity,"
    "setup_messages,setup_bytes,setup_reductions,iteration_messages,iteration_bytes,"
    "iteration_reductions\n";

/* The advisor does not expose its inner PC, so a wrapper of PCSetUp() finds the hierarchy. */
static PC multigrid_pc;

PetscErrorCode PCSetUp(PC pc) {
  static PetscErrorCode (*next)(PC);
  PetscBool is_multigrid = PETSC_FALSE;
  if (!next) next = (PetscErrorCode (*)(PC))find_next_function("PCSetUp");
  PetscObjectTypeCompareAny((PetscObject)pc, &is_multigrid, PCHYPRE, PCGAMG, "");
  if (is_multigrid) multigrid_pc = pc;
  return next(pc);
}

static PetscErrorCode add_nonzero_count(Mat matrix, double* nonzero_count) {
  MatInfo info;
  PetscFunctionBeginUser;
  PetscCall(MatGetInfo(matrix, MAT_GLOBAL_SUM, &info));
  *nonzero_count += info.nz_used;
  PetscFunctionReturn(0);
}

/* Leaves `text` unchanged if the last solve had no algebraic hierarchy. */
static PetscErrorCode format_hierarchy(double fine_nonzero_count, char text[kMaxLineLength]) {
  Mat* operators = nullptr;
  PetscInt level_count = 0;
  double nonzero_count = fine_nonzero_count;
  PetscFunctionBeginUser;
  if (!multigrid_pc) PetscFunctionReturn(0);
  PetscCall(PCGetCoarseOperators(multigrid_pc, &level_count, &operators));
  for (PetscInt level = 0; level + 1 < level_count; ++level) {
    PetscCall(add_nonzero_count(operators[level], &nonzero_count));
    PetscCall(MatDestroy(&operators[level]));
  }
  PetscCall(PetscFree(operators));
  snprintf(text, kMaxLineLength, "%d,%.3f", (int)level_count, nonzero_count / fine_nonzero_count);
  PetscFunctionReturn(0);
}

/* The advisor monitors iteration 0 before its setup, so the setup's counts include iteration 1. */
typedef struct {
  MpiCounters first;
  MpiCounters last;
} MonitoredCounters;

static PetscErrorCode save_counters(KSP /*ksp*/, PetscInt iteration, PetscReal /*norm*/,
                                    void* context) {
  MonitoredCounters* counters = context;
  counters->last = get_mpi_counters();
  if (iteration == 1) counters->first = counters->last;
  return 0;
}

/* Appends each counter's largest increase on any rank, over `divisor`. */
static PetscErrorCode print_counters(FILE* table, MpiCounters start, MpiCounters end,
                                     double divisor) {
  double counts[] = {end.message_count - start.message_count, end.byte_count - start.byte_count,
                     end.reduction_count - start.reduction_count};
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, counts, 3, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD));
  if (table)
    fprintf(table, ",%.4g,%.4g,%.4g", counts[0] / divisor, counts[1] / divisor,
            counts[2] / divisor);
  PetscFunctionReturn(0);
}

/* `table` is NULL except on the first rank. */
static PetscErrorCode record_solve(Mat matrix, DM grid, const char* config, const char* key,
                                   FILE* table) {
  KSP ksp = nullptr;
  Vec solution = nullptr;
  Vec right_hand_side = nullptr;
  MonitoredCounters counters = {};
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iteration_count = 0;
  PetscInt row_count = 0;
  double nonzero_count = 0;
  char hierarchy[kMaxLineLength] = ",";
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(matrix, &solution, &right_hand_side));
  PetscCall(VecSet(right_hand_side, 1));
  PetscCall(PetscOptionsSetValue(nullptr, "-advisor_config", config));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  if (grid) {
    PetscCall(KSPSetDM(ksp, grid));
    PetscCall(KSPSetDMActive(ksp, PETSC_FALSE));
  }
  PetscCall(KSPSetOperators(ksp, matrix, matrix));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPMonitorSet(ksp, save_counters, &counters, nullptr));
  multigrid_pc = nullptr;
  const MpiCounters start = counters.first = counters.last = get_mpi_counters();
  PetscCall(KSPSolve(ksp, right_hand_side, solution));
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetIterationNumber(ksp, &iteration_count));
  const MpiCounters setup_end = counters.first;
  if (iteration_count == 1) {
    /* Only a second solve separates a direct solver's triangular solves from its setup. */
    const MpiCounters second_start = get_mpi_counters();
    PetscCall(KSPSolve(ksp, right_hand_side, solution));
    counters.first = second_start;
  }
  PetscCall(MatGetSize(matrix, &row_count, nullptr));
  PetscCall(add_nonzero_count(matrix, &nonzero_count));
  if (reason > 0) PetscCall(format_hierarchy(nonzero_count, hierarchy));
  if (table)
    fprintf(table, "%s%d,%.0f,%d,%d,%s", key, (int)row_count, nonzero_count, reason > 0,
            (int)iteration_count, hierarchy);
  PetscCall(print_counters(table, start, setup_end, 1));
  PetscCall(print_counters(table, counters.first, counters.last, PetscMax(iteration_count - 1, 1)));
  if (table) {
    fputc('\n', table);
    fflush(table);
  }
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&solution));
  PetscCall(VecDestroy(&right_hand_side));
  PetscFunctionReturn(0);
}

static bool has_row(FILE* table, const char* key) {
  char line[kMaxLineLength];
  bool is_found = false;
  fseek(table, 0, SEEK_SET);
  while (fgets(line, sizeof line, table)) is_found |= strncmp(line, key, strlen(key)) == 0;
  return is_found;
}

static PetscErrorCode record_system(const char* name, char** configs, PetscInt config_count,
                                    FILE* table) {
  Mat matrix = nullptr;
  DM grid = nullptr;
  int rank_count = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &rank_count));
  for (PetscInt index = 0; index < config_count; ++index) {
    char key[kMaxLineLength];
    snprintf(key, sizeof key, "%s,%s,%d,", name, configs[index], rank_count);
    int is_recorded = table && has_row(table, key);
    PetscCallMPI(MPI_Bcast(&is_recorded, 1, MPI_INT, 0, PETSC_COMM_WORLD));
    if (is_recorded) continue;
    if (!matrix) PetscCall(create_system(name, &matrix, &grid));
    if (grid || !strstr(configs[index], "advisor_grid"))
      PetscCall(record_solve(matrix, grid, configs[index], key, table));
  }
  PetscCall(MatDestroy(&matrix));
  PetscCall(DMDestroy(&grid));
  PetscFunctionReturn(0);
}

int main(int argc, char** argv) {
  char path[PETSC_MAX_PATH_LEN] = "";
  char* systems[kMaxNameCount];
  char* configs[kMaxNameCount];
  PetscInt system_count = kMaxNameCount;
  PetscInt config_count = kMaxNameCount;
  FILE* table = nullptr;
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(solver_advisor_petsc_register());
  PetscCall(PetscOptionsSetValue(nullptr, "-ksp_type", "advisor"));
  PetscCall(PetscOptionsGetString(nullptr, nullptr, "-table", path, sizeof path, nullptr));
  PetscCall(
      PetscOptionsGetStringArray(nullptr, nullptr, "-systems", systems, &system_count, nullptr));
  PetscCall(
      PetscOptionsGetStringArray(nullptr, nullptr, "-configs", configs, &config_count, nullptr));
  PetscCheck(*path && system_count > 0 && config_count > 0, PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG,
             "-table, -systems and -configs are required");
  PetscCall(PetscFOpen(PETSC_COMM_WORLD, path, "a+", &table));
  if (table && !has_row(table, kHeader)) fputs(kHeader, table);
  for (PetscInt index = 0; index < system_count; ++index) {
    PetscCall(record_system(systems[index], configs, config_count, table));
    PetscCall(PetscFree(systems[index]));
  }
  for (PetscInt index = 0; index < config_count; ++index) PetscCall(PetscFree(configs[index]));
  PetscCall(PetscFClose(PETSC_COMM_WORLD, table));
  return PetscFinalize();
}

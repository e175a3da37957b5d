#include "backend/decision_log.h"

#include <string.h>

#include "matrices.h"
#include "registry.h"

/* Appends the world rank of rank 0 unless that is 0, so that disjoint communicators use different
 * files. */
static PetscErrorCode make_communicator_path(MPI_Comm comm, const char* base_path, char* path) {
  PetscMPIInt root_rank = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(MPI_COMM_WORLD, &root_rank));
  PetscCallMPI(MPI_Bcast(&root_rank, 1, MPI_INT, 0, comm));
  PetscCall(PetscSNPrintf(path, PETSC_MAX_PATH_LEN, root_rank == 0 ? "%s" : "%s.%d", base_path,
                          root_rank));
  PetscFunctionReturn(0);
}

PetscErrorCode open_decision_logs(Backend* backend) {
  const BackendSettings* settings = &backend->settings;
  MPI_Comm comm = get_backend_comm(backend);
  char replay_path[PETSC_MAX_PATH_LEN] = "";
  char log_path[PETSC_MAX_PATH_LEN];
  PetscFunctionBeginUser;
  if (settings->replay_path) {
    PetscCall(make_communicator_path(comm, settings->replay_path, replay_path));
    PetscCall(
        check_status(comm, solver_advisor_guard_replay(backend->adaptive_solver, replay_path)));
  }
  if (!settings->log_path) PetscFunctionReturn(0);
  PetscCall(make_communicator_path(comm, settings->log_path, log_path));
  PetscCall(get_log_file(comm, log_path, replay_path,
                         settings->cache_path ? settings->cache_path : "", &backend->log.file));
  PetscFunctionReturn(0);
}

PetscErrorCode write_log_line(Backend* backend, const char* line) {
  DecisionLog* log = &backend->log;
  PetscFunctionBeginUser;
  PetscCall(PetscInfo(backend->ksp, "%s\n", line));
  if (strlen(log->recent_lines) + strlen(line) + 2 <= sizeof log->recent_lines)
    strcat(strcat(log->recent_lines, line), "\n");
  PetscCall(PetscStrncpy(log->last_line, line, sizeof log->last_line));
  /* Each line is flushed, so that the log identifies a candidate that crashes the process. */
  if (log->file && (fprintf(log->file, "%s\n", line) < 0 || fflush(log->file)))
    log->has_write_error = 1;
  PetscFunctionReturn(0);
}

PetscErrorCode check_log_writes(Backend* backend) {
  MPI_Comm comm = get_backend_comm(backend);
  const char* path = backend->settings.log_path;
  PetscFunctionBeginUser;
  if (!path) PetscFunctionReturn(0);
  PetscCallMPI(MPI_Bcast(&backend->log.has_write_error, 1, MPI_INT, 0, comm));
  PetscCheck(!backend->log.has_write_error, comm, PETSC_ERR_FILE_WRITE,
             "solver-advisor cannot write to %s (-advisor_log). Check the free disk space", path);
  PetscFunctionReturn(0);
}

#include "backend/tuning_cache.h"

#include <solver_advisor/cache.h>

#include "matrices.h"
#include "packages.h"
#include "registry.h"

typedef struct {
  solver_advisor_cache* cache;
  bool has_unsaved_changes;
  double save_time;
} CacheState;

/* A failure is only printed, because a full disk must not end a simulation that does not need it.
 */
static void save_cache(const char* path, CacheState* state) {
  if (solver_advisor_cache_save(state->cache, path))
    fprintf(stderr, "solver-advisor: -advisor_cache is not updated: %s\n",
            solver_advisor_last_error());
  state->has_unsaved_changes = false;
  state->save_time = MPI_Wtime();
}

static PetscErrorCode finalise_cache(const char* path, void* context) {
  CacheState* state = context;
  if (state->has_unsaved_changes) save_cache(path, state);
  solver_advisor_cache_destroy(state->cache);
  return 0;
}

static const SharedStateType cache_type = {sizeof(CacheState), finalise_cache};

/* With `is_learning`, it also writes the file, so that an unwritable path fails before the run. */
static solver_advisor_status open_cache(const char* path, bool is_learning, CacheState* state) {
  char solver_library[256];
  snprintf(solver_library, sizeof solver_library, "PETSc %d.%d.%d with %zu-bit indices%s (%s)",
           PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR, 8 * sizeof(PetscInt),
           PetscDefined(USE_DEBUG) ? " and debugging" : "", solver_advisor_petsc_packages);
  solver_advisor_status status = solver_advisor_cache_create(solver_library, &state->cache);
  if (!status && path) status = solver_advisor_cache_load(state->cache, path);
  if (!status && path && is_learning) status = solver_advisor_cache_save(state->cache, path);
  state->save_time = MPI_Wtime();
  if (status) {
    solver_advisor_cache_destroy(state->cache);
    state->cache = nullptr;
  }
  return status;
}

PetscErrorCode attach_tuning_cache(Backend* backend) {
  const BackendSettings* settings = &backend->settings;
  const char* path = settings->cache_path;
  MPI_Comm comm = get_backend_comm(backend);
  PetscMPIInt rank = 0;
  char message[PETSC_MAX_PATH_LEN] = "";
  PetscFunctionBeginUser;
  if (!path && !settings->uses_process_cache) PetscFunctionReturn(0);
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  if (rank == 0) {
    CacheState* state = nullptr;
    PetscCall(get_shared_state(&cache_type, path ? path : "", (void*)&state));
    if ((!state->cache && open_cache(path, settings->is_learning, state)) ||
        solver_advisor_guard_set_cache(backend->adaptive_solver, state->cache))
      snprintf(message, sizeof message, "%s", solver_advisor_last_error());
  }
  if (!path) PetscFunctionReturn(0);
  PetscCallMPI(MPI_Bcast(message, sizeof message, MPI_CHAR, 0, comm));
  PetscCheck(!*message, comm, PETSC_ERR_FILE_OPEN, "solver-advisor: -advisor_cache: %s", message);
  PetscFunctionReturn(0);
}

PetscErrorCode update_cache_file(const Backend* backend) {
  /* A killed run loses the observations of at most this interval. */
  constexpr double kSaveIntervalSeconds = 10;
  const char* path = backend->settings.cache_path;
  CacheState* state = nullptr;
  PetscFunctionBeginUser;
  if (!path || !backend->settings.is_learning) PetscFunctionReturn(0);
  PetscCall(get_shared_state(&cache_type, path, (void*)&state));
  if (!state->cache) PetscFunctionReturn(0);
  state->has_unsaved_changes = true;
  if (MPI_Wtime() - state->save_time > kSaveIntervalSeconds) save_cache(path, state);
  PetscFunctionReturn(0);
}

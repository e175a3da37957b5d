#include "registry.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "matrices.h"
#include "model_cache.h"

typedef struct RegistryEntry {
  struct RegistryEntry* next;
  const SharedStateType* type;
  char* key;
  void* state;
} RegistryEntry;

static RegistryEntry* entries = nullptr;

static PetscErrorCode clear_registry(void) {
  PetscFunctionBeginUser;
  while (entries) {
    RegistryEntry* entry = entries;
    entries = entry->next;
    if (entry->type->finalise) PetscCall(entry->type->finalise(entry->key, entry->state));
    PetscCall(PetscFree(entry->state));
    PetscCall(PetscFree(entry->key));
    PetscCall(PetscFree(entry));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode get_shared_state(const SharedStateType* type, const char* key, void* state) {
  RegistryEntry** link = &entries;
  PetscFunctionBeginUser;
  while (*link && ((*link)->type != type || strcmp((*link)->key, key) != 0)) link = &(*link)->next;
  if (!*link) {
    RegistryEntry* entry = nullptr;
    if (!entries) PetscCall(PetscRegisterFinalize(clear_registry));
    PetscCall(PetscNew(&entry));
    entry->type = type;
    PetscCall(PetscStrallocpy(key, &entry->key));
    PetscCall(PetscCalloc(type->size, &entry->state));
    *link = entry;
  }
  memcpy(state, (const void*)&(*link)->state, sizeof(void*));
  PetscFunctionReturn(0);
}

static PetscErrorCode finalise_capture(const char* /*directory*/, void* state) {
  solver_advisor_capture_destroy(((CaptureState*)state)->capture);
  return 0;
}

PetscErrorCode get_capture_state(const char* directory, double max_bytes, CaptureState** state) {
  static const SharedStateType type = {sizeof(CaptureState), finalise_capture};
  PetscFunctionBeginUser;
  PetscCall(get_shared_state(&type, directory, (void*)state));
  if ((*state)->capture) PetscFunctionReturn(0);
  PetscCall(check_status(PETSC_COMM_SELF,
                         solver_advisor_capture_create(directory, max_bytes, &(*state)->capture)));
  PetscFunctionReturn(0);
}

typedef struct {
  FILE* stream;
} LogState;

static PetscErrorCode close_log(const char* /*path*/, void* state) {
  const LogState* log = state;
  if (log->stream) fclose(log->stream);
  return 0;
}

static const SharedStateType log_type = {sizeof(LogState), close_log};

/* Paths to the same file share a stream, because a second flock() would conflict with the first. */
static FILE* find_open_log(const char* path) {
  for (const RegistryEntry* entry = entries; entry; entry = entry->next) {
    FILE* stream = entry->type == &log_type ? ((LogState*)entry->state)->stream : nullptr;
    if (stream && (strcmp(path, entry->key) == 0 || is_same_file(path, entry->key))) return stream;
  }
  return nullptr;
}

/* Truncates the file only once it holds the lock. Returns an errno value, which is EWOULDBLOCK if
 * another process holds the lock. Devices and pipes are neither locked nor truncated. */
static int open_locked_log(const char* path, FILE** log) {
  FILE* stream = fopen(path, "ae");
  if (!stream) return errno;
  const int descriptor = fileno(stream);
  struct stat status;
  int error = 0;
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    /* Other lock errors are ignored, since some cluster file systems have no locks. */
    const int is_locked = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_locked || ftruncate(descriptor, 0) != 0) error = errno;
  }
  if (error) {
    fclose(stream);
  } else {
    *log = stream;
  }
  return error;
}

PetscErrorCode get_log_file(MPI_Comm comm, const char* path, const char* replay_path,
                            const char* cache_path, FILE** file) {
  LogState* log = nullptr;
  PetscMPIInt rank = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(get_shared_state(&log_type, path, (void*)&log));
  const bool is_input = rank == 0 && (is_same_file(path, replay_path) ||
                                      is_same_file(path, cache_path) || is_model_file(path));
  int error = is_input ? EEXIST : 0;
  if (rank == 0 && !error && !find_open_log(path)) error = open_locked_log(path, &log->stream);
  PetscCallMPI(MPI_Bcast(&error, 1, MPI_INT, 0, comm));
  PetscCheck(error != EEXIST, comm, PETSC_ERR_ARG_WRONG,
             "solver-advisor would overwrite %s, which is its model, its cache or the log to "
             "replay. Log to another file with -advisor_log",
             path);
  PetscCheck(error != EWOULDBLOCK, comm, PETSC_ERR_FILE_OPEN,
             "solver-advisor: another process is writing %s. Give each process a separate "
             "-advisor_log",
             path);
  PetscCheck(!error, comm, PETSC_ERR_FILE_OPEN, "solver-advisor cannot write %s: %s", path,
             strerror(error));
  *file = rank == 0 ? find_open_log(path) : nullptr;
  PetscFunctionReturn(0);
}

PetscErrorCode assign_solver_number(MPI_Comm comm, const char* prefix, int* number) {
  static const SharedStateType type = {sizeof(int), nullptr};
  int* solver_count = nullptr;
  PetscMPIInt rank = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(get_shared_state(&type, prefix, (void*)&solver_count));
  if (rank == 0) *number = ++*solver_count;
  PetscCallMPI(MPI_Bcast(number, 1, MPI_INT, 0, comm));
  PetscFunctionReturn(0);
}

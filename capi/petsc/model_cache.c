#include "model_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "matrices.h"

typedef struct CachedModel {
  struct CachedModel* next;
  char* path;
  struct stat file_status;
  solver_advisor_model* model;
  int reference_count;
  /* The cache holds one reference to the latest model of each path, so that short-lived KSPs do not
   * reload it. */
  bool is_latest;
} CachedModel;

static CachedModel* cached_models = nullptr;
static bool has_registered_finaliser = false;

static PetscErrorCode remove_entry(CachedModel** link) {
  CachedModel* entry = *link;
  PetscFunctionBeginUser;
  *link = entry->next;
  solver_advisor_model_destroy(entry->model);
  PetscCall(PetscFree(entry->path));
  PetscCall(PetscFree(entry));
  PetscFunctionReturn(0);
}

static PetscErrorCode clear_cache(void) {
  PetscFunctionBeginUser;
  while (cached_models) PetscCall(remove_entry(&cached_models));
  has_registered_finaliser = false;
  PetscFunctionReturn(0);
}

static bool is_same_inode(const struct stat* file, const struct stat* other) {
  return file->st_dev == other->st_dev && file->st_ino == other->st_ino;
}

/* Compares the status change time, because a copy can preserve the modification time. A pipe cannot
 * be read twice, and so never counts as changed. */
static bool has_file_changed(const struct stat* loaded, const struct stat* current) {
  return S_ISREG(current->st_mode) &&
         (!is_same_inode(loaded, current) || loaded->st_size != current->st_size ||
          loaded->st_ctim.tv_sec != current->st_ctim.tv_sec ||
          loaded->st_ctim.tv_nsec != current->st_ctim.tv_nsec);
}

static CachedModel* find_latest_entry(const char* path) {
  CachedModel* entry = cached_models;
  while (entry && !(entry->is_latest && strcmp(entry->path, path) == 0)) entry = entry->next;
  return entry;
}

static PetscErrorCode insert_entry(const char* path, const struct stat* file_status,
                                   solver_advisor_model* model) {
  CachedModel* previous = find_latest_entry(path);
  CachedModel* entry = nullptr;
  PetscFunctionBeginUser;
  if (!has_registered_finaliser) PetscCall(PetscRegisterFinalize(clear_cache));
  has_registered_finaliser = true;
  if (previous) {
    const solver_advisor_model* previous_model = previous->model;
    previous->is_latest = false;
    PetscCall(release_model(&previous_model));
  }
  PetscCall(PetscNew(&entry));
  *entry = (CachedModel){.next = cached_models,
                         .file_status = *file_status,
                         .model = model,
                         .reference_count = 1,
                         .is_latest = true};
  PetscCall(PetscStrallocpy(path, &entry->path));
  cached_models = entry;
  PetscFunctionReturn(0);
}

PetscErrorCode acquire_model(MPI_Comm comm, const char* path, const solver_advisor_model** model) {
  const CachedModel* cached = find_latest_entry(path);
  solver_advisor_status status = SOLVER_ADVISOR_OK;
  /* stat() precedes the load, so that a concurrent write causes another reload. */
  struct stat file_status = {};
  const bool file_exists = stat(path, &file_status) == 0;
  PetscFunctionBeginUser;
  if (!cached || (file_exists && has_file_changed(&cached->file_status, &file_status))) {
    solver_advisor_model* loaded = nullptr;
    status = solver_advisor_model_load(path, &loaded);
    if (!status) PetscCall(insert_entry(path, &file_status, loaded));
  }
  int max_status = status;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &max_status, 1, MPI_INT, MPI_MAX, comm));
  PetscCall(check_status(PETSC_COMM_SELF, status));
  PetscCheck(!max_status, comm, PETSC_ERR_FILE_OPEN,
             "solver-advisor: another rank cannot load -advisor_model %s", path);
  CachedModel* entry = find_latest_entry(path);
  entry->reference_count += 1;
  *model = entry->model;
  PetscFunctionReturn(0);
}

PetscErrorCode release_model(const solver_advisor_model** model) {
  CachedModel** link = &cached_models;
  PetscFunctionBeginUser;
  while (*link && (*link)->model != *model) link = &(*link)->next;
  *model = nullptr;
  if (*link && --(*link)->reference_count == 0) PetscCall(remove_entry(link));
  PetscFunctionReturn(0);
}

bool is_same_file(const char* path, const char* other_path) {
  struct stat file;
  struct stat other;
  return !stat(path, &file) && !stat(other_path, &other) && is_same_inode(&file, &other);
}

bool is_model_file(const char* path) {
  for (const CachedModel* entry = cached_models; entry; entry = entry->next) {
    if (is_same_file(path, entry->path)) return true;
  }
  const char* default_model_path = getenv("SOLVER_ADVISOR_MODEL");
  return default_model_path && is_same_file(path, default_model_path);
}

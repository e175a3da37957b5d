/* State that the KSPs of one process share until PetscFinalize(). */
#ifndef SOLVER_ADVISOR_PETSC_REGISTRY_H
#define SOLVER_ADVISOR_PETSC_REGISTRY_H

#include <solver_advisor/learn.h>
#include <solver_advisor/petsc.h>

typedef struct {
  size_t size;
  /* PetscFinalize() calls this for each state, in the order of creation. It may be NULL. */
  PetscErrorCode (*finalise)(const char* key, void* state);
} SharedStateType;

/* Gets the state of this type and key, which is zero-initialised on the first call. `type` must be
 * static, and `state` is the address of a pointer. */
PetscErrorCode get_shared_state(const SharedStateType* type, const char* key, void* state);

typedef struct {
  solver_advisor_capture* capture;
  bool has_offered_system;
  bool has_printed_warning;
} CaptureState;

/* The first call for a directory sets its `max_bytes`. */
PetscErrorCode get_capture_state(const char* directory, double max_bytes, CaptureState** state);

/* Gets the open log on rank 0, and NULL on the other ranks. The first call for a path truncates the
 * file, so `path` must not be `replay_path`, `cache_path` or a model. The file stays locked until
 * PetscFinalize(); if another process holds the lock, the call fails and leaves the file unchanged.
 * Collective. */
PetscErrorCode get_log_file(MPI_Comm comm, const char* path, const char* replay_path,
                            const char* cache_path, FILE** file);

/* Numbers the solvers that have this prefix and the same rank 0, starting at 1. Collective. */
PetscErrorCode assign_solver_number(MPI_Comm comm, const char* prefix, int* number);

#endif

/* The models of -advisor_model: reference-counted, and keyed by path and file identity. */
#ifndef SOLVER_ADVISOR_PETSC_MODEL_CACHE_H
#define SOLVER_ADVISOR_PETSC_MODEL_CACHE_H

#include <solver_advisor/petsc.h>

/* Gets a reference to the model in `path`, and loads the file unless it is unchanged since the last
 * load. If the file no longer exists, the last model remains valid. Collective. */
PetscErrorCode acquire_model(MPI_Comm comm, const char* path, const solver_advisor_model** model);
/* Releases that reference, and sets `*model` to NULL. `*model` may already be NULL. */
PetscErrorCode release_model(const solver_advisor_model** model);

/* Returns whether `path` is the file of a cached model or of SOLVER_ADVISOR_MODEL. */
bool is_model_file(const char* path);
/* Returns whether both paths exist and refer to the same inode. */
bool is_same_file(const char* path, const char* other_path);

#endif

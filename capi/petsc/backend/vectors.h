/* Conversions between the adaptive solver's arrays, the work vectors and the application's vectors.
 * The application's operator, PC and null spaces always receive its own vector type. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_VECTORS_H
#define SOLVER_ADVISOR_PETSC_BACKEND_VECTORS_H

#include "backend/state.h"

PetscErrorCode create_work_vectors(Backend* backend);
PetscErrorCode destroy_work_vectors(Backend* backend);
/* Makes the work vectors represent `input` and `output` until detach_arrays(). */
PetscErrorCode attach_arrays(Backend* backend, const double* input, double* output);
PetscErrorCode detach_arrays(Backend* backend, double* output);

/* Releases the read locks beyond `lock_count` that an error has left on `vector`. */
PetscErrorCode restore_locks(Vec vector, PetscInt lock_count);
/* Copies between vectors of any two types with the same layout. */
PetscErrorCode copy_entries(Vec source, Vec destination);
/* Creates a VECSTANDARD with the entries of `vector`. */
PetscErrorCode create_flat_copy(Vec vector, Vec* copy);

/* These functions take work vectors, and apply the transpose during KSPSolveTranspose(). */
PetscErrorCode apply_application_operator(Backend* backend, Vec input, Vec output);
PetscErrorCode apply_application_pc(Backend* backend, Vec input, Vec output);
PetscErrorCode get_null_space(Backend* backend, MatNullSpace* null_space);
PetscErrorCode remove_null_space(Backend* backend, Vec vector);

#endif

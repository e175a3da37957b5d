/* The tuning caches of the process: one for each -advisor_cache path, and one without a file. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_TUNING_CACHE_H
#define SOLVER_ADVISOR_PETSC_BACKEND_TUNING_CACHE_H

#include "backend/state.h"

/* The adaptive solver must exist. Collective. */
PetscErrorCode attach_tuning_cache(Backend* backend);
/* Call this after each solve. With -advisor_learn, it saves the cache periodically and at exit. */
PetscErrorCode update_cache_file(const Backend* backend);

#endif

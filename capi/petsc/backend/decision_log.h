/* The files of -advisor_log and -advisor_replay. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_DECISION_LOG_H
#define SOLVER_ADVISOR_PETSC_BACKEND_DECISION_LOG_H

#include "backend/state.h"

/* The adaptive solver must exist. Collective. */
PetscErrorCode open_decision_logs(Backend* backend);
PetscErrorCode write_log_line(Backend* backend, const char* line);
/* Raises an error on all ranks if a write has failed. Collective. */
PetscErrorCode check_log_writes(Backend* backend);

#endif

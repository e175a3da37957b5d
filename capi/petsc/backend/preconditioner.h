/* The active solver's preconditioner. That of a configuration has the KSP's prefix, so that the
 * user's options reach it, and sees only the preconditioning matrix, so that it never calls the
 * application's code. Its errors are suppressed and count as a breakdown. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_PRECONDITIONER_H
#define SOLVER_ADVISOR_PETSC_BACKEND_PRECONDITIONER_H

#include "backend/state.h"

extern PetscLogEvent setup_event;

typedef struct {
  /* NULL for the application's method, and for a refresh. */
  const solver_advisor_config* config;
  /* Creates the Krylov method while the configuration's options are in the database. NULL for a
   * refresh, which is a numeric set-up for new values. */
  PetscErrorCode (*create_method)(Backend* backend, const solver_advisor_config* config);
} SetupRequest;

/* Writes the options prefix of a configuration to an array of PETSC_MAX_OPTION_NAME characters. */
PetscErrorCode get_config_prefix(const Backend* backend, char* prefix);

/* Creates the PC of `config`, or that of the application's method if `config` is NULL. */
PetscErrorCode create_preconditioner(Backend* backend, const solver_advisor_config* config);
PetscErrorCode set_up_preconditioner(Backend* backend, SetupRequest request, PetscBool* succeeded);
PetscErrorCode destroy_preconditioner(Backend* backend);

/* On failure, sets `has_failed` and zeroes `output`. */
PetscErrorCode apply_preconditioner(Backend* backend, Vec input, Vec output);
/* Sets `succeeded` if the PC has neither raised an error nor recorded a failed reason. */
PetscErrorCode check_preconditioner(Backend* backend, PetscBool* succeeded);

#endif

/* Callbacks through which a timed solve records what the backend does not report to the KSP. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_OBSERVER_H
#define SOLVER_ADVISOR_PETSC_BACKEND_OBSERVER_H

#include <petscksp.h>

typedef struct {
  PC pc;
  /* True for a numeric set-up that reuses the symbolic one. */
  bool is_refresh;
  double seconds;
  PCFailedReason failed_reason;
  /* The error that the backend has suppressed on this rank, or 0. */
  PetscErrorCode error;
  const char* error_message;
} SetupReport;

/* Either function may be NULL. */
typedef struct {
  void* context;
  /* Runs after each set-up, whether or not it has succeeded. */
  void (*record_setup)(void* context, const SetupReport* report);
  /* Runs after each inner KSPSolve(). */
  void (*record_krylov_reason)(void* context, KSPConvergedReason reason);
} BackendObserver;

#endif

/* The data of KSPADVISOR. Each module may use only the backend and those listed before it:
 * pc_forwarding, pc_ownership, queries, solve, view, report_only, interception, type, plugin. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_STATE_H
#define SOLVER_ADVISOR_PETSC_KSP_STATE_H

#include "backend/state.h"

typedef struct {
  Backend backend;
  PetscBool is_report_only;
  /* The KSP's type before KSPADVISOR, or NULL. */
  char* original_ksp_type;
  /* The KSP's PC while the advice selects the preconditioner, and its type before that. */
  PC replaced_pc;
  char* original_pc_type;
  /* Serves PCApply() on `replaced_pc` while no solver is set up for the current matrix. */
  PC default_pc;
} AdvisorKsp;

static inline AdvisorKsp* get_advisor(KSP ksp) { return ksp->data; }

static inline Backend* get_backend(KSP ksp) { return &get_advisor(ksp)->backend; }

#endif

/* Forwards the application's calls on a replaced PC to the active preconditioner. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_PC_FORWARDING_H
#define SOLVER_ADVISOR_PETSC_KSP_PC_FORWARDING_H

#include "ksp/state.h"

/* `replaced_pc` must have the type PCNONE. */
void start_forwarding(KSP ksp);
PetscErrorCode stop_forwarding(KSP ksp);
/* Returns the KSP that `pc` forwards to, or NULL. */
KSP get_forwarding_target(PC pc);

/* Destroys both forwarding targets, by resetting the backend and destroying `default_pc`. */
PetscErrorCode reset_solvers(KSP ksp);

#endif

/* Wrappers around a PC's set-up function. The PC's type must be set. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_FACTOR_H
#define SOLVER_ADVISOR_PETSC_BACKEND_FACTOR_H

#include <petscksp.h>

/* Turns an error in the set-up of `pc` into a failed reason. An error that unwound through
 * PCSetUp() or KSPSetUp() would leave their counters and log events unbalanced. */
PetscErrorCode catch_setup_errors(PC pc);

/* Makes a PCCHOLESKY pass an SBAIJ copy of the upper triangle to CHOLMOD, on one thread. Given an
 * AIJ matrix, PETSc makes that copy itself and leaks it if the factorisation fails. */
PetscErrorCode wrap_cholmod_setup(PC pc);

#endif

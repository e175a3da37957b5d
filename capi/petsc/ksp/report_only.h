/* The output of -advisor_report_only. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_REPORT_ONLY_H
#define SOLVER_ADVISOR_PETSC_KSP_REPORT_ONLY_H

#include "ksp/state.h"

/* Prints the advice for the KSP's matrix, and takes over its advice settings. PetscFinalize() then
 * prints the advice for all solves with this prefix and size, if there were several. */
PetscErrorCode begin_report(KSP ksp);

#endif

/* Distinguishes PETSc's default preconditioner from one that the user has chosen. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_PC_OWNERSHIP_H
#define SOLVER_ADVISOR_PETSC_KSP_PC_OWNERSHIP_H

#include "ksp/state.h"

/* Tests whether neither the options nor the code have chosen or customised `pc`. Collective. */
PetscErrorCode is_default_pc(PC pc, PetscBool* result);
/* Turns a PC that is only PETSc's default into a forwarding PCNONE, or restores a replaced PC that
 * the application has since configured. */
PetscErrorCode replace_default_pc(KSP ksp);
/* Sets `is_deferred` if the application has called KSPSetUp() on block Jacobi, because it may
 * configure the blocks before the solve. */
PetscErrorCode defer_pc_replacement(KSP ksp, PetscBool* is_deferred);
PetscErrorCode restore_pc(KSP ksp);

#endif

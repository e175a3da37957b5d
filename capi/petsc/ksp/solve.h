/* KSPSolve() and KSPMatSolve() of KSPADVISOR. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_SOLVE_H
#define SOLVER_ADVISOR_PETSC_KSP_SOLVE_H

#include "ksp/state.h"

PetscErrorCode solve_system(KSP ksp);
/* Reports the first failed column. PETSc's loop would keep only the last column's reason. */
PetscErrorCode solve_columns(KSP ksp, Mat right_hand_sides, Mat solutions);

#endif

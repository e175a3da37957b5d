/* -advisor_all, which `solver-advisor run` sets: advises the outermost KSPs, whatever their
 * prefixes. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_INTERCEPTION_H
#define SOLVER_ADVISOR_PETSC_KSP_INTERCEPTION_H

#include <petscksp.h>

/* Makes each later KSP of a general-purpose type decide by its first solve whether it is advised.
 */
PetscErrorCode intercept_solvers(void);
/* Disables the interception of `ksp` until it gets another type. */
void cancel_interception(KSP ksp);

#endif

/* Overrides the operations of a PCLU or PCCHOLESKY by those of PCADVISOR. The PC keeps its type and
 * settings. */
#ifndef SOLVER_ADVISOR_PETSC_PC_FACTOR_OVERRIDE_H
#define SOLVER_ADVISOR_PETSC_PC_FACTOR_OVERRIDE_H

#include <petscpc.h>

/* Makes each later PCLU and PCCHOLESKY record whether the program requests its factor matrix. */
PetscErrorCode observe_factorisations(void);
/* Gets a clause that says why `pc` must not be overridden, or NULL. Collective. */
PetscErrorCode find_override_obstacle(PC pc, const char** reason);
/* The override ends when an advised solve fails or the program needs the factors. */
PetscErrorCode override_factorisation(PC pc);
bool is_factorisation_overridden(PC pc);
/* Ends the override, and adds `reason` to the summary unless it is NULL. */
PetscErrorCode restore_factorisation(PC pc, const char* reason);

#endif

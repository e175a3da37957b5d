/* The life cycle of KSPADVISOR: creation, options, set-up and destruction. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_TYPE_H
#define SOLVER_ADVISOR_PETSC_KSP_TYPE_H

#include "backend/observer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The constructor for KSPRegister(). */
PetscErrorCode create_advisor(KSP ksp);
/* `ksp` must have the type KSPADVISOR. */
void set_backend_observer(KSP ksp, BackendObserver observer);

#ifdef __cplusplus
}
#endif

#endif

/* PCADVISOR, which replaces a factorisation by an accurate solve with an inner KSPADVISOR. */
#ifndef SOLVER_ADVISOR_PETSC_PC_TYPE_H
#define SOLVER_ADVISOR_PETSC_PC_TYPE_H

#include <petscpc.h>

/* The constructor for PCRegister(). */
PetscErrorCode create_advisor_pc(PC pc);

#endif

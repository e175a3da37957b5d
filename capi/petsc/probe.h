/* Test vectors for estimating properties of an operator. */
#ifndef SOLVER_ADVISOR_PETSC_PROBE_H
#define SOLVER_ADVISOR_PETSC_PROBE_H

#include <petscvec.h>

/* Fills `vector` with pseudo-random entries that do not depend on the rank count. */
PetscErrorCode fill_probe(Vec vector, unsigned seed);

#endif

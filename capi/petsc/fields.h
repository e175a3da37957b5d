/* The application's fields, as index sets. */
#ifndef SOLVER_ADVISOR_PETSC_FIELDS_H
#define SOLVER_ADVISOR_PETSC_FIELDS_H

#include <petscksp.h>

/* Gets the block rows of a nest, or else the fields of the KSP's DM. `*count` may be 0. */
PetscErrorCode create_fields(KSP ksp, PetscInt* count, IS** fields);
PetscErrorCode destroy_fields(PetscInt count, IS** fields);

/* Defines the splits of a PCFIELDSPLIT, which are named by their index. Of two fields, the one with
 * the smaller diagonal is taken as the constraint, and becomes split 1. */
PetscErrorCode set_split_fields(PC pc, Mat aij, PetscInt count, const IS* fields);

#endif

/* Geometric data that the application attaches. It composes an object on a matrix of the KSP under
 * a name in attachments.c, or calls the PC function that PETSc has for the purpose. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_ATTACHMENTS_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_ATTACHMENTS_H

#include <petscksp.h>

typedef enum {
  /* A Vec whose block size is the spatial dimension. */
  COORDINATES,
  /* A Mat from the nodal to the edge space. */
  DISCRETE_GRADIENT,
  /* Each is the Vec that represents a constant unit field in the edge space. */
  EDGE_CONSTANTS_X,
  EDGE_CONSTANTS_Y,
  EDGE_CONSTANTS_Z,
} Attachment;

/* Gives a borrowed reference, or NULL. An object of the wrong class is an error. */
PetscErrorCode find_attachment(KSP ksp, Attachment attachment, PetscObject* object);

/* Makes PCSetCoordinates(), PCHYPRESetDiscreteGradient() and PCHYPRESetEdgeConstantVectors() store
 * their arguments, where the type of the KSP's PC would ignore them. PCSetType() undoes this. */
PetscErrorCode accept_attachments(KSP ksp);

/* Tests whether `vector` has an entry for each row of `matrix`, on the same ranks. */
PetscErrorCode has_row_layout(Mat matrix, Vec vector, PetscBool* result);

#endif

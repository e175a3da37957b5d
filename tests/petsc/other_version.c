/* When preloaded, this library makes PETSc report version 3.3.3, which no plug-in supports. */
#include <petscsys.h>

PetscErrorCode PetscGetVersionNumber(PetscInt* major, PetscInt* minor, PetscInt* subminor,
                                     PetscInt* release) {
  PetscInt* const components[] = {major, minor, subminor, release};
  for (int index = 0; index < 4; ++index) {
    if (components[index]) *components[index] = 3;
  }
  return 0;
}

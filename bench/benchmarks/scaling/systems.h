#pragma once

#include <petscdm.h>

/* Creates the matrix `name`, distributed in compact subdomains. "2d:N" and "3d:N" are diffusion on
 * a DMDA with N nodes in each direction, which is returned in `grid`. Any other name is a PETSc
 * binary file, and `grid` is NULL. */
PetscErrorCode create_system(const char* name, Mat* matrix, DM* grid);

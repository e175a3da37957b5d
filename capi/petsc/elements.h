/* The meshes and finite elements of an application's DMPlex. */
#ifndef SOLVER_ADVISOR_PETSC_ELEMENTS_H
#define SOLVER_ADVISOR_PETSC_ELEMENTS_H

#include <petscdm.h>
#include <petscmat.h>

/* Gets the polynomial degree if `dm` is a DMPlex that numbers the rows of `matrix` and has a single
 * field of continuous Lagrange elements on simplices or boxes; otherwise 0. `dm` may be NULL. */
PetscErrorCode get_element_degree(DM dm, Mat matrix, PetscInt* degree);

/* Counts `dm` and the coarser meshes that it keeps; 0 unless it is a DMPlex. */
PetscErrorCode count_mesh_levels(DM dm, PetscInt* level_count);

/* Creates the interpolation from degree-1 elements on the same mesh. Its columns are the rows of
 * `matrix` that belong to vertices. get_element_degree() must give a positive degree. */
PetscErrorCode create_vertex_interpolation(DM dm, Mat matrix, Mat* interpolation);

#endif

/* Fills solver_advisor_problem_context from PETSc objects. These functions only read: they neither
 * communicate nor create an object. */
#ifndef SOLVER_ADVISOR_PETSC_PROBLEM_CONTEXT_H
#define SOLVER_ADVISOR_PETSC_PROBLEM_CONTEXT_H

#include <petscksp.h>
#include <solver_advisor/config.h>

/* Gets the DM of the KSP's PC, else that of its preconditioning matrix, else NULL. KSPGetDM() would
 * attach a DMSHELL to a KSP that has none. */
PetscErrorCode find_application_dm(KSP ksp, DM* dm);

PetscErrorCode get_ksp_problem_context(KSP ksp, solver_advisor_problem_context* context);
PetscErrorCode get_matrix_problem_context(Mat matrix, solver_advisor_problem_context* context);

/* If `ksp` solves the reduced system of SNESVINEWTONRSLS on a DMDA, adds the grid to `context` and
 * gets the grid's row for each matrix row, which the DM owns. Otherwise `*kept_rows` is NULL. */
PetscErrorCode read_reduced_grid(KSP ksp, solver_advisor_problem_context* context, IS* kept_rows);

#endif

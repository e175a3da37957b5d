/* The context of a system that was read from a file, and so has no DM that describes it. */
#ifndef SOLVER_ADVISOR_PETSC_STORED_CONTEXT_H
#define SOLVER_ADVISOR_PETSC_STORED_CONTEXT_H

#include <petscmat.h>
#include <solver_advisor/config.h>

/* The name under which a PetscContainer with a solver_advisor_problem_context is composed with the
 * preconditioning matrix. */
#define STORED_CONTEXT_KEY "solver_advisor_stored_context"

/* Copies the members that the matrix has stored, if any. The grid's rows are in natural order. */
PetscErrorCode read_stored_context(Mat matrix, solver_advisor_problem_context* context);

#endif

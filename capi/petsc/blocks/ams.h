/* The preconditioner `advisor_ams`: hypre's auxiliary-space Maxwell solver, with the application's
 * attachments. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_AMS_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_AMS_H

#include "backend/build_context.h"

/* Sets `has_discrete_gradient` if the gradient and either the edge constants or the coordinates are
 * attached, and their sizes fit `aij`. Collective. */
PetscErrorCode describe_edge_elements(KSP ksp, Mat aij, solver_advisor_problem_context* context);

PetscErrorCode build_ams(const BuildContext* context, const solver_advisor_config* config, PC pc);

#endif

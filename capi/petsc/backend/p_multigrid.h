/* The builder of two-level p-multigrid, whose coarse level has elements of degree 1. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_P_MULTIGRID_H
#define SOLVER_ADVISOR_PETSC_BACKEND_P_MULTIGRID_H

#include "backend/build_context.h"

PetscErrorCode build_p_multigrid(const BuildContext* context, const solver_advisor_config* config,
                                 PC pc);

#endif

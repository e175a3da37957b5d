/* The preconditioner `advisor_aggregation`: a symmetric V-cycle of smoothed aggregation multigrid
 * on the modes of find_near_null_space(), with one Gauss-Seidel sweep each way. GAMG spends two
 * thirds of an elasticity solve in scalar matrix products, which have dense blocks here.
 *
 * -pc_aggregation_threshold is the threshold of coarsen_matrix(). */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_AGGREGATION_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_AGGREGATION_H

#include "backend/build_context.h"

PetscErrorCode build_aggregation(const BuildContext* context, const solver_advisor_config* config,
                                 PC pc);

#endif

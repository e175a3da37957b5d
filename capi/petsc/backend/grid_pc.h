/* The core library's geometric multigrid as a PC. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_GRID_PC_H
#define SOLVER_ADVISOR_PETSC_BACKEND_GRID_PC_H

#include "backend/build_context.h"

/* Completes the PCSHELL `pc`. Its matrix may have any number of rows for each node of the
 * application's grid, so it can be a block of a field split. */
PetscErrorCode build_grid_multigrid(const BuildContext* context,
                                    const solver_advisor_config* config, PC pc);

#endif

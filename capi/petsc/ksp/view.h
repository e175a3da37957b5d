/* The output of -ksp_view. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_VIEW_H
#define SOLVER_ADVISOR_PETSC_KSP_VIEW_H

#include "ksp/state.h"

PetscErrorCode view_advisor(KSP ksp, PetscViewer viewer);
PetscErrorCode print_recommendation(PetscViewer viewer, const solver_advisor_ranking* ranking,
                                    int64_t position);

#endif

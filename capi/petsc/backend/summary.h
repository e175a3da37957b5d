/* The totals that -advisor_summary prints in PetscFinalize(). */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_SUMMARY_H
#define SOLVER_ADVISOR_PETSC_BACKEND_SUMMARY_H

#include "backend/state.h"

/* Adds the last solve, which took `seconds`, to the totals of its prefix and final candidate. */
PetscErrorCode add_to_summary(const Backend* backend, double seconds, bool is_solved);

/* Makes the summary cover every solver, also those that are not advised, for -advisor_all. */
PetscErrorCode begin_run_summary(void);
bool is_run_summarised(void);
/* Adds the clause `reason` to such a summary, once for each prefix of a KSP or PC. */
PetscErrorCode report_skipped_solver(PetscObject solver, const char* reason);

#endif

/* A query of KSPADVISOR for the solver module. It is a composed function, because the adapter
 * exports only its public API. */
#ifndef SOLVER_ADVISOR_PETSC_KSP_SOLVE_REPORT_H
#define SOLVER_ADVISOR_PETSC_KSP_SOLVE_REPORT_H

#include <petsc/private/petscimpl.h>
#include <petscksp.h>
#include <solver_advisor/guard.h>

#define SOLVE_REPORT_METHOD "KSPAdvisorGetSolveReport_C"

/* Describes the last solve. The strings are valid until the next one. */
typedef struct {
  solver_advisor_outcome outcome;
  PetscInt iteration_count;
  PetscReal residual_norm;
  /* These two are empty if no configuration is set up. */
  const char* config_id;
  const char* config_options;
  const char* reason;
} SolveReport;

static inline PetscErrorCode get_solve_report(KSP ksp, SolveReport* report) {
  PetscFunctionBeginUser;
  PetscUseMethod(ksp, SOLVE_REPORT_METHOD, (KSP, SolveReport*), (ksp, report));
  PetscFunctionReturn((PetscErrorCode)0);
}

#endif

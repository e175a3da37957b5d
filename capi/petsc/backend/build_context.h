#ifndef SOLVER_ADVISOR_PETSC_BACKEND_BUILD_CONTEXT_H
#define SOLVER_ADVISOR_PETSC_BACKEND_BUILD_CONTEXT_H

#include <petscksp.h>
#include <solver_advisor/config.h>

/* What a builder may read. It must not modify these objects. */
typedef struct BuildContext {
  /* The application's KSP, whose PC has the original operators. */
  KSP ksp;
  /* The application's DM, or NULL. */
  DM dm;
  /* The matrix to precondition: AIJ, or BAIJ if the configuration prefers that. */
  Mat matrix;
  /* True if the adaptive solver rebuilds an outdated interpolation, so that new values may keep it.
   */
  bool keeps_interpolation;
  /* Configures the PC of a child configuration, as build_pc() does. */
  PetscErrorCode (*build_child)(const struct BuildContext* context,
                                const solver_advisor_config* config, PC pc);
} BuildContext;

#endif

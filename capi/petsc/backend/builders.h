/* Turns a solver_advisor_config into a PC. What PETSc options cannot express is in the table of
 * builders in builders.c. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_BUILDERS_H
#define SOLVER_ADVISOR_PETSC_BACKEND_BUILDERS_H

#include "backend/build_context.h"

/* The properties of a whole configuration tree. */
typedef struct {
  /* The adaptive solver applies and refines a factorisation without a Krylov method. */
  bool is_direct;
  /* It applies only to symmetric matrices, so its preconditioner equals its transpose. */
  bool is_symmetric;
  bool has_transpose;
  /* It is faster on a BAIJ matrix than on an AIJ copy. */
  bool prefers_baij;
  bool requires_nonzero_diagonal;
  bool uses_dense_blas;
  bool uses_hypre;
  bool uses_serial_superlu;
  /* Some node sets -pc_factor_mat_solver_type. */
  bool has_factor_package;

} ConfigTraits;

ConfigTraits get_config_traits(const solver_advisor_config* config);
/* Returns whether the KSP type `method` requires a symmetric matrix and preconditioner. */
bool is_symmetric_method(const char* method);

/* Creates the options that build_pc() needs in the database: those of `config` and of its builders,
 * under `prefix`. Release them with PetscFree(). */
PetscErrorCode create_config_options(const solver_advisor_config* config, const char* prefix,
                                     char** options);

/* Configures `pc` from the options database and runs the builder of `config`. The caller has set
 * the operators and the prefix, and calls PCSetUp() afterwards. */
PetscErrorCode build_pc(const BuildContext* context, const solver_advisor_config* config, PC pc);

#endif

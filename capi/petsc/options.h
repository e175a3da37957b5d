/* The options database: reading the user's options, and inserting those of a configuration. */
#ifndef SOLVER_ADVISOR_PETSC_OPTIONS_H
#define SOLVER_ADVISOR_PETSC_OPTIONS_H

#include <solver_advisor/petsc.h>

#if PETSC_VERSION_GE(3, 23, 0)
typedef PetscOptionItems OptionItems;
#else
typedef PetscOptionItems* OptionItems;
#endif

/* The inputs of a ranking besides the matrix. */
typedef struct {
  solver_advisor_request* request;
  /* A reference from acquire_model(), or NULL for the default model. */
  const solver_advisor_model* model;
  /* True if the user has limited the memory or the packages, or excluded direct solvers. */
  bool restricts_candidates;
} AdviceSettings;

/* The request lists the packages of this PETSc build. */
PetscErrorCode create_advice_settings(AdviceSettings* settings);
/* Call this between PetscOptionsBegin() and PetscOptionsEnd(). Collective. */
PetscErrorCode read_advice_settings(OptionItems PetscOptionsObject, AdviceSettings* settings);
PetscErrorCode destroy_advice_settings(AdviceSettings* settings);

/* Returns "" for a KSP without a prefix. */
const char* get_options_prefix(KSP ksp);
/* Copies the prefix without its numbers of six digits or more. Frameworks put an object's address
 * there, which differs between runs. `prefix` has PETSC_MAX_OPTION_NAME bytes. */
void get_stable_prefix(PetscObject object, char* prefix);

/* Tests whether the recommendation at `position` has the user's value for each option in `names`
 * that the user has set. `names` ends with NULL; `has_factor_package` is as in ConfigTraits. */
PetscErrorCode matches_user_options(const solver_advisor_ranking* ranking, int64_t position,
                                    bool has_factor_package, const char* prefix,
                                    const char* const* names, PetscBool* matches);

/* Appends `addition`, which may be NULL, to `*options`, with `prefix` in each option name.
 * `*options` must come from PetscMalloc(), and is reallocated. */
PetscErrorCode append_options(const char* addition, const char* prefix, char** options);

/* Calls `function` with `options` in the global database, except those that the user has set.
 * Nested solvers and packages read only that database, and only during their set-up. */
PetscErrorCode run_with_options(const char* options, PetscErrorCode (*function)(void*),
                                void* context);

#endif

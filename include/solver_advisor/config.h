/**
 * Solver configurations as typed trees, and the context of a problem. Since 0.7.
 *
 * A configuration has a Krylov method, a preconditioner, parameters, and a child configuration for
 * each kind of block or level. Types and parameters have PETSc's names. The rules of
 * solver_advisor.h apply. Strings and children remain valid as long as the root does.
 */
#ifndef SOLVER_ADVISOR_CONFIG_H
#define SOLVER_ADVISOR_CONFIG_H

#include <solver_advisor/solver_advisor.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct solver_advisor_config solver_advisor_config;

/** What the application knows besides the matrix entries. Zero means unknown. */
typedef struct solver_advisor_problem_context {
  /** sizeof(solver_advisor_problem_context). Later versions may append members. */
  size_t size;
  /** The global number of nodes in each direction of a structured grid. Trailing zeros mean 1. */
  int64_t grid_shape[3];
  /** The number of interleaved unknowns per node. */
  int64_t block_size;
  int64_t field_count;
  int64_t null_space_dimension;
  int64_t near_null_space_dimension;
  /** Nonzero if the operator differs from the matrix that the preconditioner is built from. */
  int has_separate_preconditioning_matrix;
  /** Ignored, because the struct of version 0.7 ended in this padding. */
  int padding;
  /** Since 0.8, like the members below. Nonzero for each periodic direction of the grid. */
  int is_periodic[3];
  /**
   * This rank's box of grid nodes, whose rows are ordered with the first direction fastest. If the
   * shape is zero on all ranks, the global rows have that order.
   */
  int64_t local_grid_start[3];
  int64_t local_grid_shape[3];
  /** The number of coordinates that the application has for each node. */
  int64_t coordinate_dimension;
  /** The number of nested meshes, including the finest. */
  int64_t mesh_level_count;
  /** The highest polynomial degree of the finite elements. */
  int64_t element_degree;
  /** The number of rows of a saddle-point system's constraint, such as the pressure rows. */
  int64_t constraint_row_count;
  /** Nonzero if the application has the gradient from nodal to edge elements. */
  int has_discrete_gradient;
  /**
   * Nonzero if the matrix has only some of the grid's unknowns, as in a variational inequality. A
   * preconditioner must be set up on the matrix with empty rows for the others.
   */
  int is_grid_reduced;
  /**
   * For the block of a saddle-point system without the constraint, a typical interior row's
   * |sum| / |diagonal entry|, at most 1. It is near 0 for Stokes flow and near 1 for Darcy flow.
   */
  double primal_mass_ratio;
} solver_advisor_problem_context;

/**
 * Attaches a context, from which solver_advisor_recommend() generates candidates.
 *
 * It is collective for a distributed matrix.
 *
 * @param[in,out] matrix  No other thread may use it during the call.
 * @param[in]     context Copied. Except for the local box, it must be the same on all ranks.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if a count is negative or
 *         contradicts the matrix, such as a node count that does not divide the row count.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_matrix_set_context(
    solver_advisor_matrix* matrix, const solver_advisor_problem_context* context);

/**
 * Admits configurations that PETSc options alone cannot express, whose preconditioner's name starts
 * with "advisor_". -ksp_type advisor builds them. Since 0.8.
 *
 * @param[in,out] request         The request.
 * @param[in]     allows_builders Nonzero to rank them; the default is 0.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if `request` is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_allow_builders(solver_advisor_request* request, int allows_builders);

/**
 * Gets the configuration of a ranked candidate.
 *
 * @param[in]  ranking  The ranking, which owns the configuration.
 * @param[in]  position The candidate's position, counted from 0.
 * @param[out] config   Valid as long as `ranking` is. Do not destroy it.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if `position` is out of range.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_get_config(
    const solver_advisor_ranking* ranking, int64_t position, const solver_advisor_config** config);

/**
 * Creates a configuration from text. An unbounded diagonal shift is replaced, as in a ranking.
 *
 * @param[in]  id_or_options A built-in candidate's id, or PETSc options without a prefix.
 * @param[out] config        Release with solver_advisor_config_destroy(). NULL on failure.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if the id is unknown.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_config_parse(const char* id_or_options, solver_advisor_config** config);

/**
 * Releases a configuration and its children.
 *
 * @param[in] config From solver_advisor_config_parse(), or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_config_destroy(solver_advisor_config* config);

/**
 * Gets the id that logs and tables use.
 *
 * @param[in]  config The configuration.
 * @param[out] id     "custom" for options that match no built-in candidate; empty for a child.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_config_get_id(const solver_advisor_config* config, const char** id);

/**
 * Gets the PETSc options of a configuration and its descendants.
 *
 * @param[in]  config  The configuration.
 * @param[out] options Relative to the root's KSP, without the request's prefix or tolerance.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_config_get_options(const solver_advisor_config* config, const char** options);

/**
 * Gets the Krylov method.
 *
 * @param[in]  config The configuration.
 * @param[out] method The -ksp_type; "direct" for a factorisation at the root; empty if unset.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_config_get_krylov_method(const solver_advisor_config* config, const char** method);

/**
 * Gets the preconditioner.
 *
 * @param[in]  config         The configuration.
 * @param[out] preconditioner The -pc_type; empty if unset.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_config_get_preconditioner(
    const solver_advisor_config* config, const char** preconditioner);

/**
 * Gets the options prefix relative to the root.
 *
 * @param[in]  config The configuration.
 * @param[out] prefix Such as "sub_" or "fieldsplit_0_"; empty for the root.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_config_get_prefix(const solver_advisor_config* config, const char** prefix);

/**
 * Looks up a parameter of this node.
 *
 * @param[in]  config The configuration.
 * @param[in]  name   In lower case, without dash or prefix, such as "pc_factor_levels".
 * @param[out] value  NULL if the parameter is unset; empty for a flag.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_config_find_parameter(
    const solver_advisor_config* config, const char* name, const char** value);

/**
 * Counts the parameters of this node, excluding its method and preconditioner.
 *
 * @param[in]  config The configuration.
 * @param[out] count  The number of parameters.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_config_get_parameter_count(const solver_advisor_config* config, int64_t* count);

/**
 * Gets a parameter of this node by index.
 *
 * @param[in]  config The configuration.
 * @param[in]  index  The parameter's index, counted from 0.
 * @param[out] name   Without dash or prefix.
 * @param[out] value  Empty for a flag.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if `index` is out of range.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_config_get_parameter(
    const solver_advisor_config* config, int64_t index, const char** name, const char** value);

/**
 * Counts the children of this node.
 *
 * @param[in]  config The configuration.
 * @param[out] count  The number of children.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_config_get_child_count(const solver_advisor_config* config, int64_t* count);

/**
 * Gets a child of this node.
 *
 * @param[in]  config The configuration.
 * @param[in]  index  The child's index, counted from 0.
 * @param[out] child  Owned by `config`. Do not destroy it.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if `index` is out of range.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_config_get_child(
    const solver_advisor_config* config, int64_t index, const solver_advisor_config** child);

#ifdef __cplusplus
}
#endif

#endif

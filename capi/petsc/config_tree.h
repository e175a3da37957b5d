/* Accessors of solver_advisor_config that return their result. The underlying calls fail only for
 * NULL arguments or an index that is out of range. */
#ifndef SOLVER_ADVISOR_PETSC_CONFIG_TREE_H
#define SOLVER_ADVISOR_PETSC_CONFIG_TREE_H

#include <solver_advisor/config.h>
#include <string.h>

#include "matrices.h"

static inline PetscErrorCode get_ranked_config(const solver_advisor_ranking* ranking,
                                               int64_t position,
                                               const solver_advisor_config** config) {
  return check_status(PETSC_COMM_SELF,
                      solver_advisor_ranking_get_config(ranking, position, config));
}

static inline const char* get_config_text(
    const solver_advisor_config* config,
    solver_advisor_status (*get_text)(const solver_advisor_config*, const char**)) {
  const char* text = nullptr;
  return get_text(config, &text) ? "" : text;
}

static inline const char* get_config_id(const solver_advisor_config* config) {
  return get_config_text(config, solver_advisor_config_get_id);
}

/* Options have blanks, and only a generated id has a colon. */
static inline bool is_generated_id(const char* id) { return strchr(id, ':') && !strchr(id, ' '); }

static inline bool is_variant_id(const char* id) { return strchr(id, '=') != nullptr; }

static inline const char* get_config_options(const solver_advisor_config* config) {
  return get_config_text(config, solver_advisor_config_get_options);
}

static inline const char* get_krylov_method(const solver_advisor_config* config) {
  return get_config_text(config, solver_advisor_config_get_krylov_method);
}

static inline const char* get_preconditioner(const solver_advisor_config* config) {
  return get_config_text(config, solver_advisor_config_get_preconditioner);
}

static inline const char* get_node_prefix(const solver_advisor_config* config) {
  return get_config_text(config, solver_advisor_config_get_prefix);
}

/* Returns NULL if the parameter is unset. */
static inline const char* find_parameter(const solver_advisor_config* config, const char* name) {
  const char* value = nullptr;
  return solver_advisor_config_find_parameter(config, name, &value) ? nullptr : value;
}

static inline int64_t get_child_count(const solver_advisor_config* config) {
  int64_t count = 0;
  return solver_advisor_config_get_child_count(config, &count) ? 0 : count;
}

static inline const solver_advisor_config* get_child(const solver_advisor_config* config,
                                                     int64_t index) {
  const solver_advisor_config* child = nullptr;
  return solver_advisor_config_get_child(config, index, &child) ? nullptr : child;
}

#endif

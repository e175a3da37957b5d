#include <solver_advisor/config.h>

#include <algorithm>

#include "boundary.hpp"
#include "config/petsc_options.hpp"
#include "config/safeguards.hpp"
#include "handles.hpp"

using namespace solver_advisor;
using namespace solver_advisor::capi;

namespace {

// Stores read_value(*config) in `*result`.
template <class Result, class Reader>
solver_advisor_status read_config(const char* function_name, const solver_advisor_config* config,
                                  Result* result, const char* result_name,
                                  const Reader& read_value) {
  return translate_exceptions(function_name, [&] {
    require_non_null(config, "config");
    *require_non_null(result, result_name) = read_value(*config);
  });
}

config::ProblemContext copy_context(const solver_advisor_problem_context* context) {
  const solver_advisor_problem_context source =
      copy_sized_struct(context,
                        SOLVER_ADVISOR_SIZE_THROUGH(solver_advisor_problem_context,
                                                    has_separate_preconditioning_matrix),
                        "context");
  config::ProblemContext copy{
      .grid_shape = std::to_array(source.grid_shape),
      .is_periodic = {source.is_periodic[0] != 0, source.is_periodic[1] != 0,
                      source.is_periodic[2] != 0},
      .local_grid_start = std::to_array(source.local_grid_start),
      .local_grid_shape = std::to_array(source.local_grid_shape),
      .block_size = source.block_size,
      .field_count = source.field_count,
      .null_space_dimension = source.null_space_dimension,
      .near_null_space_dimension = source.near_null_space_dimension,
      .coordinate_dimension = source.coordinate_dimension,
      .mesh_level_count = source.mesh_level_count,
      .element_degree = source.element_degree,
      .constraint_row_count = source.constraint_row_count,
      .primal_mass_ratio = source.primal_mass_ratio,
      .has_discrete_gradient = source.has_discrete_gradient != 0,
      .is_grid_reduced = source.is_grid_reduced != 0,
      .has_separate_preconditioning_matrix = source.has_separate_preconditioning_matrix != 0};
  config::complete_grid_shapes(copy);
  return copy;
}

std::int64_t get_global_row_count(const solver_advisor_matrix& matrix) {
  return matrix.distributed_part ? matrix.distributed_part->row_starts.back()
                                 : matrix.matrix.get_row_count();
}

// Collective, because an invalid box on one rank must fail on all of them.
void validate_context(config::ProblemContext context, const solver_advisor_matrix& matrix) {
  const base::Communicator communicator = sparse::get_communicator(matrix.distributed_part.get());
  const std::int64_t row_count = get_global_row_count(matrix);
  bool has_local_boxes = std::ranges::max(context.local_grid_shape) > 0;
  communicator.all_reduce_max_scalars(has_local_boxes);
  communicator.run_and_propagate_error([&] {
    config::require_non_negative(context);
    if (context.is_grid_reduced) {
      context.grid_shape = {};
      context.is_periodic = {};
    }
    config::require_consistent(context, row_count);
    if (has_local_boxes && !context.is_grid_reduced)
      config::require_consistent_local_box(context, row_count, matrix.matrix.get_row_count());
  });
}

}  // namespace

solver_advisor_config::solver_advisor_config(const config::SolverConfig& source)
    : node(source),
      options(to_petsc_options(source)),
      tuning_parameters(list_tuning_parameters(source)),
      children(source.children.begin(), source.children.end()) {}

const solver_advisor_config& solver_advisor_ranking::get_config(std::size_t position) const {
  const std::scoped_lock lock(mutex);
  return configs.try_emplace(position, ranking.get_config(position)).first->second;
}

solver_advisor_status solver_advisor_matrix_set_context(
    solver_advisor_matrix* matrix, const solver_advisor_problem_context* context) {
  return run_with_default_fenv(__func__, [&] {
    const config::ProblemContext copy = copy_context(context);
    validate_context(copy, *require_non_null(matrix, "matrix"));
    matrix->context = copy;
  });
}

solver_advisor_status solver_advisor_request_allow_builders(solver_advisor_request* request,
                                                            int allows_builders) {
  return translate_exceptions(__func__, [&] {
    require_non_null(request, "request")->request.allow_builders(allows_builders != 0);
  });
}

solver_advisor_status solver_advisor_ranking_get_config(const solver_advisor_ranking* ranking,
                                                        int64_t position,
                                                        const solver_advisor_config** config) {
  return translate_exceptions(__func__, [&] {
    const std::size_t count = require_non_null(ranking, "ranking")->ranking.size();
    *require_non_null(config, "config") =
        &ranking->get_config(check_index(position, count, "position"));
  });
}

solver_advisor_status solver_advisor_config_parse(const char* id_or_options,
                                                  solver_advisor_config** config) {
  return create_handle(__func__, config, [&] {
    return solver_advisor_config(
        config::resolve_solver_config(require_non_null(id_or_options, "id_or_options")));
  });
}

void solver_advisor_config_destroy(solver_advisor_config* config) { delete config; }

solver_advisor_status solver_advisor_config_get_id(const solver_advisor_config* config,
                                                   const char** id) {
  return read_config(__func__, config, id, "id",
                     [](const auto& handle) { return handle.node.id.c_str(); });
}

solver_advisor_status solver_advisor_config_get_options(const solver_advisor_config* config,
                                                        const char** options) {
  return read_config(__func__, config, options, "options",
                     [](const auto& handle) { return handle.options.c_str(); });
}

solver_advisor_status solver_advisor_config_get_krylov_method(const solver_advisor_config* config,
                                                              const char** method) {
  return read_config(__func__, config, method, "method",
                     [](const auto& handle) { return handle.node.get_method_name().c_str(); });
}

solver_advisor_status solver_advisor_config_get_preconditioner(const solver_advisor_config* config,
                                                               const char** preconditioner) {
  return read_config(__func__, config, preconditioner, "preconditioner",
                     [](const auto& handle) { return handle.node.preconditioner.c_str(); });
}

solver_advisor_status solver_advisor_config_get_prefix(const solver_advisor_config* config,
                                                       const char** prefix) {
  return read_config(__func__, config, prefix, "prefix",
                     [](const auto& handle) { return handle.node.prefix.c_str(); });
}

solver_advisor_status solver_advisor_config_find_parameter(const solver_advisor_config* config,
                                                           const char* name, const char** value) {
  return read_config(__func__, config, value, "value", [&](const solver_advisor_config& handle) {
    const config::Parameter* const parameter =
        handle.node.find_parameter(require_non_null(name, "name"));
    return parameter == nullptr ? nullptr : parameter->value.c_str();
  });
}

solver_advisor_status solver_advisor_config_get_parameter_count(const solver_advisor_config* config,
                                                                int64_t* count) {
  return read_config(__func__, config, count, "count",
                     [](const auto& handle) { return std::ssize(handle.node.parameters); });
}

solver_advisor_status solver_advisor_config_get_parameter(const solver_advisor_config* config,
                                                          int64_t index, const char** name,
                                                          const char** value) {
  return read_config(__func__, config, value, "value", [&](const solver_advisor_config& handle) {
    const config::Parameter& parameter =
        get_checked_element(handle.node.parameters, index, "index");
    require_non_null(value, "value");
    *require_non_null(name, "name") = parameter.name.c_str();
    return parameter.value.c_str();
  });
}

solver_advisor_status solver_advisor_config_get_child_count(const solver_advisor_config* config,
                                                            int64_t* count) {
  return read_config(__func__, config, count, "count",
                     [](const auto& handle) { return std::ssize(handle.children); });
}

solver_advisor_status solver_advisor_config_get_child(const solver_advisor_config* config,
                                                      int64_t index,
                                                      const solver_advisor_config** child) {
  return read_config(__func__, config, child, "child", [&](const auto& handle) {
    return &get_checked_element(handle.children, index, "index");
  });
}

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/solver_config.hpp"

// Conversion between a SolverConfig and PETSc's option syntax. No other file parses that syntax.
namespace solver_advisor::config {

// Distinguishes "-pc_type" from a value, which may be a negative number.
[[nodiscard]] bool is_option_name(std::string_view word);

// Names and types become lower case, and a repeated option keeps its last value, as in PETSc. The
// class is inferred, and the id is empty.
[[nodiscard]] SolverConfig parse_petsc_options(std::string_view options);

// Prints each node's method, then its preconditioner, then its children. `prefix` is that of the
// application's KSP.
[[nodiscard]] std::string to_petsc_options(const SolverConfig& config,
                                           std::string_view prefix = "");

// Returns the options of the whole tree in the order of to_petsc_options(), except for the root's
// -ksp_type, -pc_type and -pc_hypre_type.
[[nodiscard]] std::vector<Parameter> list_tuning_parameters(const SolverConfig& config);

}  // namespace solver_advisor::config

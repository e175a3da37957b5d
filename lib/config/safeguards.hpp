#pragma once

#include <string>
#include <string_view>

#include "config/catalogue.hpp"

// Changes that make a stored configuration safe to run. The catalogue omits them, because its
// options identify a candidate in tables and models.
namespace solver_advisor::config {

// Replaces the shift `positive_definite`, which is also ICC's default, by `nonzero`. PETSc retries
// the former without limit on a nonsymmetric or singular matrix.
void bound_factor_shifts(SolverConfig& config);
// Bounds the shifts in an option string, which is returned verbatim if it needs no change.
[[nodiscard]] std::string bound_factor_shifts(const std::string& options);
// Parses `entry`, and bounds its shifts.
[[nodiscard]] SolverConfig parse_safe_config(const CatalogueEntry& entry);
// Returns the configuration that a built-in id or an option string denotes, with bounded shifts.
// Options that equal a built-in candidate's get its id and class. Throws for an unknown id.
[[nodiscard]] SolverConfig resolve_solver_config(std::string_view id_or_options);

// Makes `config` test the preconditioned residual where its method allows. With dominant boundary
// rows, the unpreconditioned residual passes the test too early.
void use_scaled_residual_test(SolverConfig& config);
// Returns whether the test of use_scaled_residual_test() bounds the error about as well as PETSc's
// default solver does.
[[nodiscard]] bool has_reliable_scaled_test(const SolverConfig& config);

}  // namespace solver_advisor::config

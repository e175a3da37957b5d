#pragma once

#include <string>

#include "config/solver_config.hpp"

namespace solver_advisor::config {

// Returns a description such as "CG with incomplete Cholesky IC(2) in reverse Cuthill-McKee
// ordering". A solver of the application is described by its id.
[[nodiscard]] std::string describe_solver(const SolverConfig& config);

}  // namespace solver_advisor::config

#include "config/similarity.hpp"

#include <array>

namespace solver_advisor::config {

int compute_attribute_distance(const SolverConfig& left, const SolverConfig& right) {
  const auto differs_in_factor = [&](std::string_view name) {
    return left.get_factor_value(name) != right.get_factor_value(name);
  };
  // Each difference outweighs all later ones together.
  const std::array differences{
      left.get_family() != right.get_family(),
      left.get_preconditioner_name() != right.get_preconditioner_name(),
      left.get_subdomain_config().preconditioner != right.get_subdomain_config().preconditioner,
      differs_in_factor("mat_solver_type"),
      left.krylov_method != right.krylov_method,
      differs_in_factor("levels"),
      differs_in_factor("mat_ordering_type"),
      left.parameters != right.parameters};
  int distance = 0;
  for (const bool differs : differences) distance = 2 * distance + (differs ? 1 : 0);
  return distance;
}

}  // namespace solver_advisor::config

#include "config/requirements.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "config/name_list.hpp"

namespace solver_advisor::config {
namespace {

constexpr std::array<std::string_view, static_cast<std::size_t>(Requirement::unknown)> kNames{
    "hypre",
    "mumps",
    "suitesparse",
    "superlu",
    "superlu_dist",
    "one_rank",
    "two_ranks",
    "many_ranks",
    "symmetric",
    "definite",
    "positive",
    "stored_diagonal",
    "nonzero_diagonal",
    "diagonal_matrix",
    "saddle_point",
    "blocks_of_2",
    "blocks_of_3",
    "large",
    "shallow",
    "builder"};

}  // namespace

Requirements::Requirements(const std::vector<std::string>& names) {
  for (const std::string& name : names)
    add(static_cast<Requirement>(std::ranges::find(kNames, name) - kNames.begin()));
}

std::vector<std::string> Requirements::get_names() const {
  std::vector<std::string> names;
  for (const auto [index, name] : std::views::enumerate(kNames)) {
    if (has(static_cast<Requirement>(index))) names.emplace_back(name);
  }
  return names;
}

Requirements infer_requirements(const SolverConfig& config) {
  using enum Requirement;
  const auto uses_package = [&](std::initializer_list<std::string_view> packages) {
    return config.has_node([&](const SolverConfig& node) {
      return is_one_of(node.preconditioner, packages) ||
             is_one_of(node.get_value("pc_factor_mat_solver_type"), packages);
    });
  };
  const std::string& method = config.krylov_method;
  const std::string& preconditioner = config.preconditioner;
  Requirements requirements;
  requirements.add(hypre, uses_package({"hypre", "advisor_ams"}));
  requirements.add(mumps, uses_package({"mumps"}));
  requirements.add(suitesparse, uses_package({"cholmod", "umfpack", "klu"}));
  requirements.add(superlu, uses_package({"superlu"}));
  requirements.add(superlu_dist, uses_package({"superlu_dist"}));
  requirements.add(definite, is_one_of(method, {"cg", "pipecg", "groppcg", "fcg"}));
  requirements.add(symmetric, is_one_of(method, {"minres", "symmlq", "cr", "pipecr"}) ||
                                  is_one_of(preconditioner, {"cholesky", "icc"}));
  requirements.add(nonzero_diagonal,
                   is_one_of(preconditioner, {"sor", "eisenstat", "advisor_aggregation"}));
  requirements.add(stored_diagonal,
                   requirements.has(superlu_dist) || is_one_of(preconditioner, {"ilu", "icc"}));
  requirements.add(builder, config.has_node([](const SolverConfig& node) {
    return node.preconditioner.starts_with(kBuilderPrefix);
  }));
  return requirements;
}

}  // namespace solver_advisor::config

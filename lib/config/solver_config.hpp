#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace solver_advisor::config {

// Timing runs keep one time limit for each class, so that each class has a timed best candidate.
enum class SolverClass { direct, amg, iterative };

// Preconditioners of one family tend to fail on the same matrices.
enum class Family { relaxation, incomplete, multigrid, grid, field_split, direct };

// A PETSc option without its dash.
struct Parameter {
  std::string name;
  // The value is empty for a flag.
  std::string value;

  bool operator==(const Parameter&) const = default;
};

// A Krylov method and a preconditioner, whose blocks or levels have configurations of their own.
// Types and parameters have PETSc's names, so that a user's option string is representable.
struct SolverConfig {
  // The id identifies a root in logs, tables and models. It is empty in a child.
  std::string id;
  // Only the root's class is meaningful. A factorisation is `direct` even though it has a Krylov
  // method for iterative refinement.
  SolverClass solver_class = SolverClass::iterative;
  // The options prefix relative to the root, such as "fieldsplit_0_sub_".
  std::string prefix;
  // The -ksp_type and the -pc_type. Empty selects PETSc's default.
  std::string krylov_method;
  std::string preconditioner;
  // The parameter names omit `prefix`.
  std::vector<Parameter> parameters;
  std::vector<SolverConfig> children;

  bool operator==(const SolverConfig&) const = default;

  // Returns null if `name` is not set in this node.
  [[nodiscard]] const Parameter* find_parameter(std::string_view name) const;
  // Returns an empty string if `name` is not set in this node.
  [[nodiscard]] std::string_view get_value(std::string_view name) const;
  // Returns the first value of -pc_factor_`name` in this node or a descendant; empty if there is
  // none.
  [[nodiscard]] std::string_view get_factor_value(std::string_view name) const;
  void set_parameter(std::string_view name, std::string_view value);

  // Returns "direct" for a factorisation, and otherwise `krylov_method`.
  [[nodiscard]] const std::string& get_method_name() const;
  // Returns the -pc_hypre_type if it is set, and otherwise `preconditioner`.
  [[nodiscard]] const std::string& get_preconditioner_name() const;
  // Returns the configuration of the subdomains or redundant copies, or this node if it has none.
  [[nodiscard]] const SolverConfig& get_subdomain_config() const;
  [[nodiscard]] Family get_family() const;

  // Returns whether `predicate` holds for this node or a descendant.
  template <class Predicate>
  [[nodiscard]] bool has_node(const Predicate& predicate) const {
    return predicate(*this) || std::ranges::any_of(children, [&](const SolverConfig& child) {
             return child.has_node(predicate);
           });
  }
};

// Returns whether a numeric setup of `config` keeps an interpolation that depends on the values.
[[nodiscard]] bool keeps_interpolation(const SolverConfig& config);

// Returns the class that the root's method and the tree's preconditioners imply.
[[nodiscard]] SolverClass infer_solver_class(const SolverConfig& config);

}  // namespace solver_advisor::config

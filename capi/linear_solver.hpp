#pragma once

#include <solver_advisor/guard.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "modules.hpp"
#include "sparse/matrix.hpp"

// The interface of the solver module, which is the only part of solver.h that links PETSc.
namespace solver_advisor::capi {

struct SolveTolerances {
  double rtol = 1e-8;
  double atol = 0;
  std::int64_t max_iterations = 10'000;
};

struct SolveSummary {
  solver_advisor_outcome outcome = SOLVER_ADVISOR_UNSOLVED;
  std::int64_t iteration_count = 0;
  double relative_residual = 0;
  std::string config_id;
  std::string config_options;
  // The reason for the last decision.
  std::string reason;
};

class LinearSolver {
 public:
  virtual ~LinearSolver() = default;

  // view_matrix() may keep pointers to the arrays of `matrix`, and copy_matrix() does not.
  virtual ModuleResult<void> view_matrix(const sparse::Matrix& matrix) noexcept = 0;
  virtual ModuleResult<void> copy_matrix(const sparse::Matrix& matrix) noexcept = 0;
  // `values` are finite, and in the order of the full, sorted CSR form of a copied matrix.
  virtual ModuleResult<void> copy_values(std::span<const double> values) noexcept = 0;
  virtual ModuleResult<void> set_option(const char* name, const char* value) noexcept = 0;
  // `x` holds the initial guess if `has_guess` is set, and must not overlap `b`.
  virtual ModuleResult<SolveSummary> solve_system(std::span<const double> b, std::span<double> x,
                                                  bool has_guess,
                                                  const SolveTolerances& tolerances) noexcept = 0;
};

// The entry point of the solver module.
extern "C" [[gnu::visibility("default")]] void solver_advisor_solver_module_open(
    ModuleResult<std::unique_ptr<LinearSolver>>& result) noexcept;

// Returns that entry point, or throws if the module cannot be loaded.
[[nodiscard]] decltype(&solver_advisor_solver_module_open) load_solver_module();

}  // namespace solver_advisor::capi

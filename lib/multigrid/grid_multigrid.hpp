#pragma once

#include <memory>
#include <span>

#include "config/problem_context.hpp"
#include "config/solver_config.hpp"
#include "sparse/distributed_part.hpp"

namespace solver_advisor::multigrid {

struct CycleParameters {
  // The number of sweeps before, and after, each coarse-grid correction.
  int sweep_count = 1;
  bool is_w_cycle = false;
};

// Throws if `config` has another preconditioner than advisor_grid, or an invalid parameter.
[[nodiscard]] CycleParameters parse_cycle_parameters(const config::SolverConfig& config);

// A multigrid preconditioner in single precision for a matrix on a structured grid of any size,
// with Galerkin coarse matrices. It is symmetric if the matrix is. docs/structure.md has the
// method.
class GridMultigrid {
 public:
  // Collective. If `context` has no grid, it is detected; throws on all ranks if there is none. The
  // arguments are not used after the call.
  GridMultigrid(const sparse::Matrix& matrix, const sparse::DistributedPart* part,
                const config::ProblemContext& context, const CycleParameters& parameters);
  ~GridMultigrid();

  // Collective. Applies one cycle to the local rows.
  void apply_cycle(std::span<const double> residual, std::span<double> correction);

 private:
  struct Hierarchy;

  std::unique_ptr<Hierarchy> hierarchy_;
};

}  // namespace solver_advisor::multigrid

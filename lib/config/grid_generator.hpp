#pragma once

#include <cstdint>
#include <string_view>

#include "config/candidate_generator.hpp"

namespace solver_advisor::config {

// The name of the preconditioner in lib/multigrid, and the most unknowns per node that it supports.
inline constexpr std::string_view kGridMultigrid = "advisor_grid";
inline constexpr int kMaxGridBlockSize = 6;

// Smaller systems are solved within a millisecond by the catalogue.
inline constexpr double kMinGridRowCount = 2000;

// Returns whether `context` has a 2D or 3D grid whose lines are long enough to relax.
[[nodiscard]] bool has_multigrid_shape(const ProblemContext& context);
// Returns the number of rows for each node of the grid, which `context` must have.
[[nodiscard]] double count_unknowns_per_node(const features::Features& features,
                                             const ProblemContext& context);

// Proposes geometric multigrid if the context has a 2D or 3D grid.
class GridGenerator final : public CandidateGenerator {
 public:
  void generate_candidates(const GeneratorInput& input, GeneratorOutput& output) const override;
};

}  // namespace solver_advisor::config

#pragma once

#include <string_view>

#include "config/candidate_generator.hpp"

namespace solver_advisor::config {

inline constexpr std::string_view kPMultigrid = "advisor_p_multigrid";

// The discretisation with elements of degree 1 on the same mesh.
struct LinearElementLevel {
  int dimension;
  int component_count;
  double row_count;
};

// ProblemContext::element_degree must be positive.
[[nodiscard]] LinearElementLevel estimate_linear_element_level(const features::Features& features,
                                                               const ProblemContext& context);

// Proposes CG with two-level p-multigrid for Lagrange elements of degree 2 or more. The degree-1
// level is solved by a BoomerAMG cycle or, for vector fields, by MUMPS.
class PMultigridGenerator final : public CandidateGenerator {
 public:
  void generate_candidates(const GeneratorInput& input, GeneratorOutput& output) const override;
};

}  // namespace solver_advisor::config

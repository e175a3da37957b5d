#pragma once

#include <string_view>

#include "config/candidate_generator.hpp"

namespace solver_advisor::config {

inline constexpr std::string_view kSchurPreconditioner = "advisor_schur";
inline constexpr std::string_view kAggregationPreconditioner = "advisor_aggregation";
inline constexpr std::string_view kAmsPreconditioner = "advisor_ams";

// Returns whether a saddle-point matrix has the pattern of both B and its transpose.
[[nodiscard]] bool has_both_couplings(const features::Features& features);

// Proposes the preconditioners for vector-valued problems:
// - for a saddle point, a Schur complement, with each block's solver selected from its properties;
// - for near-null modes, aggregation multigrid;
// - for edge elements, AMS.
class BlockGenerator final : public CandidateGenerator {
 public:
  void generate_candidates(const GeneratorInput& input, GeneratorOutput& output) const override;
};

}  // namespace solver_advisor::config

#pragma once

#include <string_view>

#include "config/candidate_generator.hpp"

namespace solver_advisor::config {

inline constexpr std::string_view kAirId = "air:gmres";

// Proposes BoomerAMG with approximate ideal restriction (AIR) for advection-dominated upwind
// discretisations.
class AirGenerator final : public CandidateGenerator {
 public:
  void generate_candidates(const GeneratorInput& input, GeneratorOutput& output) const override;
};

}  // namespace solver_advisor::config

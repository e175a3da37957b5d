#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "config/catalogue.hpp"
#include "config/problem_context.hpp"
#include "features/features.hpp"

namespace solver_advisor::config {

struct GeneratorInput {
  // The features of a stage that has not run are NaN.
  const features::Features& features;
  const ProblemContext& context;
  std::span<const CatalogueEntry> catalogue;
};

struct GeneratorOutput {
  // These are indices into GeneratorInput::catalogue.
  std::vector<std::size_t> catalogue_indices;
  // Each id has the form "family:parameters", which no fixed catalogue entry can have.
  std::vector<SolverConfig> configs;
};

// Proposes the configurations of a solver family that suit one problem. The Advisor then removes
// those whose requirements are not met. docs/adding-a-solver-family.md has an example.
class CandidateGenerator {
 public:
  virtual ~CandidateGenerator() = default;

  // Appends to `output`. The result must be the same on all ranks.
  virtual void generate_candidates(const GeneratorInput& input, GeneratorOutput& output) const = 0;
};

using GeneratorList = std::span<const CandidateGenerator* const>;

}  // namespace solver_advisor::config

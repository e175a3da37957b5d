#include "config/built_in_generators.hpp"

#include <array>
#include <ranges>

#include "config/air_generator.hpp"
#include "config/block_generator.hpp"
#include "config/grid_generator.hpp"
#include "config/p_multigrid_generator.hpp"

namespace solver_advisor::config {
namespace {

// Proposes the configurations that depend on no context: the built-in and the custom ones.
class CatalogueGenerator final : public CandidateGenerator {
 public:
  void generate_candidates(const GeneratorInput& input, GeneratorOutput& output) const override {
    output.catalogue_indices.reserve(input.catalogue.size());
    for (const auto [index, entry] : std::views::enumerate(input.catalogue)) {
      if (!entry.is_generated()) output.catalogue_indices.push_back(index);
    }
  }
};

}  // namespace

GeneratorList get_built_in_generators() {
  static const CatalogueGenerator catalogue;
  static const AirGenerator air;
  static const PMultigridGenerator p_multigrid;
  static const GridGenerator grid;
  static const BlockGenerator blocks;
  static const auto generators =
      std::to_array<const CandidateGenerator*>({&catalogue, &grid, &air, &p_multigrid, &blocks});
  return generators;
}

GeneratorOutput run_generators(const GeneratorInput& input, GeneratorList generators) {
  GeneratorOutput output;
  for (const CandidateGenerator* generator : generators)
    generator->generate_candidates(input, output);
  return output;
}

}  // namespace solver_advisor::config

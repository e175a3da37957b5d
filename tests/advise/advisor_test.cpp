#include "advise/advisor.hpp"

#include <array>
#include <cmath>

#include "config/petsc_options.hpp"
#include "support/support.hpp"
#include "support/vector_problems.hpp"

namespace solver_advisor::advise {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::StartsWith;

// Proposes `options` for problems on a structured grid.
class GridGenerator final : public config::CandidateGenerator {
 public:
  explicit GridGenerator(std::string_view options) : config_(config::parse_petsc_options(options)) {
    config_.id = "lines:1";
  }

  void generate_candidates(const config::GeneratorInput& input,
                           config::GeneratorOutput& output) const override {
    if (input.context.grid_shape[0] > 0) output.configs.push_back(config_);
  }

 private:
  config::SolverConfig config_;
};

Ranking rank_with_generator(const GridGenerator& generator, const config::ProblemContext& context,
                            model::Model model = Advisor::get_shipped().get_model()) {
  const std::array<const config::CandidateGenerator*, 2> generators{
      config::get_built_in_generators().front(), &generator};
  return Advisor(std::move(model), generators)
      .recommend(test::make_grid_matrix(30, 30), {}, nullptr, context);
}

// Returns ranking.size() if `id` is not ranked.
std::size_t find_position(const Ranking& ranking, std::string_view id) {
  std::size_t position = 0;
  while (position < ranking.size() && ranking.get_config(position).id != id) ++position;
  return position;
}

constexpr config::ProblemContext kGridContext{.grid_shape = {30, 30, 1}};

TEST(CandidateGenerator, ProposesOnlyWhereTheContextApplies) {
  const GridGenerator generator("-ksp_type cg -pc_type mg");
  EXPECT_EQ(rank_with_generator(generator, kGridContext).size(),
            rank_with_generator(generator, {}).size() + 1);
}

TEST(CandidateGenerator, DiscardsProposalsWithUnmetRequirements) {
  const GridGenerator generator("-ksp_type cg -pc_type hypre -pc_hypre_boomeramg_P_max 7");
  const Ranking ranking = rank_with_generator(generator, kGridContext);
  EXPECT_EQ(find_position(ranking, "lines:1"), ranking.size());
}

TEST(CostModel, EstimatesUntrainedConfigFromNearestWithPenalty) {
  const GridGenerator generator("-ksp_type cg -pc_type icc -pc_factor_levels 1 -pc_factor_fill 3");
  const Ranking ranking = rank_with_generator(generator, kGridContext);
  const std::size_t position = find_position(ranking, "lines:1");
  ASSERT_LT(position, ranking.size());
  EXPECT_THAT(ranking.get_options(position), HasSubstr("-pc_factor_shift_type nonzero"));
  const CostEstimate untrained = ranking.compute_coarse_estimate(position);
  const CostEstimate nearest = ranking.compute_coarse_estimate(find_position(ranking, "cg-icc1"));
  EXPECT_EQ(untrained.seconds, nearest.seconds);
  EXPECT_NEAR(untrained.risk_adjusted_seconds / nearest.risk_adjusted_seconds, 10, 1e-9);
}

TEST(CostModel, RanksTrainedConfigOnlyIfItsGeneratorProposesIt) {
  model::Model model = Advisor::get_shipped().get_model();
  std::vector<config::CatalogueEntry> catalogue = config::get_built_in_catalogue();
  config::CatalogueEntry& entry = catalogue[config::find_catalogue_index("cg-icc1")];
  entry.id = "lines:1";
  model.catalogue = config::format_catalogue(catalogue);
  const GridGenerator generator(entry.options);
  EXPECT_LT(find_position(rank_with_generator(generator, kGridContext, model), "lines:1"), 10);
  const Ranking without_grid = rank_with_generator(generator, {}, model);
  EXPECT_EQ(find_position(without_grid, "lines:1"), without_grid.size());
}

TEST(Explanation, DescribesMatrixChoiceAndRunnerUp) {
  const Ranking ranking = Advisor::get_shipped().recommend(test::make_grid_matrix(30, 30), {});
  EXPECT_THAT(ranking.get_reason(0),
              AllOf(HasSubstr("900 rows"), HasSubstr("symmetric with a positive diagonal"),
                    HasSubstr("M-matrix"), HasSubstr(ranking.get_config(0).id),
                    ContainsRegex("runner-up, [^[]*\\[" + ranking.get_config(1).id +
                                  "\\], would take [0-9.]+ ms")));
}

TEST(Explanation, StatesRunnerUpOfRankingWithOnePosition) {
  Request request;
  request.set_max_ranking_size(1);
  EXPECT_THAT(
      Advisor::get_shipped().recommend(test::make_grid_matrix(30, 30), request).get_reason(0),
      HasSubstr("runner-up"));
}

TEST(Explanation, ContainsNoInternalNamesOrUnknownValues) {
  for (const int side : {3, 30, 200}) {
    const Ranking ranking =
        Advisor::get_shipped().recommend(test::make_grid_matrix(side, side), {});
    for (std::size_t position = 0; position < ranking.size(); ++position)
      EXPECT_THAT(ranking.get_reason(position), Not(ContainsRegex("_|~|nan\\b|not timed")));
  }
}

// Returns the generated ids in ranked order.
std::vector<std::string> rank_generated_ids(const sparse::Matrix& matrix,
                                            const config::ProblemContext& context,
                                            bool allows_builders = true) {
  Request request;
  request.set_packages("hypre");
  request.set_packages(config::kPackages);
  request.allow_builders(allows_builders);
  const Ranking ranking = Advisor::get_shipped().recommend(matrix, request, nullptr, context);
  std::vector<std::string> ids;
  for (std::size_t position = 0; position < ranking.size(); ++position) {
    if (ranking.get_entry(position).is_generated()) ids.push_back(ranking.get_entry(position).id);
  }
  return ids;
}

TEST(BlockCandidatesTest, TheMassRatioSelectsTheSchurApproximation) {
  const sparse::Matrix matrix = test::make_continuum_matrix({.width = 100, .height = 100});
  for (const auto& [mass_ratio, id] : {std::pair{1e-9, "schur:amg+mass"},
                                       {0.02, "schur:amg+mass+laplacian"},
                                       {1.0, "schur:sor+laplacian"}}) {
    EXPECT_THAT(
        rank_generated_ids(matrix, {.constraint_row_count = 6400, .primal_mass_ratio = mass_ratio}),
        Contains(id));
  }
  EXPECT_THAT(rank_generated_ids(test::make_continuum_matrix({}), {.constraint_row_count = 256}),
              Not(Contains(StartsWith("schur:"))));
}

TEST(BlockCandidatesTest, ModesCoordinatesAndTheGradientAddCandidates) {
  const sparse::Matrix matrix =
      test::make_continuum_matrix({.width = 100, .height = 100, .has_pressure = false});
  const config::ProblemContext with_modes{.block_size = 2, .near_null_space_dimension = 3};
  EXPECT_THAT(rank_generated_ids(matrix, with_modes),
              IsSupersetOf({"modes:aggregation+cg", "modes:gamg+cg"}));
  EXPECT_THAT(rank_generated_ids(matrix, with_modes, false), ElementsAre("modes:gamg+cg"));
  EXPECT_THAT(rank_generated_ids(matrix, {.block_size = 2, .coordinate_dimension = 2}),
              AllOf(Contains("modes:aggregation+cg"), Not(Contains("modes:gamg+cg"))));
  EXPECT_THAT(rank_generated_ids(matrix, {.block_size = 2, .near_null_space_dimension = 2}),
              Not(Contains(StartsWith("modes:"))));
  EXPECT_THAT(rank_generated_ids(matrix, {.has_discrete_gradient = true}),
              Contains("edges:ams+cg"));
}

}  // namespace
}  // namespace solver_advisor::advise

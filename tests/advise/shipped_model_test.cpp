#include <cmath>
#include <ranges>

#include "advise/advisor.hpp"
#include "advise/model_inputs.hpp"
#include "config/grid_generator.hpp"
#include "features/extract.hpp"
#include "grid_problems.hpp"
#include "io/files.hpp"
#include "io/system_file.hpp"
#include "support/support.hpp"
#include "train/comparison.hpp"
#include "train/scoring.hpp"
#include "train/setup_fraction_training.hpp"
#include "train/training.hpp"

namespace solver_advisor::advise {
namespace {

using features::Feature;
using ::testing::HasSubstr;

Request make_request_with_packages() {
  Request request;
  request.set_packages(config::kPackages);
  return request;
}

Ranking rank_candidates(const sparse::Matrix& matrix,
                        const Request& request = make_request_with_packages()) {
  return Advisor::get_shipped().recommend(matrix, request);
}

config::SolverClass get_solver_class(const Ranking& ranking, std::size_t position) {
  return config::get_built_in_catalogue()[ranking.get_catalogue_index(position)].solver_class;
}

TEST(ShippedModel, MatchesAndFitsTheCommittedTables) {
  // The weights are not compared, because they depend on the processor and the xgboost version.
  const dataset::Dataset dataset = dataset::read_dataset({SOLVER_ADVISOR_TABLES});
  const auto catalogue_systems = dataset::remove_formula_candidates(dataset).systems;
  const model::Model& shipped = Advisor::get_shipped().get_model();
  EXPECT_EQ(shipped.provenance, train::format_provenance(dataset, 1));
  EXPECT_EQ(shipped.catalogue, config::format_catalogue(config::get_built_in_catalogue()));
  EXPECT_EQ(shipped.inputs.features,
            fit_inputs(catalogue_systems | std::views::transform(&dataset::System::features) |
                       std::ranges::to<std::vector>())
                .features);
  EXPECT_EQ(shipped.numeric_setup_fractions,
            train::fit_numeric_setup_fractions(catalogue_systems,
                                               Advisor::get_shipped().get_loaded_model(), nullptr));
  const train::Score score =
      train::score_selections(dataset, {train::select_with_model(Advisor::get_shipped(), dataset)})
          .scores.front();
  EXPECT_LT(score.geometric_mean_slowdown, 1.15);
  EXPECT_LT(score.failure_rate, 0.002);
}

TEST(ShippedModel, PrefersMultigridToDirectSolversOnlyOnLargeGrids) {
  const auto ranks_direct_above_multigrid = [&](const sparse::Matrix& matrix) {
    const Ranking ranking = rank_candidates(matrix);
    std::size_t position = 0;
    while (get_solver_class(ranking, position) == config::SolverClass::iterative) ++position;
    return get_solver_class(ranking, position) == config::SolverClass::direct;
  };
  EXPECT_TRUE(ranks_direct_above_multigrid(test::make_grid_matrix(30, 30)));
  EXPECT_FALSE(ranks_direct_above_multigrid(test::make_grid_matrix(700, 650)));
}

TEST(ShippedModel, RecommendsOnlyMethodsThatTestTheUnpreconditionedResidual) {
  const Ranking ranking = rank_candidates(test::make_grid_matrix(9, 9));
  for (std::size_t position = 0; position < ranking.size(); ++position) {
    EXPECT_THAT(ranking.get_options(position),
                ::testing::ContainsRegex(
                    "unpreconditioned|pc_side right|ksp_type (fgmres|gcr)|pc_type none"));
  }
}

TEST(ShippedModel, IsInvariantUnderScalingOfTheMatrix) {
  for (const std::string& kind : bench::get_grid_problem_kinds()) {
    const sparse::Matrix matrix = bench::make_grid_problem(kind, 2, 3e4, 5).matrix;
    for (const double factor : {3.7e-120, 1e9 / 7}) {
      std::vector<sparse::Triplet> scaled;
      sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
        scaled.push_back({static_cast<int>(row), static_cast<int>(column), factor * value});
      });
      EXPECT_EQ(rank_candidates(
                    sparse::assemble_matrix(matrix.get_row_count(), matrix.get_row_count(), scaled))
                    .get_config(0)
                    .id,
                rank_candidates(matrix).get_config(0).id)
          << kind;
    }
  }
}

TEST(ShippedModel, RunsLaterFeatureStagesOnlyOnExpensiveSystems) {
  EXPECT_TRUE(std::isnan(
      rank_candidates(test::make_grid_matrix(2000, 1)).get_features()[Feature::trial_growth]));
  const sparse::Matrix indefinite_matrix = bench::make_grid_problem("helmholtz", 3, 3e5, 5).matrix;
  EXPECT_FALSE(
      std::isnan(rank_candidates(indefinite_matrix).get_features()[Feature::patch_growth]));
}

TEST(ShippedModel, NegativeRitzValuesExcludeTheGridOnlyForASymmetricMatrix) {
  for (const double convection : {0.0, 0.5}) {
    features::Features features = features::extract_features(
        test::make_grid_matrix(60, 60, convection), features::Stage::trial);
    features[Feature::patch_least_ritz] = -0.1;
    const config::ProblemContext context{.grid_shape = {60, 60, 1}};
    config::GeneratorOutput output;
    config::GridGenerator().generate_candidates({features, context, {}}, output);
    EXPECT_EQ(output.configs.empty(), convection == 0);
  }
}

TEST(ReleasedFormats, LoadsModelsWithoutLoss) {
  for (const char* name : {"/format-1.model", "/format-2.model", "/format-3.model",
                           "/format-4.model", "/format-5.model", "/format-6.model"}) {
    const std::string bytes = io::read_file(SOLVER_ADVISOR_FIXTURES + std::string(name));
    EXPECT_TRUE(model::serialise_model(model::parse_model(bytes)) == bytes) << name;
  }
  // These are the results of version 0.2.0.
  const Advisor advisor = Advisor::load(SOLVER_ADVISOR_FIXTURES "/format-1.model");
  Request request = make_request_with_packages();
  const Ranking ranking = advisor.recommend(test::make_grid_matrix(30, 30), request);
  EXPECT_EQ(ranking.get_config(0).id, "cg-icc1-rcm");
  EXPECT_NEAR(ranking.get_estimate(0).seconds, 0.00038522, 1e-8);
  request.set_right_hand_side_count(2);
  EXPECT_THAT(test::get_error_message(
                  [&] { return advisor.recommend(test::make_grid_matrix(30, 30), request); }),
              HasSubstr("Train it again"));
}

TEST(ReleasedFormats, LoadsCapturedSystemWithoutLoss) {
  const char* const path = SOLVER_ADVISOR_FIXTURES "/format-1.petsc";
  const sparse::LinearSystem system = io::read_system(path);
  EXPECT_EQ(system.attachments.block_size, 4);
  EXPECT_TRUE(io::to_petsc_binary(system) == io::read_file(path));
}

TEST(ReleasedFormats, TrainsOnTableWithoutNewerFeatures) {
  const dataset::Dataset dataset = dataset::read_dataset({SOLVER_ADVISOR_FIXTURES "/format-1.csv"});
  EXPECT_EQ(dataset.catalogue.size(), config::get_built_in_catalogue().size());
  ASSERT_EQ(dataset.systems.size(), 4);
  EXPECT_TRUE(std::isnan(dataset.systems[0].features[Feature::patch_depth]));
  const Advisor advisor(train::train_model(dataset, 1));
  const Ranking held_out_ranking =
      advisor.recommend(test::make_grid_matrix(200, 200), make_request_with_packages());
  EXPECT_GT(held_out_ranking.get_estimate(0).seconds, 0);
  EXPECT_TRUE(std::isnan(held_out_ranking.get_features()[Feature::patch_depth]));
  for (const dataset::System& system : dataset.systems)
    EXPECT_LT(
        system.compute_slowdown(advisor.recommend(system.features, make_request_with_packages())
                                    .get_catalogue_index(0)),
        1.5);
}

}  // namespace
}  // namespace solver_advisor::advise

#include "train/evaluation.hpp"

#include <map>
#include <ranges>

#include "config/petsc_options.hpp"
#include "train/comparison.hpp"
#include "train/selectors.hpp"
#include "train/synthetic_dataset.hpp"
#include "train/training.hpp"

namespace solver_advisor::train {
namespace {

using features::Feature;
using test::make_synthetic_dataset;

TEST(Evaluation, KeepsEachFamilyInOneFold) {
  const dataset::Dataset dataset = make_synthetic_dataset();
  const std::vector<int> folds = assign_folds(dataset.systems, {.fold_count = 3});
  std::map<std::string, int> fold_by_family;
  for (const auto& [system, fold] : std::views::zip(dataset.systems, folds))
    EXPECT_EQ(fold_by_family.emplace(system.family, fold).first->second, fold);
  EXPECT_THAT(folds, ::testing::IsSupersetOf({0, 1, 2}));
}

TEST(Evaluation, DoesNotTrainOnHeldOutFamily) {
  // Each candidate fails on one family, so a model trained on the other family selects it there.
  dataset::Dataset dataset = make_synthetic_dataset();
  for (dataset::System& system : dataset.systems) {
    const bool is_small = system.features[Feature::rows] < 1000;
    const std::size_t failed_index = config::find_catalogue_index(is_small ? "cg-jacobi" : "lu-nd");
    system.family = is_small ? "small" : "large";
    system.seconds[failed_index] = base::kInfinity;
    system.attempts[failed_index] = {.has_failed = true};
  }
  const Score score = cross_validate_by_family(dataset, {.fold_count = 2}).at(0).scores.at(0);
  EXPECT_EQ(score.selector_name, "default advice");
  EXPECT_GT(score.mean_error, 2);
}

TEST(Evaluation, ReportsLowErrorForSimilarFamilies) {
  const GroupScores group =
      cross_validate_by_family(make_synthetic_dataset(), {.fold_count = 2}).at(0);
  EXPECT_LT(group.scores.at(0).mean_error, 0.05);
}

TEST(Evaluation, ExtrapolatesFromSystemsBelowNonzeroLimit) {
  dataset::Dataset dataset = make_synthetic_dataset();
  for (dataset::System& system : dataset.systems)
    system.features[Feature::nonzeros] = system.features[Feature::rows];
  const GroupScores large_group =
      cross_validate_by_family(dataset, {.fold_count = 2, .training_nonzero_limit = 500}).at(0);
  EXPECT_EQ(large_group.system_count, 18);
  // LU is the fastest on every training system, but its cost grows faster than that of CG.
  EXPECT_LT(large_group.scores.at(0).mean_error, 0.01);
}

// Proposes a builder's configuration for a grid.
class GridGenerator final : public config::CandidateGenerator {
 public:
  static config::SolverConfig make_config() {
    config::SolverConfig config = config::parse_petsc_options("-ksp_type cg -pc_type advisor_test");
    config.id = "test:1";
    return config;
  }

  void generate_candidates(const config::GeneratorInput& input,
                           config::GeneratorOutput& output) const override {
    if (input.context.grid_shape[0] > 0) output.configs.push_back(make_config());
  }
};

TEST(Evaluation, SelectsATrainedGeneratedConfigurationOnlyWithItsContext) {
  dataset::Dataset dataset = make_synthetic_dataset();
  dataset.systems.resize(12);
  const std::size_t generated_index = dataset.catalogue.size();
  dataset.catalogue.push_back(
      config::make_custom_entry("test:1", config::to_petsc_options(GridGenerator::make_config())));
  for (dataset::System& system : dataset.systems) {
    system.seconds.push_back(2e-7);
    system.attempts.push_back({.costs = {{{1e-7}, {1e-7}, {1}, {1e3}}}});
    system.update_oracle_index();
  }
  dataset.systems[0].context.grid_shape = {10, 10, 1};
  const GridGenerator generator;
  const std::array<const config::CandidateGenerator*, 2> generators{
      config::get_built_in_generators().front(), &generator};
  const advise::Advisor advisor(train_model(dataset, 1), generators);
  const Selections selections = select_with_model(advisor, dataset, "model");
  EXPECT_EQ(selections.candidate_indices[0], generated_index);
  EXPECT_NE(selections.candidate_indices[1], generated_index);
  EXPECT_EQ(
      run_selectors(advisor, dataset.systems[0], dataset.catalogue, make_request(dataset), false)
          .get_default_advice_index(),
      generated_index);
}

TEST(Evaluation, RejectsNonzeroLimitThatExcludesAllSystems) {
  EXPECT_THAT(test::get_error_message([] {
                return cross_validate_by_family(make_synthetic_dataset(),
                                                {.training_nonzero_limit = 50});
              }),
              ::testing::HasSubstr("no system below 50"));
}

}  // namespace
}  // namespace solver_advisor::train

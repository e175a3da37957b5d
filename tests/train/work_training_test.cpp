#include "train/work_training.hpp"

#include "advise/family_work.hpp"
#include "config/built_in_generators.hpp"
#include "config/petsc_options.hpp"
#include "train/adaptation.hpp"
#include "train/comparison.hpp"
#include "train/synthetic_dataset.hpp"
#include "train/training.hpp"

namespace solver_advisor::train {
namespace {

constexpr config::ProblemContext kGridContext{.grid_shape = {100, 100, 1}};

// In the dataset, grid:cg has the costs of its formulas, except for the iteration count.
class WorkTraining : public ::testing::Test {
 protected:
  void add_grid_timings(dataset::CensoredValue iteration_factor, bool has_failed = false) {
    const config::SolverConfig config =
        config::run_generators({features, kGridContext, {}}, config::get_built_in_generators())
            .configs.at(0);
    formula = advise::estimate_work(config, features, kGridContext).value();
    dataset.catalogue.push_back(
        config::make_custom_entry(config.id, config::to_petsc_options(config)));
    for (int index = 0; index < 60; ++index) {
      dataset::System system = test::make_synthetic_system(1e4, base::format("f{}", index % 20));
      system.context = kGridContext;
      const double unit = advise::estimate_spmv_seconds(system.spmv_cost_parameters, features);
      const double iteration_count = iteration_factor.value * formula.iteration_count;
      const double setup_seconds = unit * formula.setup_spmv_count;
      const double iteration_seconds = unit * formula.iteration_spmv_count;
      system.seconds.push_back(has_failed || iteration_factor.is_lower_bound
                                   ? base::kInfinity
                                   : setup_seconds + iteration_count * iteration_seconds);
      system.attempts.push_back(
          {.costs = {{{setup_seconds},
                      {iteration_seconds},
                      {iteration_count, iteration_factor.is_lower_bound},
                      {formula.memory_ratio * advise::estimate_matrix_bytes(features)}}},
           .has_failed = has_failed});
      system.update_oracle_index();
      dataset.systems.push_back(std::move(system));
    }
  }

  [[nodiscard]] advise::CostEstimate estimate_cost(const model::Model& model,
                                                   std::string_view id) const {
    const advise::Ranking ranking =
        advise::Advisor(model).recommend(features, make_request(dataset), {}, kGridContext);
    std::size_t position = 0;
    while (position + 1 < ranking.size() && ranking.get_config(position).id != id) ++position;
    EXPECT_EQ(ranking.get_config(position).id, id);
    return ranking.get_estimate(position);
  }

  features::Features features = test::make_synthetic_system(1e4).features;
  dataset::Dataset dataset;
  advise::WorkEstimate formula{};
};

TEST_F(WorkTraining, CorrectsTheFormulaAndNarrowsItsIntervals) {
  add_grid_timings({3});
  const model::Model model = model::parse_model(model::serialise_model(train_model(dataset, 1)));
  EXPECT_EQ(model.mean_slowdowns.size(), config::get_built_in_catalogue().size());
  const advise::CostEstimate estimate = estimate_cost(model, "grid:cg");
  EXPECT_NEAR(estimate.iteration_count / formula.iteration_count, 3, 0.2);
  EXPECT_LT(estimate.high_seconds / estimate.seconds, 1.3);
  EXPECT_LT(estimate.high_memory_bytes / estimate.memory_bytes, 1.3);
}

TEST_F(WorkTraining, TransfersToAnUntimedConfigurationWithTheSamePreconditioner) {
  add_grid_timings({3});
  EXPECT_GT(
      estimate_cost(train_model(dataset, 1), "grid:fbcgs").iteration_count,
      1.4 * estimate_cost(train_model(dataset::remove_formula_candidates(dataset), 1), "grid:fbcgs")
                .iteration_count);
}

TEST_F(WorkTraining, NeverLowersAnEstimateToALowerBound) {
  add_grid_timings({0.2, true});
  EXPECT_GE(estimate_cost(train_model(dataset, 1), "grid:cg").iteration_count,
            0.99 * formula.iteration_count);
}

TEST_F(WorkTraining, RaisesTheRiskOfAFailingConfiguration) {
  add_grid_timings({1}, true);
  EXPECT_GT(estimate_cost(train_model(dataset, 1), "grid:cg").risk, 0.4);
}

TEST_F(WorkTraining, KeepsTheShippedCorrectionsWithoutTimings) {
  const model::WorkCorrections& shipped =
      advise::Advisor::get_shipped().get_model().work_corrections;
  dataset.systems.push_back(test::make_synthetic_system(1e4));
  ASSERT_FALSE(shipped.weights.empty());
  EXPECT_EQ(adapt_model(dataset, 1).work_corrections.weights, shipped.weights);
}

TEST_F(WorkTraining, RejectsTablesInWhichNoCatalogueCandidateConverged) {
  add_grid_timings({1});
  for (dataset::System& system : dataset.systems)
    std::fill(system.seconds.begin(), system.seconds.end() - 1, base::kInfinity);
  EXPECT_THAT(test::get_error_message([&] { return train_model(dataset, 1); }),
              ::testing::HasSubstr("only generated configurations converged"));
}

}  // namespace
}  // namespace solver_advisor::train

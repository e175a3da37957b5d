#include "train/adaptation.hpp"

#include "advise/advisor.hpp"
#include "dataset/synthetic_tables.hpp"

namespace solver_advisor::train {
namespace {

using test::make_grid_matrix;

// Adapts the shipped model to five convection-diffusion grids, on which the custom candidate is
// twice as fast as three built-in ones.
const advise::Advisor& get_adapted_advisor() {
  static const advise::Advisor advisor(model::parse_model(model::serialise_model(adapt_model(
      dataset::make_dataset(test::make_grid_tables(
          {14, 18, 22, 26, 30},
          {{"custom", 1e-4}, {"lu-nd", 2e-4}, {"bcgs-ilu0", 2e-4}, {"bcgs-ilu1", 2e-4}}, 0.9)),
      1))));
  return advisor;
}

std::vector<std::string> list_ids(const advise::Ranking& ranking) {
  std::vector<std::string> ids(ranking.size());
  for (std::size_t position = 0; position < ids.size(); ++position)
    ids[position] = ranking.get_entry(position).id;
  return ids;
}

TEST(Adaptation, RanksCustomCandidateFirstAndKeepsUntimedFallbacks) {
  const advise::Ranking ranking =
      get_adapted_advisor().recommend(make_grid_matrix(40, 40, 0.8), {});
  EXPECT_EQ(ranking.get_options(0), "-ksp_type bcgs -ksp_norm_type unpreconditioned -pc_type sor");
  EXPECT_THAT(list_ids(ranking), ::testing::Contains("gmres-lu-shift"));
}

TEST(Adaptation, EstimatesTimeOfTrainingMatrix) {
  EXPECT_NEAR(
      get_adapted_advisor().recommend(make_grid_matrix(22, 22, 0.9), {}).get_estimate(0).seconds,
      22e-4, 8e-4);
}

TEST(Adaptation, DelegatesUncoveredSystemsToShippedModel) {
  advise::Request parallel_request;
  parallel_request.set_rank_count(4);
  for (const auto& [matrix, request] : {std::pair(make_grid_matrix(900, 1), advise::Request()),
                                        {make_grid_matrix(300, 300, 0.9), advise::Request()},
                                        {make_grid_matrix(22, 22, 0.9), parallel_request}}) {
    EXPECT_EQ(list_ids(get_adapted_advisor().recommend(matrix, request)),
              list_ids(advise::Advisor::get_shipped().recommend(matrix, request)));
  }
}

TEST(Adaptation, DelegatesTheRunsThatItDoesNotSpeedUp) {
  // Every built-in candidate takes as long as the shipped model's choice.
  std::vector<std::pair<std::string, double>> candidates{{"custom", 1e-4}};
  for (const config::CatalogueEntry& entry : config::get_built_in_catalogue())
    candidates.emplace_back(entry.id, 1e-4);
  dataset::Tables tables = test::make_grid_tables({20, 22, 44, 46}, candidates, 0.9);
  for (dataset::Measurement& row : tables.rows) {
    const bool is_small = row.seconds < 30e-4;
    row.matrix = base::format("system_000000000{}_{:06.0f}", is_small ? 1 : 2, 1e4 * row.seconds);
    if (row.candidate != "custom" || is_small) continue;
    for (double* seconds : {&row.seconds, &row.setup_seconds, &row.iteration_seconds})
      *seconds /= 4;
  }
  const advise::Advisor advisor(adapt_model(dataset::make_dataset(tables), 1));
  EXPECT_EQ(advisor.recommend(make_grid_matrix(45, 45, 0.9), {}).get_options(0),
            "-ksp_type bcgs -ksp_norm_type unpreconditioned -pc_type sor");
  const sparse::Matrix small_matrix = make_grid_matrix(21, 21, 0.9);
  EXPECT_EQ(list_ids(advisor.recommend(small_matrix, {})),
            list_ids(advise::Advisor::get_shipped().recommend(small_matrix, {})));
}

}  // namespace
}  // namespace solver_advisor::train

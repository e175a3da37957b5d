#include "train/training.hpp"

#include <type_traits>

#include "advise/advisor.hpp"
#include "advise/paper_method.hpp"
#include "train/synthetic_dataset.hpp"

namespace solver_advisor::train {
namespace {

using advise::Request;
using test::get_error_message;
using test::make_synthetic_dataset;
using ::testing::HasSubstr;

const advise::Advisor& get_trained_advisor() {
  static const advise::Advisor advisor(
      model::parse_model(model::serialise_model(train_model(make_synthetic_dataset(), 1))));
  return advisor;
}

advise::Ranking rank_candidates(double row_count, Request request = {},
                                const advise::Advisor& advisor = get_trained_advisor()) {
  request.set_spmv_costs(spmv::get_shipped_cost_parameters());
  return advisor.recommend(test::make_synthetic_system(row_count).features, request);
}

std::string get_top_id(double row_count, const Request& request = {}) {
  return rank_candidates(row_count, request).get_entry(0).id;
}

template <class Value>
Request make_request_with(void (Request::*setter)(Value), std::type_identity_t<Value> value) {
  Request request;
  (request.*setter)(value);
  return request;
}

TEST(TrainedModel, SelectsFastestCandidateWithEveryMethod) {
  for (const char* method : {"default", "paper", "paper-advanced"}) {
    const Request request = make_request_with(&Request::set_method, method);
    EXPECT_EQ(get_top_id(200, request), "lu-nd") << method;
    EXPECT_EQ(get_top_id(6000, request), "cg-jacobi") << method;
  }
}

TEST(TrainedModel, SelectsOnlyInformativeFeaturesForPaperMethod) {
  const auto& spaces = get_trained_advisor().get_model().spaces;
  EXPECT_THAT(spaces[0].features, ::testing::ElementsAre("rows"));
  EXPECT_TRUE(
      spaces[advise::FeatureSet{.has_domain = true}.get_index()].fastest_candidates.empty());
}

TEST(TrainedModel, RejectsRequestThatNoTimedCandidateSatisfies) {
  EXPECT_THAT(get_error_message([] {
                return get_trained_advisor().recommend(test::to_sparse({{0, 1}, {2, 0}}), {});
              }),
              HasSubstr("no candidate"));
  EXPECT_THAT(get_error_message([] {
                return get_top_id(500, make_request_with(&Request::set_memory_limit, 1e3));
              }),
              HasSubstr("may need"));
}

TEST(TrainedModel, EstimatesAnalyticCosts) {
  const advise::Ranking ranking = rank_candidates(4000);
  ASSERT_EQ(ranking.size(), 2);
  const advise::CostEstimate& cg_estimate = ranking.get_estimate(0);
  EXPECT_NEAR(cg_estimate.seconds, 4e-3, 0.4e-3);
  EXPECT_NEAR(cg_estimate.iteration_count, 99, 10);
  EXPECT_NEAR(cg_estimate.memory_bytes, 4e5, 0.5e5);
  EXPECT_LT(cg_estimate.low_seconds, 4e-3);
  EXPECT_GT(cg_estimate.high_seconds, 4e-3);
  EXPECT_LT(cg_estimate.high_seconds / cg_estimate.low_seconds, 2);
  EXPECT_NEAR(ranking.get_estimate(1).setup_seconds, 16e-3, 2e-3);
}

TEST(TrainedModel, ScalesEstimateWithSpmvCost) {
  Request request;
  request.set_spmv_costs(spmv::get_shipped_cost_parameters().scale_times(3));
  const advise::Ranking ranking =
      get_trained_advisor().recommend(test::make_synthetic_system(4000).features, request);
  EXPECT_NEAR(ranking.get_estimate(0).seconds, 3 * rank_candidates(4000).get_estimate(0).seconds,
              1e-9);
}

TEST(TrainedModel, TreatsTimeoutAsLowerBound) {
  // Every second large factorisation is stopped after a tenth of its setup time.
  dataset::Dataset dataset = make_synthetic_dataset();
  const std::size_t lu_index = config::find_catalogue_index("lu-nd");
  for (std::size_t index = 70; index < dataset.systems.size(); index += 2) {
    dataset::CensoredValue& setup = dataset.systems[index].attempts[lu_index].costs[model::kSetup];
    setup = {setup.value / 10, true};
    dataset.systems[index].seconds[lu_index] = base::kInfinity;
  }
  const advise::Advisor advisor(train_model(dataset, 1));
  EXPECT_NEAR(rank_candidates(4000, {}, advisor).get_estimate(1).setup_seconds, 16e-3, 3e-3);
}

TEST(TrainedModel, RespondsToEachSolveParameter) {
  EXPECT_EQ(get_top_id(3000), "cg-jacobi");
  EXPECT_EQ(get_top_id(3000, make_request_with(&Request::set_right_hand_side_count, 20)), "lu-nd");
  EXPECT_EQ(get_top_id(3000, make_request_with(&Request::set_structure, "indefinite")), "lu-nd");
  EXPECT_EQ(get_top_id(500), "lu-nd");
  EXPECT_EQ(get_top_id(500, make_request_with(&Request::set_tolerance, 0.1)), "cg-jacobi");
  EXPECT_EQ(get_top_id(500, make_request_with(&Request::set_memory_limit, 1e6)), "cg-jacobi");
  EXPECT_EQ(get_top_id(500, make_request_with(&Request::set_rank_count, 2)), "cg-jacobi");
  EXPECT_EQ(get_top_id(500, make_request_with(&Request::set_iterative_only, true)), "cg-jacobi");
}

TEST(TrainedModel, ExplainsDecisiveFeatureAndNearestMatrices) {
  EXPECT_THAT(rank_candidates(10'000).get_reason(0),
              ::testing::AllOf(
                  HasSubstr("Against lu-nd, the model gives most weight to the size (10000 rows)"),
                  HasSubstr("it was as fast as the best solver")));
  EXPECT_THAT(rank_candidates(100).get_reason(1), HasSubstr("over 10 times as long"));
}

TEST(TrainedModel, FlagsUnfamiliarMatrix) {
  EXPECT_FALSE(rank_candidates(3000).is_unfamiliar());
  const advise::Ranking ranking =
      get_trained_advisor().recommend(test::make_grid_matrix(300, 1, 50), {});
  EXPECT_TRUE(ranking.is_unfamiliar());
  EXPECT_THAT(ranking.get_reason(0), HasSubstr("unlike all"));
}

TEST(TrainedModel, IsReproducibleFromSeed) {
  // EXPECT_EQ would print both models on failure.
  EXPECT_TRUE(model::serialise_model(train_model(make_synthetic_dataset(), 1)) ==
              model::serialise_model(get_trained_advisor().get_model()));
}

TEST(TrainedModel, HasDifferentWeightsForDifferentSeed) {
  // The provenance contains the seed, so comparing serialised models would prove nothing.
  EXPECT_TRUE(train_model(make_synthetic_dataset(), 2).network.members[0].first_weights !=
              get_trained_advisor().get_model().network.members[0].first_weights);
}

}  // namespace
}  // namespace solver_advisor::train

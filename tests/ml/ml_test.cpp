#include <cmath>

#include "ml/adam.hpp"
#include "ml/boosting.hpp"
#include "ml/folds.hpp"
#include "ml/mlp.hpp"
#include "ml/neighbours.hpp"
#include "ml/nnls.hpp"
#include "ml/skip_gram.hpp"
#include "support/support.hpp"

namespace solver_advisor::ml {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using ::testing::ElementsAre;

MatrixXd make_random_matrix(Index row_count, Index column_count, base::Random& random) {
  MatrixXd matrix(row_count, column_count);
  for (double& entry : matrix.reshaped()) entry = random.draw_uniform(-1, 1);
  return matrix;
}

TEST(Nnls, SolvesIdentitySystemWithL1Bound) {
  const VectorXd b{{3, 2, -1}};
  const auto solve_with_bound = [&](double bound) {
    return solve_nnls(MatrixXd::Identity(3, 3), b, VectorXd::Zero(3),
                      {.l1_bound = bound, .tolerance = 1e-12})
        .x;
  };
  EXPECT_TRUE(solve_with_bound(10).isApprox(VectorXd{{3, 2, 0}}, 1e-9));
  EXPECT_TRUE(solve_with_bound(3).isApprox(VectorXd{{2, 1, 0}}, 1e-9));
  EXPECT_TRUE(solve_with_bound(0.5).isApprox(VectorXd{{0.5, 0, 0}}, 1e-9));
}

TEST(Nnls, SatisfiesKktConditions) {
  base::Random random(3);
  int active_bound_count = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const MatrixXd a = make_random_matrix(8, trial % 2 == 0 ? 5 : 30, random);
    const VectorXd b = make_random_matrix(8, 1, random);
    const NnlsOptions options{
        .l1_bound = trial % 4 < 2 ? 0.3 : 50, .tolerance = 1e-10, .max_iterations = 200'000};
    const NnlsSummary summary = solve_nnls(a, b, VectorXd::Zero(a.cols()), options);
    ASSERT_TRUE(summary.converged);
    const VectorXd gradient = a.transpose().lazyProduct(a.lazyProduct(summary.x) - b);
    const double multiplier = std::max(0.0, -gradient.minCoeff());
    EXPECT_GE(summary.x.minCoeff(), 0);
    EXPECT_LE(summary.x.sum(), options.l1_bound + 1e-12);
    EXPECT_NEAR(multiplier * (options.l1_bound - summary.x.sum()), 0, 1e-6);
    EXPECT_NEAR((summary.x.array() * (gradient.array() + multiplier)).abs().maxCoeff(), 0, 1e-6);
    active_bound_count += multiplier > 1e-3 ? 1 : 0;
  }
  EXPECT_GT(active_bound_count, 5);
  EXPECT_LT(active_bound_count, 35);
}

TEST(SkipGram, GradientMatchesFiniteDifferences) {
  base::Random random(4);
  Embedding initial{make_random_matrix(4, 2, random), make_random_matrix(4, 4, random)};
  const WordAndContext pair{1, 2};
  const std::vector<Index> negatives{0, 3, 0};
  constexpr double kStep = 1e-6;
  Embedding updated = initial;
  apply_skip_gram_gradient(updated, pair, negatives, kStep);
  for (MatrixXd Embedding::* weights : {&Embedding::words, &Embedding::contexts}) {
    for (Index i = 0; i < (initial.*weights).size(); ++i) {
      const auto evaluate_objective = [&](double shift) {
        Embedding shifted = initial;
        (shifted.*weights)(i) += shift;
        return compute_skip_gram_objective(shifted, pair, negatives);
      };
      EXPECT_NEAR(((updated.*weights)(i) - (initial.*weights)(i)) / kStep,
                  (evaluate_objective(kStep) - evaluate_objective(-kStep)) / (2 * kStep), 1e-5);
    }
  }
}

// Words that are congruent modulo 3 have the same two contexts.
std::vector<WordAndContext> make_clustered_pairs() {
  std::vector<WordAndContext> pairs;
  for (Index word = 0; word < 12; ++word) {
    pairs.push_back({word, word % 3});
    pairs.push_back({word, 3 + word % 3});
  }
  return pairs;
}

TEST(SkipGram, WordsWithSameContextsAreNearestNeighbours) {
  const Embedding embedding = train_skip_gram(make_clustered_pairs(), 12, 6);
  EXPECT_EQ(embedding.words.rows(), 20);
  EXPECT_THAT(find_nearest_columns(embedding.words, embedding.words.col(1), 4),
              ::testing::UnorderedElementsAre(1, 4, 7, 10));
}

TEST(SkipGram, SeedDeterminesEmbedding) {
  const std::vector<WordAndContext> pairs = make_clustered_pairs();
  const Embedding embedding = train_skip_gram(pairs, 12, 6);
  EXPECT_EQ(embedding.words, train_skip_gram(pairs, 12, 6).words);
  EXPECT_NE(embedding.words, train_skip_gram(pairs, 12, 6, {.seed = 2}).words);
}

TEST(Neighbours, SortsColumnsByDistance) {
  const MatrixXd points{{0, 3, 1, -2}, {0, 4, 0, 0}};
  EXPECT_THAT(find_nearest_columns(points, VectorXd{{0.9, 0}}, 3), ElementsAre(2, 0, 3));
  EXPECT_THAT(find_nearest_columns(points, VectorXd{{3, 3}}, 9), ElementsAre(1, 2, 0, 3));
}

TEST(Neighbours, BreaksVoteTiesByFirstOccurrence) {
  EXPECT_THAT(rank_by_vote({7, 4, 9, 9, 4}), ElementsAre(4, 9, 7));
}

// The label is 100, plus 5 if input 1 exceeds 4, plus 1 if input 3 exceeds 4.
Examples make_step_function_examples(float outlier) {
  base::Random random(5);
  Examples examples{.input_count = 4};
  for (int example = 0; example < 600; ++example) {
    for (int input = 0; input < 4; ++input)
      examples.inputs.push_back(static_cast<float>(random.draw_index(10)));
    const auto* row = &examples.inputs[examples.inputs.size() - 4];
    examples.labels.push_back(100.0F + (row[1] > 4 ? 5.0F : 0.0F) + (row[3] > 4 ? 1.0F : 0.0F) +
                              (example % 50 == 0 ? outlier : 0.0F));
  }
  return examples;
}

TEST(Boosting, FitsStepFunctionWithExpectedImportances) {
  const BoostingSummary summary = train_boosted_trees(make_step_function_examples(0), {.depth = 3});
  const std::vector<float> predictions =
      summary.forest.predict_rows(std::vector<float>{0, 0, 0, 0, 9, 9, 9, 0, 0, 5, 0, 5}, 4);
  EXPECT_THAT(predictions,
              ::testing::Pointwise(::testing::FloatNear(0.05F), {100.0F, 105.0F, 106.0F}));
  // The variances of the two step functions have the ratio 25 : 1.
  EXPECT_THAT(summary.importances,
              ::testing::Pointwise(::testing::DoubleNear(0.01), {0.0, 25 / 26.0, 0.0, 1 / 26.0}));
}

TEST(Forest, IsInvalidIfSplitInputIsOutOfRange) {
  const Forest forest = train_boosted_trees(make_step_function_examples(0), {.depth = 3}).forest;
  EXPECT_TRUE(forest.is_valid(4));
  EXPECT_FALSE(forest.is_valid(3));
}

TEST(Boosting, HuberLossIsRobustToOutliers) {
  const auto compute_mean_error = [](Loss loss) {
    const Forest forest =
        train_boosted_trees(make_step_function_examples(200), {.loss = loss, .depth = 1}).forest;
    double sum = 0;
    const Examples test_examples = make_step_function_examples(0);
    const std::vector<float> predictions = forest.predict_rows(test_examples.inputs, 4);
    for (std::size_t i = 0; i < predictions.size(); ++i)
      sum += std::abs(predictions[i] - test_examples.labels[i]);
    return sum / static_cast<double>(predictions.size());
  };
  EXPECT_LT(compute_mean_error(Loss::huber), 0.3);
  EXPECT_GT(compute_mean_error(Loss::squared), 2);
}

TEST(Boosting, TreatsCensoredLabelAsLowerBound) {
  Examples examples{.input_count = 1};
  for (int example = 0; example < 400; ++example) {
    examples.inputs.push_back(static_cast<float>(example % 2));
    examples.is_censored.push_back(example % 8 < 6);
    examples.labels.push_back(examples.is_censored.back() ? -2 : static_cast<float>(example % 2));
  }
  const Forest forest = train_boosted_trees(examples, {.loss = Loss::censored, .depth = 1}).forest;
  EXPECT_THAT(forest.predict_rows(std::vector{0.0F, 1.0F}, 1),
              ElementsAre(::testing::FloatNear(0, 0.05F), ::testing::FloatNear(1, 0.05F)));
}

// With bias correction, a constant gradient gives steps of exactly the learning rate.
TEST(Adam, StepSizeEqualsLearningRateForConstantGradient) {
  Adam adam({0, 0});
  std::vector<float> parameters{1, 1};
  for (int step = 0; step < 3; ++step)
    adam.update_parameters(parameters, std::vector{5.0F, -0.5F}, 0.1);
  EXPECT_THAT(parameters, ::testing::Pointwise(::testing::FloatNear(1e-5F), {0.7F, 1.3F}));
}

TEST(Adam, AppliesDecoupledWeightDecayPerParameter) {
  Adam adam({0.5F, 0});
  std::vector<float> parameters{2, 2};
  adam.update_parameters(parameters, std::vector{0.0F, 0.0F}, 0.1);
  EXPECT_THAT(parameters, ::testing::Pointwise(::testing::FloatNear(1e-5F), {1.9F, 2.0F}));
}

TEST(Adam, UsesRawMomentsWithoutBiasCorrection) {
  Adam adam({0}, {.first_moment_smoothing = 0.1F,
                  .second_moment_smoothing = 0.25F,
                  .has_bias_correction = false});
  std::vector<float> parameters{1};
  adam.update_parameters(parameters, std::vector{4.0F}, 1);
  // The first moment is 0.4 and the second moment is 4.
  EXPECT_NEAR(parameters[0], 1 - 0.4 / 2, 1e-6);
}

TEST(Folds, AssignsEachFamilyToOneFold) {
  const std::vector<int> folds = assign_folds({"a", "b", "c", "a", "b", "c"}, 3, 1);
  EXPECT_THAT(std::vector(folds.begin(), folds.begin() + 3),
              ::testing::UnorderedElementsAre(0, 1, 2));
  EXPECT_THAT(std::vector(folds.begin() + 3, folds.end()),
              ElementsAre(folds[0], folds[1], folds[2]));
}

TEST(Folds, RejectsSingleFamily) {
  EXPECT_THAT(test::get_error_message([] { return assign_folds({"a", "a"}, 2, 1); }),
              ::testing::HasSubstr("at least two families"));
}

TEST(Mlp, FitsAndExtrapolatesPiecewiseLinearFunction) {
  std::vector<float> inputs(600);
  base::Random random(1);
  for (float& input : inputs) input = static_cast<float>(random.draw_uniform(-1, 1));
  const auto compute_loss_gradient = [&](std::size_t example, std::span<const float> outputs,
                                         std::span<float> gradients) {
    gradients[0] = outputs[0] - std::abs(inputs[2 * example]);
    gradients[1] = outputs[1] - inputs[2 * example + 1];
  };
  Mlp network = make_random_mlp(2, std::vector{0.0F, 0.0F}, random);
  train_mlp(network, inputs, compute_loss_gradient, {.step_count = 600, .input_noise = 0}, random);
  ASSERT_TRUE(network.is_valid(2, 2));
  const Mlp::Activations activations = network.compute_activations(std::vector{-0.5F, 0.25F});
  EXPECT_NEAR(network.compute_output(activations, 0), 0.5, 0.03);
  EXPECT_THAT(network.compute_input_gradients(activations, 0, 1),
              ElementsAre(::testing::FloatNear(-1, 0.15F), ::testing::FloatNear(-1, 0.15F)));
  EXPECT_NEAR(network.compute_output(network.compute_activations(std::vector{3.0F, 0.0F}), 0), 3,
              0.5);
}

}  // namespace
}  // namespace solver_advisor::ml

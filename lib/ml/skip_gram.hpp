#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>
#include <vector>

namespace solver_advisor::ml {

struct WordAndContext {
  Eigen::Index word;
  Eigen::Index context;
};

struct SkipGramOptions {
  Eigen::Index dimension_count = 20;
  int negative_count = 5;
  int epoch_count = 200;
  // The learning rate decays linearly from this value to zero.
  double learning_rate = 0.05;
  std::uint64_t seed = 1;
};

// The matrices have one column per word and per context, respectively.
struct Embedding {
  Eigen::MatrixXd words;
  Eigen::MatrixXd contexts;
};

// Evaluates equation 7 of Yeom et al. (2016) for one observed pair and its negative contexts.
[[nodiscard]] double compute_skip_gram_objective(const Embedding& embedding, WordAndContext pair,
                                                 std::span<const Eigen::Index> negatives);

// Adds `learning_rate` times the gradient of the objective to `embedding`.
void apply_skip_gram_gradient(Embedding& embedding, WordAndContext pair,
                              std::span<const Eigen::Index> negatives, double learning_rate);

// Trains skip-gram with negative sampling by stochastic gradient ascent. As in word2vec, the
// sampling probability of a negative is proportional to its frequency to the power 3/4.
[[nodiscard]] Embedding train_skip_gram(std::vector<WordAndContext> pairs, Eigen::Index word_count,
                                        Eigen::Index context_count,
                                        const SkipGramOptions& options = {});

}  // namespace solver_advisor::ml

#include "ml/skip_gram.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "ml/sigmoid.hpp"

namespace solver_advisor::ml {
namespace {

using Eigen::Index;

class NegativeSampler {
 public:
  NegativeSampler(const std::vector<WordAndContext>& pairs, Index context_count)
      : cumulative_weights_(context_count) {
    for (const WordAndContext& pair : pairs) cumulative_weights_[pair.context] += 1;
    for (double& count : cumulative_weights_) count = std::pow(count, 0.75);
    std::partial_sum(cumulative_weights_.begin(), cumulative_weights_.end(),
                     cumulative_weights_.begin());
  }

  Index draw_context(base::Random& random) const {
    const double variate = random.draw_uniform(0, cumulative_weights_.back());
    return std::upper_bound(cumulative_weights_.begin(), cumulative_weights_.end() - 1, variate) -
           cumulative_weights_.begin();
  }

 private:
  std::vector<double> cumulative_weights_;
};

}  // namespace

double compute_skip_gram_objective(const Embedding& embedding, WordAndContext pair,
                                   std::span<const Index> negatives) {
  const auto compute_score = [&](Index context) {
    return embedding.words.col(pair.word).dot(embedding.contexts.col(context));
  };
  double objective = std::log(compute_sigmoid(compute_score(pair.context)));
  for (const Index negative : negatives)
    objective += std::log(compute_sigmoid(-compute_score(negative)));
  return objective;
}

void apply_skip_gram_gradient(Embedding& embedding, WordAndContext pair,
                              std::span<const Index> negatives, double learning_rate) {
  const Eigen::VectorXd word = embedding.words.col(pair.word);
  const auto update_vectors = [&](Index context, double label) {
    auto context_vector = embedding.contexts.col(context);
    const double step = learning_rate * (label - compute_sigmoid(word.dot(context_vector)));
    embedding.words.col(pair.word) += step * context_vector;
    context_vector += step * word;
  };
  update_vectors(pair.context, 1);
  for (const Index negative : negatives) update_vectors(negative, 0);
}

Embedding train_skip_gram(std::vector<WordAndContext> pairs, Index word_count, Index context_count,
                          const SkipGramOptions& options) {
  base::Random random(options.seed);
  Embedding embedding{Eigen::MatrixXd(options.dimension_count, word_count),
                      Eigen::MatrixXd::Zero(options.dimension_count, context_count)};
  for (double& weight : embedding.words.reshaped()) {
    weight = random.draw_uniform(-0.5, 0.5) / static_cast<double>(options.dimension_count);
  }
  const NegativeSampler sampler(pairs, context_count);
  std::vector<Index> negatives;
  for (int epoch = 0; epoch < options.epoch_count; ++epoch) {
    const double learning_rate =
        options.learning_rate * (options.epoch_count - epoch) / options.epoch_count;
    random.shuffle_elements(pairs);
    for (const WordAndContext& pair : pairs) {
      negatives.resize(options.negative_count);
      std::ranges::generate(negatives, [&] { return sampler.draw_context(random); });
      std::erase(negatives, pair.context);
      apply_skip_gram_gradient(embedding, pair, negatives, learning_rate);
    }
  }
  return embedding;
}

}  // namespace solver_advisor::ml

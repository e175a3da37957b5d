#include "train/paper_training.hpp"

#include <algorithm>
#include <cmath>

#include "advise/paper_method.hpp"
#include "ml/boosting.hpp"
#include "ml/skip_gram.hpp"

namespace solver_advisor::train {
namespace {

using features::Feature;
using model::PerformanceSpace;

dataset::SystemPointers filter_by_available_features(const std::vector<Feature>& required_features,
                                                     const std::vector<dataset::System>& systems) {
  dataset::SystemPointers complete_systems;
  for (const dataset::System& system : systems) {
    if (std::ranges::none_of(required_features, [&](Feature feature) {
          return std::isnan(system.features[feature]);
        })) {
      complete_systems.push_back(&system);
    }
  }
  return complete_systems;
}

// Stores the standardised values of the selected features in `space`.
void add_coordinates(const dataset::SystemPointers& systems,
                     const std::vector<Feature>& selected_features, PerformanceSpace& space) {
  Eigen::ArrayXXd values(selected_features.size(), systems.size());
  for (Eigen::Index axis = 0; axis < values.rows(); ++axis) {
    auto row = values.row(axis);
    for (Eigen::Index system = 0; system < row.size(); ++system) {
      row[system] = advise::compress_feature(systems[system]->features[selected_features[axis]]);
    }
    const double standard_deviation = std::sqrt((row - row.mean()).square().mean());
    space.features.emplace_back(features::get_definition(selected_features[axis]).name);
    space.centres.push_back(static_cast<float>(row.mean()));
    space.scales.push_back(standard_deviation > 1e-6 ? static_cast<float>(standard_deviation) : 1);
    row = (row - space.centres.back()) / space.scales.back();
  }
  space.coordinates.assign(values.data(), values.data() + values.size());
}

// Step II: a matrix is a word, and its near-optimal candidates are its contexts.
std::vector<ml::WordAndContext> list_near_optimal_pairs(const dataset::SystemPointers& systems) {
  // The paper calls this threshold tau.
  constexpr double kMaxSlowdown = 1.05;
  std::vector<ml::WordAndContext> pairs;
  for (Eigen::Index word = 0; word < std::ssize(systems); ++word) {
    for (Eigen::Index candidate = 0; candidate < std::ssize(systems[word]->seconds); ++candidate) {
      if (systems[word]->compute_slowdown(candidate) <= kMaxSlowdown)
        pairs.push_back({word, candidate});
    }
  }
  return pairs;
}

ml::Embedding train_embedding(const dataset::SystemPointers& systems, std::uint64_t seed) {
  return ml::train_skip_gram(list_near_optimal_pairs(systems), std::ssize(systems),
                             std::ssize(systems.front()->seconds), {.seed = seed});
}

// Projects each column of `points` onto the first two principal components, which it computes by
// power iteration with deflation.
std::vector<std::array<double, 2>> compute_principal_coordinates(Eigen::MatrixXd points) {
  points.colwise() -= Eigen::VectorXd(points.rowwise().mean());
  std::vector<std::array<double, 2>> coordinates(points.cols());
  for (std::size_t component = 0; component < 2; ++component) {
    Eigen::VectorXd axis = Eigen::VectorXd::LinSpaced(points.rows(), 1, 2);
    Eigen::VectorXd scores;
    for (int iteration = 0; iteration < 200; ++iteration) {
      scores = points.transpose().lazyProduct(axis);
      axis = points.lazyProduct(scores).normalized();
    }
    for (Eigen::Index point = 0; point < scores.size(); ++point)
      coordinates[point][component] = scores[point];
    points -= axis.lazyProduct(scores.transpose());
  }
  return coordinates;
}

}  // namespace

std::vector<std::pair<Feature, double>> compute_feature_importances(
    const std::vector<dataset::System>& systems, advise::FeatureSet feature_set,
    std::uint64_t seed) {
  const std::vector<Feature> required_features = feature_set.list_features();
  ml::Examples examples{.input_count = required_features.size()};
  for (const dataset::System* system : filter_by_available_features(required_features, systems)) {
    for (const Feature feature : required_features) {
      examples.inputs.push_back(
          static_cast<float>(advise::compress_feature(system->features[feature])));
    }
    examples.labels.push_back(static_cast<float>(std::log(system->get_oracle_seconds())));
  }
  std::vector<std::pair<Feature, double>> importances;
  if (examples.labels.empty()) return importances;
  const ml::BoostingOptions options{
      .loss = ml::Loss::huber, .tree_count = 1000, .depth = 3, .learning_rate = 0.05, .seed = seed};
  for (const double importance : ml::train_boosted_trees(examples, options).importances)
    importances.emplace_back(required_features[importances.size()], importance);
  return importances;
}

PerformanceSpaceProjection project_performance_space(const std::vector<dataset::System>& systems,
                                                     std::uint64_t seed) {
  const dataset::SystemPointers system_pointers = dataset::get_system_pointers(systems);
  const ml::Embedding embedding = train_embedding(system_pointers, seed);
  PerformanceSpaceProjection projection{compute_principal_coordinates(embedding.words)};
  for (const ml::WordAndContext pair : list_near_optimal_pairs(system_pointers))
    projection.solvers[pair.context];
  Eigen::MatrixXd solvers(embedding.contexts.rows(), projection.solvers.size());
  Eigen::Index column = 0;
  for (const auto& [candidate_index, position] : projection.solvers)
    solvers.col(column++) = embedding.contexts.col(static_cast<Eigen::Index>(candidate_index));
  auto solver = projection.solvers.begin();
  for (const auto& position : compute_principal_coordinates(solvers)) solver++->second = position;
  return projection;
}

PerformanceSpace train_performance_space(const std::vector<dataset::System>& systems,
                                         advise::FeatureSet feature_set, std::uint64_t seed) {
  const dataset::SystemPointers complete_systems =
      filter_by_available_features(feature_set.list_features(), systems);
  PerformanceSpace space;
  if (complete_systems.empty()) return space;
  std::vector<Feature> selected_features;
  for (const auto& [feature, importance] :
       compute_feature_importances(systems, feature_set, seed)) {
    if (importance > kMinImportance) selected_features.push_back(feature);
  }
  // With too few matrices the trees have no splits, so no feature is selected.
  add_coordinates(complete_systems,
                  selected_features.empty() ? feature_set.list_features() : selected_features,
                  space);
  for (const dataset::System* system : complete_systems)
    space.fastest_candidates.push_back(static_cast<std::uint32_t>(system->oracle_index));
  const Eigen::MatrixXd words = train_embedding(complete_systems, seed).words;
  space.embedding.assign(words.data(), words.data() + words.size());
  return space;
}

}  // namespace solver_advisor::train

#include "advise/paper_method.hpp"

#include <algorithm>
#include <cmath>

#include "ml/neighbours.hpp"
#include "ml/nnls.hpp"

namespace solver_advisor::advise {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using features::Stage;
using model::PerformanceSpace;

MatrixXd to_column_matrix(const std::vector<float>& values, const PerformanceSpace& space) {
  const auto column_count = std::ssize(space.fastest_candidates);
  return Eigen::Map<const Eigen::MatrixXf>(values.data(), std::ssize(values) / column_count,
                                           column_count)
      .cast<double>();
}

VectorXd compute_query_vector(const PerformanceSpace& space, const features::Features& features) {
  const std::vector<double> coordinates = compute_coordinates(space, features);
  return Eigen::Map<const VectorXd>(coordinates.data(), std::ssize(coordinates));
}

std::vector<std::size_t> rank_by_neighbour_votes(const PerformanceSpace& space,
                                                 std::vector<std::size_t> neighbours) {
  for (std::size_t& neighbour : neighbours) neighbour = space.fastest_candidates[neighbour];
  return ml::rank_by_vote(neighbours);
}

}  // namespace

std::vector<features::Feature> FeatureSet::list_features() const {
  std::vector<features::Feature> selected;
  for (const auto& [feature, stage, name, stage_name] : features::kDefinitions) {
    if (stage == Stage::basic || (has_advanced && stage == Stage::advanced) ||
        (has_domain && stage == Stage::domain)) {
      selected.push_back(feature);
    }
  }
  return selected;
}

double compress_feature(double feature_value) {
  return std::asinh(1e4 * std::clamp(feature_value, -1e300, 1e300));
}

std::vector<double> compute_coordinates(const PerformanceSpace& space,
                                        const features::Features& features) {
  std::vector<double> coordinates(space.features.size());
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    const double value = features[features::find_feature(space.features[axis]).value()];
    coordinates[axis] = (compress_feature(value) - space.centres[axis]) / space.scales[axis];
  }
  return coordinates;
}

bool can_embed(const PerformanceSpace& space, const features::Features& features) {
  return !space.fastest_candidates.empty() && compute_query_vector(space, features).allFinite();
}

std::vector<std::size_t> vote_in_performance_space(const PerformanceSpace& space,
                                                   const features::Features& features) {
  constexpr std::size_t kNeighbourCount = 5;
  const MatrixXd training = to_column_matrix(space.coordinates, space);
  const MatrixXd embedding = to_column_matrix(space.embedding, space);
  const VectorXd query = compute_query_vector(space, features);
  // With more matrices than features, equation 8 has many minima. Starting from the nearest matrix
  // finds one whose support is similar matrices.
  const auto nearest =
      static_cast<Eigen::Index>(ml::find_nearest_columns(training, query, 1).front());
  const VectorXd weights =
      ml::solve_nnls(training, query, VectorXd::Unit(training.cols(), nearest), {.tolerance = 1e-3})
          .x;
  return rank_by_neighbour_votes(
      space, ml::find_nearest_columns(embedding, embedding.lazyProduct(weights), kNeighbourCount));
}

std::vector<std::size_t> vote_in_feature_space(const PerformanceSpace& space,
                                               const features::Features& features) {
  constexpr std::size_t kNeighbourCount = 8;
  return rank_by_neighbour_votes(
      space, ml::find_nearest_columns(to_column_matrix(space.coordinates, space),
                                      compute_query_vector(space, features), kNeighbourCount));
}

}  // namespace solver_advisor::advise

#include "advise/training_index.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "advise/model_inputs.hpp"
#include "base/simd.hpp"

namespace solver_advisor::advise {
namespace {

using model::TrainingIndex;

constexpr float kLevelsPerUnit = 16;

SOLVER_ADVISOR_VECTORISED void add_squared_differences(const std::int8_t* values,
                                                       std::span<const std::int8_t> query,
                                                       std::span<int> sums) {
  for (const std::int8_t query_value : query) {
#pragma omp simd
    for (std::size_t sample = 0; sample < sums.size(); ++sample) {
      const int difference = values[sample] - query_value;
      sums[sample] += static_cast<std::uint16_t>(difference * difference);
    }
    values += sums.size();
  }
}

// Returns one distance for each training matrix, over the first `query.size()` inputs.
std::vector<int> compute_squared_distances(const TrainingIndex& training_index,
                                           std::span<const std::int8_t> query) {
  std::vector<int> distances(training_index.names.size());
  add_squared_differences(training_index.inputs.data(), query, distances);
  return distances;
}

}  // namespace

std::vector<std::int8_t> quantise_inputs(std::span<const float> inputs) {
  std::vector<std::int8_t> levels(inputs.size());
  std::ranges::transform(inputs, levels.begin(), [](float input) {
    return static_cast<std::int8_t>(
        std::lround(std::clamp(kLevelsPerUnit * input, -127.0F, 127.0F)));
  });
  return levels;
}

double compute_nearest_neighbour_distance(const LoadedModel& loaded,
                                          std::span<const float> inputs) {
  const std::size_t input_count =
      std::ranges::count_if(loaded.input_features, [](features::Feature feature) {
        return feature == features::Feature::ranks ||
               features::get_definition(feature).stage <= kEarlyExitStages.front();
      });
  const double normaliser =
      kLevelsPerUnit * kLevelsPerUnit * static_cast<double>(std::max<std::size_t>(input_count, 1));
  const std::vector<int> distances = compute_squared_distances(
      loaded.model.training_index, quantise_inputs(inputs.first(input_count)));
  return std::sqrt(std::ranges::min(distances) / normaliser);
}

std::vector<double> compute_size_independent_distances(const LoadedModel& loaded,
                                                       const features::Features& features) {
  using enum features::Feature;
  const TrainingIndex& training_index = loaded.model.training_index;
  const std::vector<std::int8_t> query = quantise_inputs(loaded.compute_inputs(features));
  std::vector<double> distances(training_index.names.size());
  double input_count = 0;
  for (std::size_t input = 0; input < loaded.input_features.size(); ++input) {
    const features::Feature feature = loaded.input_features[input];
    if (features::get_definition(feature).stage > kEarlyExitStages.front() || feature == rows ||
        feature == nonzeros || feature == envelope_fill || feature == envelope_work)
      continue;
    input_count += 1;
    for (std::size_t sample = 0; sample < distances.size(); ++sample) {
      const int difference =
          training_index.inputs[input * distances.size() + sample] - query[input];
      distances[sample] += difference * difference;
    }
  }
  for (double& distance : distances) distance = std::sqrt(distance / input_count) / kLevelsPerUnit;
  return distances;
}

bool is_within_coverage(const LoadedModel& loaded, const features::Features& features) {
  using enum features::Feature;
  constexpr double kMaxSizeRatio = 8;
  // A doubled size counts as much as the distance between similar runs of one application.
  constexpr double kDistancePerDoubling = 0.12;
  const TrainingIndex& training_index = loaded.model.training_index;
  const std::vector<double> distances = compute_size_independent_distances(loaded, features);
  double min_distance = base::kInfinity;
  bool is_covered = false;
  for (std::size_t sample = 0; sample < distances.size(); ++sample) {
    const double doubling_count =
        std::abs(std::log2(features[nonzeros] / training_index.nonzero_counts[sample]));
    const double distance = distances[sample] + kDistancePerDoubling * doubling_count;
    const double radius = training_index.coverage_radii[sample];
    if (distances[sample] <= std::abs(radius) && doubling_count <= std::log2(kMaxSizeRatio) &&
        (features[ranks] > 1) == (training_index.rank_counts[sample] > 1) &&
        distance < min_distance) {
      min_distance = distance;
      is_covered = radius > 0;
    }
  }
  return is_covered;
}

std::vector<std::size_t> find_nearest_neighbours(const LoadedModel& loaded,
                                                 const features::Features& features,
                                                 std::size_t count) {
  std::vector<float> inputs = loaded.compute_inputs(features);
  inputs.resize(std::ranges::count_if(loaded.input_features, [&](features::Feature feature) {
    return !std::isnan(features[feature]);
  }));
  const std::vector<int> distances =
      compute_squared_distances(loaded.model.training_index, quantise_inputs(inputs));
  std::vector<std::size_t> samples(distances.size());
  std::ranges::iota(samples, 0);
  const auto last = samples.begin() + std::min<std::ptrdiff_t>(std::ssize(samples),
                                                               static_cast<std::ptrdiff_t>(count));
  std::ranges::partial_sort(
      samples, last, {}, [&](std::size_t sample) { return std::pair(distances[sample], sample); });
  return {samples.begin(), last};
}

}  // namespace solver_advisor::advise

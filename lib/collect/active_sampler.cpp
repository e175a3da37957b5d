#include "collect/active_sampler.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "advise/cost_model.hpp"
#include "base/statistics.hpp"

namespace solver_advisor::collect {
namespace {

// Each round prunes the candidates whose lower bound on the slowdown exceeds its threshold.
constexpr std::array kSlowdownThresholds{1.5, 2.5, base::kInfinity};
// This exceeds the distance between any two systems of one family.
constexpr double kMaxNeighbourDistance = 2;

}  // namespace

ActiveSampler::ActiveSampler(std::vector<PoolEntry> pool)
    : pool_(std::move(pool)),
      states_(pool_.size(),
              {.best_seconds = base::kInfinity, .neighbour_distance = kMaxNeighbourDistance}) {}

double ActiveSampler::compute_distance(std::size_t first_index, std::size_t second_index) const {
  const std::vector<float>& first_inputs = pool_[first_index].model_inputs;
  double squared_norm = 0;
  for (const auto [first, second] : std::views::zip(first_inputs, pool_[second_index].model_inputs))
    squared_norm += std::pow(first - second, 2);
  return std::sqrt(squared_norm / static_cast<double>(first_inputs.size()));
}

void ActiveSampler::record_timing(std::size_t system_index, std::size_t candidate_index,
                                  double seconds, bool has_converged) {
  SystemState& state = states_[system_index];
  state.seconds_by_candidate[candidate_index] = seconds;
  if (!has_converged) return;
  const bool is_first_solution = std::isinf(state.best_seconds);
  state.best_seconds = std::min(state.best_seconds, seconds);
  if (!is_first_solution) return;
  for (std::size_t other_index = 0; other_index < pool_.size(); ++other_index) {
    SystemState& other_state = states_[other_index];
    const double distance = compute_distance(system_index, other_index);
    if (other_index != system_index && distance < other_state.neighbour_distance) {
      other_state.neighbour_distance = distance;
      other_state.neighbour_index = system_index;
    }
  }
}

double ActiveSampler::estimate_best_seconds(std::size_t system_index) const {
  const SystemState& state = states_[system_index];
  if (std::isfinite(state.best_seconds)) return state.best_seconds;
  const double correction_factor = state.neighbour_distance < kMaxNeighbourDistance
                                       ? states_[state.neighbour_index].best_seconds /
                                             pool_[state.neighbour_index].predicted_seconds
                                       : 1;
  return pool_[system_index].predicted_seconds * correction_factor;
}

std::optional<std::size_t> ActiveSampler::select_system(double remaining_seconds) const {
  // Loading a system costs as much as timing a system whose solve takes this long.
  constexpr double kOverheadSeconds = 0.01;
  // A comparison of candidates needs at least this many solves.
  constexpr double kMinSolveCount = 8;
  std::optional<std::size_t> best_index;
  double max_score = -1;
  for (std::size_t index = 0; index < pool_.size(); ++index) {
    const double seconds = estimate_best_seconds(index);
    if (states_[index].completed_round_count > round_index_ ||
        kMinSolveCount * seconds > remaining_seconds)
      continue;
    const double score = (pool_[index].has_application_failure ? 2 : 1) *
                         states_[index].neighbour_distance / std::sqrt(kOverheadSeconds + seconds);
    if (score <= max_score) continue;
    max_score = score;
    best_index = index;
  }
  return best_index;
}

std::vector<std::size_t> ActiveSampler::list_solved_neighbours(std::size_t system_index) const {
  std::vector<std::size_t> indices;
  std::vector<double> distances;
  for (std::size_t index = 0; index < pool_.size(); ++index) {
    if (index == system_index || std::isinf(states_[index].best_seconds)) continue;
    indices.push_back(index);
    distances.push_back(compute_distance(system_index, index));
  }
  return advise::sort_by_score(indices, distances);
}

std::vector<std::size_t> ActiveSampler::select_candidates(std::size_t system_index) const {
  // A candidate's bound comes from this many of the nearest systems on which it was timed.
  constexpr std::size_t kNeighbourCount = 2;
  // The model's top candidates are never pruned, because their mispredictions cost the most.
  constexpr std::ptrdiff_t kTopCandidateCount = 2;
  const std::vector<std::size_t> neighbour_indices = list_solved_neighbours(system_index);
  const auto& predictions = pool_[system_index].predicted_log_slowdowns;
  std::vector<std::size_t> candidate_indices;
  std::vector<double> scores;
  for (const auto& [candidate_index, prediction] : predictions) {
    if (states_[system_index].seconds_by_candidate.contains(candidate_index)) continue;
    // The predictions, the observations and the bound are all ln(slowdown).
    std::vector<double> observations;
    double lower_bound = base::kInfinity;
    for (const std::size_t neighbour_index : neighbour_indices) {
      const SystemState& neighbour = states_[neighbour_index];
      const auto& neighbour_predictions = pool_[neighbour_index].predicted_log_slowdowns;
      if (!neighbour.seconds_by_candidate.contains(candidate_index) ||
          !neighbour_predictions.contains(candidate_index))
        continue;
      observations.push_back(
          std::log(neighbour.seconds_by_candidate.at(candidate_index) / neighbour.best_seconds));
      const double predicted_change =
          std::fmin(0, prediction - neighbour_predictions.at(candidate_index));
      lower_bound = std::min(lower_bound, observations.back() + predicted_change -
                                              compute_distance(system_index, neighbour_index));
      if (observations.size() == kNeighbourCount) break;
    }
    const auto position = std::ranges::count_if(predictions.values(), [&](double other_prediction) {
      return other_prediction < prediction;
    });
    const bool is_top_candidate = !std::isnan(prediction) && position < kTopCandidateCount;
    if (!observations.empty() && !is_top_candidate &&
        lower_bound > std::log(kSlowdownThresholds[round_index_]))
      continue;
    candidate_indices.push_back(candidate_index);
    // A candidate without a prediction, such as a custom one, follows the model's first choice.
    scores.push_back(observations.empty() ? 0.1 + (std::isnan(prediction) ? 0.05 : prediction)
                                          : observations.front());
  }
  return advise::sort_by_score(candidate_indices, scores);
}

std::optional<SampleQuery> ActiveSampler::select_next_query(double remaining_seconds) {
  for (; round_index_ < kSlowdownThresholds.size(); ++round_index_) {
    while (const auto system_index = select_system(remaining_seconds)) {
      states_[*system_index].completed_round_count = round_index_ + 1;
      SampleQuery query{*system_index, select_candidates(*system_index)};
      if (!query.candidate_indices.empty()) return query;
    }
  }
  return std::nullopt;
}

}  // namespace solver_advisor::collect

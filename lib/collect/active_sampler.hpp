#pragma once

#include <cstddef>
#include <flat_map>
#include <optional>
#include <vector>

namespace solver_advisor::collect {

// A system in the pool from which ActiveSampler selects.
struct PoolEntry {
  // The model's input vector, which defines the distance between systems.
  std::vector<float> model_inputs;
  // The predicted time of the best candidate.
  double predicted_seconds;
  // Maps the index of each applicable candidate to its predicted ln(slowdown), or to NaN if the
  // model has no prediction for it.
  std::flat_map<std::size_t, double> predicted_log_slowdowns;
  // True if the application's solver failed on this system.
  bool has_application_failure = false;
};

// The measurements to take next.
struct SampleQuery {
  std::size_t system_index;
  // The candidates are sorted by estimated time, fastest first.
  std::vector<std::size_t> candidate_indices;
};

// Pool-based active learning under a time budget. Systems are selected by cost-weighted
// farthest-point sampling. A candidate is pruned if the timings on the nearest solved systems bound
// its slowdown above a threshold, so cheap systems prune the candidates for expensive ones. Each
// round over the pool raises the threshold.
class ActiveSampler {
 public:
  explicit ActiveSampler(std::vector<PoolEntry> pool);

  // `seconds` is infinite for a failed attempt, and an estimate for an aborted one.
  void record_timing(std::size_t system_index, std::size_t candidate_index, double seconds,
                     bool has_converged);
  // Returns nullopt if no further query fits in `remaining_seconds`.
  [[nodiscard]] std::optional<SampleQuery> select_next_query(double remaining_seconds);

 private:
  struct SystemState {
    std::flat_map<std::size_t, double> seconds_by_candidate;
    double best_seconds;
    // The neighbour is the nearest other system that has been solved.
    std::size_t neighbour_index = 0;
    double neighbour_distance;
    std::size_t completed_round_count = 0;
  };

  [[nodiscard]] double compute_distance(std::size_t first_index, std::size_t second_index) const;
  [[nodiscard]] double estimate_best_seconds(std::size_t system_index) const;
  [[nodiscard]] std::optional<std::size_t> select_system(double remaining_seconds) const;
  // Returns the other solved systems, nearest first.
  [[nodiscard]] std::vector<std::size_t> list_solved_neighbours(std::size_t system_index) const;
  [[nodiscard]] std::vector<std::size_t> select_candidates(std::size_t system_index) const;

  std::vector<PoolEntry> pool_;
  std::vector<SystemState> states_;
  std::size_t round_index_ = 0;
};

}  // namespace solver_advisor::collect

#pragma once

#include <array>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "advise/request.hpp"
#include "advise/units.hpp"
#include "config/catalogue.hpp"
#include "config/problem_context.hpp"
#include "dataset/tables.hpp"
#include "features/features.hpp"
#include "model/model.hpp"
#include "spmv/cost_parameters.hpp"

namespace solver_advisor::dataset {

// A measured value, which is right-censored if the attempt ended early.
struct CensoredValue {
  // The value is NaN if the attempt did not measure it.
  double value = base::kUnknown;
  bool is_lower_bound = false;
};

// The costs that one run of a candidate measured.
struct Attempt {
  // The index is a model::Cost: setup seconds, seconds per iteration, iteration count, peak bytes.
  std::array<CensoredValue, model::kCostCount> costs;
  // A run that was stopped for being slow has not failed.
  bool has_failed = false;
  // numeric_seconds / setup_seconds; NaN if either was not measured.
  double numeric_setup_fraction = base::kUnknown;
};

enum class AttemptStatus { converged, failed, stopped, untimed };

// A linear system that at least one candidate solves, with the results of all candidates on it.
// A candidate is identified by its index in Dataset::catalogue.
struct System {
  std::string name;
  std::string family;
  // The generator is empty for a matrix from a real application.
  std::string generator;
  // This is Measurement::hash.
  std::string hash;
  features::Features features;
  config::ProblemContext context;
  double advice_seconds = 0;
  double rtol = advise::kDefaultTolerance;
  // The total time of each candidate is NaN if untimed, and infinite if it failed or was stopped.
  std::vector<double> seconds;
  // Each candidate has one attempt. Iteration counts are scaled to advise::kDefaultTolerance.
  std::vector<Attempt> attempts;
  // These parameters describe the machine that timed the system.
  spmv::SpmvCostParameters spmv_cost_parameters = spmv::get_shipped_cost_parameters();
  // The oracle is the fastest candidate that converged.
  std::size_t oracle_index = 0;
  // The relative difference between repeated runs of the oracle is NaN if it ran once.
  double repeat_error = base::kUnknown;

  void update_oracle_index();
  [[nodiscard]] int get_rank_count() const;
  [[nodiscard]] double get_oracle_seconds() const { return seconds[oracle_index]; }
  [[nodiscard]] bool was_timed(std::size_t candidate_index) const;
  [[nodiscard]] bool was_solved_by(std::size_t candidate_index) const;
  [[nodiscard]] AttemptStatus get_status(std::size_t candidate_index) const;
  // Returns the time relative to the oracle, at most advise::kSlowdownCap. A candidate that failed,
  // was stopped or was not timed gets the cap.
  [[nodiscard]] double compute_slowdown(std::size_t candidate_index,
                                        double overhead_seconds = 0) const;
};

[[nodiscard]] bool is_finite_element(const System& system);
// Returns whether the matrix is not generated and has at least 1,000 rows.
[[nodiscard]] bool is_large_real_system(const System& system);

[[nodiscard]] int get_max_rank_count(const std::vector<System>& systems);
// Keeps the systems with the lowest rank count, for the method of Yeom et al., which has no
// rank-count feature.
[[nodiscard]] std::vector<System> filter_by_min_rank_count(std::vector<System> systems);

// Returns the family of each system, in the order of `systems`.
[[nodiscard]] std::vector<std::string> get_family_names(const std::vector<System>& systems);
[[nodiscard]] std::size_t count_families(const std::vector<System>& systems);
[[nodiscard]] std::size_t count_matrices(const std::vector<System>& systems);
// Counts the systems whose feature table lacks a feature that a current model can use.
[[nodiscard]] std::size_t count_systems_with_missing_features(const std::vector<System>& systems);

// A subset of systems that does not copy them.
using SystemPointers = std::vector<const System*>;
[[nodiscard]] SystemPointers get_system_pointers(const std::vector<System>& systems);

struct Dataset {
  std::vector<System> systems;
  // Each pair is the family and name of a matrix that no candidate solves at some rank count.
  std::set<std::pair<std::string, std::string>> unsolved_matrices;
  // The catalogue holds the built-in and then the custom candidates, or else only the application's
  // own solvers. Configurations with cost formulas come last.
  std::vector<config::CatalogueEntry> catalogue = config::get_built_in_catalogue();
  // The provenance lists the machines and libraries that were timed.
  std::string provenance;
};

// Returns the part of `dataset` that depends on no problem context: the candidates without cost
// formulas, which keep their indices, and the systems that one of them solves.
[[nodiscard]] Dataset remove_formula_candidates(Dataset dataset);

// Groups the rows with the same matrix, machine, tolerance and rank count into one system.
[[nodiscard]] Dataset make_dataset(const Tables& tables);
[[nodiscard]] inline Dataset read_dataset(const std::vector<std::string>& paths) {
  return make_dataset(read_tables(paths));
}

}  // namespace solver_advisor::dataset

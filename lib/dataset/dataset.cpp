#include "dataset/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "advise/family_work.hpp"
#include "advise/model_inputs.hpp"
#include "advise/units.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "config/custom_candidates.hpp"

namespace solver_advisor::dataset {
namespace {

Attempt make_attempt(const Measurement& row, config::SolverClass solver_class) {
  const bool converged = row.outcome == Outcome::converged;
  const bool stopped = was_stopped(row.outcome);
  Attempt attempt{.has_failed = !converged && !stopped};
  if (row.outcome == Outcome::out_of_memory) attempt.costs[model::kMemory] = {row.peak_bytes, true};
  if (!converged && !stopped) return attempt;
  if (row.is_application_solver()) {
    // The row has only the total time, which is modelled as one iteration without setup.
    attempt.costs = {
        {{0}, {row.seconds}, {1 / advise::compute_iteration_factor(solver_class, row.rtol)}, {}}};
    return attempt;
  }
  attempt.numeric_setup_fraction = row.numeric_seconds / row.setup_seconds;
  const bool was_set_up = !std::isnan(row.setup_seconds);
  attempt.costs[model::kSetup] = {was_set_up ? row.setup_seconds : row.seconds, !was_set_up};
  attempt.costs[model::kIterationTime] = {row.iteration_seconds};
  attempt.costs[model::kMemory] = {row.peak_bytes, !was_set_up};
  // A stopped attempt needs at least the iterations that fit in its time limit.
  const double iteration_count =
      converged ? row.iterations : (row.time_limit - row.setup_seconds) / row.iteration_seconds;
  if (std::isfinite(iteration_count)) {
    attempt.costs[model::kIterationCount] = {
        std::max({1.0, row.iterations, iteration_count}) /
            advise::compute_iteration_factor(solver_class, row.rtol),
        stopped};
  }
  return attempt;
}

// Scales the shipped SpMV cost parameters for each machine by the median ratio of measured to
// estimated SpMV time.
std::map<std::string, spmv::SpmvCostParameters> fit_spmv_costs_by_machine(
    const std::vector<Measurement>& rows, const FeatureTable& table) {
  std::map<std::string, std::vector<double>> ratios;
  for (const Measurement& row : rows) {
    std::vector<double>& machine_ratios = ratios[row.machine];
    const auto entry = table.find(row.hash);
    if (entry == table.end()) continue;
    const double ratio =
        row.matmult_seconds /
        advise::estimate_spmv_seconds(spmv::get_shipped_cost_parameters(), entry->second.features);
    if (ratio > 0 && std::isfinite(ratio)) machine_ratios.push_back(ratio);
  }
  std::map<std::string, spmv::SpmvCostParameters> spmv_costs_by_machine;
  for (const auto& [machine, values] : ratios)
    spmv_costs_by_machine[machine] = spmv::get_shipped_cost_parameters().scale_times(
        values.empty() ? 1 : base::compute_median(values));
  return spmv_costs_by_machine;
}

const std::string& get_candidate_key(const Measurement& row) {
  return row.is_application_solver() ? row.candidate : row.options;
}

using CandidateIndexByKey = std::map<std::string, std::size_t>;

std::vector<config::CatalogueEntry> build_catalogue(const std::vector<Measurement>& rows,
                                                    CandidateIndexByKey& index_by_key) {
  const bool has_application_solvers = !rows.empty() && rows.front().is_application_solver();
  std::vector<config::CatalogueEntry> catalogue = has_application_solvers
                                                      ? std::vector<config::CatalogueEntry>()
                                                      : config::get_built_in_catalogue();
  for (const config::CatalogueEntry& candidate : catalogue)
    index_by_key.emplace(candidate.options, index_by_key.size());
  auto partitioned_rows =
      rows | std::views::transform([](const Measurement& row) { return std::cref(row); }) |
      std::ranges::to<std::vector>();
  std::ranges::stable_partition(partitioned_rows, [](const Measurement& row) {
    return !advise::has_work_formula(row.candidate);
  });
  for (const Measurement& row : partitioned_rows) {
    if (row.is_application_solver() != has_application_solvers) {
      base::throw_error(
          base::ErrorCode::invalid_file,
          "the tables contain timings of both PETSc solvers and an application's own solvers, but "
          "a model supports only one of the two. Pass the tables separately.");
    }
    if (!index_by_key.emplace(get_candidate_key(row), index_by_key.size()).second) continue;
    if (has_application_solvers) {
      catalogue.push_back({.id = row.candidate, .tier = config::Tier::shortlist});
    } else {
      base::run_with_error_prefix(base::make_excerpt(row.candidate),
                                  [&] { config::require_plain_options(row.options); });
      config::add_catalogue_entry(config::make_custom_entry(row.candidate, row.options), catalogue);
    }
  }
  return catalogue;
}

// Restricts a custom candidate to one rank, or to symmetric matrices, if the dataset has other
// systems and the candidate solved none of them.
void infer_requirements(const std::vector<System>& systems, std::size_t candidate_index,
                        config::Requirements& requirements) {
  const auto add_if_necessary = [&](config::Requirement requirement, const auto& is_satisfied) {
    const auto is_counterexample = [&](const System& system) {
      return !is_satisfied(system) && system.was_solved_by(candidate_index);
    };
    requirements.add(requirement, !std::ranges::all_of(systems, is_satisfied) &&
                                      std::ranges::none_of(systems, is_counterexample));
  };
  add_if_necessary(config::Requirement::one_rank,
                   [](const System& system) { return system.get_rank_count() == 1; });
  add_if_necessary(config::Requirement::symmetric,
                   [](const System& system) { return features::is_symmetric(system.features); });
}

System make_system(const std::vector<const Measurement*>& rows,
                   const std::vector<config::CatalogueEntry>& catalogue,
                   const CandidateIndexByKey& index_by_key) {
  // Files with equal contents share a system. The smallest name makes the result deterministic.
  const Measurement& first_row = *std::ranges::min(
      rows, {}, [](const Measurement* row) { return std::tie(row->family, row->matrix); });
  System system{.name = first_row.matrix,
                .family = first_row.family,
                .generator = first_row.generator,
                .rtol = first_row.rtol,
                .seconds = std::vector(catalogue.size(), base::kUnknown),
                .attempts = std::vector<Attempt>(catalogue.size())};
  std::vector<double> repeat_errors = system.seconds;
  for (const Measurement* row : rows) {
    const std::size_t candidate_index = index_by_key.at(get_candidate_key(*row));
    const double seconds = row->outcome == Outcome::converged ? row->seconds : base::kInfinity;
    if (system.seconds[candidate_index] <= seconds) continue;
    system.seconds[candidate_index] = seconds;
    system.attempts[candidate_index] = make_attempt(*row, catalogue[candidate_index].solver_class);
    repeat_errors[candidate_index] = row->repeat_error;
  }
  system.update_oracle_index();
  system.repeat_error = repeat_errors[system.oracle_index];
  return system;
}

}  // namespace

void System::update_oracle_index() {
  for (std::size_t candidate_index = 0; candidate_index < seconds.size(); ++candidate_index) {
    if (was_solved_by(candidate_index) && !(get_oracle_seconds() <= seconds[candidate_index]))
      oracle_index = candidate_index;
  }
}

int System::get_rank_count() const {
  return static_cast<int>(std::max(1.0, features[features::Feature::ranks]));
}

bool System::was_timed(std::size_t candidate_index) const {
  return candidate_index < seconds.size() && !std::isnan(seconds[candidate_index]);
}

bool System::was_solved_by(std::size_t candidate_index) const {
  return was_timed(candidate_index) && std::isfinite(seconds[candidate_index]);
}

AttemptStatus System::get_status(std::size_t candidate_index) const {
  if (!was_timed(candidate_index)) return AttemptStatus::untimed;
  if (was_solved_by(candidate_index)) return AttemptStatus::converged;
  return attempts[candidate_index].has_failed ? AttemptStatus::failed : AttemptStatus::stopped;
}

double System::compute_slowdown(std::size_t candidate_index, double overhead_seconds) const {
  return was_solved_by(candidate_index)
             ? std::min(advise::kSlowdownCap,
                        (seconds[candidate_index] + overhead_seconds) / get_oracle_seconds())
             : advise::kSlowdownCap;
}

bool is_finite_element(const System& system) { return system.generator == "mfem"; }

bool is_large_real_system(const System& system) {
  return system.generator.empty() && system.features[features::Feature::rows] >= 1000;
}

int get_max_rank_count(const std::vector<System>& systems) {
  int max_rank_count = 1;
  for (const System& system : systems)
    max_rank_count = std::max(max_rank_count, system.get_rank_count());
  return max_rank_count;
}

std::vector<System> filter_by_min_rank_count(std::vector<System> systems) {
  int min_rank_count = get_max_rank_count(systems);
  for (const System& system : systems)
    min_rank_count = std::min(min_rank_count, system.get_rank_count());
  std::erase_if(systems,
                [&](const System& system) { return system.get_rank_count() > min_rank_count; });
  return systems;
}

std::vector<std::string> get_family_names(const std::vector<System>& systems) {
  return systems | std::views::transform(&System::family) | std::ranges::to<std::vector>();
}

std::size_t count_families(const std::vector<System>& systems) {
  const std::vector<std::string> families = get_family_names(systems);
  return std::set(families.begin(), families.end()).size();
}

std::size_t count_matrices(const std::vector<System>& systems) {
  std::set<std::string_view> names;
  for (const System& system : systems) names.insert(system.name);
  return names.size();
}

std::size_t count_systems_with_missing_features(const std::vector<System>& systems) {
  return std::ranges::count_if(systems, [](const System& system) {
    return !has_all_features(system.features, advise::kEarlyExitStages.back());
  });
}

SystemPointers get_system_pointers(const std::vector<System>& systems) {
  return systems | std::views::transform([](const System& system) { return &system; }) |
         std::ranges::to<std::vector>();
}

Dataset remove_formula_candidates(Dataset dataset) {
  std::erase_if(dataset.catalogue, [](const config::CatalogueEntry& entry) {
    return entry.is_generated() && advise::has_work_formula(entry.id);
  });
  for (System& system : dataset.systems) {
    system.seconds.resize(dataset.catalogue.size());
    system.attempts.resize(dataset.catalogue.size());
    system.oracle_index = 0;
    system.update_oracle_index();
  }
  std::erase_if(dataset.systems,
                [](const System& system) { return !system.was_solved_by(system.oracle_index); });
  return dataset;
}

Dataset make_dataset(const Tables& tables) {
  const auto& [rows, features] = tables;
  std::map<std::tuple<std::string, std::string, double, double>, std::vector<const Measurement*>>
      groups;
  std::set<std::string> platforms;
  for (const Measurement& row : rows) {
    groups[{row.hash, row.machine, row.rtol, row.ranks}].push_back(&row);
    platforms.insert(row.is_application_solver()
                         ? row.machine
                         : base::format("{}, {}, {}", row.machine, row.petsc, row.blas));
  }

  CandidateIndexByKey index_by_key;
  Dataset dataset{.catalogue = build_catalogue(rows, index_by_key),
                  .provenance = base::join_strings({platforms.begin(), platforms.end()}, "; ")};
  const std::map<std::string, spmv::SpmvCostParameters> spmv_costs_by_machine =
      fit_spmv_costs_by_machine(rows, features);
  for (const auto& [key, group] : groups) {
    const auto& [hash, machine, rtol, rank_count] = key;
    System system = make_system(group, dataset.catalogue, index_by_key);
    if (!system.was_solved_by(system.oracle_index)) {
      dataset.unsolved_matrices.emplace(system.family, system.name);
      continue;
    }
    const auto entry = features.find(hash);
    if (entry == features.end() ||
        !has_all_features(entry->second.features, features::Stage::profile)) {
      base::throw_error(
          base::ErrorCode::invalid_file,
          "the features of {} are missing or incomplete. Run `collect` again with the same "
          "arguments, or with --features-only, to add them.",
          base::make_excerpt(system.name));
    }
    system.hash = hash;
    system.features = entry->second.features;
    system.features[features::Feature::ranks] = rank_count;
    system.context = entry->second.context;
    system.spmv_cost_parameters = spmv_costs_by_machine.at(machine);
    system.advice_seconds = entry->second.advice_seconds;
    dataset.systems.push_back(std::move(system));
  }
  if (dataset.systems.empty()) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "the tables contain no converged solve. Collect on other matrices.");
  }
  for (std::size_t candidate_index =
           config::is_for_petsc(dataset.catalogue) ? config::get_built_in_catalogue().size() : 0;
       candidate_index < dataset.catalogue.size(); ++candidate_index)
    infer_requirements(dataset.systems, candidate_index,
                       dataset.catalogue[candidate_index].requirements);
  return dataset;
}

}  // namespace solver_advisor::dataset

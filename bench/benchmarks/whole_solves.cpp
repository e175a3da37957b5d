// Times complete solves by -ksp_type advisor, with models whose training data exclude the matrix's
// family. The baselines are the oracle, PETSc's default and the best single candidate.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "collect/partition.hpp"
#include "collect/timing_protocol.hpp"
#include "config/catalogue.hpp"
#include "config/safeguards.hpp"
#include "dataset/corpus.hpp"
#include "features/extract.hpp"
#include "io/matrix_file.hpp"
#include "platform/parallel.hpp"
#include "solve/convergence_criterion.hpp"
#include "train/evaluation.hpp"
#include "train/training.hpp"

namespace solver_advisor::bench {
namespace {

namespace fs = std::filesystem;
using dataset::Measurement;
using dataset::Outcome;
using dataset::System;

// A matrix is identified by its family and its name.
using MatrixKey = std::pair<std::string, std::string>;
using RowsByCandidate = std::map<std::string, Measurement>;
using Results = std::map<MatrixKey, RowsByCandidate>;

constexpr const char* kAdvisorId = "advisor";
constexpr const char* kPetscDefaultId = "petsc-default";
constexpr const char* kUnionSetName = "all";

struct Arguments {
  std::vector<std::string> table_paths;
  // Each element is a test set's name and its directory.
  std::vector<std::pair<std::string, std::string>> sets;
  fs::path work_directory;
  int rank_count = 1;
  std::pair<std::size_t, std::size_t> shard{1, 1};
};

struct TestCase {
  dataset::MatrixFile file;
  // This is null if no candidate converged in the tables.
  const System* system;
  int fold_index;
};

struct TestSet {
  std::vector<TestCase> cases;
  std::vector<TestCase> unsolved_cases;
  // The catalogue index of the candidate with the lowest geometric mean slowdown in the tables.
  std::size_t best_single_index = 0;
};

fs::path get_fold_model_path(const Arguments& arguments, std::size_t fold_index) {
  return fs::absolute(arguments.work_directory / base::format("without-fold-{}.model", fold_index));
}

void train_missing_models(const Arguments& arguments, const dataset::Dataset& dataset,
                          const std::vector<int>& folds) {
  platform::for_each_in_parallel(1 + std::ranges::max(folds), [&](std::size_t fold_index) {
    const fs::path model_path = get_fold_model_path(arguments, fold_index);
    if (fs::exists(model_path)) return;
    dataset::Dataset training_set{.catalogue = dataset.catalogue};
    for (const auto& [system, system_fold] : std::views::zip(dataset.systems, folds)) {
      if (std::cmp_not_equal(system_fold, fold_index)) training_set.systems.push_back(system);
    }
    io::write_file(model_path, model::serialise_model(train::train_model(training_set, 1)));
  });
}

std::size_t find_best_single_candidate(const std::vector<TestCase>& cases) {
  std::vector<double> log_slowdown_sums(config::get_built_in_catalogue().size());
  for (const TestCase& test_case : cases) {
    for (std::size_t index = 0; index < log_slowdown_sums.size(); ++index)
      log_slowdown_sums[index] += std::log(test_case.system->compute_slowdown(index));
  }
  return std::ranges::min_element(log_slowdown_sums) - log_slowdown_sums.begin();
}

// Returns the sets of `arguments`, and their union under kUnionSetName.
std::map<std::string, TestSet> build_test_sets(const Arguments& arguments,
                                               const dataset::Dataset& dataset,
                                               const std::vector<int>& folds) {
  std::map<MatrixKey, std::size_t> system_indices;
  std::map<std::string, int> family_folds;
  for (const auto& [index, system] : std::views::enumerate(dataset.systems)) {
    family_folds[system.family] = folds[index];
    if (system.get_rank_count() == arguments.rank_count)
      system_indices[{system.family, system.name}] = index;
  }
  std::map<std::string, TestSet> sets{{kUnionSetName, {}}};
  for (const auto& [name, directory] : arguments.sets) {
    for (const dataset::MatrixFile& file : dataset::list_matrix_files(directory)) {
      const auto node = system_indices.extract({file.family, file.name});
      if (node.empty()) {
        if (dataset.unsolved_matrices.contains({file.family, file.name}) &&
            arguments.rank_count == 1)
          sets[kUnionSetName].unsolved_cases.push_back({file, nullptr, family_folds[file.family]});
        continue;
      }
      const System& system = dataset.systems[node.mapped()];
      if (system.generator.empty() && !dataset::is_large_real_system(system)) continue;
      for (const std::string& set_name : {name, std::string(kUnionSetName)})
        sets[set_name].cases.push_back({file, &system, folds[node.mapped()]});
    }
  }
  for (TestSet& set : std::views::values(sets))
    set.best_single_index = find_best_single_candidate(set.cases);
  return sets;
}

// Returns the fastest candidate in the tables, and the second if it is within 20%. Timing both
// keeps noise in the tables from biasing the oracle in the advisor's favour.
std::vector<std::size_t> list_oracle_candidates(const System& system) {
  System without_oracle = system;
  without_oracle.seconds[system.oracle_index] = base::kUnknown;
  without_oracle.update_oracle_index();
  if (without_oracle.get_oracle_seconds() < 1.2 * system.get_oracle_seconds())
    return {system.oracle_index, without_oracle.oracle_index};
  return {system.oracle_index};
}

// Returns the id and PETSc options of each solver to time, in the order of timing.
std::vector<std::pair<std::string, std::string>> list_solvers(
    const Arguments& arguments, const TestCase& test_case,
    const std::set<std::size_t>& best_single_indices) {
  std::vector<std::pair<std::string, std::string>> solvers;
  const auto add_candidate = [&](std::size_t index) {
    const config::CatalogueEntry& candidate = config::get_built_in_catalogue()[index];
    solvers.emplace_back(candidate.id, config::bound_factor_shifts(candidate.options));
  };
  const System* const system = test_case.system;
  if (system != nullptr) std::ranges::for_each(list_oracle_candidates(*system), add_candidate);
  solvers.emplace_back(kAdvisorId,
                       base::format("-ksp_type advisor -advisor_model \"{}\"",
                                    get_fold_model_path(arguments, test_case.fold_index).string()));
  if (system == nullptr) return solvers;
  add_candidate(config::find_catalogue_index(kPetscDefaultId));
  // An inapplicable candidate, such as CG on a nonsymmetric matrix, gets no row and scores as
  // failed.
  for (const std::size_t index : best_single_indices) {
    if (system->was_timed(index)) add_candidate(index);
  }
  return solvers;
}

void time_case(const Arguments& arguments, const TestCase& test_case,
               const std::set<std::size_t>& best_single_indices, dataset::MeasurementLog& log) {
  std::optional<collect::Partition> partition;
  std::optional<collect::SolverProcess> solver;
  double matmult_seconds = 0;
  double best_seconds = base::kInfinity;
  for (const auto& [id, options] : list_solvers(arguments, test_case, best_single_indices)) {
    const bool is_advisor = id == kAdvisorId;
    Measurement row{
        .matrix = test_case.file.name,
        .family = test_case.file.family,
        .candidate = id,
        .options = options,
        .ranks = static_cast<double>(arguments.rank_count),
        .rtol = advise::kDefaultTolerance,
        .time_limit = is_advisor ? 100 : std::min(60.0, advise::kSlowdownCap * best_seconds)};
    const auto existing_row = std::ranges::find_if(log.get_rows(), [&](const Measurement& other) {
      return other.matrix == row.matrix && other.family == row.family &&
             other.candidate == row.candidate;
    });
    if (existing_row != log.get_rows().end()) {
      row = *existing_row;
    } else {
      if (!solver) {
        const sparse::Matrix matrix = io::read_matrix(test_case.file.path);
        partition = collect::partition_matrix(
            matrix, features::extract_features(matrix, features::Stage::graph),
            arguments.rank_count);
        solver.emplace(partition->matrix, 0, partition->row_starts);
        matmult_seconds = solver->time_matmult();
      }
      row.matmult_seconds = matmult_seconds;
      // A solve with zero iterations loads the model, so that the timed runs exclude that cost.
      if (is_advisor) {
        static_cast<void>(
            solver->solve_system(options + " -ksp_max_it 0", {row.rtol, row.time_limit},
                                 solver->get_residual_evaluator().make_random_rhs(1)));
      }
      collect::measure_solve(*solver, collect::TimingProtocol::quick, base::kInfinity, {}, row);
      log.append_row(row);
    }
    if (!is_advisor && row.outcome == Outcome::converged)
      best_seconds = std::min(best_seconds, row.seconds);
  }
}

// The advisor's other positive KSPConvergedReason, CONVERGED_HAPPY_BREAKDOWN, means that the
// tolerance is unattainable.
bool reports_convergence(const Measurement& row) { return row.reason == "CONVERGED_RTOL"; }

bool is_false_convergence(const Measurement& row) {
  // The solver and the table sum the residual in different orders, so they differ by rounding.
  constexpr double kRoundingFactor = 1.5;
  // The table holds relative norms, so the reference norms are 1. It holds no estimate of the
  // rounding error, so the residual is used as the attainable accuracy.
  const solve::Norms norms{row.residual, row.scaled_residual};
  solve::ConvergenceCriterion criterion({1, 1}, row.rtol, /*atol=*/0, /*is_badly_scaled=*/false);
  criterion.set_rounding(norms);
  return reports_convergence(row) && !(norms.unscaled <= kRoundingFactor * criterion.get_target() &&
                                       criterion.meets_relaxed_scaled_target(norms));
}

void print_unsolved_cases(const std::vector<TestCase>& cases, const Results& results) {
  std::vector<Measurement> rows;
  for (const TestCase& test_case : cases) {
    const auto entry = results.find({test_case.file.family, test_case.file.name});
    if (entry != results.end()) rows.push_back(entry->second.at(kAdvisorId));
  }
  base::print(
      "\nOf {} systems that no candidate solves, the advisor reports {} as converged, {} of them "
      "falsely.\n",
      rows.size(), std::ranges::count_if(rows, reports_convergence),
      std::ranges::count_if(rows, is_false_convergence));
}

struct SetStatistics {
  std::vector<double> advisor_log_slowdowns;
  std::vector<double> default_log_slowdowns;
  std::vector<double> best_single_log_slowdowns;
  std::vector<double> repeat_errors;
  int unsolved_count = 0;
  // These solves passed verification at 10 rtol, but did not report CONVERGED_RTOL.
  int relaxed_convergence_count = 0;
  int false_convergence_count = 0;

  void add_system(const RowsByCandidate& rows, const std::string& best_single_id,
                  double oracle_seconds) {
    const auto compute_capped_log_slowdown = [&](const std::string& id) {
      const auto entry = rows.find(id);
      if (entry == rows.end() || entry->second.outcome != Outcome::converged)
        return std::log(advise::kSlowdownCap);
      return std::log(std::min(advise::kSlowdownCap, entry->second.seconds / oracle_seconds));
    };
    const Measurement& advisor_row = rows.at(kAdvisorId);
    const bool has_converged = advisor_row.outcome == Outcome::converged;
    // Only the baselines' slowdowns are capped.
    advisor_log_slowdowns.push_back(std::log(
        std::max(advisor_row.seconds / oracle_seconds, has_converged ? 0 : advise::kSlowdownCap)));
    default_log_slowdowns.push_back(compute_capped_log_slowdown(kPetscDefaultId));
    best_single_log_slowdowns.push_back(compute_capped_log_slowdown(best_single_id));
    if (!std::isnan(advisor_row.repeat_error)) repeat_errors.push_back(advisor_row.repeat_error);
    unsolved_count += has_converged ? 0 : 1;
    relaxed_convergence_count += has_converged && !reports_convergence(advisor_row) ? 1 : 0;
    false_convergence_count += is_false_convergence(advisor_row) ? 1 : 0;
  }
};

std::string format_ratio(double log_ratio) { return base::format("{:.2f} x", std::exp(log_ratio)); }

std::vector<std::string> make_score_row(const std::string& name, const TestSet& set,
                                        const Results& results, double min_oracle_seconds) {
  const std::string& best_single_id = config::get_built_in_catalogue()[set.best_single_index].id;
  SetStatistics statistics;
  for (const TestCase& test_case : set.cases) {
    const auto entry = results.find({test_case.file.family, test_case.file.name});
    if (entry == results.end()) continue;
    const RowsByCandidate& rows = entry->second;
    if (!rows.contains(kPetscDefaultId) || !rows.contains(kAdvisorId)) continue;
    double oracle_seconds = base::kInfinity;
    for (const auto& [id, row] : rows) {
      if (id != kAdvisorId && row.outcome == Outcome::converged)
        oracle_seconds = std::min(oracle_seconds, row.seconds);
    }
    if (std::isfinite(oracle_seconds) && oracle_seconds >= min_oracle_seconds)
      statistics.add_system(rows, best_single_id, oracle_seconds);
  }
  const double mean_log_slowdown = base::compute_mean(statistics.advisor_log_slowdowns);
  return {
      name,
      std::to_string(statistics.advisor_log_slowdowns.size()),
      format_ratio(mean_log_slowdown),
      format_ratio(base::compute_quantile(statistics.advisor_log_slowdowns, 0.95)),
      format_ratio(base::compute_mean(statistics.default_log_slowdowns) - mean_log_slowdown),
      format_ratio(base::compute_mean(statistics.best_single_log_slowdowns) - mean_log_slowdown) +
          " (" + best_single_id + ")",
      std::to_string(statistics.unsolved_count),
      std::to_string(statistics.relaxed_convergence_count),
      std::to_string(statistics.false_convergence_count),
      base::format_percentage(base::compute_median(statistics.repeat_errors))};
}

void print_report(const Arguments& arguments, const std::map<std::string, TestSet>& sets) {
  Results results;
  for (const auto& entry : fs::directory_iterator(arguments.work_directory)) {
    if (entry.path().extension() != ".csv") continue;
    for (const Measurement& row : dataset::read_measurements(entry.path())) {
      if (row.ranks == arguments.rank_count) results[{row.family, row.matrix}][row.candidate] = row;
    }
  }
  for (const double min_oracle_seconds : {0.0, 0.01}) {
    base::print("\nSystems whose oracle takes {} s or more:\n", min_oracle_seconds);
    cli::Table table{{"set", "systems", "slowdown", "q0.95", "speedup over default",
                      "speedup over best single", "unsolved", "within 10 rtol only",
                      "falsely converged", "repeat error"}};
    for (const auto& [name, set] : sets)
      table.push_back(make_score_row(name, set, results, min_oracle_seconds));
    cli::print_table(table);
  }
  print_unsolved_cases(sets.at(kUnionSetName).unsolved_cases, results);
}

void run_benchmark(const Arguments& arguments) {
  // The baselines are plain options, so the oracle is the best candidate of the catalogue.
  const dataset::Dataset dataset =
      dataset::remove_formula_candidates(dataset::read_dataset(arguments.table_paths));
  const std::vector<int> folds = train::assign_folds(dataset.systems, {});
  fs::create_directories(arguments.work_directory);
  train_missing_models(arguments, dataset, folds);
  const std::map<std::string, TestSet> sets = build_test_sets(arguments, dataset, folds);
  const TestSet& union_set = sets.at(kUnionSetName);
  const auto [shard_number, shard_count] = arguments.shard;
  dataset::MeasurementLog log(arguments.work_directory / base::format("{}-ranks-{}-of-{}.csv",
                                                                      arguments.rank_count,
                                                                      shard_number, shard_count));
  const auto select_shard = std::views::drop(shard_number - 1) | std::views::stride(shard_count);
  for (const auto& [name, set] : sets) {
    if (name == kUnionSetName) continue;
    for (const TestCase& test_case : set.cases | select_shard)
      time_case(arguments, test_case, {set.best_single_index, union_set.best_single_index}, log);
  }
  for (const TestCase& test_case : union_set.unsolved_cases | select_shard)
    time_case(arguments, test_case, {}, log);
  print_report(arguments, sets);
}

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) try {
  solver_advisor::bench::Arguments arguments;
  CLI::App app("Times complete adaptive solves on held-out families; rerun to resume.");
  app.add_option("TABLE", arguments.table_paths, "Tables from `collect`, or directories of tables")
      ->required();
  app.add_option("--set", arguments.sets,
                 "Name of a test set, and a directory of matrices that are in the tables")
      ->required()
      ->allow_extra_args(false);
  app.add_option("--work", arguments.work_directory,
                 "Directory that caches the models and timings; clear it after any change")
      ->required();
  app.add_option("--ranks", arguments.rank_count, "Number of MPI ranks per solve")
      ->check(CLI::Range(1, 4096));
  app.add_option("--shard", arguments.shard, "Time only shard I of N")
      ->delimiter('/')
      ->check(CLI::Range(1, 4096));
  CLI11_PARSE(app, argc, argv);
  solver_advisor::bench::run_benchmark(arguments);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#include "advise/rank_scaling.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <map>
#include <utility>

#include "config/catalogue.hpp"
#include "dataset/dataset.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"

namespace solver_advisor::advise {
namespace {

using features::Feature;

// `name` is a catalogue id, or options that start with a blank.
config::SolverConfig parse_config(const std::string& name) {
  return config::parse_solver_config(
      name.contains("-pc_type")
          ? config::make_custom_entry("custom", name)
          : config::get_built_in_catalogue()[config::find_catalogue_index(name)]);
}

double compute_total(const SolveCosts& costs) {
  return costs.setup_spmv_count + costs.iteration_count * costs.iteration_spmv_count;
}

// Scales the same two-rank costs for any candidate, on a 3D grid.
SolveCosts simulate_solve(const std::string& id, double row_count, int rank_count) {
  features::Features features;
  features[Feature::rows] = row_count;
  features[Feature::nonzeros] = 7 * row_count;
  features[Feature::graph_dimension] = 2.4;
  features[Feature::ranks] = 2;
  return scale_to_ranks({50, 4, 20}, parse_config(id), features, rank_count);
}

// Absolute logarithms of predicted over measured values.
struct LogErrors {
  void add_ratio(double ratio) { values.push_back(std::abs(std::log(ratio))); }
  [[nodiscard]] double compute_factor(double quantile) {
    std::ranges::sort(values);
    return std::exp(values.at(std::lround(quantile * static_cast<double>(values.size() - 1))));
  }
  void print_summary(const std::string& name) {
    std::printf("%-28s %5zu values, error factor: median %.2f, 90%% %.2f, maximum %.2f\n",
                name.c_str(), values.size(), compute_factor(0.5), compute_factor(0.9),
                compute_factor(1));
  }

  std::vector<double> values;
};

TEST(RankScaling, KeepsTheCostsOfTimedRankCounts) {
  for (const int rank_count : {1, 2})
    EXPECT_EQ(compute_total(simulate_solve("cg-gamg-sor", 1e6, rank_count)), 130);
}

TEST(RankScaling, WeakensBlockJacobiButNotJacobi) {
  EXPECT_EQ(simulate_solve("cg-jacobi", 1e5, 64).iteration_count, 20);
  const double iteration_count = simulate_solve("cg-bjacobi-icc0", 1e5, 64).iteration_count;
  EXPECT_GT(iteration_count, 22);
  EXPECT_GT(simulate_solve("gmres-asm-lu", 1e5, 64).iteration_count, iteration_count);
}

TEST(RankScaling, SpeedsUpOnlyWhileRanksHaveManyRows) {
  const auto compute_speed_up = [](const std::string& id, double row_count) {
    return compute_total(simulate_solve(id, row_count, 16)) /
           compute_total(simulate_solve(id, row_count, 64));
  };
  EXPECT_NEAR(compute_speed_up("cg-boomeramg-hmis", 1e8), 3.7, 0.3);
  EXPECT_LT(compute_speed_up("cg-boomeramg-hmis", 1e4), 1);
  EXPECT_LT(compute_speed_up("cg-boomeramg-hmis", 1e5), compute_speed_up("cg-jacobi", 1e5));
}

TEST(RankScaling, PredictsTheCountsOfSystemsOutsideTheFit) {
  const io::CsvTable table(io::read_file(SOLVER_ADVISOR_TABLES "/../scaling/counts.csv"), "system");
  std::map<std::string, LogErrors> errors;
  std::map<std::string, double> two_rank_scales;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const auto get_number = [&](std::string_view column) {
      return table.get_number(row, table.get_column_index(column));
    };
    const std::string& system = table.get_text(row, 0);
    const std::string& candidate = table.get_text(row, 1);
    if (system == "2d:180" || system == "3d:32" || get_number("ranks") == 1) continue;
    const RankCounts counts = predict_rank_counts(
        parse_config(candidate),
        {get_number("rows"), system.starts_with("2d") ? 2.0 : 3.0, get_number("ranks")});
    for (const auto& [phase, traffic] : std::map<std::string, Traffic>{
             {"setup_", counts.setup}, {"iteration_", counts.iteration}}) {
      for (const auto& [name, count] : {std::pair{"messages", traffic.message_count},
                                        {"bytes", traffic.byte_count},
                                        {"reductions", traffic.reduction_count}})
        errors[phase + name].add_ratio(count / get_number(phase + name));
    }
    if (get_number("converged") == 0) continue;
    // The table is sorted by rank count, so the first row of a pair has two ranks.
    const double scale = get_number("iterations") / counts.iteration_factor;
    const auto [first, is_first] = two_rank_scales.try_emplace(system + candidate, scale);
    if (!is_first) errors["iterations"].add_ratio(first->second / scale);
  }
  ASSERT_EQ(errors.size(), 7);
  for (auto& [name, error] : errors) {
    error.print_summary(name);
    EXPECT_LT(error.compute_factor(0.5), name == "iterations" ? 1.2 : 1.5) << name;
    EXPECT_LT(error.compute_factor(0.9), name == "iterations" ? 1.5 : 4) << name;
  }
}

TEST(RankScaling, PredictsTwoRankTimesFromOneRankTimes) {
  const dataset::Dataset dataset = dataset::read_dataset({SOLVER_ADVISOR_TABLES});
  std::map<std::string, const dataset::System*> serial_systems;
  for (const dataset::System& system : dataset.systems)
    if (system.get_rank_count() == 1) serial_systems[system.name] = &system;
  std::map<std::string, LogErrors> errors;
  for (std::size_t index = 0; index < dataset.catalogue.size(); ++index) {
    const config::SolverConfig config = config::parse_solver_config(dataset.catalogue[index]);
    for (const dataset::System& parallel : dataset.systems) {
      if (parallel.get_rank_count() != 2 || !serial_systems.contains(parallel.name)) continue;
      const dataset::System& serial = *serial_systems[parallel.name];
      const double nonzero_count = serial.features[Feature::nonzeros];
      if (!serial.was_solved_by(index) || !parallel.was_solved_by(index) ||
          nonzero_count != parallel.features[Feature::nonzeros])
        continue;
      const double spmv_seconds = spmv::get_shipped_cost_parameters().estimate_spmv_seconds(
          serial.features[Feature::rows], nonzero_count);
      const auto& costs = serial.attempts[index].costs;
      const SolveCosts serial_costs{costs[model::kSetup].value / spmv_seconds,
                                    costs[model::kIterationTime].value / spmv_seconds,
                                    costs[model::kIterationCount].value};
      const double ratio = serial.seconds[index] / parallel.seconds[index];
      const double model_factor =
          compute_total(scale_to_ranks(serial_costs, config, serial.features, 2)) /
          compute_total(serial_costs);
      if (std::isnan(model_factor)) continue;
      // The baseline is a power of the number of ranks that have 50,000 nonzeros each.
      const double exponent = std::array{0.5, 0.8, 0.9}[std::to_underlying(config.solver_class)];
      const std::string size = nonzero_count < 1e5 ? "small, " : "large, ";
      errors[size + "model"].add_ratio(ratio * model_factor);
      errors[size + "power law"].add_ratio(
          ratio / std::pow(std::clamp(nonzero_count / 5e4, 1.0, 2.0), exponent));
    }
  }
  for (auto& [name, error] : errors) error.print_summary(name);
  EXPECT_GT(errors["large, model"].values.size(), 500);
  EXPECT_LT(errors["large, model"].compute_factor(0.5), 1.3);
  for (const std::string size : {"small, ", "large, "}) {
    EXPECT_LT(errors[size + "model"].compute_factor(0.5),
              errors[size + "power law"].compute_factor(0.5));
  }
}

}  // namespace
}  // namespace solver_advisor::advise

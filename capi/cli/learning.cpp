// The `merge`, `train` and `evaluate` subcommands.

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/report/summary.hpp"
#include "collect/worker_process.hpp"
#include "io/files.hpp"
#include "train/adaptation.hpp"
#include "train/evaluation.hpp"
#include "train/recommendation.hpp"

namespace solver_advisor::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> resolve_table_paths(const EvaluateArguments& arguments) {
  if (!arguments.table_paths.empty()) return arguments.table_paths;
  const fs::path& directory = arguments.default_table_directory;
  if (!fs::is_directory(directory)) {
    base::throw_error(
        base::ErrorCode::invalid_argument,
        "no TABLE was given, and the training tables of the shipped model are not installed in {}. "
        "Pass tables from `collect`, or the directory bench/data/tables of the source tree, or "
        "reinstall with the CMake option -DSOLVER_ADVISOR_INSTALL_TABLES=ON.",
        directory.string());
  }
  return {directory.string()};
}

report::SnippetPaths find_snippet_paths(const std::string& model_path) {
  report::SnippetPaths paths{base::quote_for_shell(fs::absolute(model_path).lexically_normal())};
  const fs::path prefix = collect::get_executable_directory().parent_path();
  for (const char* library_directory : {"lib", "lib64"}) {
    const fs::path plugin_path = prefix / library_directory / "libsolver_advisor_petsc.so";
    if (fs::exists(plugin_path)) paths.plugin = base::quote_for_shell(plugin_path);
  }
  return paths;
}

dataset::Dataset load_dataset(const std::vector<std::string>& table_paths) {
  dataset::Dataset dataset = dataset::read_dataset(table_paths);
  if (const std::size_t count = dataset::count_systems_with_missing_features(dataset.systems);
      count > 0) {
    base::print(stderr,
                "solver-advisor: {} matrices lack the newer features. For better advice, add them "
                "with `collect --features-only`.\n",
                count);
  }
  return dataset;
}

Json to_json(const train::Score& score) {
  Json quantiles;
  for (const auto& [level, error] : std::views::zip(train::kErrorQuantiles, score.error_quantiles))
    quantiles[base::format("{}", level)] = error;
  return {{"chooser", score.selector_name},
          {"mean_are", score.mean_error},
          {"geometric_mean_slowdown", score.geometric_mean_slowdown},
          {"run_slowdown", score.sequence_slowdown},
          {"are_quantiles", quantiles},
          {"failure_rate", score.failure_rate},
          {"stopped_rate", score.stopped_rate},
          {"untimed_rate", score.untimed_rate}};
}

Json to_json(const train::GroupScores& group) {
  Json scores = Json::array();
  for (const train::Score& score : group.scores) scores.push_back(to_json(score));
  Json stages;
  for (const auto& [stage, fraction] :
       std::views::zip(advise::kEarlyExitStages, group.stage_fractions))
    stages[features::get_stage_name(stage)] = fraction;
  return {{"group", group.group_name},
          {"systems", group.system_count},
          {"families", group.family_count},
          {"repeat_error", group.repeat_error},
          {"seconds_error_factor", group.seconds_error_factor},
          {"memory_error_factor", group.memory_error_factor},
          {"interval_coverage", group.interval_coverage},
          {"memory_interval_coverage", group.memory_interval_coverage},
          {"unfamiliar_share", group.unfamiliar_fraction},
          {"stage_shares", stages},
          {"scores", scores}};
}

void print_estimate_accuracy(const train::GroupScores& group) {
  base::print(
      "Default advice: the median error factor is {:.2f} for time and {:.2f} for memory; the 90% "
      "intervals cover {:.0f}% and {:.0f}%.\n",
      group.seconds_error_factor, group.memory_error_factor, 100 * group.interval_coverage,
      100 * group.memory_interval_coverage);
  base::print("Unfamiliar matrices: {:.0f}%. Feature stages run:", 100 * group.unfamiliar_fraction);
  // The first stage always runs.
  for (const auto& [stage, fraction] :
       std::views::zip(advise::kEarlyExitStages, group.stage_fractions) | std::views::drop(1))
    base::print(" {} {:.0f}%", features::get_stage_name(stage), 100 * fraction);
  base::print(".\n");
}

void print_group(const train::GroupScores& group) {
  base::print("\n{}: {} system{} in {} famil{}\n", group.group_name, group.system_count,
              group.system_count == 1 ? "" : "s", group.family_count,
              group.family_count == 1 ? "y" : "ies");
  print_table(report::make_score_table(group));
  if (!std::isnan(group.repeat_error)) {
    base::print("Repeated runs of the oracle differ by {:.1f}% (median).\n",
                100 * group.repeat_error);
  }
  if (!std::isnan(group.seconds_error_factor)) print_estimate_accuracy(group);
}

void print_unsolved_count(const dataset::Dataset& dataset) {
  if (dataset.unsolved_matrices.empty()) return;
  base::print("Matrices excluded because no candidate converged on them: {}.\n",
              dataset.unsolved_matrices.size());
}

void print_terms(const Table& additional_terms) {
  Table terms = report::make_term_table();
  terms.append_range(additional_terms);
  base::print("\nTerms\n");
  print_table(terms);
  base::print("{}\n", report::kScoringRule);
}

void print_recommendation(const report::RecommendationText& text) {
  base::print("{}\n", base::to_printable(text.headline));
  for (const auto& [caption, code] : text.snippets)
    base::print("{}:\n  {}\n", caption, base::to_printable(code));
  for (const std::string& paragraph : text.paragraphs)
    base::print("\n{}\n", wrap_text(base::to_printable(paragraph)));
}

void print_model_summary(const model::Model& model, const TrainArguments& arguments) {
  base::print("Wrote {}: {}\n", arguments.model_path, base::to_printable(model.provenance));
  if (!arguments.from_scratch) return;
  base::print(
      "Matrix features that the paper's method (--method paper) selected from each feature set;\n"
      "docs/features.md defines the features and the sets:\n");
  for (const auto& [set_index, space] : std::views::enumerate(model.spaces)) {
    if (!space.fastest_candidates.empty())
      base::print("  F{}: {}\n", set_index + 1, base::join_strings(space.features, ", "));
  }
}

bool holds_out_families(const EvaluateArguments& arguments) {
  return !arguments.evaluate_adaptation && arguments.model_path.empty();
}

std::vector<train::GroupScores> compute_group_scores(const dataset::Dataset& dataset,
                                                     const EvaluateArguments& arguments) {
  if (holds_out_families(arguments)) {
    train::EvaluationOptions options = arguments.options;
    options.seed = arguments.seed;
    return train::cross_validate_by_family(dataset, options);
  }
  train::Comparison comparison = train::compare_baselines(dataset);
  comparison.custom_model =
      arguments.evaluate_adaptation
          ? train::select_with_held_out_models(dataset, {.seed = arguments.seed})
          : train::select_with_model(advise::Advisor::load(arguments.model_path), dataset);
  return {train::score_selections(dataset, comparison.list_selections())};
}

std::string describe_protocol(const EvaluateArguments& arguments) {
  if (holds_out_families(arguments))
    return base::format("Whole families are held out, in up to {} folds.",
                        arguments.options.fold_count);
  if (arguments.evaluate_adaptation)
    return base::format("Single matrices are held out, in up to {} folds.",
                        train::kComparisonFoldCount);
  return "Nothing is held out: a model's score is optimistic on tables that it was trained on.";
}

// Returns the terms that only the cross-validation by family prints.
Table make_baseline_term_table(bool includes_ablation) {
  Table terms{
      {"default advice",
       "the advice of a model trained from scratch without the held-out families"},
      {"its own cost", "the time to compute the advice, added to the time of the choice"},
      {"no packages", "only solvers built into PETSc may be chosen; the oracle still uses all"},
      {"paper's method",
       "the nearest-neighbour vote of Yeom et al. (2016) in an embedding of matrices"},
      {"F1 to F4", "that paper's feature sets: Basic, plus Advanced, plus domain, plus both"},
      {"k-NN", "the vote of the nearest training matrices in feature space"},
      {"reference recipes",
       "a fixed rule: sparse Cholesky or LU, and multigrid above 100,000 rows"},
      {"error factor", "the ratio of the estimate to the measurement, or its inverse if larger"},
      {"unfamiliar", "the matrix is far from all training matrices"},
      {"feature stage",
       "a group of features computed only if worth its cost; see docs/features.md"}};
  if (includes_ablation)
    terms.push_back(
        {"not told of it", "the advice was requested without the condition in the heading"});
  return terms;
}

}  // namespace

void run_merge(const MergeArguments& arguments) {
  const dataset::Tables merged =
      dataset::merge_tables(arguments.table_paths, arguments.output_path);
  base::print("Wrote {}: {} rows for {} systems\n", arguments.output_path, merged.rows.size(),
              merged.features.size());
}

void run_train(const TrainArguments& arguments) {
  reject_table_path(arguments.model_path);
  io::require_not_input(arguments.model_path, dataset::list_table_files(arguments.table_paths));
  const dataset::Dataset dataset = load_dataset(arguments.table_paths);
  const train::TrainingOptions options{arguments.seed, arguments.from_scratch};
  const model::Model model = train::train_custom_model(dataset, options);
  io::write_file(arguments.model_path, model::serialise_model(model));
  if (arguments.skip_comparison) return print_model_summary(model, arguments);

  train::Comparison comparison = train::compare_baselines(dataset);
  const auto held_out = train::try_select_with_held_out_models(dataset, options);
  if (held_out) comparison.custom_model = *held_out;
  report::RecommendationText text =
      report::describe_recommendation(train::recommend_strategy(dataset, comparison), dataset,
                                      comparison, find_snippet_paths(arguments.model_path));
  if (!held_out) text.paragraphs.push_back(report::describe_skipped_validation(held_out.error()));
  print_recommendation(text);
  print_group(train::score_selections(dataset, comparison.list_selections()));
  print_unsolved_count(dataset);
  print_terms({{"digest", "a checksum of the timings and features that the model was trained on"}});
  base::print("\n");
  print_model_summary(model, arguments);
}

void run_evaluate(const EvaluateArguments& arguments) {
  const dataset::Dataset dataset = load_dataset(resolve_table_paths(arguments));
  const std::vector<train::GroupScores> groups = compute_group_scores(dataset, arguments);
  if (arguments.json) {
    Json json = Json::array();
    for (const train::GroupScores& group : groups) json.push_back(to_json(group));
    print_json({{"groups", json}, {"unsolved_matrices", dataset.unsolved_matrices.size()}});
    return;
  }
  base::print("{}\n", describe_protocol(arguments));
  print_unsolved_count(dataset);
  for (const train::GroupScores& group : groups) print_group(group);
  print_terms(holds_out_families(arguments)
                  ? make_baseline_term_table(arguments.options.run_ablation)
                  : Table());
}

}  // namespace solver_advisor::cli

#include <algorithm>
#include <filesystem>
#include <functional>
#include <ranges>

#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/report/plots.hpp"
#include "cli/report/report.hpp"
#include "cli/report/summary.hpp"
#include "train/paper_training.hpp"
#include "train/recommendation.hpp"
#include "train/scoring.hpp"

namespace solver_advisor::cli::report {
namespace {

using dataset::Dataset;
using dataset::System;
using train::Selections;

std::vector<double> compute_slowdowns(const Dataset& dataset, const Selections& selections) {
  return train::compute_slowdowns(dataset::get_system_pointers(dataset.systems), selections);
}

// The report is meant to be shared, so it names files without their directories.
std::string get_file_name(const std::string& path) {
  return std::filesystem::canonical(path).filename();
}

Html render_recommendation(const Dataset& dataset, const train::Comparison& comparison,
                           const std::string& caveat, const Options& options) {
  const train::Recommendation recommendation = train::recommend_strategy(dataset, comparison);
  const bool has_model_file = !options.model_path.empty();
  const std::string model_name =
      has_model_file ? base::quote_for_shell(get_file_name(options.model_path)) : "my.model";
  RecommendationText text =
      describe_recommendation(recommendation, dataset, comparison, {"\"$PWD\"/" + model_name});
  if (recommendation.strategy == train::Strategy::custom_model && !has_model_file) {
    std::string command = "solver-advisor train";
    for (const std::string& input : options.inputs)
      command += ' ' + base::quote_for_shell(get_file_name(input));
    text.snippets.insert(
        text.snippets.begin(),
        {"Training", base::format("{} --seed {} --out {}", command, options.seed, model_name)});
  }
  if (!caveat.empty()) text.paragraphs.push_back(caveat);
  Html body;
  for (const auto& [caption, code] : text.snippets) {
    body += render_paragraph(caption + ':');
    body += render_code_block(code);
  }
  for (const std::string& paragraph : text.paragraphs) body += render_paragraph(paragraph);
  return render_card(text.headline, "", body, /*is_full_width=*/true);
}

Html render_scores(const Dataset& dataset, const std::vector<Selections>& selectors) {
  return render_card("Scores", kScoringRule,
                     render_table(make_score_table(train::score_selections(dataset, selectors))),
                     /*is_full_width=*/true);
}

Html render_terms(const Dataset& dataset) {
  Table terms{{"term", "definition"}};
  terms.append_range(make_term_table());
  if (std::ranges::contains(dataset.systems, "relatives", &System::generator))
    terms.push_back({"NAME~K", "the Kth generated variant of the real matrix NAME"});
  return render_card("Terms", "", render_table(terms), /*is_full_width=*/true);
}

Html render_performance_profiles(const Dataset& dataset, std::vector<Selections> selectors) {
  constexpr std::size_t kMaxFixedCandidateCount = 4;
  for (const std::size_t index :
       train::list_most_frequent_oracles(dataset, kMaxFixedCandidateCount)) {
    const std::vector indices(dataset.systems.size(), index);
    if (!std::ranges::contains(selectors, indices, &Selections::candidate_indices))
      selectors.push_back({"always " + dataset.catalogue[index].id, indices});
  }
  std::vector<Series> curves;
  for (const Selections& selections : selectors) {
    Series& curve = curves.emplace_back(Series{selections.selector_name});
    for (const auto& [slowdown, percentage] :
         train::compute_performance_profile(compute_slowdowns(dataset, selections)))
      curve.points.push_back({slowdown, percentage});
  }
  return render_card(
      "Performance profiles",
      "The percentage of the systems that each chooser solves within a factor of the oracle. "
      "Higher is better.",
      render_plot({"within this factor of the oracle", true}, {"% of the systems"}, curves));
}

Html render_oracle_scatter_plot(const Dataset& dataset, const std::vector<Selections>& selectors) {
  constexpr std::size_t kMaxSelectorCount = 2;
  std::vector<Series> series_list;
  for (const Selections& selections : selectors | std::views::take(kMaxSelectorCount)) {
    Series& series = series_list.emplace_back(Series{selections.selector_name, Style::dots});
    const std::vector<double> slowdowns = compute_slowdowns(dataset, selections);
    for (const auto& [system, slowdown] : std::views::zip(dataset.systems, slowdowns)) {
      series.points.push_back(
          {system.get_oracle_seconds(), slowdown * system.get_oracle_seconds(), system.name});
    }
  }
  const auto [min_seconds, max_seconds] =
      std::ranges::minmax(dataset.systems | std::views::transform(&System::get_oracle_seconds));
  series_list.push_back(
      {"", Style::reference_line, {{min_seconds, min_seconds}, {max_seconds, max_seconds}}});
  return render_card(
      "Choice against oracle", "Each dot is a system. A dot on the line is an optimal choice.",
      render_plot({"seconds of the oracle", true}, {"seconds of the choice", true}, series_list));
}

Html render_error_quantiles(const Dataset& dataset, const std::vector<Selections>& selectors) {
  constexpr double kMinPlottedError = 0.01;
  std::vector<Series> curves;
  for (const Selections& selections : selectors) {
    const std::vector<double> slowdowns = compute_slowdowns(dataset, selections);
    Series& curve = curves.emplace_back(Series{selections.selector_name});
    for (int percentile = 50; percentile <= 100; ++percentile) {
      const double level = percentile / 100.0;
      curve.points.push_back(
          {level, std::max(kMinPlottedError, base::compute_quantile(slowdowns, level) - 1)});
    }
  }
  return render_card(
      "Error quantiles",
      base::format("Lower is better. Errors below {0} are plotted as {0}.", kMinPlottedError),
      render_plot({"quantile"}, {"ARE", true}, curves));
}

Html render_feature_importances(const Dataset& dataset, std::uint64_t seed) {
  constexpr std::size_t kMaxFeatureCount = 12;
  const std::vector<System> systems = dataset::filter_by_min_rank_count(dataset.systems);
  Html cards;
  for (const advise::FeatureSet feature_set : train::kFeatureSets) {
    std::vector<IntervalRow> rows;
    for (const auto& [feature, importance] :
         train::compute_feature_importances(systems, feature_set, seed)) {
      rows.push_back({.name = features::get_definition(feature).name,
                      .lower = 0,
                      .upper = importance,
                      .is_dimmed = importance <= train::kMinImportance});
    }
    if (rows.empty()) continue;
    std::ranges::stable_sort(rows, std::greater(), &IntervalRow::upper);
    rows.resize(std::min(rows.size(), kMaxFeatureCount));
    cards += render_card(
        base::format("Feature importances: Basic{}{}", feature_set.has_advanced ? ", Advanced" : "",
                     feature_set.has_domain ? ", domain" : ""),
        rows.front().upper > 0
            ? "The matrix properties that best predict the oracle, in gradient-boosted trees. The "
              "method of Yeom et al. (2016) selects those in full colour. `solver-advisor "
              "features` prints them under these names, and docs/features.md defines them."
            : "There are too few systems to estimate the importance of the matrix properties.",
        render_interval_plot({"fraction of the gain"}, rows));
  }
  return cards;
}

Html render_performance_space(const Dataset& dataset, std::uint64_t seed) {
  constexpr std::size_t kMaxColourCount = 7;
  const train::PerformanceSpaceProjection projection =
      train::project_performance_space(dataset.systems, seed);
  const std::vector<std::size_t> oracle_indices =
      train::list_most_frequent_oracles(dataset, kMaxColourCount);
  std::vector<Series> matrices;
  matrices.reserve(oracle_indices.size() + 1);
  for (const std::size_t index : oracle_indices)
    matrices.push_back({dataset.catalogue[index].id, Style::dots});
  matrices.push_back({"others", Style::dots});
  for (const auto& [system, position] : std::views::zip(dataset.systems, projection.matrices)) {
    const auto series_index =
        std::ranges::find(oracle_indices, system.oracle_index) - oracle_indices.begin();
    matrices[series_index].points.push_back({position[0], position[1], system.name});
  }
  if (matrices.back().points.empty()) matrices.pop_back();
  Series solvers{"", Style::labelled_dots};
  for (const auto& [index, position] : projection.solvers)
    solvers.points.push_back({position[0], position[1], dataset.catalogue[index].id});
  const Axis x_axis{"first principal component"};
  const Axis y_axis{"second principal component"};
  Html cards = render_card("Performance vector space: matrices",
                           "Nearby matrices have the same near-optimal candidates. The colour "
                           "shows the fastest candidate.",
                           render_plot(x_axis, y_axis, matrices));
  cards += render_card("Performance vector space: solvers",
                       "Nearby candidates are within 5% of the oracle on the same matrices.",
                       render_plot(x_axis, y_axis, {solvers}));
  return cards;
}

std::string make_title(const std::vector<std::string>& inputs) {
  constexpr std::size_t kMaxNameCount = 4;
  const auto names = inputs | std::views::take(kMaxNameCount) |
                     std::views::transform(get_file_name) | std::ranges::to<std::vector>();
  return base::join_strings(names, ", ") + (inputs.size() > kMaxNameCount ? " and more" : "");
}

}  // namespace

std::string render_tables_report(const Options& options) {
  const Dataset dataset = dataset::read_dataset(options.inputs);
  train::Comparison comparison = train::compare_baselines(dataset);
  std::string caveat;
  if (!options.model_path.empty()) {
    comparison.custom_model =
        train::select_with_model(advise::Advisor::load(options.model_path), dataset);
    caveat = "The score of your model is optimistic if it was trained on these tables.";
  } else if (const auto held_out =
                 train::try_select_with_held_out_models(dataset, {.seed = options.seed})) {
    comparison.custom_model = *held_out;
  } else {
    caveat = describe_skipped_validation(held_out.error());
  }
  const std::vector<Selections> selectors = comparison.list_selections();
  Html cards = render_recommendation(dataset, comparison, caveat, options);
  cards += render_scores(dataset, selectors);
  cards += render_terms(dataset);
  cards += render_performance_profiles(dataset, selectors);
  cards += render_oracle_scatter_plot(dataset, selectors);
  cards += render_error_quantiles(dataset, selectors);
  cards += render_feature_importances(dataset, options.seed);
  cards += render_performance_space(dataset, options.seed);
  return render_page(
      make_title(options.inputs),
      base::format(
          "{} systems, timed on {}. Matrices excluded because no candidate converged on them: {}.",
          dataset.systems.size(), dataset.provenance, dataset.unsolved_matrices.size()),
      cards);
}

}  // namespace solver_advisor::cli::report

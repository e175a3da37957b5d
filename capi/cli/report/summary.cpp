#include "cli/report/summary.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"

namespace solver_advisor::cli::report {
namespace {

using train::Strategy;

// A strategy as the text names it, and its score.
struct ScoredStrategy {
  Strategy strategy;
  std::string name;
  train::Score score;
};

std::string format_rate(double fraction) { return base::format_percentage(fraction, 1); }

std::vector<ScoredStrategy> score_strategies(const dataset::Dataset& dataset,
                                             const train::Comparison& comparison,
                                             const config::CatalogueEntry& fixed_candidate) {
  const dataset::SystemPointers systems = dataset::get_system_pointers(dataset.systems);
  std::vector<ScoredStrategy> strategies;
  const auto add_strategy = [&](Strategy strategy, std::string name,
                                const train::Selections& selections) {
    strategies.push_back({strategy, std::move(name), train::compute_score(systems, selections)});
  };
  if (comparison.custom_model)
    add_strategy(Strategy::custom_model, "your model", *comparison.custom_model);
  if (comparison.shipped_model)
    add_strategy(Strategy::shipped_model, "the shipped model", *comparison.shipped_model);
  add_strategy(Strategy::fixed_candidate, fixed_candidate.id + " alone",
               comparison.best_single_candidate);
  return strategies;
}

std::string describe_reason(const train::Recommendation& recommendation,
                            const std::vector<ScoredStrategy>& strategies) {
  std::vector<std::string> clauses;
  clauses.reserve(strategies.size());
  for (const auto& [strategy, name, score] : strategies)
    clauses.push_back(base::format("{} with {}", format_rate(score.get_mean_slowdown() - 1), name));
  std::string reason =
      base::format("Mean extra time {}compared with the fastest candidate for each system: {}.",
                   std::isnan(strategies.front().score.sequence_slowdown) ? "" : "of whole runs, ",
                   base::join_strings(clauses, ", "));
  if (recommendation.is_tie) {
    reason += base::format(
        " The recommended option is simpler than the fastest, and within the timing noise ({}) of "
        "it.",
        format_rate(recommendation.tie_margin));
  }
  return reason;
}

void append_caveats(const std::vector<ScoredStrategy>& strategies, RecommendationText& text) {
  for (const auto& [strategy, name, score] : strategies) {
    if (strategy == Strategy::fixed_candidate && score.failure_rate > 0) {
      text.paragraphs.push_back(base::format(
          "Using {} is ruled out: it failed on {} of the systems, and has no fallback.", name,
          format_rate(score.failure_rate)));
    } else if (score.untimed_rate > 0) {
      text.paragraphs.push_back(
          base::format("The score of {} is pessimistic: its choice is untimed on {} of the "
                       "systems. `collect --all` times every candidate.",
                       name, format_rate(score.untimed_rate)));
    }
  }
}

RecommendationText describe_fixed_candidate(const config::CatalogueEntry& candidate,
                                            bool is_for_petsc, const std::string& advisor_options) {
  RecommendationText text{
      base::format("always use {}; these systems need no model.", candidate.id)};
  if (candidate.requirements.has(config::Requirement::builder)) {
    text.snippets.push_back(
        {"PETSc options", base::format("{} -advisor_config {}", advisor_options, candidate.id)});
  } else if (!candidate.options.empty()) {
    text.snippets.push_back({"PETSc options", candidate.options});
  } else if (is_for_petsc) {
    text.headline = "keep PETSc's default solver, which needs no options and no model.";
  }
  return text;
}

}  // namespace

RecommendationText describe_recommendation(const train::Recommendation& recommendation,
                                           const dataset::Dataset& dataset,
                                           const train::Comparison& comparison,
                                           const SnippetPaths& paths) {
  const config::CatalogueEntry& fixed_candidate =
      dataset.catalogue[comparison.best_single_candidate.candidate_indices.front()];
  const bool is_for_petsc = config::is_for_petsc(dataset.catalogue);
  const std::string advisor_options =
      base::format("-dll_append {} -ksp_type advisor", paths.plugin);
  RecommendationText text;
  switch (recommendation.strategy) {
    case Strategy::shipped_model:
      text = {"keep the shipped model.",
              {{"PETSc options, with SOLVER_ADVISOR_MODEL unset", advisor_options}}};
      break;
    case Strategy::fixed_candidate:
      text = describe_fixed_candidate(fixed_candidate, is_for_petsc, advisor_options);
      break;
    case Strategy::custom_model:
      text = {"use your model.", {{"Environment", "export SOLVER_ADVISOR_MODEL=" + paths.model}}};
      if (is_for_petsc) text.snippets.push_back({"PETSc options", advisor_options});
      break;
  }
  text.headline.insert(0, "Recommendation: ");
  const std::vector<ScoredStrategy> strategies =
      score_strategies(dataset, comparison, fixed_candidate);
  text.paragraphs.push_back(describe_reason(recommendation, strategies));
  append_caveats(strategies, text);
  return text;
}

std::string describe_skipped_validation(const std::string& error_message) {
  return "Your model has no score, because it could not be tested on held-out matrices: " +
         error_message;
}

Table make_score_table(const train::GroupScores& group) {
  Table table{{"chooser", "mean ARE", "slowdown", "failed", "stopped", "untimed"}};
  for (const double level : train::kErrorQuantiles)
    table.front().push_back(base::format("q{}", level));
  const bool has_sequences =
      !group.scores.empty() && !std::isnan(group.scores.front().sequence_slowdown);
  if (has_sequences) table.front().emplace_back("whole runs");
  for (const train::Score& score : group.scores) {
    table.push_back({score.selector_name, base::format("{:.3f}", score.mean_error),
                     base::format("{:.2f} x", score.geometric_mean_slowdown),
                     format_rate(score.failure_rate), format_rate(score.stopped_rate),
                     format_rate(score.untimed_rate)});
    for (const double error : score.error_quantiles)
      table.back().push_back(base::format("{:.2f}", error));
    if (has_sequences) table.back().push_back(base::format("{:.2f} x", score.sequence_slowdown));
  }
  return table;
}

Table make_term_table() {
  return {
      {"system", "one matrix at one tolerance, on one machine and number of ranks"},
      {"family", "a group of related matrices, by default those with the same name prefix"},
      {"candidate", "one solver configuration; `solver-advisor catalogue` lists the built-in ones"},
      {"chooser", "a model or rule that chooses one candidate for each system"},
      {"shipped model", "the general-purpose model that is built into solver-advisor"},
      {"best single", "the one candidate with the lowest mean ARE on these same systems"},
      {"held out", "scored on matrices that were left out of training (cross-validation)"},
      {"oracle", "the time of the fastest candidate that converged on a system, setup included"},
      {"ARE", "absolute relative error, (time of the choice - oracle) / oracle; 0 is optimal"},
      {"slowdown", "the geometric mean of (time of the choice / oracle); 1 is optimal"},
      {"failed", "the choice diverged, missed the tolerance, crashed or ran out of memory"},
      {"stopped", "`collect` stopped the choice for being slow; it might have converged"},
      {"untimed", "the tables have no measurement of the choice on that system"},
      {"q0.7 to q0.95", "quantiles of the ARE: 90% of the systems have an ARE of at most q0.9"},
      {"whole runs", "the slowdown of captured runs, whose solves share a part of the setup"}};
}

}  // namespace solver_advisor::cli::report

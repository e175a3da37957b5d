#include "advise/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "advise/matrix_description.hpp"
#include "advise/units.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "config/description.hpp"

namespace solver_advisor::advise {
namespace {

constexpr std::size_t kMaxDecisiveFeatureCount = 3;

// Returns "description [id]", or only the id if the two are equal.
std::string format_candidate_name(const config::SolverConfig& config) {
  const std::string id = base::to_printable(config.id);
  const std::string description = describe_solver(config);
  return description == id ? id : base::format("{} [{}]", description, id);
}

std::string describe_cost(const ExplainedCandidate& candidate, double right_hand_side_count) {
  const auto& [config, estimate] = candidate;
  std::string text = "is predicted to take " + base::format_duration(estimate.seconds);
  if (std::isnan(estimate.setup_seconds)) return text;
  if (config->solver_class == config::SolverClass::direct) {
    text += base::format(", of which {} is the factorisation",
                         base::format_duration(estimate.setup_seconds));
  } else {
    text += base::format(": {} of setup and about {:.0f} iterations",
                         base::format_duration(estimate.setup_seconds), estimate.iteration_count);
  }
  return right_hand_side_count == 1 ? text
                                    : base::format("{}; the total covers {} right-hand sides", text,
                                                   right_hand_side_count);
}

std::string compare_cost(const ExplainedCandidate& other, const ExplainedCandidate& reference) {
  const double ratio = other.estimate.seconds / reference.estimate.seconds;
  return base::format(
      "{}, would take {} ({})", format_candidate_name(*other.config),
      base::format_duration(other.estimate.seconds),
      std::abs(ratio - 1) < 0.05 ? "about as long" : base::format("{:.1f} times as long", ratio));
}

const char* describe_class(config::SolverClass solver_class) {
  switch (solver_class) {
    case config::SolverClass::direct:
      return "direct solver";
    case config::SolverClass::amg:
      return "multigrid method";
    case config::SolverClass::iterative:
      break;
  }
  return "one-level iterative method";
}

std::string describe_alternatives(const Explanation& explanation) {
  const ExplainedCandidate& candidate = explanation.candidate;
  if (!explanation.compared_candidate) return " No other candidate applies.";
  std::string text =
      base::format(" The {}, {}.", explanation.is_first ? "runner-up" : "first choice",
                   compare_cost(*explanation.compared_candidate, candidate));
  if (const auto& other = explanation.best_of_other_class) {
    text += base::format(" The best {}, {}.", describe_class(other->config->solver_class),
                         compare_cost(*other, candidate));
  }
  const auto is_faster = [&](const std::optional<ExplainedCandidate>& other) {
    return other && other->estimate.seconds < 0.95 * candidate.estimate.seconds;
  };
  if (explanation.is_first && !explanation.is_voted &&
      (is_faster(explanation.compared_candidate) || is_faster(explanation.best_of_other_class))) {
    text +=
        " The order also weighs the risk of failure and how close each solver came to the fastest "
        "in training, so it can differ from the order of the predicted times.";
  }
  return text;
}

std::string describe_decisive_features(const Explanation& explanation) {
  if (explanation.decisive_features.empty()) return "";
  std::vector<std::string> phrases;
  for (const features::Feature feature :
       explanation.decisive_features | std::views::take(kMaxDecisiveFeatureCount))
    phrases.push_back(describe_property(feature, explanation.features));
  const ExplainedCandidate& alternative = explanation.best_of_other_class
                                              ? *explanation.best_of_other_class
                                              : *explanation.compared_candidate;
  return base::format(" Against {}, the model gives most weight to {}.",
                      base::to_printable(alternative.config->id),
                      base::join_strings(phrases, "; "));
}

std::string describe_neighbours(const std::vector<double>& slowdowns) {
  if (slowdowns.empty()) return "";
  const std::string subject =
      slowdowns.size() == 1 ? " On the most similar training matrix"
                            : base::format(" On {} similar training matrices", slowdowns.size());
  const auto [min_slowdown, max_slowdown] = std::ranges::minmax(slowdowns);
  if (max_slowdown == 1) return subject + " it was as fast as the best solver.";
  if (min_slowdown == kSlowdownCap)
    return subject + " it failed, or took over 10 times as long as the best solver.";
  const std::string upper_bound =
      max_slowdown == kSlowdownCap ? "over 10" : base::format("{:.1f}", max_slowdown);
  return base::format("{} it took {}{} times as long as the best solver.", subject,
                      min_slowdown < max_slowdown ? base::format("{:.1f} to ", min_slowdown) : "",
                      upper_bound);
}

}  // namespace

std::string format_explanation(const Explanation& explanation) {
  const char* const selection = explanation.is_voted
                                    ? "The choice by the vote among similar training matrices"
                                    : "The choice with the lowest risk-adjusted time";
  const std::string name = format_candidate_name(*explanation.candidate.config);
  std::string text = base::format(
      "{} {} {}.", explanation.matrix_description,
      explanation.is_first ? base::format("{} is {}. It", selection, name)
                           : base::format("This candidate is {}. It", name),
      describe_cost(explanation.candidate, explanation.parameters.right_hand_side_count));
  text += describe_alternatives(explanation);
  text += describe_decisive_features(explanation);
  text += describe_neighbours(explanation.neighbour_slowdowns);
  if (explanation.is_unfamiliar)
    text +=
        " The matrix is unlike all training matrices, so methods that rarely fail are preferred.";
  if (explanation.parameters.rank_count > explanation.max_trained_rank_count) {
    text += base::format(
        " Times on {} ranks are extrapolated from {} with a simulated network, not measured.",
        explanation.parameters.rank_count, explanation.max_trained_rank_count);
  }
  return text;
}

}  // namespace solver_advisor::advise

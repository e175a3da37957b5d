#pragma once

#include <string>
#include <vector>

#include "cli/output.hpp"
#include "train/recommendation.hpp"
#include "train/scoring.hpp"

// The text that `train`, `evaluate` and the HTML report have in common.
namespace solver_advisor::cli::report {

struct Snippet {
  std::string caption;
  // The code is a shell command or a list of options, ready to copy.
  std::string code;
};

struct RecommendationText {
  std::string headline;
  std::vector<Snippet> snippets;
  // The first paragraph is the reason for the recommendation, and the others are caveats.
  std::vector<std::string> paragraphs;
};

// The paths that the snippets contain, already quoted for a shell.
struct SnippetPaths {
  std::string model;
  std::string plugin = "PREFIX/lib/libsolver_advisor_petsc.so";
};

[[nodiscard]] RecommendationText describe_recommendation(
    const train::Recommendation& recommendation, const dataset::Dataset& dataset,
    const train::Comparison& comparison, const SnippetPaths& paths);
// Returns the caveat for a custom model that is missing from a comparison.
[[nodiscard]] std::string describe_skipped_validation(const std::string& error_message);

[[nodiscard]] Table make_score_table(const train::GroupScores& group);

// Returns a term and its definition in each row, for all terms of make_score_table().
[[nodiscard]] Table make_term_table();

inline constexpr const char* kScoringRule =
    "A choice that failed, was stopped or is untimed counts as 10 x the oracle, which is the cap.";

}  // namespace solver_advisor::cli::report

#include <algorithm>
#include <ranges>

#include "advise/advisor.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/advice.hpp"
#include "cli/report/plots.hpp"
#include "cli/report/report.hpp"
#include "dataset/history.hpp"
#include "features/diagnoses.hpp"
#include "train/selectors.hpp"

namespace solver_advisor::cli::report {
namespace {

using advise::Ranking;
using dataset::Measurement;
using dataset::Outcome;

// Times the first `candidate_count` candidates of `ranking`, and then PETSc's default.
std::vector<Measurement> time_top_candidates(collect::TimedSystem& system, const Ranking& ranking,
                                             std::size_t candidate_count, const Options& options) {
  require_petsc_candidates(ranking);
  std::vector<config::CatalogueEntry> candidates;
  candidates.reserve(candidate_count + 1);
  for (std::size_t position = 0; position < candidate_count; ++position)
    candidates.push_back(ranking.get_entry(position));
  candidates.push_back(config::get_built_in_catalogue()[train::find_petsc_default_index()]);
  return collect::time_candidates(system, candidates, options.time_limits);
}

std::string format_result(const Measurement& row) {
  if (row.outcome == Outcome::converged) return base::format_duration(row.seconds);
  if (dataset::was_stopped(row.outcome))
    return "stopped after " + base::format_duration(row.seconds);
  return base::format("failed ({}) after {}", dataset::to_string(row.outcome),
                      base::format_duration(row.seconds));
}

Html render_ranking(const Ranking& ranking, std::size_t candidate_count,
                    const std::vector<Measurement>& measurements) {
  std::vector<IntervalRow> rows;
  for (std::size_t position = 0; position < candidate_count; ++position) {
    const advise::CostEstimate& estimate = ranking.get_estimate(position);
    rows.push_back({ranking.get_config(position).id, estimate.low_seconds, estimate.high_seconds,
                    estimate.seconds});
    rows.back().is_dimmed = true;
  }
  for (const auto& [position, measurement] : std::views::enumerate(measurements)) {
    if (position == std::ssize(rows))
      rows.push_back({measurement.candidate, base::kUnknown, base::kUnknown});
    if (measurement.outcome == Outcome::converged) {
      rows[position].diamond_marker = measurement.seconds;
    } else {
      rows[position].name += dataset::was_stopped(measurement.outcome) ? " (stopped)" : " (failed)";
    }
  }
  return render_card(
      "Ranking",
      base::format("Candidates are ordered by risk-adjusted time. A ring marks the estimate, and a "
                   "bar its 90% interval{}.",
                   measurements.empty() ? "" : "; a diamond marks the measured time"),
      render_interval_plot({"seconds to set up and solve", true}, rows));
}

Html render_convergence(const std::vector<Measurement>& measurements) {
  constexpr double kMinPlottedResidual = 1e-17;
  std::vector<Series> curves;
  for (const Measurement& row : measurements) {
    Series& curve = curves.emplace_back(Series{row.candidate});
    for (const auto& [seconds, residual] : dataset::compute_convergence_curve(row))
      curve.points.push_back({seconds, std::max(residual, kMinPlottedResidual)});
  }
  return render_card(
      "Convergence",
      "The constant segment is the setup. A candidate is stopped if it is much slower than the "
      "fastest. The curve of PETSc's default is its preconditioned residual.",
      render_plot({"seconds"}, {"relative residual", true}, curves));
}

Html render_candidates(const Ranking& ranking, std::size_t candidate_count,
                       const std::vector<Measurement>& measurements) {
  Table rows = make_ranking_table(ranking, candidate_count);
  if (!measurements.empty()) {
    constexpr std::size_t kIdColumn = 1;
    // PETSc's default is not ranked, so its row has only an id and a measurement.
    const std::size_t column_count = rows.front().size();
    rows.emplace_back(column_count)[kIdColumn] = measurements.back().candidate;
    for (auto&& [index, row] : std::views::enumerate(rows))
      row.insert(row.begin() + kIdColumn + 1,
                 index == 0 ? "measured" : format_result(measurements[index - 1]));
  }
  return render_card("Candidates", "Click a cell to select its text.", render_table(rows),
                     /*is_full_width=*/true);
}

Html render_diagnoses(const sparse::Matrix& matrix) {
  Html body;
  for (const features::Diagnosis& diagnosis : features::diagnose_matrix(matrix))
    body += render_paragraph(diagnosis.finding + ' ' + diagnosis.remedy);
  return render_card(
      "Diagnoses", "These matrix properties can slow down or break solvers.",
      body.markup.empty() ? render_paragraph("No such property was detected.") : body);
}

}  // namespace

std::string render_matrix_report(const Options& options) {
  const dataset::MatrixFile file = dataset::describe_matrix_file(options.inputs.front());
  const advise::Advisor advisor = advise::Advisor::load_or_default(options.model_path);
  collect::TimedSystem system(file, options);
  const Ranking ranking = system.rank_candidates(advisor);
  const std::size_t candidate_count = std::min(options.candidate_count, ranking.size());
  const std::vector<Measurement> measurements =
      options.should_measure ? time_top_candidates(system, ranking, candidate_count, options)
                             : std::vector<Measurement>();

  Html advice = ranking.get_options(0).empty() ? Html() : render_code_block(ranking.get_options(0));
  advice += render_paragraph(ranking.get_reason(0));
  Html cards =
      render_card("Advice: " + ranking.get_config(0).id, "", advice, /*is_full_width=*/true);
  cards += render_card("Pattern", "Darker cells contain more nonzeros.",
                       render_spy_plot(system.get_matrix()));
  cards += render_ranking(ranking, candidate_count, measurements);
  if (!measurements.empty()) cards += render_convergence(measurements);
  cards += render_diagnoses(system.get_matrix());
  cards += render_candidates(ranking, candidate_count, measurements);
  using enum features::Feature;
  return render_page(file.name,
                     base::format("{:.0f} rows and {:.0f} nonzeros, to a relative residual of {}{}",
                                  system.get_features()[rows], system.get_features()[nonzeros],
                                  system.get_measurement_template().rtol,
                                  measurements.empty() ? ""
                                                       : "; timed on " + measurements[0].machine +
                                                             ", " + measurements[0].petsc),
                     cards);
}

}  // namespace solver_advisor::cli::report

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/advice.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "collect/supervised_solve.hpp"
#include "collect/system_input.hpp"
#include "collect/timed_advice.hpp"
#include "config/problem_context.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"

namespace solver_advisor::cli {
namespace {

using collect::RhsSource;
using solve::LogEntry;

const char* to_json_value(RhsSource source) {
  if (source == RhsSource::generated) return "generated";
  return source == RhsSource::rhs_file ? "rhs_file" : "matrix_file";
}

std::string describe_rhs(RhsSource source, const SolveArguments& arguments) {
  if (source == RhsSource::generated)
    return "generated, as b = A x for a random x; pass --rhs to supply b";
  return source == RhsSource::rhs_file ? "read from " + arguments.rhs_path
                                       : "the first vector stored in " + arguments.matrix_path;
}

std::string format_options(const advise::Ranking& ranking, const config::CatalogueEntry& entry) {
  const std::string options = ranking.make_safe_options(entry);
  // Without the leading blank, PETSc would read the value as an option.
  return entry.requirements.has(config::Requirement::builder)
             ? base::format("-ksp_type advisor -advisor_config \" {}\"", options)
             : options;
}

// Returns an empty string for the final fallback method, which is not in the catalogue.
std::string find_petsc_options(const advise::Ranking& ranking, const std::string& candidate_id) {
  // A generated candidate may be in the ranking but not in the model's catalogue.
  for (std::size_t position = 0; position < ranking.size(); ++position) {
    if (ranking.get_entry(position).id == candidate_id)
      return format_options(ranking, ranking.get_entry(position));
  }
  for (const config::CatalogueEntry& candidate : ranking.get_catalogue()) {
    if (candidate.id == candidate_id) return format_options(ranking, candidate);
  }
  return "";
}

void print_summary_as_json(const collect::SupervisedSolveSummary& summary,
                           const collect::TimedAdvice& advice, RhsSource rhs_source) {
  Json attempts = Json::array();
  for (const LogEntry& entry : summary.decisions) {
    if (entry.action != solve::Action::set_up) continue;
    attempts.push_back({{"id", entry.candidate},
                        {"petsc_options", find_petsc_options(advice.ranking, entry.candidate)},
                        {"first_iteration", entry.iteration},
                        {"cause", entry.reason}});
  }
  const collect::SolveResult& result = summary.result;
  print_json({{"converged", result.has_converged()},
              {"rhs_source", to_json_value(rhs_source)},
              {"petsc_options", attempts.empty() ? "" : attempts.back()["petsc_options"]},
              {"iterations", static_cast<std::int64_t>(result.report.iteration_count)},
              {"residual", result.residuals.unscaled},
              {"scaled_residual", result.residuals.row_scaled},
              {"advice_seconds", advice.seconds},
              {"solve_seconds", summary.total_seconds},
              {"attempts", attempts}});
}

void print_summary(const collect::SupervisedSolveSummary& summary, const advise::Ranking& ranking) {
  Table decision_table{{"iteration", "action", "candidate", "cause"}};
  for (const LogEntry& entry : summary.decisions) {
    decision_table.push_back({std::to_string(entry.iteration),
                              std::string(solve::to_string(entry.action)), entry.candidate,
                              entry.reason});
  }
  print_table(decision_table);
  const collect::SolveResult& result = summary.result;
  if (result.has_converged())
    base::print("\n  {}\n", find_petsc_options(ranking, summary.decisions.back().candidate));
  base::print("\n");
  print_table({{"outcome", result.has_converged() ? "converged" : "not converged"},
               {"time", base::format_duration(summary.total_seconds)},
               {"iterations", base::format("{:.0f}", result.report.iteration_count)},
               {"true relative residual", base::format("{:.2g}", result.residuals.unscaled)},
               {"row-scaled residual", base::format("{:.2g}", result.residuals.row_scaled)}});
}

}  // namespace

void run_solve(const SolveArguments& arguments) {
  io::require_not_input(arguments.solution_path,
                        std::array<std::filesystem::path, 4>{
                            arguments.matrix_path, io::get_info_path(arguments.matrix_path),
                            arguments.rhs_path, get_model_path(arguments.model_path)});
  const advise::Advisor advisor = advise::Advisor::load_or_default(arguments.model_path);
  const collect::SystemInput input = collect::read_system_input(
      arguments.matrix_path, arguments.rhs_path, arguments.petsc_triangle);
  // The request and the context are those of the worker's KSP.
  advise::Request request = arguments.request;
  request.allow_builders(true);
  const collect::TimedAdvice advice = base::run_with_error_prefix(arguments.matrix_path, [&] {
    return collect::time_advice(
        advisor, input.system.matrix, request,
        config::remove_mesh_hierarchy(config::make_problem_context(input.system)));
  });
  require_petsc_candidates(advice.ranking);
  if (!arguments.json) {
    base::print("{}\nSolver selection took {}.\nThe right-hand side is {}.\n\n",
                wrap_text(advice.ranking.get_reason(0)), base::format_duration(advice.seconds),
                base::to_printable(describe_rhs(input.rhs_source, arguments)));
    std::fflush(stdout);
  }

  const collect::SupervisedSolveSummary summary = collect::run_supervised_solve(
      input.system, {.request = arguments.request,
                     .model_path = arguments.model_path,
                     .rtol = arguments.rtol,
                     .time_limit_seconds = arguments.time_limit_seconds});
  if (arguments.json) {
    print_summary_as_json(summary, advice, input.rhs_source);
  } else {
    print_summary(summary, advice.ranking);
  }
  if (!summary.result.has_converged()) {
    throw base::Error(base::ErrorCode::job_failed,
                      collect::explain_failure(input.system, arguments.rtol, summary));
  }
  if (!arguments.solution_path.empty())
    io::write_file(arguments.solution_path, io::to_matrix_market(summary.result.x));
}

}  // namespace solver_advisor::cli

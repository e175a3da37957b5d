#include "cli/advice.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/spmv.hpp"
#include "collect/timed_advice.hpp"
#include "config/petsc_options.hpp"
#include "config/safeguards.hpp"
#include "features/diagnoses.hpp"
#include "features/extract.hpp"
#include "io/matrix_file.hpp"
#include "io/system_file.hpp"

namespace solver_advisor::cli {
namespace {

Json to_json(const advise::Ranking& ranking, std::size_t position) {
  const config::SolverConfig& solver_config = ranking.get_config(position);
  const advise::CostEstimate& estimate = ranking.get_estimate(position);
  Json parameters = Json::object();
  for (const auto& [name, value] : list_tuning_parameters(solver_config)) parameters[name] = value;
  return {{"id", solver_config.id},
          {"petsc_options", ranking.get_options(position)},
          {"method", solver_config.get_method_name()},
          {"preconditioner", solver_config.get_preconditioner_name()},
          {"parameters", parameters},
          {"predicted_seconds", estimate.seconds},
          {"low_seconds", estimate.low_seconds},
          {"high_seconds", estimate.high_seconds},
          {"setup_seconds", estimate.setup_seconds},
          {"iterations", estimate.iteration_count},
          {"memory_bytes", estimate.memory_bytes},
          {"low_memory_bytes", estimate.low_memory_bytes},
          {"high_memory_bytes", estimate.high_memory_bytes},
          {"risk", estimate.risk},
          {"reason", ranking.get_reason(position)}};
}

Json to_json(const std::vector<features::Diagnosis>& diagnoses) {
  Json json = Json::array();
  for (const auto& [kind, finding, remedy] : diagnoses)
    json.push_back({{"kind", kind}, {"finding", finding}, {"remedy", remedy}});
  return json;
}

collect::TimedAdvice advise_on_file(const MatrixArguments& arguments) {
  const advise::Advisor advisor = advise::Advisor::load_or_default(arguments.model_path);
  const sparse::LinearSystem system =
      io::read_system(arguments.matrix_path, {.petsc_triangle = arguments.petsc_triangle});
  return base::run_with_error_prefix(arguments.matrix_path, [&] {
    return collect::time_advice(advisor, system.matrix, arguments.request,
                                config::make_problem_context(system));
  });
}

}  // namespace

Table make_ranking_table(const advise::Ranking& ranking, std::size_t candidate_count) {
  Table table{{"rank", "candidate", "predicted time", "90% interval", "memory", "failure risk",
               "PETSc options"}};
  for (std::size_t position = 0; position < candidate_count; ++position) {
    const advise::CostEstimate& estimate = ranking.get_estimate(position);
    table.push_back({std::to_string(position + 1), ranking.get_config(position).id,
                     base::format_duration(estimate.seconds),
                     std::isnan(estimate.low_seconds)
                         ? ""
                         : base::format_duration(estimate.low_seconds) + " to " +
                               base::format_duration(estimate.high_seconds),
                     std::isnan(estimate.memory_bytes)
                         ? ""
                         : base::format("{:.0f} MB", std::ceil(estimate.memory_bytes / 1e6)),
                     base::format_percentage(estimate.risk), ranking.get_options(position)});
  }
  return table;
}

void require_petsc_candidates(const advise::Ranking& ranking) {
  if (!config::is_for_petsc(ranking.get_catalogue())) {
    base::throw_error(base::ErrorCode::invalid_model,
                      "the model ranks application-defined solvers, which have no PETSc options.");
  }
}

void run_advise(AdviseArguments arguments) {
  if (arguments.options_only) {
    const collect::TimedAdvice advice = advise_on_file(arguments);
    require_petsc_candidates(advice.ranking);
    base::print("{}\n", advice.ranking.get_options(0));
    return;
  }
  const auto predictor = spmv::Predictor::load_from_file(arguments.profile_path);
  if (!arguments.profile_path.empty())
    arguments.request.set_spmv_costs(spmv::get_cost_parameters(predictor->get_profile()));
  const collect::TimedAdvice advice = advise_on_file(arguments);
  const std::size_t candidate_count = std::min(advice.ranking.size(), arguments.top_count);
  const collect::TimedPrediction spmv_prediction =
      collect::time_prediction(*predictor, advice.matrix);
  const std::vector<features::Diagnosis> diagnoses = features::diagnose_matrix(advice.matrix);
  if (arguments.json) {
    Json recommendations = Json::array();
    for (std::size_t position = 0; position < candidate_count; ++position)
      recommendations.push_back(to_json(advice.ranking, position));
    print_json({{"recommendations", recommendations},
                {"unfamiliar", advice.ranking.is_unfamiliar()},
                {"advice_seconds", advice.seconds},
                {"diagnoses", to_json(diagnoses)},
                {"spmv", to_json(spmv_prediction)}});
  } else {
    base::print("{}\n\n  {}\n\n", wrap_text(advice.ranking.get_reason(0)),
                advice.ranking.get_options(0));
    print_table(make_ranking_table(advice.ranking, candidate_count));
    for (const auto& diagnosis : diagnoses)
      base::print("\n{}\n{}\n", diagnosis.finding, diagnosis.remedy);
    base::print("\n{}\nSolver selection took {}.\n",
                describe_prediction(spmv_prediction.prediction),
                base::format_duration(advice.seconds));
  }
}

void run_features(const FeaturesArguments& arguments) {
  using features::Stage;
  const sparse::Matrix matrix = io::read_matrix(arguments.matrix_path, arguments.petsc_triangle);
  features::Features values = base::run_with_error_prefix(arguments.matrix_path, [&] {
    return features::extract_features(matrix, arguments.advanced ? Stage::advanced : Stage::trial);
  });
  arguments.request.get_hints().add_domain_features(values);
  Json json = Json::object();
  Table table{{"stage", "feature", "value"}};
  for (const auto& [definition, value] : values.list_computed_values()) {
    const bool is_integer = std::abs(value) < 1e15 && value == std::floor(value);
    json[definition.name] = is_integer ? Json(static_cast<std::int64_t>(value)) : Json(value);
    table.push_back({definition.stage_name, definition.name,
                     base::format("{:.{}g}", value, is_integer ? 15 : 6)});
  }
  if (arguments.json) {
    print_json({{"features", json}});
  } else {
    print_table(table);
  }
}

void run_catalogue() {
  Table table{{"candidate", "needs", "PETSc options"}};
  for (const config::CatalogueEntry& candidate : config::get_built_in_catalogue()) {
    table.push_back({candidate.id, base::join_strings(candidate.requirements.get_names(), " "),
                     config::bound_factor_shifts(candidate.options)});
  }
  print_table(table);
}

}  // namespace solver_advisor::cli

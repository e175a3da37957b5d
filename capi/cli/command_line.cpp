#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <map>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/report/report.hpp"
#include "collect/budgeted_collection.hpp"
#include "collect/worker_process.hpp"
#include "platform/machine.hpp"

#ifdef SOLVER_ADVISOR_HAS_PETSC
#include "petsc/packages.h"
#else
constexpr const char* solver_advisor_petsc_packages = "";
#endif

namespace solver_advisor::cli {
namespace {

void add_file_arguments(CLI::App& command, std::string& matrix_path, bool& json) {
  command
      .add_option("FILE", matrix_path,
                  "Matrix in Matrix Market, Harwell-Boeing, Rutherford-Boeing or PETSc binary "
                  "format; may be gzipped")
      ->required();
  command.add_flag("--json", json, "Print JSON instead of text");
}

void add_petsc_triangle_option(CLI::App& command, io::PetscTriangle& triangle) {
  command.add_option_function<std::string>(
      "--petsc-triangle",
      [&](const std::string& name) { triangle = io::parse_petsc_triangle(name); },
      "Interpretation of a PETSc file that stores only an upper triangle: symmetric (SBAIJ) or "
      "triangular");
}

void add_profile_option(CLI::App& command, std::string& profile_path) {
  command.add_option("--profile", profile_path,
                     "Machine profile from `calibrate`, for which times are predicted");
}

void add_matrix_arguments(CLI::App& command, MatrixArguments& arguments) {
  add_file_arguments(command, arguments.matrix_path, arguments.json);
  add_petsc_triangle_option(command, arguments.petsc_triangle);
  command
      .add_option_function<std::vector<std::string>>(
          "--hint",
          [&](const auto& hints) {
            for (const std::string_view hint : hints) {
              const std::string_view value = hint.substr(hint.find('=') + 1);
              arguments.request.set_hint(
                  hint.substr(0, hint.find('=')),
                  base::parse_number<double>(value).value_or(base::kUnknown));
            }
          },
          "Property of the discretisation, such as dimensions=3; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
}

void add_request_option(CLI::App& command, const char* name, advise::Request& request,
                        void (advise::Request::*setter)(std::string_view),
                        const std::string& help) {
  command.add_option_function<std::string>(
      name, [&request, setter](const std::string& text) { (request.*setter)(text); }, help);
}

void add_packages_option(CLI::App& command, advise::Request& request) {
  request.set_packages(solver_advisor_petsc_packages);
  add_request_option(command, "--packages", request, &advise::Request::set_packages,
                     "Available external PETSc packages, or '' for none [" +
                         base::join_strings(request.get_packages().get_names(), ",") + "]");
}

void add_ranks_option(CLI::App& command, advise::Request& request) {
  command.add_option_function<int>(
      "--ranks", [&](int rank_count) { request.set_rank_count(rank_count); },
      "Number of MPI ranks per solve [1]");
}

void add_advice_arguments(CLI::App& command, MatrixArguments& arguments) {
  add_matrix_arguments(command, arguments);
  add_packages_option(command, arguments.request);
  command.add_option("--model", arguments.model_path,
                     "Model file from `train` [SOLVER_ADVISOR_MODEL, or the shipped model]");
  add_request_option(command, "--method", arguments.request, &advise::Request::set_method,
                     "Ranking method: default, paper or paper-advanced");
  advise::Request& request = arguments.request;
  add_request_option(command, "--structure", request, &advise::Request::set_structure,
                     "Known matrix structure: symmetric, definite or indefinite");
  command.add_flag_callback(
      "--iterative-only", [&] { request.set_iterative_only(true); }, "Exclude direct solvers");
  command
      .add_option_function<std::int64_t>(
          "--memory-limit",
          [&](std::int64_t bytes) { request.set_memory_limit(static_cast<double>(bytes)); },
          "Exclude solvers whose memory may exceed this size, such as 8G")
      ->transform(CLI::AsSizeValue(false));
}

CLI::Validator make_positive_validator() {
  return {[](const std::string& text) {
            return base::parse_number<double>(text) > 0.0 ? "" : "must be a positive number";
          },
          ""};
}

CLI::Validator make_tolerance_validator() {
  return {[](const std::string& text) {
            const double value = base::parse_number<double>(text).value_or(0);
            return value > 0 && value < 1 ? "" : "must be a number between 0 and 1";
          },
          ""};
}

void add_advise_command(CLI::App& app, AdviseArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("advise", "Rank solver configurations by predicted time to solution");
  add_advice_arguments(command, arguments);
  command.add_option_function<double>(
      "--rtol", [&](double rtol) { arguments.request.set_tolerance(rtol); },
      "Relative residual tolerance to rank for; also appended to the PETSc options [1e-8]");
  command.add_option_function<std::int64_t>(
      "--right-hand-sides",
      [&](std::int64_t count) { arguments.request.set_right_hand_side_count(count); },
      "Number of right-hand sides per setup [1]");
  add_ranks_option(command, arguments.request);
  add_request_option(command, "--prefix", arguments.request, &advise::Request::set_prefix,
                     "Options prefix of the application's KSP");
  command.add_option("--top", arguments.top_count, "Number of candidates to list")
      ->check(make_positive_validator())
      ->capture_default_str();
  command
      .add_flag("--options", arguments.options_only,
                "Print only the PETSc options of the best candidate")
      ->excludes("--json");
  add_profile_option(command, arguments.profile_path);
  command.callback([&] { run_advise(arguments); });
}

void add_features_command(CLI::App& app, FeaturesArguments& arguments) {
  CLI::App& command = *app.add_subcommand("features", "Print a matrix's features");
  add_matrix_arguments(command, arguments);
  command.add_flag("--advanced", arguments.advanced,
                   "Also compute the spectral features, which are expensive");
  command.callback([&] { run_features(arguments); });
}

void add_solve_command(CLI::App& app, SolveArguments& arguments) {
  CLI::App& command = *app.add_subcommand(
      "solve", "Solve A x = b with the recommended solver, and verify the true residual");
  add_advice_arguments(command, arguments);
  command.add_option("--rtol", arguments.rtol, "Relative residual tolerance")
      ->check(make_tolerance_validator())
      ->capture_default_str();
  command.add_option("--rhs", arguments.rhs_path,
                     "Right-hand side in Matrix Market, PETSc binary or one-value-per-line format "
                     "[the vector in FILE, or generated]");
  command.add_option("--out", arguments.solution_path,
                     "Output file for the solution, in Matrix Market format");
  command
      .add_option("--time-limit", arguments.time_limit_seconds,
                  "Time limit per candidate, in seconds [none]")
      ->check(make_positive_validator());
  command.callback([&] {
    arguments.request.set_ranking_tolerance(arguments.rtol);
    run_solve(arguments);
  });
}

void add_spmv_command(CLI::App& app, SpmvArguments& arguments) {
  CLI::App& command = *app.add_subcommand("spmv", "Predict the time of one MatMult");
  add_file_arguments(command, arguments.matrix_path, arguments.json);
  add_petsc_triangle_option(command, arguments.petsc_triangle);
  add_profile_option(command, arguments.profile_path);
  command.add_flag("--measure", arguments.should_measure,
                   "Also time PETSc's MatMult on this machine");
  command.callback([&] { run_spmv(arguments); });
}

void add_calibrate_command(CLI::App& app, CalibrateArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("calibrate", "Retrain the MatMult time model for this machine");
  spmv::CalibrationOptions& options = arguments.options;
  command.add_option("--out", arguments.profile_path, "Output file for the machine profile")
      ->capture_default_str();
  command.add_option("--seconds", options.budget_seconds, "Time budget, in seconds")
      ->check(CLI::Range(1.0, 1e6))
      ->capture_default_str();
  command
      .add_option("--busy-cores", options.timing_config.busy_core_count,
                  "Number of cores that run MatMult concurrently, as in an MPI job; or 'all'")
      ->transform([](const std::string& text) {
        return text == "all" ? std::to_string(platform::count_usable_cores()) : text;
      })
      ->check(make_positive_validator())
      ->capture_default_str();
  command
      .add_option("--mat-type", options.timing_config.matrix_type,
                  "PETSc MatType, such as seqsell or seqaijmkl")
      ->capture_default_str();
  command.callback([&] { run_calibrate(arguments); });
}

void add_timing_options(CLI::App& command, collect::TimingOptions& options) {
  command
      .add_option("--rtol", options.rtol,
                  "Relative residual tolerance [a captured system's stored value, or 1e-8]")
      ->check(make_tolerance_validator());
  command
      .add_option("--time-limit", options.time_limits.max_seconds,
                  "Time limit per candidate, in seconds")
      ->check(make_positive_validator())
      ->capture_default_str();
  command
      .add_option("--memory-limit", options.memory_limit_bytes,
                  "Memory limit per candidate, such as 8G [none]")
      ->transform(CLI::AsSizeValue(false));
  command
      .add_option("--max-wait-fraction", options.max_wait_fraction,
                  "Repeat a run that waits for a busy core for more than this fraction of its time")
      ->envname("SOLVER_ADVISOR_MAX_WAIT_FRACTION")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  add_packages_option(command, options.request);
  add_ranks_option(command, options.request);
  add_petsc_triangle_option(command, options.petsc_triangle);
}

void add_collect_command(CLI::App& app, collect::CollectOptions& options) {
  CLI::App& command = *app.add_subcommand(
      "collect", "Time the candidates on a directory of matrices; rerun to resume");
  command.add_option("DIR", options.input_directory, "Directory of matrix files")->required();
  command.add_option("--out", options.table_path, "CSV table to append the measurements to")
      ->required();
  command.add_option("--shard", options.shard, "Process only shard I of N, for a job array")
      ->delimiter('/')
      ->type_name("I/N");
  command
      .add_option(
          "--budget", options.budget_seconds,
          "Time budget, such as 90s, 10m or 2h; active sampling selects the measurements [none]")
      ->transform(CLI::AsNumberWithUnit(
          std::map<std::string, double>{{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}))
      ->check(make_positive_validator());
  command.add_option("--candidates", options.candidates_path,
                     "Text file of custom candidates, one PETSc options string per line");
  add_timing_options(command, options);
  command
      .add_option("--race-factor", options.time_limits.best_time_factor,
                  "Abort a candidate at this multiple of the best time [10, or 3 with --budget]")
      ->check(CLI::Range(1.0, 1e9));
  command
      .add_option("--only", options.candidate_ids,
                  "Comma-separated ids of the only candidates to time")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_flag("--all", options.time_all_candidates,
                "Time every applicable candidate, regardless of matrix size")
      ->excludes("--budget");
  command.add_flag_callback(
      "--paper-protocol", [&] { options.protocol = collect::TimingProtocol::paper; },
      "Record the median over 10 right-hand sides with 11 runs each, the first discarded");
  command
      .add_flag("--features-only", options.features_only,
                "Recompute the features without timing any solver")
      ->excludes("--budget");
  command.callback([&] {
    if (options.budget_seconds && command.count("--race-factor") == 0)
      options.time_limits.best_time_factor = collect::kBudgetedBestTimeFactor;
    if (options.budget_seconds && options.protocol == collect::TimingProtocol::quick)
      options.protocol = collect::TimingProtocol::brief;
    run_collect(options);
  });
}

void add_merge_command(CLI::App& app, MergeArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("merge", "Merge measurement tables, removing duplicate rows");
  command.add_option("TABLE", arguments.table_paths, "Tables, or directories of tables")
      ->required();
  command.add_option("--out", arguments.output_path, "Table to merge the rows into")->required();
  command.callback([&] { run_merge(arguments); });
}

void add_cache_command(CLI::App& app, std::string& path) {
  CLI::App& command = *app.add_subcommand("cache", "Show the observations in a tuning cache");
  command.add_option("FILE", path, "A file from -advisor_learn -advisor_cache")->required();
  command.callback([&] { run_cache(path); });
}

CLI::Option* add_learning_arguments(CLI::App& command, LearningArguments& arguments) {
  command.add_option("--seed", arguments.seed, "Random seed")->capture_default_str();
  return command.add_option("TABLE", arguments.table_paths,
                            "Tables from `collect`, or directories of tables");
}

void add_train_command(CLI::App& app, TrainArguments& arguments) {
  CLI::App& command = *app.add_subcommand("train", "Train a model on measurement tables");
  add_learning_arguments(command, arguments)->required();
  command.add_option("--out", arguments.model_path, "Output file for the model")->required();
  command.add_flag("--from-scratch", arguments.from_scratch,
                   "Train a new model instead of adapting the shipped model");
  command.add_flag(
      "--skip-comparison", arguments.skip_comparison,
      "Only write the model; skip the cross-validated comparison with the shipped model");
  command.callback([&] { run_train(arguments); });
}

void add_evaluate_command(CLI::App& app, EvaluateArguments& arguments) {
  CLI::App& command = *app.add_subcommand(
      "evaluate", "Score the advisor and the baselines on held-out matrix families");
  arguments.default_table_directory =
      (collect::get_executable_directory() / "../share/solver_advisor/tables").lexically_normal();
  add_learning_arguments(command, arguments)->default_str("the shipped model's training tables");
  command
      .add_option("--folds", arguments.options.fold_count,
                  "Number of cross-validation folds, grouped by family")
      ->check(CLI::Range(2, 1000))
      ->capture_default_str();
  command.add_flag(
      "--ablation", arguments.options.run_ablation,
      "Also score the default method's feature stages and components, and other solve parameters");
  command
      .add_option(
          "--train-below", arguments.options.training_nonzero_limit,
          "Train only on systems with fewer nonzeros than this, and score on the large systems")
      ->check(make_positive_validator());
  command
      .add_option("--model", arguments.model_path,
                  "Score this model against the shipped model, without cross-validation")
      ->excludes("--folds", "--ablation", "--train-below");
  command
      .add_flag("--own", arguments.evaluate_adaptation,
                "Cross-validate the model that `train` adapts to these tables, holding out single "
                "matrices")
      ->excludes("--model", "--folds", "--ablation", "--train-below");
  command.add_flag("--json", arguments.json, "Print JSON instead of tables");
  command.callback([&] { run_evaluate(arguments); });
}

void add_report_command(CLI::App& app, report::Options& options) {
  CLI::App& command =
      *app.add_subcommand("report", "Write an HTML report on a matrix or on measurement tables");
  command
      .add_option("INPUT", options.inputs, "One matrix file; or tables and directories of tables")
      ->required();
  command.add_option("--out", options.output_path, "Output file for the report")
      ->capture_default_str();
  command.add_option("--model", options.model_path, "Model file from `train`");
  command.add_flag("--measure", options.should_measure,
                   "Also time the top candidates on this machine");
  command.add_option("--top", options.candidate_count, "Number of candidates to list and time")
      ->check(make_positive_validator())
      ->capture_default_str();
  add_timing_options(command, options);
  command.callback([&] { report::write_report(options); });
}

}  // namespace

int run_command_line(int argc, char** argv) {
  // CLI11 would interpret brackets in the program's arguments.
  if (argc > 2 && argv[1] == std::string_view("run")) {
    if (argv[2][0] != '-') return run_advised_program(argv + 2);
    if (argc > 3 && argv[2] == std::string_view("--")) return run_advised_program(argv + 3);
  }
  CLI::App app("Selects the fastest PETSc solver and preconditioner for a sparse matrix.",
               "solver-advisor");
  app.set_version_flag("--version", SOLVER_ADVISOR_VERSION);
  app.require_subcommand(1);
  AdviseArguments advise_arguments;
  FeaturesArguments features_arguments;
  SolveArguments solve_arguments;
  SpmvArguments spmv_arguments;
  CalibrateArguments calibrate_arguments;
  collect::CollectOptions collect_options;
  MergeArguments merge_arguments;
  TrainArguments train_arguments;
  EvaluateArguments evaluate_arguments;
  report::Options report_options;
  std::string cache_path;
  add_advise_command(app, advise_arguments);
  add_features_command(app, features_arguments);
  add_solve_command(app, solve_arguments);
  app.add_subcommand(
         "run", "Run an unmodified PETSc program with advised solvers, as in `run -- ./app ARGS`")
      ->add_option("COMMAND", "The program and its arguments, which may start with mpiexec")
      ->required();
  add_spmv_command(app, spmv_arguments);
  add_calibrate_command(app, calibrate_arguments);
  add_collect_command(app, collect_options);
  add_merge_command(app, merge_arguments);
  add_train_command(app, train_arguments);
  add_evaluate_command(app, evaluate_arguments);
  add_report_command(app, report_options);
  add_cache_command(app, cache_path);
  app.add_subcommand("catalogue", "List the built-in solver configurations")
      ->callback(run_catalogue);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    // CLI11 also throws for --help and --version, with exit code 0.
    return app.exit(error) == 0 ? 0 : kExitInvalidInput;
  }
  return 0;
}

}  // namespace solver_advisor::cli

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "advise/request.hpp"
#include "base/statistics.hpp"
#include "cli/output.hpp"
#include "collect/collect_options.hpp"
#include "io/petsc_triangle.hpp"
#include "spmv/calibration.hpp"
#include "train/evaluation.hpp"

// The arguments and entry points of the subcommands. Each prints its result, or throws on failure.
namespace solver_advisor::cli {

struct MatrixArguments {
  std::string matrix_path;
  io::PetscTriangle petsc_triangle = io::PetscTriangle::unspecified;
  // An empty path selects SOLVER_ADVISOR_MODEL, or else the shipped model.
  std::string model_path;
  advise::Request request;
  bool json = false;
};

struct AdviseArguments : MatrixArguments {
  std::size_t top_count = 5;
  bool options_only = false;
  // An empty path selects the shipped profile.
  std::string profile_path;
};

struct FeaturesArguments : MatrixArguments {
  bool advanced = false;
};

struct SolveArguments : MatrixArguments {
  double rtol = 1e-8;
  std::string rhs_path;
  std::string solution_path;
  double time_limit_seconds = base::kInfinity;
};

struct SpmvArguments {
  std::string matrix_path;
  io::PetscTriangle petsc_triangle = io::PetscTriangle::unspecified;
  // An empty path selects the shipped profile.
  std::string profile_path;
  bool should_measure = false;
  bool json = false;
};

struct CalibrateArguments {
  std::string profile_path = "solver-advisor.profile";
  spmv::CalibrationOptions options;
};

struct LearningArguments {
  std::vector<std::string> table_paths;
  std::uint64_t seed = 1;
};

struct TrainArguments : LearningArguments {
  std::string model_path;
  bool from_scratch = false;
  bool skip_comparison = false;
};

struct MergeArguments {
  std::vector<std::string> table_paths;
  std::string output_path;
};

struct EvaluateArguments : LearningArguments {
  // LearningArguments::seed overrides `options.seed`.
  train::EvaluationOptions options;
  // Setting `model_path` or `evaluate_adaptation` replaces the cross-validation over families.
  std::string model_path;
  bool evaluate_adaptation = false;
  // The tables that are read if `table_paths` is empty.
  std::filesystem::path default_table_directory;
  bool json = false;
};

void run_advise(AdviseArguments arguments);
void run_features(const FeaturesArguments& arguments);
void run_catalogue();
void run_cache(const std::string& path);
void run_solve(const SolveArguments& arguments);
// `command` ends with a null pointer. Returns its exit code, or 128 plus the signal that ended it.
[[nodiscard]] int run_advised_program(char** command);
void run_spmv(const SpmvArguments& arguments);
void run_calibrate(const CalibrateArguments& arguments);
void run_collect(const collect::CollectOptions& options);
void run_merge(const MergeArguments& arguments);
void run_train(const TrainArguments& arguments);
void run_evaluate(const EvaluateArguments& arguments);

}  // namespace solver_advisor::cli

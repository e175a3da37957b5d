#include "ml/boosting.hpp"

#include <xgboost/c_api.h>
#include <algorithm>
#include <functional>

#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/statistics.hpp"
#include "platform/single_thread.hpp"

namespace solver_advisor::ml {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;

void check_status(int status) {
  if (status != 0) base::throw_error(base::ErrorCode::job_failed, "xgboost: {}", XGBGetLastError());
}

Handle make_dmatrix(const Examples& examples, Loss loss, float base_score) {
  DMatrixHandle matrix = nullptr;
  check_status(XGDMatrixCreateFromMat(examples.inputs.data(), examples.labels.size(),
                                      examples.input_count, std::numeric_limits<float>::quiet_NaN(),
                                      &matrix));
  Handle handle(matrix, XGDMatrixFree);
  const auto set_field = [&](const char* field, const std::vector<float>& values) {
    const nlohmann::json array{{"data", {reinterpret_cast<std::uintptr_t>(values.data()), true}},
                               {"shape", {values.size()}},
                               {"typestr", "<f4"},
                               {"version", 3}};
    check_status(XGDMatrixSetInfoFromInterface(matrix, field, array.dump().c_str()));
  };
  std::vector<float> centred_labels = examples.labels;
  for (float& label : centred_labels) label -= base_score;
  set_field("label", centred_labels);
  if (loss == Loss::censored) {
    std::vector<float> bounds = examples.labels;
    for (float& bound : bounds) bound = std::exp(bound);
    set_field("label_lower_bound", bounds);
    for (std::size_t example = 0; example < bounds.size(); ++example) {
      if (examples.is_censored[example]) bounds[example] = std::numeric_limits<float>::infinity();
    }
    set_field("label_upper_bound", bounds);
  }
  if (!examples.weights.empty()) set_field("weight", examples.weights);
  return handle;
}

Handle train_booster(DMatrixHandle matrix, const BoostingOptions& options) {
  BoosterHandle booster = nullptr;
  check_status(XGBoosterCreate(&matrix, 1, &booster));
  Handle handle(booster, XGBoosterFree);
  const auto set_parameter = [&](const char* name, const auto& value) {
    check_status(XGBoosterSetParam(booster, name, base::format("{}", value).c_str()));
  };
  constexpr std::array kObjectives{"reg:squarederror", "reg:pseudohubererror", "reg:logistic",
                                   "survival:aft"};
  set_parameter("objective", kObjectives[static_cast<std::size_t>(options.loss)]);
  // Each base score corresponds to an initial margin of zero.
  constexpr std::array kBaseScores{0.0, 0.0, 0.5, 1.0};
  set_parameter("base_score", kBaseScores[static_cast<std::size_t>(options.loss)]);
  // The Huber and censored losses are linear for large errors, where a Newton step would overshoot.
  if (options.loss == Loss::huber) set_parameter("max_delta_step", 2);
  if (options.loss == Loss::censored) {
    set_parameter("max_delta_step", 1);
    set_parameter("aft_loss_distribution", "logistic");
    set_parameter("aft_loss_distribution_scale", kCensoredScale);
  }
  set_parameter("tree_method", "hist");
  set_parameter("max_bin", 64);
  set_parameter("nthread", 1);
  set_parameter("verbosity", 0);
  set_parameter("max_depth", options.depth);
  set_parameter("eta", options.learning_rate);
  set_parameter("colsample_bynode", options.input_fraction);
  set_parameter("subsample", options.example_fraction);
  set_parameter("min_child_weight", options.min_leaf_weight);
  set_parameter("seed", options.seed % std::numeric_limits<std::int32_t>::max());
  set_parameter("seed_per_iteration", 1);
  for (int tree = 0; tree < options.tree_count; ++tree) {
    check_status(XGBoosterUpdateOneIter(booster, tree, matrix));
  }
  return handle;
}

void append_tree(const nlohmann::json& tree, BoostingSummary& summary) {
  Forest& forest = summary.forest;
  const std::size_t leaf_count = std::size_t{1} << forest.depth;
  const std::size_t tree_offset = forest.leaves.size();
  forest.split_inputs.resize(tree_offset + leaf_count);
  forest.thresholds.resize(tree_offset + leaf_count);
  // Maps each node index of the complete tree to its xgboost node. A leaf above the last level is
  // copied to both children.
  std::vector<std::size_t> xgboost_nodes(2 * leaf_count);
  for (std::size_t index = 1; index < leaf_count; ++index) {
    const std::size_t node = xgboost_nodes[2 * index] = xgboost_nodes[2 * index + 1] =
        xgboost_nodes[index];
    if (tree["left_children"][node] == -1) continue;
    xgboost_nodes[2 * index] = tree["left_children"][node];
    xgboost_nodes[2 * index + 1] = tree["right_children"][node];
    forest.split_inputs[tree_offset + index] = tree["split_indices"][node];
    forest.thresholds[tree_offset + index] = tree["split_conditions"][node];
    summary.importances[forest.split_inputs[tree_offset + index]] +=
        tree["loss_changes"][node].get<double>();
  }
  for (std::size_t leaf = leaf_count; leaf < 2 * leaf_count; ++leaf) {
    forest.leaves.push_back(tree["split_conditions"][xgboost_nodes[leaf]]);
  }
}

void verify_predictions(BoosterHandle booster, DMatrixHandle matrix, const Examples& examples,
                        const Forest& forest) {
  const bst_ulong* shape = nullptr;
  bst_ulong dimension_count = 0;
  const float* margins = nullptr;
  check_status(XGBoosterPredictFromDMatrix(
      booster, matrix,
      R"({"type":1,"training":false,"iteration_begin":0,"iteration_end":0,"strict_shape":false})",
      &shape, &dimension_count, &margins));
  const std::vector<float> predictions = forest.predict_rows(examples.inputs, examples.input_count);
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    if (!(std::abs(predictions[row] - forest.base_score - margins[row]) < 1e-3)) {
      base::throw_error(base::ErrorCode::job_failed,
                        "the model format of this xgboost version is not supported: for example "
                        "{}, xgboost predicts {}, but the converted forest predicts {}.",
                        row, margins[row], predictions[row] - forest.base_score);
    }
  }
}

}  // namespace

BoostingSummary train_boosted_trees(const Examples& examples, const BoostingOptions& options) {
  if (examples.labels.empty() || examples.input_count > 256 ||
      examples.inputs.size() != examples.input_count * examples.labels.size()) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "boosting requires at least 1 label and `input_count` <= 256 inputs per "
                      "label, but there are {} labels and {} inputs, and `input_count` is {}.",
                      examples.labels.size(), examples.inputs.size(), examples.input_count);
  }
  BoostingSummary summary{.forest = {.depth = static_cast<std::size_t>(options.depth)},
                          .importances = std::vector<double>(examples.input_count)};
  if (options.loss == Loss::squared || options.loss == Loss::huber) {
    summary.forest.base_score =
        static_cast<float>(base::compute_mean({examples.labels.begin(), examples.labels.end()}));
  }
  const platform::ScopedSingleThread single_thread;
  const Handle matrix = make_dmatrix(examples, options.loss, summary.forest.base_score);
  const Handle booster = train_booster(matrix.get(), options);

  bst_ulong json_length = 0;
  const char* json_text = nullptr;
  check_status(
      XGBoosterSaveModelToBuffer(booster.get(), R"({"format":"json"})", &json_length, &json_text));
  const nlohmann::json model = nlohmann::json::parse(json_text, json_text + json_length);
  for (const nlohmann::json& tree : model["learner"]["gradient_booster"]["model"]["trees"]) {
    append_tree(tree, summary);
  }
  verify_predictions(booster.get(), matrix.get(), examples, summary.forest);

  const double total_gain = std::ranges::fold_left(summary.importances, 0.0, std::plus());
  for (double& importance : summary.importances)
    importance = total_gain > 0 ? importance / total_gain : 0;
  return summary;
}

}  // namespace solver_advisor::ml

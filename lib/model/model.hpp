#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ml/ensemble.hpp"
#include "ml/forest.hpp"

namespace solver_advisor::model {

// The transform that is applied to a feature before it is standardised.
enum class Scale : std::uint8_t {
  linear,
  logarithmic,
  fraction,
  fine_logarithmic,
  coarse_logarithmic
};

// An input is (transformed feature - centre) / spread, or 0 if the feature is unknown. Flags for
// the stages that have run follow the features. Format 1 has only the names, and uses raw features.
struct Inputs {
  std::vector<std::string> features;
  std::vector<std::uint8_t> scales;
  std::vector<float> centres;
  std::vector<float> spreads;

  static constexpr std::size_t kStageFlagCount = 3;
  [[nodiscard]] std::size_t get_input_count() const {
    return features.size() + (scales.empty() ? 0 : kStageFlagCount);
  }
};

// The logarithms of the setup time and the time per iteration, both in SpMVs, of the iteration
// count, and of the peak memory relative to the matrix's.
enum Cost : std::size_t { kSetup, kIterationTime, kIterationCount, kMemory, kCostCount };

// The network outputs ln(the best time in SpMVs), then each candidate's Cost and Head values.
enum Head : std::size_t {
  // ln(the candidate's expected time / the best time). The ratio is at most advise::kSlowdownCap,
  // which a failure also gets.
  kSlowdown = kCostCount,
  // The log odds that the candidate fails even without a time limit.
  kBreakdown,
  kHeadCount,
};
inline constexpr std::size_t kBestTimeOutput = 0;
[[nodiscard]] constexpr std::size_t get_output_index(std::size_t candidate, std::size_t head) {
  return 1 + candidate * kHeadCount + head;
}

inline constexpr std::size_t kIntervalInputCount = 7;

// Unless stated otherwise, a forest takes a matrix's inputs followed by a candidate's attributes.
struct BoostedForests {
  std::size_t attributes_per_candidate = 0;
  std::vector<float> attributes;
  // The log odds of failing or of reaching the cap on slowdowns.
  ml::Forest risk;
  // Residuals of the network's costs.
  std::array<ml::Forest, kCostCount> corrections;
  // ln(the 90% interval's upper end / the estimate), from kIntervalInputCount separate inputs.
  ml::Forest interval;
  // The same for the memory. Files store it since format 6.
  ml::Forest memory_interval;
  // Format 1 only: ln(seconds / the best candidate's seconds).
  ml::Forest slowdown;
  // Format 1 only: ln(the best candidate's seconds / nonzeros), from the matrix's inputs.
  ml::Forest best_time;

  // Appends the inputs for one matrix and one candidate to `rows`.
  void append_input_row(const std::vector<float>& matrix_inputs, std::size_t candidate,
                        std::vector<float>& rows) const {
    const float* const first = attributes.data() + candidate * attributes_per_candidate;
    rows.append_range(matrix_inputs);
    rows.insert(rows.end(), first, first + attributes_per_candidate);
  }
};

// A linear model of the errors of the cost formulas. Each attribute of a configuration adds its own
// term, so configurations that share attributes share their training data.
struct WorkCorrections {
  // The outputs are each Cost and then the log odds of a breakdown.
  static constexpr std::size_t kOutputCount = kCostCount + 1;

  std::vector<std::string> attributes;
  // The order is by attribute, then by output. Each output has a weight for each feature of Inputs,
  // and then a bias.
  std::vector<float> weights;
  // The bounds of the 90% intervals differ from a corrected estimate by these factors.
  double time_interval_factor = kUnfittedIntervalFactor;
  double memory_interval_factor = kUnfittedIntervalFactor;
  static constexpr double kUnfittedIntervalFactor = 3;
};

// The method of Yeom et al. (2016) for one set of features. Arrays are ordered by training matrix.
struct PerformanceSpace {
  std::vector<std::string> features;
  // A coordinate is (compressed feature - centre) / scale.
  std::vector<float> centres;
  std::vector<float> scales;
  std::vector<float> coordinates;
  std::vector<float> embedding;
  // The catalogue index of the fastest candidate on each training matrix.
  std::vector<std::uint32_t> fastest_candidates;
};

// A nearest-neighbour index of the training matrices.
struct TrainingIndex {
  std::vector<std::string> names;
  // The model inputs in units of 1/16, ordered by feature and then by matrix.
  std::vector<std::int8_t> inputs;
  // The slowdowns in units of 1/10, or kNotTimed or kUnsolved, ordered by matrix and then by
  // candidate.
  std::vector<std::uint8_t> slowdowns;
  static constexpr std::uint8_t kNotTimed = 0;
  static constexpr std::uint8_t kUnsolved = 255;
  // The shipped model handles a matrix outside all coverage radii, and one whose nearest covering
  // matrix has a negated radius. These three arrays are empty in a model without that fallback.
  std::vector<float> coverage_radii;
  std::vector<float> nonzero_counts;
  std::vector<float> rank_counts;
};

// Random inputs, and the network's and forests' outputs for them on the training machine.
struct SelfTestVectors {
  std::vector<float> inputs;
  std::vector<float> outputs;
};

struct Model {
  // The format version of the file that the model was read from.
  int format = 6;
  std::string provenance;
  // The catalogue's CSV text.
  std::string catalogue;
  // Each candidate's geometric mean slowdown in training; 0 for one that is never to be
  // recommended, and kNeverTimed for one that serves only as a fallback.
  std::vector<float> mean_slowdowns;
  static constexpr float kNeverTimed = 100;
  // Each candidate's numeric setup time as a fraction of its whole setup. Files store it since
  // format 5.
  std::vector<float> numeric_setup_fractions;
  // The tolerance at which slowdowns were measured.
  double rtol = 0;
  // The largest rank count in the training data.
  int max_rank_count = 1;
  // The spmv::SpmvCostParameters that convert SpMVs to seconds; empty for the local machine.
  std::vector<double> spmv_costs;
  Inputs inputs;
  // The network is empty in format 1.
  ml::Ensemble network;
  BoostedForests forests;
  // Files store the corrections since format 6.
  WorkCorrections work_corrections;
  TrainingIndex training_index;
  // There is one space for each of the paper's feature sets F1 to F4. A set without training data
  // has no `fastest_candidates`.
  std::array<PerformanceSpace, 4> spaces;
  SelfTestVectors self_test;

  [[nodiscard]] bool has_shipped_fallback() const { return !training_index.coverage_radii.empty(); }
};

[[nodiscard]] SelfTestVectors make_self_test_vectors(const Model& model);

[[nodiscard]] std::string serialise_model(const Model& model);
// Throws unless the bytes are an intact, consistent model of a format that this version knows.
[[nodiscard]] Model parse_model(std::string_view bytes);
// Omits the checks of parse_model(), which the tests apply to this model.
[[nodiscard]] Model decode_shipped_model();
// Throws unless `start` is a valid beginning of a model file.
void check_model_header(std::string_view start);
[[nodiscard]] std::string_view get_shipped_model_bytes();

}  // namespace solver_advisor::model

#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/statistics.hpp"

namespace solver_advisor::features {

// A stage is a group of features that are computed together. `basic`, `advanced` and `domain` are
// the three groups of Yeom et al. (2016), Table I. `probe` runs Krylov iterations on the matrix;
// `patch` and `trial` run ILU(0) on a small and a larger submatrix; `situation` holds the rank
// count.
enum class Stage {
  basic,
  profile,
  sampled,
  graph,
  probe,
  patch,
  trial,
  advanced,
  domain,
  situation
};

// docs/features.md defines each feature.
// clang-format off
#define SOLVER_ADVISOR_FEATURES(X) \
  X(basic, rows) \
  X(basic, nonzeros) \
  X(basic, lower_nonzeros) \
  X(basic, upper_nonzeros) \
  X(basic, max_row_nonzeros) \
  X(basic, mean_row_nonzeros) \
  X(basic, max_diagonal) \
  X(basic, min_diagonal) \
  X(basic, lower_bandwidth) \
  X(basic, upper_bandwidth) \
  X(basic, ones) \
  X(basic, dominant_rows) \
  X(basic, lower_spread) \
  X(basic, upper_spread) \
  X(basic, symmetry) \
  X(basic, skew_symmetry) \
  X(basic, pattern_symmetry) \
  X(basic, one_norm) \
  X(basic, infinity_norm) \
  X(basic, frobenius_norm) \
  X(profile, asymmetry) \
  X(profile, positive_diagonal_share) \
  X(profile, negative_diagonal_share) \
  X(profile, zero_diagonal_share) \
  X(profile, missing_diagonal_share) \
  X(profile, empty_lines) \
  X(profile, decoupled_share) \
  X(profile, opposing_share) \
  X(profile, dominant_share) \
  X(profile, weakly_dominant_share) \
  X(profile, diagonal_decades) \
  X(sampled, row_length_spread) \
  X(sampled, short_row_share) \
  X(sampled, adjacent_share) \
  X(sampled, envelope_fill) \
  X(sampled, envelope_work) \
  X(sampled, mean_dominance) \
  X(sampled, worst_dominance) \
  X(sampled, row_scale_spread) \
  X(sampled, row_sum_excess) \
  X(sampled, deficit_share) \
  X(sampled, coupling_sum) \
  X(sampled, coupling_squares) \
  X(sampled, strongest_coupling) \
  X(sampled, coupling_evenness) \
  X(graph, block_size) \
  X(graph, components) \
  X(graph, graph_depth) \
  X(graph, widest_level) \
  X(graph, level_fill) \
  X(graph, level_work) \
  X(graph, separator_work) \
  X(graph, graph_dimension) \
  X(probe, early_reduction) \
  X(probe, probe_reduction) \
  X(probe, final_rate) \
  X(probe, least_rayleigh) \
  X(probe, greatest_rayleigh) \
  X(patch, patch_inner_share) \
  X(patch, patch_depth) \
  X(patch, patch_kept_updates) \
  X(patch, patch_dropped_mass) \
  X(patch, patch_least_pivot) \
  X(patch, patch_bad_pivots) \
  X(patch, patch_least_ritz) \
  X(patch, patch_growth) \
  X(patch, patch_ilu_reduction) \
  X(patch, patch_jacobi_reduction) \
  X(trial, trial_kept_updates) \
  X(trial, trial_dropped_mass) \
  X(trial, trial_least_pivot) \
  X(trial, trial_bad_pivots) \
  X(trial, trial_least_ritz) \
  X(trial, trial_growth) \
  X(trial, trial_ilu_reduction) \
  X(trial, trial_ilu_rate) \
  X(trial, trial_jacobi_reduction) \
  X(advanced, spectral_radius) \
  X(advanced, second_eigenvalue) \
  X(advanced, min_eigenvalue) \
  X(advanced, sqrt_eigenvalue_ratio) \
  X(advanced, sqrt_peak) \
  X(advanced, sqrt_condition) \
  X(advanced, top_singular_share) \
  X(advanced, middle_singular_share) \
  X(advanced, bottom_singular_share) \
  X(domain, dimensions) \
  X(domain, nodes) \
  X(domain, order) \
  X(domain, refinement_level) \
  X(domain, sqrt_condition_from_nodes) \
  X(domain, sqrt_condition_from_min_size) \
  X(domain, sqrt_condition_from_max_size) \
  X(situation, ranks)
// clang-format on

enum class Feature : std::size_t {
#define SOLVER_ADVISOR_ENUMERATOR(stage, name) name,
  SOLVER_ADVISOR_FEATURES(SOLVER_ADVISOR_ENUMERATOR)
#undef SOLVER_ADVISOR_ENUMERATOR
};

struct FeatureDefinition {
  Feature feature;
  Stage stage;
  const char* name;
  const char* stage_name;
};

inline constexpr std::array kDefinitions{
#define SOLVER_ADVISOR_DEFINITION(stage, name) \
  FeatureDefinition{Feature::name, Stage::stage, #name, #stage},
    SOLVER_ADVISOR_FEATURES(SOLVER_ADVISOR_DEFINITION)
#undef SOLVER_ADVISOR_DEFINITION
};

[[nodiscard]] constexpr const FeatureDefinition& get_definition(Feature feature) {
  return kDefinitions[static_cast<std::size_t>(feature)];
}

[[nodiscard]] constexpr const char* get_stage_name(Stage stage) {
  for (const FeatureDefinition& definition : kDefinitions) {
    if (definition.stage == stage) return definition.stage_name;
  }
  return "";
}

[[nodiscard]] constexpr std::optional<Feature> find_feature(std::string_view name) {
  for (const FeatureDefinition& definition : kDefinitions) {
    if (definition.name == name) return definition.feature;
  }
  return std::nullopt;
}

struct NamedValue {
  FeatureDefinition definition;
  double value;
};

// The feature values of one matrix. Features that were not computed are NaN.
class Features {
 public:
  Features() { values_.fill(base::kUnknown); }

  double& operator[](Feature feature) { return values_[static_cast<std::size_t>(feature)]; }
  double operator[](Feature feature) const { return values_[static_cast<std::size_t>(feature)]; }

  [[nodiscard]] std::span<double> get_values() { return values_; }

  [[nodiscard]] std::vector<NamedValue> list_computed_values() const {
    std::vector<NamedValue> named_values;
    for (const FeatureDefinition& definition : kDefinitions) {
      const double value = (*this)[definition.feature];
      if (!std::isnan(value)) named_values.push_back({definition, value});
    }
    return named_values;
  }

  // Returns a copy without the features of stages after `last_stage`. Features that the caller
  // supplies (Stage::domain and later) are kept.
  [[nodiscard]] Features copy_up_to(Stage last_stage) const {
    Features copy = *this;
    for (const FeatureDefinition& definition : kDefinitions) {
      if (definition.stage > last_stage && definition.stage < Stage::domain)
        copy[definition.feature] = base::kUnknown;
    }
    return copy;
  }

 private:
  std::array<double, kDefinitions.size()> values_{};
};

// The tolerance allows for rounding errors in the assembly of a symmetric operator.
[[nodiscard]] inline bool is_symmetric(const Features& features) {
  return features[Feature::asymmetry] <= 1e-13;
}

[[nodiscard]] inline bool is_diagonal(const Features& features) {
  return features[Feature::lower_nonzeros] + features[Feature::upper_nonzeros] == 0;
}

// Returns whether a stage found a vector x for which x'Ax has the opposite sign to the diagonal.
[[nodiscard]] inline bool is_known_indefinite(const Features& features) {
  using enum Feature;
  constexpr double kRitzThreshold = -1e-6;
  return features[patch_least_ritz] < kRitzThreshold || features[trial_least_ritz] < kRitzThreshold;
}

// Returns -1 if more diagonal entries are negative than positive, and 1 otherwise.
[[nodiscard]] inline double get_diagonal_sign(const Features& features) {
  using enum Feature;
  return features[negative_diagonal_share] > features[positive_diagonal_share] ? -1 : 1;
}

}  // namespace solver_advisor::features

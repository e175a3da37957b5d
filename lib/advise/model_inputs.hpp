#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "features/features.hpp"
#include "model/model.hpp"

// The inputs of the network and the forests. All are invariant under scaling of the matrix.
namespace solver_advisor::advise {

// The stages after which feature extraction may stop. The first is always run.
inline constexpr std::array kEarlyExitStages{features::Stage::sampled, features::Stage::graph,
                                             features::Stage::patch, features::Stage::trial};
static_assert(kEarlyExitStages.size() == model::Inputs::kStageFlagCount + 1);

// The property of a matrix that a group of correlated inputs measures.
enum class MatrixProperty {
  rank_count,
  size,
  row_lengths,
  symmetry,
  diagonal_signs,
  decoupled_unknowns,
  off_diagonal_signs,
  diagonal_dominance,
  scaling,
  block_structure,
  envelope,
  row_sums,
  coupling_strength,
  graph_shape,
  factor_fill,
  ilu_dropped_fill,
  ilu_stability,
  ilu_convergence,
  jacobi_convergence,
  spectrum
};

// Standardises each input over `samples`. The rank count comes first, and then the other features
// in the order of their stages.
[[nodiscard]] model::Inputs fit_inputs(std::span<const features::Features> samples);

// Throws if this version lacks one of the features.
[[nodiscard]] std::vector<features::Feature> find_features(const std::vector<std::string>& names);

// Returns the input vector for `features`. `input_features` holds the features that `inputs` names.
[[nodiscard]] std::vector<float> compute_input_values(
    const model::Inputs& inputs, const std::vector<features::Feature>& input_features,
    const features::Features& features);

// `feature` must be a model input.
[[nodiscard]] MatrixProperty get_property(features::Feature feature);

}  // namespace solver_advisor::advise

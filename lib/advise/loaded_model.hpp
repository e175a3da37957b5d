#pragma once

#include <numbers>
#include <span>
#include <vector>

#include "config/catalogue.hpp"
#include "features/features.hpp"
#include "model/model.hpp"

namespace solver_advisor::advise {

// A candidate without any timing must be predicted ten times faster than another to outrank it.
inline constexpr double kUntimedPenalty = std::numbers::ln10;

// A model with its catalogue and feature names parsed. Indices refer to `catalogue`.
struct LoadedModel {
  // Throws if this version cannot use the model.
  explicit LoadedModel(model::Model trained);

  [[nodiscard]] std::vector<float> compute_inputs(const features::Features& features) const;
  // Returns one row for each of `indices`: the matrix's inputs, then that candidate's attributes.
  [[nodiscard]] std::vector<float> make_forest_inputs(const std::vector<float>& matrix_inputs,
                                                      std::span<const std::size_t> indices) const;
  [[nodiscard]] std::size_t get_forest_input_count() const {
    return model.inputs.get_input_count() + model.forests.attributes_per_candidate;
  }
  [[nodiscard]] bool was_timed(std::size_t index) const {
    return model.mean_slowdowns[index] < model::Model::kNeverTimed;
  }
  // Returns the logarithm of a factor on the cost. The factor is 10 for an untimed candidate, 2 for
  // a matrix larger than those that the candidate was timed on, and 1 otherwise.
  [[nodiscard]] double get_extrapolation_penalty(std::size_t index,
                                                 const features::Features& features) const;
  // Returns the index of the timed candidate whose attributes are nearest to those of `config`.
  [[nodiscard]] std::size_t find_nearest_index(const config::SolverConfig& config) const;

  model::Model model;
  std::vector<config::CatalogueEntry> catalogue;
  // The catalogue's options, parsed and with bounded shifts.
  std::vector<config::SolverConfig> configs;
  std::vector<features::Feature> input_features;
  // These indices are in ascending order of mean slowdown in training.
  std::vector<std::size_t> recommendable_indices;
};

}  // namespace solver_advisor::advise

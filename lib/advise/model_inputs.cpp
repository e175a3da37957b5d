#include "advise/model_inputs.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"

namespace solver_advisor::advise {
namespace {

using features::Feature;
using model::Scale;
using enum Feature;
using enum Scale;
using Property = MatrixProperty;

struct InputDefinition {
  Feature feature;
  Scale scale;
  Property property;
};

constexpr auto kInputs = std::to_array<InputDefinition>({
    {ranks, logarithmic, Property::rank_count},
    {rows, logarithmic, Property::size},
    {nonzeros, logarithmic, Property::size},
    {mean_row_nonzeros, logarithmic, Property::row_lengths},
    {max_row_nonzeros, logarithmic, Property::row_lengths},
    {pattern_symmetry, fraction, Property::symmetry},
    {asymmetry, logarithmic, Property::symmetry},
    {positive_diagonal_share, fraction, Property::diagonal_signs},
    {zero_diagonal_share, fraction, Property::diagonal_signs},
    {decoupled_share, fraction, Property::decoupled_unknowns},
    {opposing_share, fraction, Property::off_diagonal_signs},
    {dominant_share, fraction, Property::diagonal_dominance},
    {weakly_dominant_share, fraction, Property::diagonal_dominance},
    {diagonal_decades, logarithmic, Property::scaling},
    {row_length_spread, logarithmic, Property::row_lengths},
    {short_row_share, fraction, Property::row_lengths},
    {adjacent_share, linear, Property::block_structure},
    {envelope_fill, logarithmic, Property::envelope},
    {envelope_work, logarithmic, Property::envelope},
    {mean_dominance, linear, Property::diagonal_dominance},
    {worst_dominance, linear, Property::diagonal_dominance},
    {row_scale_spread, logarithmic, Property::scaling},
    {row_sum_excess, linear, Property::row_sums},
    {deficit_share, fraction, Property::row_sums},
    {coupling_sum, logarithmic, Property::coupling_strength},
    {coupling_squares, logarithmic, Property::coupling_strength},
    {strongest_coupling, logarithmic, Property::coupling_strength},
    {coupling_evenness, linear, Property::coupling_strength},
    {block_size, logarithmic, Property::block_structure},
    {components, logarithmic, Property::graph_shape},
    {graph_depth, logarithmic, Property::graph_shape},
    {widest_level, logarithmic, Property::factor_fill},
    {level_fill, logarithmic, Property::factor_fill},
    {level_work, logarithmic, Property::factor_fill},
    {separator_work, logarithmic, Property::factor_fill},
    {graph_dimension, logarithmic, Property::graph_shape},
    {patch_inner_share, linear, Property::graph_shape},
    {patch_depth, logarithmic, Property::graph_shape},
    {patch_kept_updates, linear, Property::ilu_dropped_fill},
    {patch_dropped_mass, logarithmic, Property::ilu_dropped_fill},
    {patch_least_pivot, logarithmic, Property::ilu_stability},
    {patch_bad_pivots, fraction, Property::ilu_stability},
    {patch_least_ritz, fine_logarithmic, Property::spectrum},
    {patch_growth, logarithmic, Property::ilu_stability},
    {patch_ilu_reduction, coarse_logarithmic, Property::ilu_convergence},
    {patch_jacobi_reduction, coarse_logarithmic, Property::jacobi_convergence},
    {trial_kept_updates, linear, Property::ilu_dropped_fill},
    {trial_dropped_mass, logarithmic, Property::ilu_dropped_fill},
    {trial_least_pivot, logarithmic, Property::ilu_stability},
    {trial_bad_pivots, fraction, Property::ilu_stability},
    {trial_least_ritz, fine_logarithmic, Property::spectrum},
    {trial_growth, logarithmic, Property::ilu_stability},
    {trial_ilu_reduction, coarse_logarithmic, Property::ilu_convergence},
    {trial_ilu_rate, coarse_logarithmic, Property::ilu_convergence},
    {trial_jacobi_reduction, coarse_logarithmic, Property::jacobi_convergence},
});

double apply_scale(Scale scale, double value) {
  switch (scale) {
    case logarithmic:
      return std::asinh(50 * std::clamp(value, -1e30, 1e30));
    case fine_logarithmic:
      return std::asinh(2000 * std::clamp(value, -1.0, 1.0));
    case coarse_logarithmic:
      return std::asinh(3 * std::clamp(value, -1e30, 1e30));
    case fraction: {
      // A smoothed logit, because a few exceptional rows can matter as much as many.
      constexpr double kSmoothing = 0.01;
      const double clamped = std::clamp(value, 0.0, 1.0);
      return std::log((clamped + kSmoothing) / (1 - clamped + kSmoothing));
    }
    case linear:
      break;
  }
  return std::clamp(value, -10.0, 10.0);
}

// Some properties determine a solver's cost, and others only identify a matrix's family. Training
// adds noise to the inputs, so the network relies more on those with a larger weight.
double get_input_weight(Property property) {
  constexpr std::array kCausalProperties{Property::size,
                                         Property::factor_fill,
                                         Property::envelope,
                                         Property::ilu_convergence,
                                         Property::jacobi_convergence,
                                         Property::spectrum};
  return std::ranges::contains(kCausalProperties, property) ? 1.5 : 0.7;
}

}  // namespace

model::Inputs fit_inputs(std::span<const features::Features> samples) {
  model::Inputs inputs;
  for (const auto& [feature, scale, property] : kInputs) {
    std::vector<double> values;
    for (const features::Features& sample : samples) {
      if (!std::isnan(sample[feature])) values.push_back(apply_scale(scale, sample[feature]));
    }
    if (values.empty() || (feature == ranks && std::ranges::none_of(values, [&](double value) {
                             return value > apply_scale(scale, 1);
                           })))
      continue;
    const double centre = base::compute_mean(values);
    for (double& value : values) value = (value - centre) * (value - centre);
    // Bounds the scale, so that small differences among similar matrices are not amplified.
    const double min_spread = scale == linear ? 0.15 : 0.5;
    inputs.features.emplace_back(features::get_definition(feature).name);
    inputs.scales.push_back(static_cast<std::uint8_t>(scale));
    inputs.centres.push_back(static_cast<float>(centre));
    inputs.spreads.push_back(static_cast<float>(
        std::max(min_spread, std::sqrt(base::compute_mean(values))) / get_input_weight(property)));
  }
  return inputs;
}

std::vector<Feature> find_features(const std::vector<std::string>& names) {
  std::vector<Feature> result;
  for (const std::string& name : names) {
    const auto feature = features::find_feature(name);
    if (!feature) {
      base::throw_error(base::ErrorCode::invalid_model,
                        "the model uses the feature '{}', which this version lacks. Upgrade "
                        "solver-advisor.",
                        base::make_excerpt(name));
    }
    result.push_back(*feature);
  }
  return result;
}

std::vector<float> compute_input_values(const model::Inputs& inputs,
                                        const std::vector<Feature>& input_features,
                                        const features::Features& features) {
  std::vector<float> values(inputs.get_input_count());
  for (std::size_t input = 0; input < input_features.size(); ++input) {
    const double value = features[input_features[input]];
    if (std::isnan(value)) continue;
    if (inputs.scales.empty()) {
      values[input] = static_cast<float>(std::clamp(value, -1e30, 1e30));
      continue;
    }
    values[input] = static_cast<float>(
        (apply_scale(static_cast<Scale>(inputs.scales[input]), value) - inputs.centres[input]) /
        inputs.spreads[input]);
    for (std::size_t flag = 0; flag < model::Inputs::kStageFlagCount; ++flag) {
      if (features::get_definition(input_features[input]).stage == kEarlyExitStages[flag + 1])
        values[input_features.size() + flag] = 1;
    }
  }
  return values;
}

MatrixProperty get_property(Feature feature) {
  const auto* const found = std::ranges::find(kInputs, feature, &InputDefinition::feature);
  return found == kInputs.end() ? Property::size : found->property;
}

}  // namespace solver_advisor::advise

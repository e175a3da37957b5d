#include "advise/matrix_description.hpp"

#include <algorithm>
#include <cmath>

#include "advise/model_inputs.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace solver_advisor::advise {
namespace {

using base::format;
using features::Feature;
using features::Features;
using enum Feature;

// Formats a percentage, which is 0% or 100% only if `fraction` is exactly 0 or 1.
std::string format_fraction(double fraction) {
  if (fraction > 0 && fraction < 0.01) return "under 1%";
  if (fraction > 0.99 && fraction < 1) return "over 99%";
  return base::format_percentage(fraction);
}

// Formats two significant digits, with an exponent only for very small or large values.
std::string format_number(double value) {
  if (!(value >= 100 && value < 1e6)) return format("{:.2g}", value);
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return format("{:.0f}", unit * std::round(value / unit));
}

std::string describe_structure(const Features& features) {
  const bool is_symmetric = features::is_symmetric(features);
  if (features::is_diagonal(features)) return "diagonal";
  if (features[lower_nonzeros] == 0 || features[upper_nonzeros] == 0) {
    return is_symmetric ? "nearly diagonal"
                        : "triangular (if it is one half of a symmetric matrix, declare that)";
  }
  if (features[zero_diagonal_share] > 0) {
    return format("{}, and {} of its diagonal entries are zero",
                  is_symmetric ? "symmetric and indefinite" : "nonsymmetric",
                  format_fraction(features[zero_diagonal_share]));
  }
  if (!is_symmetric)
    return features[pattern_symmetry] == 1 ? "nonsymmetric with a symmetric pattern"
                                           : "nonsymmetric";
  if (features::is_known_indefinite(features) ||
      std::max(features[positive_diagonal_share], features[negative_diagonal_share]) < 1)
    return "symmetric and indefinite";
  return features[positive_diagonal_share] == 1 ? "symmetric with a positive diagonal"
                                                : "symmetric with a negative diagonal";
}

std::string describe_dominance(const Features& features) {
  if (features::is_diagonal(features)) return "";
  if (features[weakly_dominant_share] == 0) return " No row is diagonally dominant.";
  if (features[weakly_dominant_share] < 1)
    return format(" Diagonal dominance holds in {} of its rows.",
                  format_fraction(features[weakly_dominant_share]));
  return format(" It is {} diagonally dominant{}.",
                features[dominant_share] == 1 ? "strictly" : "weakly",
                features[opposing_share] == 1 ? ", with the sign pattern of an M-matrix" : "");
}

// Prefers the feature of the trial stage, whose submatrix is larger, if that stage has run.
double get_submatrix_feature(const Features& features, Feature trial_feature,
                             Feature patch_feature) {
  return std::isnan(features[trial_feature]) ? features[patch_feature] : features[trial_feature];
}

std::string describe_trial_iterations(const char* preconditioner, double digit_count) {
  return format(
      "convergence with {} on a sample submatrix (a few iterations reduce the residual by "
      "a factor of {})",
      preconditioner, format_number(std::pow(10, digit_count)));
}

}  // namespace

std::string describe_matrix(const Features& features) {
  std::string text =
      format("The matrix has {:.0f} rows and {:.1f} nonzeros per row, and is {}.", features[rows],
             features[mean_row_nonzeros], describe_structure(features));
  text += describe_dominance(features);
  if (features[block_size] > 1)
    text += format(" Its unknowns come in blocks of {:.0f}.", features[block_size]);
  if (features[diagonal_decades] >= 3)
    text += format(" Its diagonal spans {:.0f} orders of magnitude.", features[diagonal_decades]);
  return text;
}

std::string describe_property(Feature feature, const Features& features) {
  using Property = MatrixProperty;
  switch (get_property(feature)) {
    case Property::rank_count:
      return format("the number of ranks ({:.0f})", features[ranks]);
    case Property::size:
      return format("the size ({:.0f} rows)", features[rows]);
    case Property::row_lengths:
      return format("the row lengths (mean {:.1f}, maximum {:.0f})", features[mean_row_nonzeros],
                    features[max_row_nonzeros]);
    case Property::symmetry:
      return features::is_symmetric(features)
                 ? "the symmetry"
                 : format("the nonsymmetry (the skew part has relative size {:.2g})",
                          features[asymmetry]);
    case Property::diagonal_signs:
      return format("the signs of the diagonal ({} positive, {} zero)",
                    format_fraction(features[positive_diagonal_share]),
                    format_fraction(features[zero_diagonal_share]));
    case Property::decoupled_unknowns:
      return features[decoupled_share] == 0
                 ? "the absence of decoupled unknowns, such as Dirichlet rows"
                 : format("the decoupled unknowns, such as Dirichlet rows ({} of all rows)",
                          format_fraction(features[decoupled_share]));
    case Property::off_diagonal_signs:
      return format("the signs of the off-diagonal entries ({} opposite to the diagonal)",
                    format_fraction(features[opposing_share]));
    case Property::diagonal_dominance:
      return features[weakly_dominant_share] == 0
                 ? "the lack of diagonal dominance"
                 : format("the diagonal dominance ({} of the rows weakly, {} strictly)",
                          format_fraction(features[weakly_dominant_share]),
                          format_fraction(features[dominant_share]));
    case Property::scaling:
      return features[diagonal_decades] == 0
                 ? "the uniform scaling (a constant diagonal)"
                 : format("the scaling (the diagonal entries vary by a factor of {})",
                          format_number(std::pow(10, features[diagonal_decades])));
    case Property::block_structure:
      return features[block_size] > 1
                 ? format("the blocks of {:.0f} unknowns", features[block_size])
                 : "the pattern's runs of adjacent columns";
    case Property::envelope:
      return format("the fill in the given ordering (the envelope holds {} times the nonzeros)",
                    format_number(features[envelope_fill]));
    case Property::row_sums:
      return format("the row sums ({} of the rows have one opposite in sign to the diagonal)",
                    format_fraction(features[deficit_share]));
    case Property::coupling_strength:
      return format("the coupling strength (off-diagonal entries reach {:.2g} of the diagonal)",
                    features[strongest_coupling]);
    case Property::graph_shape:
      return format("the connectivity (like that of a mesh in {:.1f} dimensions)",
                    features[graph_dimension]);
    case Property::factor_fill:
      return format("the fill of a factorisation (graph separators of up to {:.0f} unknowns)",
                    features[widest_level]);
    case Property::ilu_dropped_fill:
      return format("the accuracy of ILU(0) on a sample submatrix (it drops {} of its updates)",
                    format_fraction(1 - get_submatrix_feature(features, trial_kept_updates,
                                                              patch_kept_updates)));
    case Property::ilu_stability:
      return format("the stability of ILU(0) on a sample submatrix (smallest scaled pivot {:.2g})",
                    get_submatrix_feature(features, trial_least_pivot, patch_least_pivot));
    case Property::ilu_convergence:
      return describe_trial_iterations(
          "ILU(0)", get_submatrix_feature(features, trial_ilu_reduction, patch_ilu_reduction));
    case Property::jacobi_convergence:
      return describe_trial_iterations(
          "Jacobi",
          get_submatrix_feature(features, trial_jacobi_reduction, patch_jacobi_reduction));
    case Property::spectrum:
      break;
  }
  return format("the spectrum of a sample submatrix (smallest scaled Ritz value {:.2g})",
                get_submatrix_feature(features, trial_least_ritz, patch_least_ritz));
}

}  // namespace solver_advisor::advise

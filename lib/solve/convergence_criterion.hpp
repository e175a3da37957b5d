#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/statistics.hpp"
#include "sparse/residual.hpp"

namespace solver_advisor::solve {

// These are absolute 2-norms, with and without each row divided by its 1-norm.
using Norms = sparse::Residuals;

inline constexpr double kUnitRoundoff = std::numeric_limits<double>::epsilon() / 2;

// A relative residual below this value counts as rounding error for any condition number.
inline constexpr double kNegligibleResidual = 1e-10;

// An inconsistency above this fraction of the target makes the target unattainable.
inline constexpr double kMaxInconsistencyFraction = 0.9;

// Describes the part of a residual that a projection removes.
struct ProjectedPart {
  Norms norms{};
  // This is the norm of b on the rows that the projection changes.
  double support_norm = 0;

  [[nodiscard]] bool is_rounding_error() const {
    return norms.unscaled <= kNegligibleResidual * support_norm;
  }
};

// Holds the factors f on the tolerance in the row-scaled test of ConvergenceCriterion.
struct ConvergenceFactors {
  // This factor allows for boundary rows whose diagonal equals that of the other rows, so that a
  // well-scaled system needs no extra iteration.
  double well_scaled = 6;
  double badly_scaled = 0.2;
  // The factor decreases to this bound if the scaled residual far exceeds the unscaled one.
  double minimum = 1.0 / 32;
};

// Defines convergence for AdaptiveSolver, the CLI and training. With the residual r and
// the row scaling S, it requires
//   |r| <= max(rtol |b|, atol)   and   |S r| <= f rtol |S b|.
// `reference` holds both norms of b. docs/adaptive-solver.md gives the reasons.
class ConvergenceCriterion {
 public:
  ConvergenceCriterion() = default;
  ConvergenceCriterion(const Norms& reference, double rtol, double atol, bool is_badly_scaled,
                       const ConvergenceFactors& factors = {})
      : factors_(factors),
        reference_(reference),
        max_factor_(is_badly_scaled ? factors.badly_scaled : factors.well_scaled),
        rounding_{kUnitRoundoff * reference.unscaled, kUnitRoundoff * reference.row_scaled},
        target_(std::max(rtol * reference.unscaled, atol)),
        // As in a preconditioned norm, small coefficients must not let a residual pass atol.
        scaled_rtol_(reference.unscaled > 0
                         ? std::max(rtol, atol / std::max(reference.unscaled, reference.row_scaled))
                         : 1) {}

  // The application's test may accept a larger residual than its tolerances imply.
  void relax_target(double unscaled_norm) {
    if (unscaled_norm > target_)
      scaled_rtol_ = std::max(scaled_rtol_, unscaled_norm / reference_.unscaled);
    target_ = std::max(target_, unscaled_norm);
  }
  void set_rounding(const Norms& rounding) { rounding_ = rounding; }
  // Fixes the scaled target at the value that meets_scaled_target() applies to `norms`, which
  // must pass only the unscaled test.
  void tighten_scaled_target(const Norms& norms) {
    scaled_factor_ = compute_factor(norms);
    is_tightened_ = true;
  }
  [[nodiscard]] bool is_tightened() const { return is_tightened_; }

  [[nodiscard]] double get_target() const { return target_; }
  [[nodiscard]] double get_scaled_target() const { return compute_scaled_target(scaled_factor_); }
  // These two raise the targets to the accuracy that rounding errors allow.
  [[nodiscard]] double get_attainable_target() const {
    return std::max(target_, rounding_.unscaled / kRoundingSafetyFactor);
  }
  [[nodiscard]] double get_attainable_scaled_target() const {
    return std::max(get_scaled_target(), rounding_.row_scaled / kRoundingSafetyFactor);
  }
  // Returns the unscaled norm at which to end a run that the application's test first accepts at
  // `norm`. The extra iterations avoid a restart for the scaled test.
  [[nodiscard]] double extend_target(double norm) const {
    return std::max(std::min(1.0, 0.7 * max_factor_) * std::max(target_, norm), rounding_.unscaled);
  }
  // Returns the weight of the scaled norm that maps its target to the unscaled target.
  [[nodiscard]] double get_row_weight() const {
    return get_attainable_target() / get_attainable_scaled_target();
  }
  [[nodiscard]] double combine_norms(const Norms& norms) const {
    return std::max(norms.unscaled, norms.row_scaled > 0 ? get_row_weight() * norms.row_scaled : 0);
  }

  // Returns a norm of `part` that is comparable to get_target().
  [[nodiscard]] double measure_part(const ProjectedPart& part) const {
    return part.is_rounding_error() ? part.norms.unscaled : combine_norms(part.norms);
  }
  // Returns the larger of the two relative norms.
  [[nodiscard]] double compute_relative_norm(const Norms& norms) const {
    return std::max(norms.unscaled / reference_.unscaled,
                    reference_.row_scaled > 0 ? norms.row_scaled / reference_.row_scaled : 0);
  }

  [[nodiscard]] bool meets_scaled_target(const Norms& norms) const {
    return norms.row_scaled <=
           compute_scaled_target(is_tightened_ ? scaled_factor_ : compute_factor(norms));
  }
  // Applies the factor for well-scaled systems. If rounding errors dominate the scaled residual,
  // the square root of the tolerance suffices.
  [[nodiscard]] bool meets_relaxed_scaled_target(const Norms& norms) const {
    return norms.row_scaled <= compute_scaled_target(factors_.well_scaled) ||
           (is_scaled_at_rounding(norms, /*has_stagnated=*/true) &&
            norms.row_scaled <= std::sqrt(scaled_rtol_) * reference_.row_scaled);
  }
  // These two return whether rounding errors dominate the residual, so that it cannot decrease.
  [[nodiscard]] bool is_unscaled_at_rounding(const Norms& norms, bool has_stagnated) const {
    return is_at_rounding(norms.unscaled, target_, rounding_.unscaled, has_stagnated);
  }
  [[nodiscard]] bool is_scaled_at_rounding(const Norms& norms, bool has_stagnated) const {
    return is_at_rounding(norms.row_scaled, get_scaled_target(), rounding_.row_scaled,
                          has_stagnated);
  }

 private:
  static constexpr double kRoundingSafetyFactor = 8;

  // If the relative scaled norm far exceeds the unscaled one, the error is concentrated in rows
  // that the iteration has barely reduced. The factor then decreases with the squared ratio.
  [[nodiscard]] double compute_factor(const Norms& norms) const {
    const double ratio = (norms.row_scaled / reference_.row_scaled) /
                         (norms.unscaled / reference_.unscaled) / factors_.well_scaled;
    return ratio > 1
               ? std::clamp(factors_.well_scaled / (ratio * ratio), factors_.minimum, max_factor_)
               : max_factor_;
  }

  [[nodiscard]] double compute_scaled_target(double factor) const {
    if (scaled_rtol_ >= 1 || reference_.row_scaled == 0) return base::kInfinity;
    return factor * scaled_rtol_ * reference_.row_scaled;
  }
  static bool is_at_rounding(double norm, double target, double rounding, bool has_stagnated) {
    // The rounding estimate is inaccurate if a few rows dominate it.
    return has_stagnated ? norm <= 100 * rounding
                         : norm <= 10 * rounding && target < rounding / kRoundingSafetyFactor;
  }

  ConvergenceFactors factors_;
  Norms reference_{};
  double max_factor_ = factors_.well_scaled;
  Norms rounding_{};
  double target_ = 0;
  double scaled_rtol_ = 0;
  double scaled_factor_ = factors_.well_scaled;
  bool is_tightened_ = false;
};

}  // namespace solver_advisor::solve

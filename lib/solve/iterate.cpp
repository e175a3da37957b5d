#include "solve/iterate.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace solver_advisor::solve {

void Iterate::begin_solve(std::span<const double> b, std::span<double> x, SystemChanges changes) {
  const base::Communicator& communicator = operator_.get_communicator();
  has_new_size_ = !is_allocated_ || b.size() != b_.size();
  bool has_guess = std::ranges::any_of(x, [](double entry) { return entry != 0; });
  communicator.all_reduce_max_scalars(has_new_size_, has_guess, changes.has_new_values,
                                      changes.has_new_pattern);
  changes.has_new_pattern |= has_new_size_;
  changes.has_new_values |= changes.has_new_pattern;
  has_new_operator_ = changes.has_new_values || changes.is_transposed != changes_.is_transposed ||
                      changes.has_separate_operator || changes_.has_separate_operator;
  b_ = b;
  x_ = x;
  changes_ = changes;
  is_x_zero_ = !has_guess;
  correction_projector_ = residual_projector_ = nullptr;

  if (has_new_size_) {
    is_allocated_ = false;
    communicator.run_and_propagate_error([&] {
      for (Vector* vector : {&residual_, &correction_, &trial_, &trial_residual_})
        vector->resize(b.size());
      scaling_.resize(b.size());
    });
  }
  const double drift = has_new_operator_ ? scaling_.update_scales(trial_, trial_residual_) : 0;
  changes_.drift = changes.has_new_values ? drift : 0;

  recompute_residual();
  reference_ = is_x_zero_ ? norms_ : scaling_.compute_norms(b);
  const bool is_b_zero = reference_.unscaled == 0;
  if (is_b_zero) reference_ = norms_;
  reference_.row_scaled = scaling_.discount_constraint_rows(
      is_b_zero ? std::span<const double>(residual_) : b, reference_.row_scaled);
  // If anything above throws, the next solve reports the new size again.
  is_allocated_ = true;
}

void Iterate::recompute_residual() {
  if (is_x_zero_) {
    std::ranges::copy(b_, residual_.begin());
  } else {
    operator_.multiply_vector(x_.data(), residual_.data());
    add_scaled(residual_, b_.data(), -1, residual_.data());
  }
  trial_part_ = projected_part_ =
      residual_projector_ ? project_and_measure(residual_projector_, residual_) : ProjectedPart();
  norms_ = scaling_.compute_norms(residual_);
}

ProjectedPart Iterate::project_and_measure(const Projector& projector, Vector& vector) {
  operator_.get_communicator().run_and_propagate_error([&] { removed_ = vector; });
  projector(vector);
  add_scaled(removed_, removed_.data(), -1, vector.data());
  const Norms norms = scaling_.compute_norms(removed_);
  for (std::size_t row = 0; row < removed_.size(); ++row)
    removed_[row] = removed_[row] != 0 ? b_[row] : 0;
  return {norms, scaling_.compute_norms(removed_).unscaled};
}

void Iterate::discard_guess() {
  std::ranges::fill(x_, 0);
  is_x_zero_ = true;
  recompute_residual();
}

void Iterate::project_residuals(Projector projector) {
  residual_projector_ = std::move(projector);
  recompute_residual();
}

void Iterate::project_reference() {
  // The rounding errors of the projection are proportional to the unprojected b.
  constexpr double kMinFraction = 1e-6;
  std::ranges::copy(b_, trial_residual_.begin());
  apply_residual_projector(trial_residual_);
  const Norms projected = scaling_.compute_norms(trial_residual_);
  reference_ = {std::max(projected.unscaled, kMinFraction * reference_.unscaled),
                std::max(projected.row_scaled, kMinFraction * reference_.row_scaled)};
}

// The rounding error of a penalty row can exceed the residual of all other rows by many orders of
// magnitude. With such rows omitted, the norm of a Krylov method measures the unconverged rows.
CorrectionSystem Iterate::make_scaled_correction_system(const ConvergenceCriterion& criterion) {
  const double scaled_target = criterion.get_attainable_scaled_target();
  const double max_omitted_scaled =
      std::max(scaled_target / 4, 4 * kUnitRoundoff * scaling_.compute_norms(b_).row_scaled) /
      std::sqrt(scaling_.get_row_count());
  // Entries of typical magnitude are retained, because zeros among them would add high-frequency
  // components to a smooth residual.
  const double min_omitted_magnitude =
      10 * scaling_.estimate_typical_entry(residual_, norms_.row_scaled);
  const Vector& scales = scaling_.get_scales();
  for (std::size_t row = 0; row < residual_.size(); ++row) {
    const double magnitude = std::abs(residual_[row]);
    const bool is_omitted =
        magnitude > min_omitted_magnitude && magnitude * scales[row] <= max_omitted_scaled;
    trial_residual_[row] = is_omitted ? 0 : residual_[row];
    trial_[row] = residual_[row] - trial_residual_[row];
  }
  apply_residual_projector(trial_residual_);
  const double b_norm = scaling_.compute_norms(trial_residual_).unscaled;
  const double reduction = std::min(0.5, 0.7 * scaled_target / norms_.row_scaled);
  return {.b = trial_residual_,
          .b_norm = b_norm,
          .target = std::min(reduction * b_norm, criterion.get_attainable_target()),
          .omitted_norm = scaling_.compute_norms(trial_).unscaled};
}

Norms Iterate::try_correction() {
  if (correction_projector_) correction_projector_(correction_);
  add_scaled(trial_, x_.data(), 1, correction_.data());
  const bool is_updated = changes_.has_inexact_operator;
  operator_.multiply_vector(is_updated ? correction_.data() : trial_.data(),
                            trial_residual_.data());
  add_scaled(trial_residual_, is_updated ? residual_.data() : b_.data(), -1,
             trial_residual_.data());
  if (residual_projector_) {
    const ProjectedPart part = project_and_measure(residual_projector_, trial_residual_);
    // An updated residual starts from one that is already projected.
    if (!is_updated) trial_part_ = part;
  }
  return scaling_.compute_norms(trial_residual_);
}

void Iterate::minimise_along_correction(double row_weight) {
  const Vector& scales = scaling_.get_scales();
  const double norm_scale = std::max(norms_.unscaled, row_weight * norms_.row_scaled);
  double inner_product = 0;
  double squared_norm = 0;
  for (std::size_t row = 0; row < residual_.size(); ++row) {
    const double weight = std::max(1.0, row_weight * scales[row]) / norm_scale;
    const double image = weight * (residual_[row] - trial_residual_[row]);
    inner_product += image * weight * residual_[row];
    squared_norm += image * image;
  }
  operator_.get_communicator().all_reduce_sum_scalars(inner_product, squared_norm);
  const double step_length = squared_norm > 0 ? inner_product / squared_norm : 0;
  for (double& entry : correction_) entry *= step_length;
}

void Iterate::accept_correction(const Norms& norms) {
  std::ranges::copy(trial_, x_.begin());
  is_x_zero_ = false;
  residual_.swap(trial_residual_);
  norms_ = norms;
  projected_part_ = trial_part_;
}

std::vector<double> Iterate::sum_true_residual(const features::Components& components) const {
  Vector product = allocate_vector(operator_.get_communicator(), x_.size());
  operator_.multiply_vector(x_.data(), product.data());
  return components.sum_rows([&](std::size_t row) { return b_[row] - product[row]; });
}

Norms Iterate::estimate_rounding(std::span<const double> x) const {
  const Norms terms = scaling_.estimate_term_norms(x);
  return {kUnitRoundoff * (terms.unscaled + reference_.unscaled),
          kUnitRoundoff * (terms.row_scaled + reference_.row_scaled)};
}

}  // namespace solver_advisor::solve

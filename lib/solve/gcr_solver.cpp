#include "solve/gcr_solver.hpp"

#include <algorithm>
#include <cmath>

namespace solver_advisor::solve {

bool GcrSolver::compute_direction(const Iterate& iterate, std::size_t index) {
  const base::Communicator& communicator = backend_.get_communicator();
  const std::size_t row_count = residual_.size();
  if (index == directions_.size())
    communicator.run_and_propagate_error(
        [&] { directions_.push_back({Vector(row_count), Vector(row_count)}); });
  auto& [direction, image] = directions_[index];
  for (std::size_t row = 0; row < row_count; ++row) image[row] = residual_[row] / weights_[row];
  if (!backend_.apply_preconditioner(image.data(), direction.data())) mark_breakdown(direction);
  backend_.multiply_vector(direction.data(), image.data());
  iterate.apply_residual_projector(image);
  for (std::size_t row = 0; row < row_count; ++row) image[row] *= weights_[row];

  // Classical Gram-Schmidt needs one reduction. The last entry is the squared norm of `image`.
  std::vector<double> inner_products(index + 1, compute_dot_product(image, image));
  for (std::size_t previous = 0; previous < index; ++previous)
    inner_products[previous] = compute_dot_product(directions_[previous].image, image);
  communicator.all_reduce_sum(inner_products);
  for (std::size_t previous = 0; previous < index; ++previous) {
    add_scaled(direction, direction.data(), -inner_products[previous],
               directions_[previous].vector.data());
    add_scaled(image, image.data(), -inner_products[previous], directions_[previous].image.data());
  }
  double squares = compute_dot_product(image, image);
  communicator.all_reduce_sum_scalars(squares);
  if (!(squares > 1e-24 * inner_products.back() && std::isfinite(squares))) return false;
  const double scale = 1 / std::sqrt(squares);
  for (double& entry : direction) entry *= scale;
  for (double& entry : image) entry *= scale;
  return true;
}

double GcrSolver::sum_unscaled_squares(double norm_scale) const {
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (std::size_t row = 0; row < residual_.size(); ++row) {
    const double entry = residual_[row] / (weights_[row] * norm_scale);
    squares += entry * entry;
  }
  return squares;
}

void GcrSolver::compute_correction(Iterate& iterate, double row_weight,
                                   const Monitor& should_continue) {
  constexpr std::size_t kRestartLength = 30;
  Vector& correction = iterate.get_correction();
  const Vector& scales = iterate.get_scaling().get_scales();
  backend_.get_communicator().run_and_propagate_error([&] {
    weights_.resize(correction.size());
    residual_.resize(correction.size());
  });
  // Dividing by this value scales the initial residual to about 1, so that no square overflows.
  const double norm_scale =
      std::max(iterate.get_norms().unscaled, row_weight * iterate.get_norms().row_scaled);
  for (std::size_t row = 0; row < correction.size(); ++row) {
    weights_[row] = std::max(1.0, row_weight * scales[row]) / norm_scale;
    residual_[row] = weights_[row] * iterate.get_residual()[row];
  }
  std::ranges::fill(correction, 0);
  for (std::size_t index = 0; compute_direction(iterate, index);
       index = (index + 1) % kRestartLength) {
    const auto& [direction, image] = directions_[index];
    double step_length = compute_dot_product(image, residual_);
    backend_.get_communicator().all_reduce_sum_scalars(step_length);
    add_scaled(correction, correction.data(), step_length, direction.data());
    add_scaled(residual_, residual_.data(), -step_length, image.data());
    double squares = compute_dot_product(residual_, residual_);
    double unscaled_squares = row_weight > 0 ? sum_unscaled_squares(norm_scale) : squares;
    backend_.get_communicator().all_reduce_sum_scalars(squares, unscaled_squares);
    if (!should_continue(norm_scale * std::sqrt(squares), norm_scale * std::sqrt(unscaled_squares)))
      return;
  }
}

}  // namespace solver_advisor::solve

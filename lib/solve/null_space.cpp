#include "solve/null_space.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <utility>

#include "base/format.hpp"
#include "features/matrix_statistics.hpp"

namespace solver_advisor::solve {
namespace {

// An inconsistency above this fraction of the target can prevent CG from converging.
constexpr double kMinTargetFraction = 0.1;

// Returns a factor that scales the largest entry on any rank to about 1, so that no square
// overflows.
double compute_global_scale(const base::Communicator& communicator, const Vector& vector) {
  double max_magnitude = 0;
  for (const double entry : vector) max_magnitude = std::max(max_magnitude, std::abs(entry));
  communicator.all_reduce_max_scalars(max_magnitude);
  return features::compute_unit_scale(max_magnitude);
}

}  // namespace

void NullSpaceAnalysis::begin_solve() {
  null_vector_count_ = 0;
  source_ = Source::none;
  is_oblique_ = has_ended_oblique_ = has_one_sided_attached_ = false;
  if (!iterate_.has_new_operator()) return;
  components_.emplace(backend_.get_communicator(), iterate_.get_residual().size());
  split_components_.reset();
  has_floating_component_ = false;
  // The graph of a separate preconditioning matrix can differ from that of the operator.
  has_searched_graph_ = iterate_.get_changes().has_separate_operator;
  properties_.reset();
}

void NullSpaceAnalysis::find_components() {
  if (std::exchange(has_searched_graph_, true)) return;
  backend_.visit_matrix([&](const sparse::Matrix& matrix, const sparse::DistributedPart* part) {
    features::Components components(matrix, part);
    index_base_ = matrix.get_index_base();
    has_floating_component_ = components.has_floating_component();
    if (components.is_disconnected()) split_components_ = std::move(components);
  });
}

const NullSpaceAnalysis::ComponentProperties& NullSpaceAnalysis::classify_components() {
  if (properties_) return *properties_;
  const Vector& scales = iterate_.get_scaling().get_scales();
  Vector probe = allocate_vector(backend_.get_communicator(), scales.size());
  Vector product = allocate_vector(backend_.get_communicator(), scales.size());
  ComponentProperties properties{.row_counts =
                                     components_->sum_rows([](std::size_t) { return 1.0; })};
  std::ranges::fill(probe, 1);
  backend_.multiply_vector(probe.data(), product.data());
  const std::vector<double> nonzero_sum_counts = components_->sum_rows([&](std::size_t row) {
    const bool is_zero =
        product[row] == 0 ||
        (scales[row] > 0 && std::abs(product[row]) * scales[row] <= features::kZeroRowSumTolerance);
    return is_zero ? 0.0 : 1.0;
  });
  // If the columns sum to zero, so does every product.
  fill_probe(probe, backend_.get_communicator().get_rank());
  backend_.multiply_vector(probe.data(), product.data());
  const double scale = compute_global_scale(backend_.get_communicator(), product);
  const std::vector<double> sums =
      components_->sum_rows([&](std::size_t row) { return scale * product[row]; });
  const std::vector<double> squares = components_->sum_rows(
      [&](std::size_t row) { return scale * product[row] * (scale * product[row]); });
  for (std::size_t component = 0; component < sums.size(); ++component) {
    const bool is_right = nonzero_sum_counts[component] == 0;
    const bool is_left = std::abs(sums[component]) <=
                         100 * features::kZeroRowSumTolerance * std::sqrt(squares[component]);
    properties.has_zero_row_sums.push_back(is_right);
    properties.has_zero_column_sums.push_back(is_left);
    properties.has_right_null_vector |= is_right;
    properties.has_left_null_vector |= is_left;
    properties.has_one_sided_null_vector |= is_right && !is_left;
  }
  backend_.get_communicator().all_reduce_max_scalars(properties.has_right_null_vector,
                                                     properties.has_left_null_vector,
                                                     properties.has_one_sided_null_vector);
  return properties_.emplace(std::move(properties));
}

// Applications also attach spaces that are not null spaces, which must not be projected out.
NullSpaceAnalysis::Sides NullSpaceAnalysis::classify_attached_space() {
  // This tolerance allows for a finite-difference operator.
  constexpr double kMaxRightDefect = 1e-6;
  constexpr double kMaxLeftDefect = 1e-10;
  // The projection spreads the rounding errors of large rows to the small rows.
  constexpr double kMaxScaledLeftDefect = 1e-4;
  const RowScaling& scaling = iterate_.get_scaling();
  const Projector projector = make_attached_projector();
  Vector probe = allocate_vector(backend_.get_communicator(), scaling.get_scales().size());
  Vector product = allocate_vector(backend_.get_communicator(), probe.size());
  fill_probe(probe, backend_.get_communicator().get_rank());
  backend_.multiply_vector(probe.data(), product.data());
  const Norms product_norms = scaling.compute_norms(product);
  const Norms removed_norms = iterate_.project_and_measure(projector, product).norms;
  const double sqrt_row_count = std::sqrt(scaling.get_row_count());
  if (sqrt_row_count * removed_norms.unscaled <= kMaxLeftDefect * product_norms.unscaled &&
      sqrt_row_count * removed_norms.row_scaled <= kMaxScaledLeftDefect * product_norms.row_scaled)
    return Sides::both;
  product = probe;
  const double null_part_norm = iterate_.project_and_measure(projector, product).norms.unscaled;
  add_scaled(probe, probe.data(), -1, product.data());
  backend_.multiply_vector(probe.data(), product.data());
  return scaling.compute_norms(product).row_scaled <= kMaxRightDefect * null_part_norm
             ? Sides::right
             : Sides::none;
}

Projector NullSpaceAnalysis::make_attached_projector() const {
  return [this](Vector& vector) { backend_.remove_null_space(vector.data()); };
}

Projector NullSpaceAnalysis::make_component_projector(ComponentMask mask) const {
  return [this, mask = std::move(mask)](Vector& vector) {
    std::vector<double> means = components_->sum_rows([&](std::size_t row) { return vector[row]; });
    for (std::size_t component = 0; component < means.size(); ++component)
      means[component] =
          mask[component] ? means[component] / properties_->row_counts[component] : 0;
    for (std::size_t row = 0; row < vector.size(); ++row)
      vector[row] -= means[components_->get_component(row)];
  };
}

// A right null vector has the units of x, so it is removed from the residual of the scaled rows.
// Otherwise the component from the large rows would dominate the small rows.
Projector NullSpaceAnalysis::make_scaled_projector(Projector projector) const {
  return [this, projector = std::move(projector), scaled = Vector()](Vector& vector) mutable {
    const Vector& scales = iterate_.get_scaling().get_scales();
    backend_.get_communicator().run_and_propagate_error([&] { scaled.resize(vector.size()); });
    for (std::size_t row = 0; row < vector.size(); ++row) scaled[row] = scales[row] * vector[row];
    projector(scaled);
    for (std::size_t row = 0; row < vector.size(); ++row) {
      if (scaled[row] != scales[row] * vector[row] && scales[row] > 0)
        vector[row] = scaled[row] / scales[row];
    }
  };
}

// Returns the norm of the component that `projector` removes, as a multiple of the target.
double NullSpaceAnalysis::measure_projected_part(const Projector& projector) {
  backend_.get_communicator().run_and_propagate_error(
      [&] { workspace_ = iterate_.get_residual(); });
  return criterion_.measure_part(iterate_.project_and_measure(projector, workspace_)) /
         criterion_.get_target();
}

void NullSpaceAnalysis::set_projector(Source source, Projector projector, bool is_oblique) {
  source_ = source;
  is_oblique_ = is_oblique;
  iterate_.project_residuals(std::move(projector));
}

bool NullSpaceAnalysis::try_attached_projector(bool allows_oblique) {
  if (source_ != Source::none || !backend_.has_null_space() ||
      !(measure_projected_part(make_attached_projector()) > kMinTargetFraction))
    return false;
  const Sides sides = has_one_sided_attached_ ? Sides::right : classify_attached_space();
  has_one_sided_attached_ = sides == Sides::right;
  if (sides == Sides::none || (sides == Sides::right && !allows_oblique)) return false;
  const bool is_oblique = sides == Sides::right;
  set_projector(
      Source::attached,
      is_oblique ? make_scaled_projector(make_attached_projector()) : make_attached_projector(),
      is_oblique);
  return true;
}

bool NullSpaceAnalysis::try_component_projector(bool allows_oblique) {
  const ComponentProperties& properties = classify_components();
  if (properties.has_right_null_vector)
    iterate_.project_corrections(make_component_projector(properties.has_zero_row_sums));
  const bool is_oblique = allows_oblique && properties.has_one_sided_null_vector && !is_oblique_;
  if (!is_oblique && (!properties.has_left_null_vector || source_ == Source::components))
    return false;
  ComponentMask mask = properties.has_zero_column_sums;
  for (std::size_t component = 0; is_oblique && component < mask.size(); ++component)
    mask[component] = mask[component] || properties.has_zero_row_sums[component];
  Projector projector = make_component_projector(mask);
  if (is_oblique) projector = make_scaled_projector(std::move(projector));
  // The attached null space is replaced only if the remaining inconsistency exceeds the target.
  if (!(measure_projected_part(projector) > (uses_attached_space() ? 1 : kMinTargetFraction)))
    return false;
  projected_components_ = std::move(mask);
  set_projector(Source::components, std::move(projector), is_oblique);
  return true;
}

void NullSpaceAnalysis::inspect_system(bool may_have_zero_row_sums) {
  static_cast<void>(try_attached_projector(/*allows_oblique=*/false));
  if (may_have_zero_row_sums || properties_)
    static_cast<void>(try_component_projector(/*allows_oblique=*/false));
}

bool NullSpaceAnalysis::has_untried_projector() {
  if (is_oblique_) return false;
  if (has_one_sided_attached_) return true;
  find_components();
  return properties_ && !split_components_ ? properties_->has_one_sided_null_vector
                                           : has_floating_component_;
}

bool NullSpaceAnalysis::inspect_after_failure() {
  if (try_attached_projector(/*allows_oblique=*/true)) return true;
  find_components();
  if (split_components_) {
    // The current projectors treat the graph as one component.
    iterate_.project_corrections(nullptr);
    if (source_ == Source::components) set_projector(Source::none, nullptr, false);
    components_ = std::exchange(split_components_, std::nullopt);
    properties_.reset();
  }
  return try_component_projector(/*allows_oblique=*/true);
}

bool NullSpaceAnalysis::try_ending_oblique_projection() {
  constexpr double kMaxRemovedRatio = 1e3;
  const double target = criterion_.get_target();
  const double removed_norm = criterion_.measure_part(iterate_.get_projected_part());
  if (!is_oblique_ || has_ended_oblique_ || removed_norm <= target ||
      removed_norm > kMaxRemovedRatio * target)
    return false;
  has_ended_oblique_ = true;
  set_projector(Source::none, nullptr, false);
  return true;
}

bool NullSpaceAnalysis::is_covered_by_attached_space() {
  if (uses_attached_space()) return true;
  return !components_->is_disconnected() && backend_.has_null_space() &&
         classify_attached_space() != Sides::none;
}

std::string NullSpaceAnalysis::describe_inconsistency() const {
  const base::Communicator& communicator = backend_.get_communicator();
  const std::size_t local_count = iterate_.get_residual().size();
  const std::vector<double> row_counts =
      communicator.all_gather_scalar(static_cast<double>(local_count));
  const double first_row = std::ranges::fold_left(
      row_counts | std::views::take(communicator.get_rank()), 1.0 * index_base_, std::plus());
  const std::vector<double> sums = iterate_.sum_true_residual(*components_);
  // A component counts as consistent if it holds a negligible part of the inconsistency.
  const double min_inconsistency = 1e-3 * iterate_.get_projected_norm();
  double inconsistent_row_count = 0;
  double negated_min_row = -base::kInfinity;
  double max_row = 0;
  for (std::size_t row = 0; row < local_count; ++row) {
    const std::size_t component = components_->get_component(row);
    if (!projected_components_[component] ||
        std::abs(sums[component]) <
            min_inconsistency * std::sqrt(properties_->row_counts[component]))
      continue;
    inconsistent_row_count += 1;
    max_row = first_row + static_cast<double>(row);
    negated_min_row = std::max(negated_min_row, -max_row);
  }
  communicator.all_reduce_sum_scalars(inconsistent_row_count);
  communicator.all_reduce_max_scalars(negated_min_row, max_row);
  const char* const defect = is_oblique_ ? "is outside its range" : "does not sum to zero";
  if (inconsistent_row_count == 0 ||
      inconsistent_row_count == iterate_.get_scaling().get_row_count())
    return base::format("the matrix is singular and the right-hand side {}", defect);
  return base::format(
      "the matrix is singular: {:.0f} rows from row {:.0f} to row {:.0f} (counted from {}) are "
      "disconnected from the others and have no boundary condition, and the right-hand side {} "
      "there",
      inconsistent_row_count, -negated_min_row, max_row, index_base_, defect);
}

bool NullSpaceAnalysis::is_null_vector(const Vector& z) const {
  constexpr double kMaxRoundingRatio = 100;
  const RowScaling& scaling = iterate_.get_scaling();
  Vector product = allocate_vector(backend_.get_communicator(), z.size());
  backend_.multiply_vector(z.data(), product.data());
  return scaling.compute_norms(product).row_scaled <
         kMaxRoundingRatio * kUnitRoundoff * scaling.estimate_term_norms(z).row_scaled;
}

// The Rayleigh quotient is quadratic in the error of z, whereas A z is linear in it.
bool NullSpaceAnalysis::is_near_null_vector(const Vector& z) const {
  constexpr double kMaxQuotient = 1e-8;
  const Vector& scales = iterate_.get_scaling().get_scales();
  const double scale = compute_global_scale(backend_.get_communicator(), z);
  Vector product = allocate_vector(backend_.get_communicator(), z.size());
  backend_.multiply_vector(z.data(), product.data());
  double energy = 0;
  double diagonal_energy = 0;
  for (std::size_t row = 0; row < z.size(); ++row) {
    energy += scale * z[row] * (scale * product[row]);
    if (scales[row] > 0) diagonal_energy += scale * z[row] * (scale * z[row]) / scales[row];
  }
  backend_.get_communicator().all_reduce_sum_scalars(energy, diagonal_energy);
  return std::abs(energy) < kMaxQuotient * diagonal_energy;
}

double NullSpaceAnalysis::measure_residual_along(const Vector& z) const {
  const double scale = compute_global_scale(backend_.get_communicator(), z);
  double inner_product = 0;
  double squares = 0;
  for (const auto [entry, residual] : std::views::zip(z, iterate_.get_residual())) {
    inner_product += scale * entry * residual;
    squares += scale * entry * (scale * entry);
  }
  backend_.get_communicator().all_reduce_sum_scalars(inner_product, squares);
  return std::abs(inner_product) / std::sqrt(squares);
}

}  // namespace solver_advisor::solve

#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "features/components.hpp"
#include "solve/convergence_criterion.hpp"
#include "solve/row_scaling.hpp"
#include "solve/solver_backend.hpp"
#include "solve/system_changes.hpp"
#include "solve/vectors.hpp"

namespace solver_advisor::solve {

// A projector removes the component in a subspace from a vector. It is collective.
using Projector = std::function<void(Vector&)>;

// Solving A e = b to the residual norm `target` should complete a solve. `b` omits the rows of the
// residual that have converged, whose norm is `omitted_norm`.
struct CorrectionSystem {
  std::span<const double> b;
  double b_norm = 0;
  double target = 0;
  double omitted_norm = 0;
};

// Holds the best solution so far, stored in the caller's x, and its recomputed residual. Solvers
// only propose corrections to it. All functions but the accessors are collective.
class Iterate {
 public:
  explicit Iterate(LinearOperator& linear_operator) : operator_(linear_operator) {}

  void begin_solve(std::span<const double> b, std::span<double> x, SystemChanges changes);
  // New values or a new pattern on any rank are reported on all ranks.
  [[nodiscard]] const SystemChanges& get_changes() const { return changes_; }
  [[nodiscard]] bool has_new_size() const { return has_new_size_; }
  [[nodiscard]] bool has_new_operator() const { return has_new_operator_; }

  [[nodiscard]] const Norms& get_norms() const { return norms_; }
  // Returns the norms of b, or those of the initial residual if b is zero.
  [[nodiscard]] const Norms& get_reference_norms() const { return reference_; }
  [[nodiscard]] ConvergenceCriterion make_criterion(double rtol, double atol) const {
    return {reference_, rtol, atol, scaling_.is_badly_scaled()};
  }
  [[nodiscard]] std::span<const double> get_solution() const { return x_; }
  [[nodiscard]] const Vector& get_residual() const { return residual_; }
  [[nodiscard]] const RowScaling& get_scaling() const { return scaling_; }
  [[nodiscard]] Vector& get_correction() { return correction_; }

  void discard_guess();
  // The residual must pass only the unscaled test. The result is valid until the next call of a
  // non-const function.
  [[nodiscard]] CorrectionSystem make_scaled_correction_system(
      const ConvergenceCriterion& criterion);
  // Forms the trial solution, x plus the correction, and returns the norms of its residual.
  [[nodiscard]] Norms try_correction();
  // Rescales the trial correction to the step length that minimises the weighted residual.
  void minimise_along_correction(double row_weight);
  void accept_correction(const Norms& norms);
  // These two estimate the rounding error in the residual of x and of the trial solution.
  [[nodiscard]] Norms estimate_rounding() const { return estimate_rounding(x_); }
  [[nodiscard]] Norms estimate_trial_rounding() const { return estimate_rounding(trial_); }

  // A projector applies until the next begin_solve(), and an empty one disables the projection.
  // project_residuals() recomputes the residual.
  void project_corrections(Projector projector) { correction_projector_ = std::move(projector); }
  void project_residuals(Projector projector);
  // Replaces the reference norms by those of the projected b.
  void project_reference();
  void apply_residual_projector(Vector& vector) const {
    if (residual_projector_) residual_projector_(vector);
  }
  // These three describe what the projector removed from the residual of x or of the trial.
  [[nodiscard]] const ProjectedPart& get_projected_part() const { return projected_part_; }
  [[nodiscard]] double get_projected_norm() const { return projected_part_.norms.unscaled; }
  [[nodiscard]] double get_trial_projected_norm() const { return trial_part_.norms.unscaled; }
  // Projects `vector` and returns the norms of the removed component.
  ProjectedPart project_and_measure(const Projector& projector, Vector& vector);
  // Returns the sum of the unprojected b - Ax over each connected component.
  [[nodiscard]] std::vector<double> sum_true_residual(const features::Components& components) const;

 private:
  void recompute_residual();
  [[nodiscard]] Norms estimate_rounding(std::span<const double> x) const;

  LinearOperator& operator_;
  RowScaling scaling_{operator_};
  std::span<const double> b_;
  std::span<double> x_;
  SystemChanges changes_;
  bool is_allocated_ = false;
  bool has_new_size_ = true;
  bool has_new_operator_ = true;
  bool is_x_zero_ = false;
  Vector residual_;
  Vector correction_;
  Vector trial_;
  Vector trial_residual_;
  Norms norms_{};
  Norms reference_{};
  Projector correction_projector_;
  Projector residual_projector_;
  ProjectedPart projected_part_;
  ProjectedPart trial_part_;
  Vector removed_;
};

}  // namespace solver_advisor::solve

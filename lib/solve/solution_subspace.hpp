#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "solve/solver_backend.hpp"
#include "solve/vectors.hpp"

namespace solver_advisor::solve {

// Spans the corrections of recent solves, and finds the combination that minimises a residual.
//
// Each basis vector is the part of a correction that the projection missed, so the images under the
// operator are nearly orthonormal and the normal equations are well conditioned. All functions but
// the accessors and invalidate_images() are collective.
class SolutionSubspace {
 public:
  explicit SolutionSubspace(LinearOperator& linear_operator) : operator_(linear_operator) {}

  [[nodiscard]] std::size_t get_dimension() const { return dimension_; }
  // Returns the number of operator products that the next minimise_residual() needs.
  [[nodiscard]] std::size_t count_missing_images() const { return dimension_ - image_count_; }
  // Call this when the operator or the row weights change.
  void invalidate_images() { image_count_ = 0; }
  // Reduces the subspace to the span of the last `solve_count` corrections.
  void truncate_history(std::size_t solve_count);
  void release_memory();

  // Returns the predicted norm of the weighted residual after the best correction, relative to
  // `weighted_norm`. `weights` is empty for unit weights.
  [[nodiscard]] double minimise_residual(std::span<const double> weighted_residual,
                                         double weighted_norm, std::span<const double> weights);
  // Writes the correction of the last minimise_residual().
  void form_correction(Vector& correction) const;

  // These two enclose the solver's work on `x`. `weighted_norm` is that of the residual at the
  // start, and `is_projected` tells whether `x` then includes the result of form_correction().
  void begin_extension(std::span<const double> x, double weighted_norm, bool is_projected);
  void end_extension(std::span<const double> x);
  // Records a solve that form_correction() alone has completed.
  void record_projected_solve();

 private:
  void update_images(std::span<const double> weights);
  void append_coordinates(std::vector<double> coordinates);

  LinearOperator& operator_;
  // The entries from `dimension_` on are workspace.
  std::vector<Vector> vectors_;
  std::vector<Vector> images_;
  std::size_t dimension_ = 0;
  std::size_t image_count_ = 0;
  // Row i holds the inner products of image i with the images up to i.
  std::vector<std::vector<double>> gram_rows_;
  std::vector<double> coefficients_;
  double extension_norm_ = 0;
  // These are the corrections of recent solves in the basis, newest first.
  std::deque<std::vector<double>> coordinates_;
};

}  // namespace solver_advisor::solve

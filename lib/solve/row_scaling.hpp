#pragma once

#include <span>
#include <vector>

#include "config/requirements.hpp"
#include "solve/convergence_criterion.hpp"
#include "solve/solver_backend.hpp"
#include "solve/vectors.hpp"

namespace solver_advisor::solve {

// Holds the row norms of the operator, and computes the quantities that are scaled by them. All
// functions but resize() and the accessors are collective.
class RowScaling {
 public:
  explicit RowScaling(LinearOperator& linear_operator) : operator_(linear_operator) {}

  void resize(std::size_t row_count) { scales_.resize(row_count); }
  // Recomputes the scales for a new operator, and returns the root mean square of the relative
  // changes in the row norms. Both arguments are workspace.
  [[nodiscard]] double update_scales(Vector& norms, Vector& diagonal);

  // Returns the reciprocals of the row norms.
  [[nodiscard]] const Vector& get_scales() const { return scales_; }
  // Returns the total over all ranks.
  [[nodiscard]] double get_row_count() const { return row_count_; }
  // Returns whether some row has 1000 times the norm of a row that is not a constraint. A
  // constraint row prescribes one unknown: its diagonal entry accounts for nearly its whole norm.
  [[nodiscard]] bool is_badly_scaled() const { return is_badly_scaled_; }

  [[nodiscard]] Norms compute_norms(std::span<const double> vector) const;
  // Returns the scaled norm that b would have if the constraint rows were eliminated.
  [[nodiscard]] double discount_constraint_rows(std::span<const double> b,
                                                double scaled_norm) const;
  // Returns the magnitude of the entries that dominate the scaled norm.
  [[nodiscard]] double estimate_typical_entry(const Vector& vector, double scaled_norm) const;
  // Estimates the norms of |A| |x|.
  [[nodiscard]] Norms estimate_term_norms(std::span<const double> x) const;

  [[nodiscard]] bool is_operator_symmetric() const;
  // Tests those of `requirements` that depend on the matrix values.
  [[nodiscard]] bool meets_requirements(config::Requirements requirements) const;

 private:
  void probe_rows(Vector& norms, Vector& diagonal) const;
  void classify_rows(const Vector& diagonal, bool is_exact);

  LinearOperator& operator_;
  Vector scales_;
  std::vector<std::size_t> constraint_rows_;
  bool is_badly_scaled_ = false;
  double row_count_ = 0;
  double constraint_count_ = 0;
  // These three counts are zero if the diagonal is not available.
  double zero_diagonal_count_ = 0;
  double nonpositive_diagonal_count_ = 0;
  double nonnegative_diagonal_count_ = 0;
};

}  // namespace solver_advisor::solve

#pragma once

#include <functional>
#include <vector>

#include "solve/iterate.hpp"

namespace solver_advisor::solve {

// Implements restarted GCR (Eisenstat, Elman and Schultz, 1983) with the backend's preconditioner.
// It runs where the candidate's Krylov method does not apply: with a stale or inexact
// factorisation, with a matrix that violates the method's requirements, and with weighted or
// projected rows.
class GcrSolver {
 public:
  explicit GcrSolver(SolverBackend& backend) : backend_(backend) {}

  using Monitor = std::function<bool(double weighted_norm, double unscaled_norm)>;

  // Iterates on the correction of `iterate` until `should_continue` returns false or GCR breaks
  // down. The minimised norm weights each row by max(1, `row_weight` * row scale).
  void compute_correction(Iterate& iterate, double row_weight, const Monitor& should_continue);
  void release_workspace() { directions_.clear(); }

 private:
  struct Direction {
    Vector vector;
    // This is the weighted product of A with `vector`, normalised to 1.
    Vector image;
  };

  [[nodiscard]] bool compute_direction(const Iterate& iterate, std::size_t index);
  [[nodiscard]] double sum_unscaled_squares(double norm_scale) const;

  SolverBackend& backend_;
  Vector weights_;
  Vector residual_;
  std::vector<Direction> directions_;
};

}  // namespace solver_advisor::solve

#pragma once

#include <span>

#include "solve/iterate.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::solve {

// Applies ConvergenceCriterion to solutions that were computed outside AdaptiveSolver.
class SolutionVerifier {
 public:
  // `matrix` must outlive the verifier.
  explicit SolutionVerifier(const sparse::Matrix& matrix) : operator_(matrix) {}

  // Applies the test that AdaptiveSolver applies at the iteration limit.
  [[nodiscard]] bool verify_solution(std::span<const double> b, std::span<const double> x,
                                     double rtol);
  // Returns whether the last verify_solution() failed only the row-scaled test.
  [[nodiscard]] bool needs_scaled_correction() const { return needs_scaled_correction_; }
  // Returns the system that AdaptiveSolver would solve next if needs_scaled_correction().
  [[nodiscard]] CorrectionSystem make_scaled_correction_system();

 private:
  class MatrixOperator final : public LinearOperator {
   public:
    explicit MatrixOperator(const sparse::Matrix& matrix) : matrix_(matrix) {}

    void multiply_vector(const double* x, double* y) override;
    [[nodiscard]] bool get_row_norms(double* norms) override;
    [[nodiscard]] bool get_diagonal(double* diagonal) override;

   private:
    const sparse::Matrix& matrix_;
  };

  MatrixOperator operator_;
  Iterate iterate_{operator_};
  ConvergenceCriterion criterion_;
  Vector x_;
  bool needs_scaled_correction_ = false;
};

}  // namespace solver_advisor::solve

#include "features/diagnoses.hpp"

#include <algorithm>
#include <functional>

#include "base/format.hpp"
#include "features/components.hpp"
#include "features/extract.hpp"
#include "features/row_statistics.hpp"

namespace solver_advisor::features {
namespace {

using enum Feature;

double compute_max_relative_sum(const std::vector<RowStatistics>& row_statistics) {
  double max_relative_sum = 0;
  for (const RowStatistics& row : row_statistics)
    max_relative_sum = std::max(max_relative_sum, row.get_relative_sum());
  return max_relative_sum;
}

// Statistics of the interior rows. Dirichlet and penalty rows are excluded, because they do not
// describe the operator.
struct InteriorRows {
  [[nodiscard]] double compute_norm_decades() const {
    return std::log10(base::compute_quantile(norms, 0.98)) -
           std::log10(base::compute_quantile(norms, 0.02));
  }

  std::vector<double> norms;
  std::size_t positive_diagonal_count = 0;
  std::size_t negative_diagonal_count = 0;
  double evenness_sum = 0;
  // The quadratic form x'Ax for x = (1, ..., 1).
  double quadratic_form = 0;
};

class MatrixDiagnoser {
 public:
  explicit MatrixDiagnoser(const sparse::Matrix& matrix)
      : matrix_(matrix),
        features_(extract_features(matrix, Stage::probe)),
        row_statistics_(compute_row_statistics(matrix)) {
    require_no_empty_line(matrix, features_);
    for (const RowStatistics& row : row_statistics_) {
      if (row.has_only_diagonal() || row.is_penalty()) continue;
      interior_.norms.push_back(row.get_one_norm());
      interior_.positive_diagonal_count += static_cast<std::size_t>(row.diagonal > 0);
      interior_.negative_diagonal_count += static_cast<std::size_t>(row.diagonal < 0);
      interior_.evenness_sum += row.get_coupling_evenness();
      interior_.quadratic_form += row.diagonal + row.off_diagonal_sum;
    }
  }

  std::vector<Diagnosis> run_checks() && {
    if (is_diagonal(features_)) return {};
    if (check_triangular()) return std::move(diagnoses_);
    check_null_space();
    check_boundary_rows();
    check_scaling();
    check_diagonal();
    check_signs();
    check_structure();
    return std::move(diagnoses_);
  }

 private:
  void add_diagnosis(const char* kind, std::string finding, std::string remedy) {
    diagnoses_.push_back({kind, std::move(finding), std::move(remedy)});
  }

  [[nodiscard]] bool has_diagnosis(std::string_view kind) const {
    return std::ranges::any_of(diagnoses_,
                               [&](const Diagnosis& diagnosis) { return diagnosis.kind == kind; });
  }

  // Returns text such as "12 rows (the first is row 3)", or "" if no row satisfies `predicate`.
  template <class Predicate>
  [[nodiscard]] std::string describe_rows(const Predicate& predicate) const {
    const auto count = std::ranges::count_if(row_statistics_, predicate);
    const auto first_row = std::ranges::find_if(row_statistics_, predicate) -
                           row_statistics_.begin() + matrix_.get_index_base();
    if (count == 0) return "";
    return count == 1 ? base::format("row {}", first_row)
                      : base::format("{} rows (the first is row {})", count, first_row);
  }

  bool check_triangular() {
    if (features_[lower_nonzeros] > 0 && features_[upper_nonzeros] > 0) return false;
    add_diagnosis("triangular",
                  base::format("The matrix is {} triangular. It may be one triangle of a symmetric "
                               "matrix that is declared as general.",
                               features_[upper_nonzeros] == 0 ? "lower" : "upper"),
                  "If so, declare the file as symmetric or pass SOLVER_ADVISOR_ONE_TRIANGLE; "
                  "otherwise the triangular system is solved.");
    return true;
  }

  void check_null_space() {
    const double max_relative_sum = compute_max_relative_sum(row_statistics_);
    if (max_relative_sum <= kZeroRowSumTolerance) {
      add_diagnosis(
          "pure_neumann",
          "Every row sums to zero, so the matrix is singular: constants are in its null space, as "
          "with pure Neumann conditions.",
          "Fix one unknown, or attach the constant null space with MatSetNullSpace() and use an "
          "iterative method. Direct solvers fail. "
          "If the matrix is symmetric, the right-hand side must sum to zero.");
    } else if (max_relative_sum < 1e-7) {
      add_diagnosis(
          "nearly_neumann",
          base::format("Every row sum is at most {:.0e} times the row's 1-norm. That exceeds "
                       "rounding error, but the matrix is nearly singular.",
                       max_relative_sum),
          "Check for a missing boundary condition, or for values saved with too few digits. The "
          "solution may have a large constant component, and the residual may stagnate.");
    }
  }

  void check_boundary_rows() {
    const std::string dirichlet_rows =
        describe_rows(std::mem_fn(&RowStatistics::has_only_diagonal));
    if (!is_symmetric(features_) && !dirichlet_rows.empty() &&
        is_symmetric_except_dirichlet_rows(matrix_, row_statistics_)) {
      add_diagnosis(
          "dirichlet_rows",
          base::format("The matrix is symmetric except for {}, where only the diagonal entry is "
                       "nonzero, as when Dirichlet conditions are imposed by row replacement.",
                       dirichlet_rows),
          "CG and Cholesky can return a wrong solution without an error, so they are not "
          "recommended. To allow them, also zero the columns, with MatZeroRowsColumns().");
    }
    if (const std::string penalty_rows = describe_rows(std::mem_fn(&RowStatistics::is_penalty));
        !penalty_rows.empty()) {
      add_diagnosis("penalty_rows",
                    base::format("In {} the diagonal entry exceeds 1e10 times the 1-norm of the "
                                 "off-diagonal entries, as with penalty boundary "
                                 "conditions.",
                                 penalty_rows),
                    "The unscaled residual norm can meet the tolerance before the other rows "
                    "converge. Check the row-scaled "
                    "residual too, as `-ksp_type advisor` does, "
                    "or eliminate those unknowns with MatZeroRowsColumns().");
    }
  }

  void check_scaling() {
    const double decades = interior_.compute_norm_decades();
    if (!(decades > 7)) return;
    add_diagnosis(
        "badly_scaled_rows",
        base::format("The row norms span {:.0f} orders of magnitude.", decades),
        "PETSc's default tests a preconditioned residual, and may stop far from the solution; "
        "every recommended method tests the true residual. Rows with small norms contribute little "
        "to it, so equilibrate or nondimensionalise the equations if possible.");
  }

  void check_diagonal() {
    const std::string zero_diagonal_rows =
        describe_rows([](const RowStatistics& row) { return row.diagonal == 0; });
    const bool has_both_signs =
        interior_.positive_diagonal_count > 0 && interior_.negative_diagonal_count > 0;
    constexpr const char* kSaddlePointRemedy =
        "Use a direct solver that pivots (MUMPS, UMFPACK), or, for a large system, a Schur "
        "complement field split. CG breaks down.";
    if (!zero_diagonal_rows.empty() && features_[pattern_symmetry] > 0.9) {
      add_diagnosis("saddle_point",
                    base::format("The diagonal is zero in {}, as in a saddle-point system. ILU and "
                                 "PETSc's native LU may encounter zero pivots.",
                                 zero_diagonal_rows),
                    kSaddlePointRemedy);
    } else if (!zero_diagonal_rows.empty()) {
      add_diagnosis(
          "zero_diagonal",
          base::format(
              "The diagonal is zero in {}. ILU and PETSc's native LU may encounter zero pivots.",
              zero_diagonal_rows),
          "Use a direct solver that pivots (UMFPACK, KLU, MUMPS).");
    } else if (has_both_signs && is_symmetric(features_)) {
      add_diagnosis("saddle_point",
                    "The matrix is symmetric, and its diagonal has both signs, as in a regularised "
                    "saddle-point system.",
                    kSaddlePointRemedy);
    }
    if (features_[missing_diagonal_share] > 0) {
      add_diagnosis("missing_diagonal",
                    base::format("{:.0f} diagonal entries are not stored, so PETSc's native "
                                 "factorisations fail with an error.",
                                 features_[missing_diagonal_share] * features_[rows]),
                    "Only methods that accept missing diagonal entries are recommended. Store "
                    "explicit zeros on the diagonal to allow the others.");
    }
  }

  void check_signs() {
    const bool is_negative = interior_.negative_diagonal_count > 0;
    if (interior_.norms.empty() ||
        std::max(interior_.negative_diagonal_count, interior_.positive_diagonal_count) <
            interior_.norms.size())
      return;
    if (!is_symmetric(features_) && !has_diagnosis("dirichlet_rows")) {
      if (features_[pattern_symmetry] > 0.9 &&
          std::min(features_[asymmetry], estimate_scaled_asymmetry(matrix_, row_statistics_)) >
              0.4) {
        add_diagnosis(
            "convection_dominated",
            "The pattern is symmetric but the values are strongly nonsymmetric, as when convection "
            "dominates.",
            "Multigrid may stagnate. Prefer ILU with the unknowns ordered along the flow, or a "
            "direct solver.");
      }
      return;
    }
    if (is_indefinite(is_negative ? -1 : 1)) {
      add_diagnosis("indefinite",
                    "All diagonal entries have the same sign, but the matrix is indefinite, as in "
                    "a Helmholtz problem.",
                    "CG and Cholesky may break down even if they are ranked, and multigrid and ILU "
                    "may stagnate. Use a direct solver that pivots.");
      return;
    }
    if (features_[negative_diagonal_share] == 1 && !has_diagnosis("pure_neumann") &&
        !has_diagnosis("dirichlet_rows")) {
      add_diagnosis(
          "negative_definite",
          "The diagonal is negative, and the matrix appears to be negative definite.",
          "CG applies without changes. Multiply the system by -1 to allow CHOLMOD and ICC too.");
    }
    if (features_[opposing_share] < 0.7 && features_[weakly_dominant_share] < 0.5 &&
        features_[least_rayleigh] < 0.2) {
      add_diagnosis("not_diffusion",
                    "Many off-diagonal entries have the same sign as the diagonal, as in "
                    "elasticity, curl-curl, grad-div, "
                    "biharmonic and high-order problems.",
                    "Classical algebraic multigrid may stagnate. If it does, use a direct solver "
                    "or a discretisation-specific preconditioner, such as hypre's AMS or ADS.");
    } else if (features_[opposing_share] > 0.95 &&
               (interior_.evenness_sum < 0.6 * static_cast<double>(interior_.norms.size()) ||
                interior_.compute_norm_decades() > 3)) {
      add_diagnosis(
          "rough_diffusion",
          "The matrix resembles a diffusion operator with anisotropic or discontinuous "
          "coefficients.",
          "One-level preconditioners converge slowly. Use BoomerAMG with HMIS coarsening and, "
          "in 3D, a strong threshold of 0.5 or more.");
    }
  }

  // Tests for a vector x whose x'Ax has the opposite sign to the diagonal: the constant vector, or
  // a residual of the Krylov probe.
  [[nodiscard]] bool is_indefinite(double sign) const {
    const double norm_sum = std::ranges::fold_left(interior_.norms, 0.0, std::plus());
    // The probe includes Dirichlet rows, whose sign is arbitrary.
    const bool has_uniform_sign =
        features_[positive_diagonal_share] == 1 || features_[negative_diagonal_share] == 1;
    return is_symmetric(features_) && ((sign * interior_.quadratic_form < -1e-7 * norm_sum &&
                                        !has_diagnosis("penalty_rows")) ||
                                       (has_uniform_sign && features_[least_rayleigh] < -1e-7));
  }

  void check_structure() {
    if (const auto size = static_cast<int>(features_[block_size]); size > 1) {
      add_diagnosis("block_system", base::format("The unknowns form blocks of size {}.", size),
                    base::format("Algebraic multigrid needs the block size: call MatSetBlockSize() "
                                 "with {}, and for elasticity "
                                 "give the rigid-body modes with MatSetNearNullSpace().",
                                 size));
    }
    if (features_[separator_work] > 5000 && features_[nonzeros] > 5e5 &&
        features_[mean_row_nonzeros] > 5 && features_[graph_dimension] > 2.2 &&
        features_[max_row_nonzeros] < features_[widest_level] / 2) {
      add_diagnosis("heavy_fill",
                    base::format("Level-set separators of the matrix graph have up to {:.0f} "
                                 "vertices, as in a large 3D mesh or a high-order discretisation.",
                                 features_[widest_level]),
                    "The factors may need many times the memory of the matrix, and that ratio "
                    "grows with mesh refinement. Prefer an iterative method if one converges.");
    }
  }

  const sparse::Matrix& matrix_;
  Features features_;
  std::vector<RowStatistics> row_statistics_;
  InteriorRows interior_;
  std::vector<Diagnosis> diagnoses_;
};

}  // namespace

std::vector<Diagnosis> diagnose_matrix(const sparse::Matrix& matrix) {
  return MatrixDiagnoser(matrix).run_checks();
}

std::string explain_inconsistency(const sparse::Matrix& matrix, std::span<const double> b,
                                  double rtol) {
  if (compute_max_relative_sum(compute_row_statistics(matrix, /*transposed=*/true)) >
      kZeroRowSumTolerance)
    return "";
  double max_magnitude = 0;
  for (const double entry : b) max_magnitude = std::max(max_magnitude, std::abs(entry));
  double sum = 0;
  double square_sum = 0;
  for (const double entry : b) {
    sum += entry / max_magnitude;
    square_sum += entry / max_magnitude * (entry / max_magnitude);
  }
  // The range of A is orthogonal to the constant vector.
  const double min_residual = std::abs(sum) / std::sqrt(square_sum * static_cast<double>(b.size()));
  if (!(min_residual > rtol)) return "";
  return base::format(
      "the system has no solution: every column of the matrix sums to zero, but the right-hand "
      "side does not, so the relative "
      "residual cannot fall below {:.2g}. Subtract the right-hand side's mean, or fix one unknown.",
      min_residual);
}

}  // namespace solver_advisor::features

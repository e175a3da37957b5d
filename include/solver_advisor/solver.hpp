/**
 * A header-only C++17 wrapper of solver.h, with the conventions of solver_advisor.hpp.
 *
 * @since 0.10
 */
#pragma once

#include <solver_advisor/solver.h>

#include <cstdint>
#include <solver_advisor/solver_advisor.hpp>
#include <string>
#include <vector>

namespace solver_advisor {

/** How a solve has ended. */
struct SolveResult {
  solver_advisor_outcome outcome;
  std::int64_t iteration_count;
  /** The recomputed |b - A x| / |b|. */
  double relative_residual;
  /** The id of the last candidate, such as "cg-icc0", or "" if there is none. */
  std::string config_id;
  /** Its PETSc options. */
  std::string config_options;
};

/** Solves systems with the fastest method. A solve that does not converge throws Error. */
class Solver : public detail::Handle<solver_advisor_solver, solver_advisor_solver_destroy> {
 public:
  /** Copies compressed sparse arrays; see solver_advisor_solver_create_i32(). */
  template <class Index>
  Solver(std::int64_t row_count, std::int64_t entry_count, const Index* offsets,
         const Index* indices, const double* values, int index_base = 0,
         int layout = SOLVER_ADVISOR_BY_ROWS)
      : Handle(detail::dispatch_on_index_width<Index>(
            [&](auto function, auto tag) {
              return detail::call_for_result<solver_advisor_solver*>(
                  function, row_count, entry_count, detail::cast_indices(offsets, tag),
                  detail::cast_indices(indices, tag), values, index_base, layout);
            },
            solver_advisor_solver_create_i32, solver_advisor_solver_create_i64)) {}

  /**
   * Copies an Eigen matrix.
   *
   * @param[in] matrix Square, compressed Eigen::SparseMatrix<double>, or a Map of one.
   * @param[in] layout 0 or SOLVER_ADVISOR_ONE_TRIANGLE.
   */
  template <class EigenSparse, class = typename EigenSparse::StorageIndex>
  explicit Solver(const EigenSparse& matrix, int layout = 0)
      : Solver(count_square_rows(matrix), detail::count_compressed_entries(matrix),
               matrix.outerIndexPtr(), matrix.innerIndexPtr(), matrix.valuePtr(), 0,
               layout | detail::kEigenLayout<EigenSparse>) {}

  /** Views a matrix, whose arrays must outlive the solver; see solver_advisor_solver_create(). */
  explicit Solver(const Matrix& matrix)
      : Handle(detail::call_for_result<solver_advisor_solver*>(solver_advisor_solver_create,
                                                               matrix.get())) {}

  /** Replaces the matrix by a copy of arrays. With the same pattern, the setup may be reused. */
  template <class Index>
  void set_matrix(std::int64_t row_count, std::int64_t entry_count, const Index* offsets,
                  const Index* indices, const double* values, int index_base = 0,
                  int layout = SOLVER_ADVISOR_BY_ROWS) {
    detail::check(detail::dispatch_on_index_width<Index>(
        [&](auto function, auto tag) {
          return function(get(), row_count, entry_count, detail::cast_indices(offsets, tag),
                          detail::cast_indices(indices, tag), values, index_base, layout);
        },
        solver_advisor_solver_set_matrix_i32, solver_advisor_solver_set_matrix_i64));
  }

  /** Replaces the matrix by a copy of an Eigen matrix, as in the constructor. */
  template <class EigenSparse, class = typename EigenSparse::StorageIndex>
  void set_matrix(const EigenSparse& matrix, int layout = 0) {
    set_matrix(count_square_rows(matrix), detail::count_compressed_entries(matrix),
               matrix.outerIndexPtr(), matrix.innerIndexPtr(), matrix.valuePtr(), 0,
               layout | detail::kEigenLayout<EigenSparse>);
  }

  /** Replaces the values, which are in the order of the copied arrays. */
  void update_values(std::int64_t entry_count, const double* values) {
    detail::check(solver_advisor_solver_update_values(get(), entry_count, values));
  }

  /** See solver_advisor_solver_set_tolerances(). */
  void set_tolerances(double rtol, double atol = 0, std::int64_t max_iterations = 10000) {
    detail::check(solver_advisor_solver_set_tolerances(get(), rtol, atol, max_iterations));
  }

  /** See solver_advisor_solver_set_option(). */
  void set_option(const std::string& name, const std::string& value) {
    detail::check(solver_advisor_solver_set_option(get(), name.c_str(), value.c_str()));
  }

  /** Solves A x = b on arrays; see solver_advisor_solver_solve(). */
  void solve(std::int64_t row_count, const double* b, const double* initial_guess, double* x) {
    detail::check(solver_advisor_solver_solve(get(), row_count, b, initial_guess, x));
  }

  /** @return The solution for the right-hand side `b`. */
  [[nodiscard]] std::vector<double> solve(const std::vector<double>& b) {
    std::vector<double> x(b.size());
    solve(static_cast<std::int64_t>(b.size()), b.data(), nullptr, x.data());
    return x;
  }

  /**
   * @param[in] b Dense Eigen vector, matrix or expression, with one right-hand side per column.
   * @return The solutions.
   */
  template <class EigenDense>
  [[nodiscard]] typename EigenDense::PlainObject solve(const EigenDense& b) {
    typename EigenDense::PlainObject x = b;
    for (decltype(x.cols()) index = 0; index < x.cols(); ++index) {
      auto column = x.col(index).eval();
      solve(column.size(), column.data(), nullptr, column.data());
      x.col(index) = column;
    }
    return x;
  }

  /** @return The result of the last solve, also of one that has not converged. */
  [[nodiscard]] SolveResult get_result() const {
    SolveResult result{};
    const char* id = nullptr;
    detail::check(solver_advisor_solver_get_result(get(), &result.outcome, &result.iteration_count,
                                                   &result.relative_residual));
    result.config_options =
        detail::call_for_result<const char*>(solver_advisor_solver_get_config, get(), &id);
    result.config_id = id;
    return result;
  }

 private:
  template <class EigenSparse>
  static std::int64_t count_square_rows(const EigenSparse& matrix) {
    if (matrix.rows() != matrix.cols()) {
      throw Error(SOLVER_ADVISOR_INVALID_MATRIX, "`matrix` has " + std::to_string(matrix.rows()) +
                                                     " rows and " + std::to_string(matrix.cols()) +
                                                     " columns, but must be square.");
    }
    return matrix.rows();
  }
};

}  // namespace solver_advisor

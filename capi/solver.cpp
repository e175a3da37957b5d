#include <solver_advisor/solver.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "arrays.hpp"
#include "boundary.hpp"
#include "handles.hpp"
#include "linear_solver.hpp"
#include "sparse/validation.hpp"

using namespace solver_advisor;
using namespace solver_advisor::capi;

struct solver_advisor_solver {
  solver_advisor_solver() {
    ModuleResult<std::unique_ptr<LinearSolver>> result;
    load_solver_module()(result);
    backend = std::move(result).value();
  }

  template <class Index>
  void set_matrix(std::int64_t new_row_count, std::int64_t new_entry_count, const Index* offsets,
                  const Index* indices, const double* values, int index_base, int layout) {
    const sparse::Shape shape = make_shape(new_row_count, new_row_count, layout);
    const sparse::CompressedView<Index> lines =
        make_matrix_view(shape, new_entry_count, offsets, indices, values, index_base);
    const sparse::Matrix matrix(shape, lines);
    const bool is_sorted_csr =
        layout == SOLVER_ADVISOR_BY_ROWS &&
        matrix.visit_view([&](const auto& view) { return view.values.data() == values; });
    decltype(make_matrix) make_new_matrix;
    if (!is_sorted_csr) {
      make_new_matrix = [shape, base = lines.base,
                         own_offsets = std::vector(std::from_range, lines.offsets),
                         own_indices = std::vector(std::from_range, lines.indices)](
                            std::span<const double> new_values) {
        return sparse::Matrix(
            shape, sparse::CompressedView<Index>{own_offsets, own_indices, new_values, base});
      };
    }
    backend->copy_matrix(matrix).value();
    make_matrix = std::move(make_new_matrix);
    viewed_matrix.reset();
    row_count = new_row_count;
    entry_count = new_entry_count;
  }

  // This keeps the sorted copy alive that a matrix handle may own.
  std::optional<sparse::Matrix> viewed_matrix;
  std::unique_ptr<LinearSolver> backend;
  // Combines new values with the caller's pattern. It is empty if they need no reordering.
  std::function<sparse::Matrix(std::span<const double>)> make_matrix;
  std::int64_t row_count = 0;
  std::int64_t entry_count = 0;
  SolveTolerances tolerances;
  std::optional<SolveSummary> last_solve;
};

namespace {

template <class... Arrays>
solver_advisor_solver make_solver(Arrays... arrays) {
  solver_advisor_solver solver;
  solver.set_matrix(arrays...);
  return solver;
}

std::span<const double> make_finite_span(const double* vector, std::int64_t count,
                                         const char* parameter_name) {
  const std::span values(require_non_null(vector, parameter_name), count);
  if (std::isfinite(sparse::compute_magnitude_range(values).max_magnitude)) return values;
  const auto entry =
      std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
  base::throw_error(base::ErrorCode::invalid_argument,
                    "`{}` has the value {} at offset {}, but must be finite.", parameter_name,
                    *entry, entry - values.begin());
}

// Scales an extreme `b` by a power of two, because its norm would otherwise overflow or underflow.
SolveSummary solve_scaled_system(const solver_advisor_solver& solver, std::span<const double> b,
                                 std::span<const double> guess, std::span<double> x) {
  constexpr int kMaxUnscaledExponent = 200;
  int exponent = 0;
  std::frexp(sparse::compute_magnitude_range(b).max_magnitude, &exponent);
  if (std::abs(exponent) <= kMaxUnscaledExponent) exponent = 0;
  const auto scale_values = [](std::span<double> values, int shift) {
    for (double& value : values.first(shift == 0 ? 0 : values.size()))
      value = std::ldexp(value, shift);
  };
  std::vector<double> b_copy;
  if (exponent != 0 || x.data() == b.data()) b = b_copy = std::vector(std::from_range, b);
  scale_values(b_copy, -exponent);
  if (!guess.empty()) std::memmove(x.data(), guess.data(), guess.size_bytes());
  scale_values(x.first(guess.size()), -exponent);
  SolveTolerances tolerances = solver.tolerances;
  tolerances.atol =
      std::min(std::ldexp(tolerances.atol, -exponent), std::numeric_limits<double>::max());
  SolveSummary summary = solver.backend->solve_system(b, x, !guess.empty(), tolerances).value();
  scale_values(x, exponent);
  if (exponent > 0 && !std::isfinite(sparse::compute_magnitude_range(x).max_magnitude)) {
    summary.outcome = SOLVER_ADVISOR_NOT_FINITE;
    summary.reason = "the solution overflows";
  }
  return summary;
}

const SolveSummary& get_last_solve(const solver_advisor_solver* solver) {
  if (!require_non_null(solver, "solver")->last_solve)
    base::throw_error(base::ErrorCode::invalid_argument, "`solver` has not solved a system yet.");
  return *solver->last_solve;
}

}  // namespace

solver_advisor_status solver_advisor_solver_create_i32(int64_t row_count, int64_t entry_count,
                                                       const int32_t* offsets,
                                                       const int32_t* indices, const double* values,
                                                       int index_base, int layout,
                                                       solver_advisor_solver** solver) {
  return create_handle(__func__, solver, [&] {
    return make_solver(row_count, entry_count, offsets, indices, values, index_base, layout);
  });
}

solver_advisor_status solver_advisor_solver_create_i64(int64_t row_count, int64_t entry_count,
                                                       const int64_t* offsets,
                                                       const int64_t* indices, const double* values,
                                                       int index_base, int layout,
                                                       solver_advisor_solver** solver) {
  return create_handle(__func__, solver, [&] {
    return make_solver(row_count, entry_count, offsets, indices, values, index_base, layout);
  });
}

solver_advisor_status solver_advisor_solver_create(const solver_advisor_matrix* matrix,
                                                   solver_advisor_solver** solver) {
  return create_handle(__func__, solver, [&] {
    const sparse::Matrix& source = require_non_null(matrix, "matrix")->get_sequential_matrix();
    sparse::require_square(source);
    solver_advisor_solver result;
    result.backend->view_matrix(result.viewed_matrix.emplace(source)).value();
    result.row_count = source.get_row_count();
    return result;
  });
}

solver_advisor_status solver_advisor_solver_set_matrix_i32(
    solver_advisor_solver* solver, int64_t row_count, int64_t entry_count, const int32_t* offsets,
    const int32_t* indices, const double* values, int index_base, int layout) {
  return run_with_default_fenv(__func__, [&] {
    require_non_null(solver, "solver")
        ->set_matrix(row_count, entry_count, offsets, indices, values, index_base, layout);
  });
}

solver_advisor_status solver_advisor_solver_set_matrix_i64(
    solver_advisor_solver* solver, int64_t row_count, int64_t entry_count, const int64_t* offsets,
    const int64_t* indices, const double* values, int index_base, int layout) {
  return run_with_default_fenv(__func__, [&] {
    require_non_null(solver, "solver")
        ->set_matrix(row_count, entry_count, offsets, indices, values, index_base, layout);
  });
}

solver_advisor_status solver_advisor_solver_update_values(solver_advisor_solver* solver,
                                                          int64_t entry_count,
                                                          const double* values) {
  return run_with_default_fenv(__func__, [&] {
    if (require_non_null(solver, "solver")->viewed_matrix) {
      base::throw_error(base::ErrorCode::invalid_argument,
                        "`solver` views a matrix, whose values are constant. Create it from "
                        "arrays, or set a new matrix.");
    }
    if (entry_count != solver->entry_count) {
      base::throw_error(base::ErrorCode::invalid_argument,
                        "`values` has {} entries, but the matrix stores {}.", entry_count,
                        solver->entry_count);
    }
    if (entry_count == 0) return;
    const std::span new_values = make_finite_span(values, entry_count, "values");
    LinearSolver& backend = *solver->backend;
    (solver->make_matrix ? backend.copy_matrix(solver->make_matrix(new_values))
                         : backend.copy_values(new_values))
        .value();
  });
}

solver_advisor_status solver_advisor_solver_set_tolerances(solver_advisor_solver* solver,
                                                           double rtol, double atol,
                                                           int64_t max_iterations) {
  return run_with_default_fenv(__func__, [&] {
    using enum base::ErrorCode;
    if (!(rtol >= 0 && rtol < 1))
      base::throw_error(invalid_argument, "`rtol` is {}, but must be at least 0 and below 1.",
                        rtol);
    if (!(atol >= 0 && std::isfinite(atol)))
      base::throw_error(invalid_argument, "`atol` is {}, but must be finite and at least 0.", atol);
    if (max_iterations < 1)
      base::throw_error(invalid_argument, "`max_iterations` is {}, but must be at least 1.",
                        max_iterations);
    require_non_null(solver, "solver")->tolerances = {rtol, atol, max_iterations};
  });
}

solver_advisor_status solver_advisor_solver_set_option(solver_advisor_solver* solver,
                                                       const char* name, const char* value) {
  return run_with_default_fenv(__func__, [&] {
    require_non_null(solver, "solver")
        ->backend->set_option(require_non_null(name, "name"), require_non_null(value, "value"))
        .value();
  });
}

solver_advisor_status solver_advisor_solver_solve(solver_advisor_solver* solver, int64_t row_count,
                                                  const double* b, const double* initial_guess,
                                                  double* x) {
  return run_with_default_fenv(__func__, [&] {
    if (row_count != require_non_null(solver, "solver")->row_count) {
      base::throw_error(base::ErrorCode::invalid_argument,
                        "`b` and `x` must both have one entry for each of the matrix's {} rows.",
                        solver->row_count);
    }
    const std::span rhs = make_finite_span(b, row_count, "b");
    const std::span guess = initial_guess != nullptr
                                ? make_finite_span(initial_guess, row_count, "initial_guess")
                                : std::span<const double>();
    const SolveSummary& summary = solver->last_solve.emplace(
        solve_scaled_system(*solver, rhs, guess, {require_non_null(x, "x"), rhs.size()}));
    if (summary.outcome == SOLVER_ADVISOR_CONVERGED ||
        summary.outcome == SOLVER_ADVISOR_OUT_OF_REACH)
      return;
    base::throw_error(base::ErrorCode::not_converged,
                      "the relative residual is {:.2g} after {} iterations: {}.",
                      summary.relative_residual, summary.iteration_count, summary.reason);
  });
}

solver_advisor_status solver_advisor_solver_get_result(const solver_advisor_solver* solver,
                                                       solver_advisor_outcome* outcome,
                                                       int64_t* iteration_count,
                                                       double* relative_residual) {
  return translate_exceptions(__func__, [&] {
    const SolveSummary& summary = get_last_solve(solver);
    std::tie(*require_non_null(outcome, "outcome"),
             *require_non_null(iteration_count, "iteration_count"),
             *require_non_null(relative_residual, "relative_residual")) =
        std::tie(summary.outcome, summary.iteration_count, summary.relative_residual);
  });
}

solver_advisor_status solver_advisor_solver_get_config(const solver_advisor_solver* solver,
                                                       const char** id, const char** options) {
  return translate_exceptions(__func__, [&] {
    const SolveSummary& summary = get_last_solve(solver);
    std::tie(*require_non_null(id, "id"), *require_non_null(options, "options")) =
        std::tuple(summary.config_id.c_str(), summary.config_options.c_str());
  });
}

void solver_advisor_solver_destroy(solver_advisor_solver* solver) { delete solver; }

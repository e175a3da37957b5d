/**
 * A header-only C++17 wrapper of guard.h, with the conventions of solver_advisor.hpp.
 *
 * @since 0.10
 */
#pragma once

#include <solver_advisor/guard.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <solver_advisor/distributed.hpp>
#include <solver_advisor/solver_advisor.hpp>
#include <string>
#include <utility>

namespace solver_advisor {

/**
 * The application's solvers, as the members of solver_advisor_host describe them. An empty optional
 * member selects the library's default. A result of false means a breakdown, or that the operation
 * is not supported. A `candidate` is null for the application's own method.
 */
struct SolverCallbacks {
  std::function<void(const double* x, double* y)> multiply;
  std::function<bool(const Recommendation* candidate)> set_up;
  std::function<bool(const double* residual, double* correction)> precondition;

  /* All following members are optional. */

  /** Returns the current matrix, which enables selection, fallback and symbolic analysis. */
  std::function<const Matrix&()> get_matrix;
  std::function<bool(const Recommendation& candidate)> offers;
  std::function<bool(double* norms)> row_norms;
  std::function<bool(double* diagonal)> diagonal;
  std::function<bool()> refresh;
  std::function<void()> release;
  /** It must call AdaptiveSolver::report_iteration() after each iteration. */
  std::function<bool(const double* residual, double* correction)> iterate;
  std::function<int(std::int64_t iteration, double norm, const double* correction)> test;
  std::function<void(double* vector)> remove_null_space;
  std::function<void(const char* line)> note;
  /** These two must outlive the solver. */
  const Communicator* communicator = nullptr;
  const Model* model = nullptr;
  std::string name = "solver";
};

/** Selects among the application's solvers, falls back after a failure, and verifies the result. */
class AdaptiveSolver {
 public:
  /**
   * @param[in] callbacks The exception of a callback is rethrown by solve().
   * @param[in] request   The request for each ranking, which also gives the initial tolerance.
   */
  explicit AdaptiveSolver(SolverCallbacks callbacks, const Request& request = {})
      : callbacks_(std::move(callbacks)) {
    const solver_advisor_host host = make_host();
    guard_.reset(detail::call_for_result<solver_advisor_guard*>(solver_advisor_guard_create, &host,
                                                                request.get()));
  }
  AdaptiveSolver(const AdaptiveSolver&) = delete;
  AdaptiveSolver& operator=(const AdaptiveSolver&) = delete;

  /** @return The C handle, for the other settings of guard.h and cache.h. */
  [[nodiscard]] solver_advisor_guard* get() const { return guard_.get(); }

  /** See solver_advisor_guard_set_tolerances(). */
  void set_tolerances(double rtol, double atol = 0, std::int64_t max_iterations = 10000) const {
    detail::check(solver_advisor_guard_set_tolerances(get(), rtol, atol, max_iterations));
  }

  /** Solves A x = b from the initial guess in `x`; see solver_advisor_guard_solve(). */
  [[nodiscard]] solver_advisor_outcome solve(std::int64_t row_count, const double* b, double* x,
                                             int changes = 0) {
    solver_advisor_outcome outcome{};
    const solver_advisor_status status =
        solver_advisor_guard_solve(get(), row_count, b, x, changes, &outcome);
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
    detail::check(status);
    return outcome;
  }

  /** Reports a residual norm from `iterate`, and returns whether the iteration continues. */
  [[nodiscard]] bool report_iteration(double norm) const {
    return detail::call_for_result<int>(solver_advisor_guard_watch, get(), norm) != 0;
  }

  /** @return The iteration count and the recomputed |b - A x| of the last solve. */
  [[nodiscard]] std::pair<std::int64_t, double> get_result() const {
    std::pair<std::int64_t, double> result;
    detail::check(solver_advisor_guard_result(get(), &result.first, &result.second));
    return result;
  }

  /** @return The candidate that is set up, unless that is the application's method. */
  [[nodiscard]] std::optional<Recommendation> get_choice() const {
    const solver_advisor_ranking* ranking = nullptr;
    const auto position =
        detail::call_for_result<std::int64_t>(solver_advisor_guard_choice, get(), &ranking);
    if (ranking == nullptr) return std::nullopt;
    return detail::copy_recommendation(ranking, position);
  }

 private:
  // Runs `body` on the callbacks of the solver `self`, and converts its result to a return code.
  template <class Body>
  static int run_callback(void* self, const Body& body) noexcept {
    AdaptiveSolver& solver = *static_cast<AdaptiveSolver*>(self);
    using Result = decltype(body(solver.callbacks_));
    try {
      if constexpr (std::is_void_v<Result>) {
        body(solver.callbacks_);
        return SOLVER_ADVISOR_DONE;
      } else if constexpr (std::is_same_v<Result, bool>) {
        return body(solver.callbacks_) ? SOLVER_ADVISOR_DONE : SOLVER_ADVISOR_CANNOT;
      } else {
        return body(solver.callbacks_);
      }
    } catch (...) {
      // `iterate` throws too after a nested callback has, but only as a consequence.
      if (!solver.exception_) solver.exception_ = std::current_exception();
      return -1;
    }
  }

  // Binds a C callback to a member with the same parameters, unless that is empty.
  template <auto kMember, class... Arguments>
  void bind_callback(int (*&callback)(void*, Arguments...)) const {
    if (!(callbacks_.*kMember)) return;
    callback = [](void* self, Arguments... arguments) {
      return run_callback(self,
                          [&](auto& callbacks) { return (callbacks.*kMember)(arguments...); });
    };
  }

  static int call_set_up(void* self, const solver_advisor_ranking* ranking, std::int64_t position) {
    return run_callback(self, [&](auto& callbacks) {
      if (ranking == nullptr) return callbacks.set_up(nullptr);
      const Recommendation candidate = detail::copy_recommendation(ranking, position);
      return callbacks.set_up(&candidate);
    });
  }

  static int call_offers(void* self, const solver_advisor_ranking* ranking, std::int64_t position) {
    return run_callback(self, [&](auto& callbacks) {
      return callbacks.offers(detail::copy_recommendation(ranking, position));
    });
  }

  static int call_advise(void* self, const solver_advisor_request* request,
                         solver_advisor_ranking** ranking) {
    return run_callback(self, [&](auto& callbacks) {
      const solver_advisor_status status =
          solver_advisor_recommend(callbacks.model ? callbacks.model->get() : nullptr,
                                   callbacks.get_matrix().get(), request, ranking);
      // A matrix with an empty row gets no ranking, so the application's method runs.
      if (status != SOLVER_ADVISOR_INVALID_MATRIX) detail::check(status);
    });
  }

  static int call_visit_matrix(void* self, solver_advisor_matrix_visitor visitor, void* argument) {
    return run_callback(self,
                        [&](auto& callbacks) { visitor(callbacks.get_matrix().get(), argument); });
  }

  static int call_iterate(void* self, solver_advisor_guard* /*guard*/, const double* residual,
                          double* correction) {
    return run_callback(self,
                        [&](auto& callbacks) { return callbacks.iterate(residual, correction); });
  }

  static int call_remove_null_space(void* self, int is_query, double* vector) {
    return run_callback(self, [&](auto& callbacks) {
      if (is_query == 0) callbacks.remove_null_space(vector);
    });
  }

  solver_advisor_host make_host() {
    solver_advisor_host host{};
    host.size = sizeof host;
    host.context = this;
    host.name = callbacks_.name.c_str();
    if (callbacks_.communicator != nullptr) host.team = callbacks_.communicator->get();
    bind_callback<&SolverCallbacks::multiply>(host.multiply);
    bind_callback<&SolverCallbacks::precondition>(host.precondition);
    bind_callback<&SolverCallbacks::row_norms>(host.row_norms);
    bind_callback<&SolverCallbacks::diagonal>(host.diagonal);
    bind_callback<&SolverCallbacks::refresh>(host.refresh);
    bind_callback<&SolverCallbacks::release>(host.release);
    bind_callback<&SolverCallbacks::test>(host.test);
    bind_callback<&SolverCallbacks::note>(host.note);
    if (callbacks_.set_up) host.set_up = call_set_up;
    if (callbacks_.offers) host.offers = call_offers;
    if (callbacks_.get_matrix) host.advise = call_advise;
    if (callbacks_.get_matrix) host.visit_matrix = call_visit_matrix;
    if (callbacks_.iterate) host.iterate = call_iterate;
    if (callbacks_.remove_null_space) host.remove_null_space = call_remove_null_space;
    return host;
  }

  SolverCallbacks callbacks_;
  std::exception_ptr exception_;
  detail::UniqueHandle<solver_advisor_guard> guard_{nullptr, solver_advisor_guard_destroy};
};

}  // namespace solver_advisor

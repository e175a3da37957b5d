#include <solver_advisor/cache.h>
#include <solver_advisor/guard.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "communicator.hpp"
#include "handles.hpp"
#include "solve/adaptive_solver.hpp"

using namespace solver_advisor;
using namespace solver_advisor::capi;

namespace {

// Implements SolverBackend with the callbacks of a solver_advisor_host, and supplies the documented
// default for each callback that is NULL.
class CallbackBackend final : public solve::SolverBackend {
 public:
  // `handle` is passed to the `iterate` callback.
  CallbackBackend(const solver_advisor_host& callbacks, solver_advisor_guard* handle)
      : SolverBackend(callbacks.team != nullptr ? make_communicator(callbacks.team)
                                                : base::Communicator()),
        callbacks_(callbacks),
        handle_(handle),
        name_(callbacks.name != nullptr ? callbacks.name : "solver") {
    solve::require_log_field("host->name", name_);
    require_non_null(callbacks.multiply, "host->multiply");
    require_non_null(callbacks.precondition, "host->precondition");
    require_non_null(callbacks.set_up, "host->set_up");
  }

  // Returns the ranking and the position by which the C API identifies the method `index`.
  [[nodiscard]] std::pair<const solver_advisor_ranking*, std::int64_t> locate_candidate(
      std::size_t index) const {
    if (index == solve::kApplicationMethod) return {nullptr, 0};
    return {ranking_.get(), static_cast<std::int64_t>(index)};
  }

  void multiply_vector(const double* x, double* y) override {
    invoke_callback(callbacks_.multiply, "multiply", x, y);
  }
  bool get_row_norms(double* norms) override {
    return invoke_callback(callbacks_.row_norms, "row_norms", norms);
  }
  bool get_diagonal(double* diagonal) override {
    return callbacks_.row_norms != nullptr &&
           invoke_callback(callbacks_.diagonal, "diagonal", diagonal);
  }

  solve::RankingResult compute_ranking(const advise::Request& request) override;
  std::optional<std::string> get_no_advice_reason() override;
  bool supports_candidate(std::size_t index) override {
    const auto [ranking, position] = locate_candidate(index);
    return callbacks_.offers == nullptr ||
           invoke_callback(callbacks_.offers, "offers", ranking, position);
  }
  void visit_matrix(const solve::MatrixVisitor& visitor) override;

  bool set_up(std::size_t index) override {
    const auto [ranking, position] = locate_candidate(index);
    return invoke_callback(callbacks_.set_up, "set_up", ranking, position);
  }
  bool set_up_numeric(std::size_t index) override {
    return callbacks_.refresh != nullptr ? invoke_callback(callbacks_.refresh, "refresh")
                                         : set_up(index);
  }
  void release_setup() override { invoke_callback(callbacks_.release, "release"); }

  bool apply_preconditioner(const double* residual, double* correction) override {
    return invoke_callback(callbacks_.precondition, "precondition", residual, correction);
  }
  [[nodiscard]] bool has_krylov_method() const override { return callbacks_.iterate != nullptr; }
  bool run_krylov_method(const double* residual, double* correction) override {
    return invoke_callback(callbacks_.iterate, "iterate", handle_, residual, correction);
  }
  std::optional<solve::TestResult> test_convergence(std::int64_t iteration, double norm,
                                                    const double* correction) override {
    if (callbacks_.test == nullptr) return std::nullopt;
    const int result = check_callback_result(
        callbacks_.test(callbacks_.context, iteration, norm, correction), "test");
    return static_cast<solve::TestResult>(std::min<int>(SOLVER_ADVISOR_STOP, result));
  }

  bool has_null_space() override {
    return invoke_callback(callbacks_.remove_null_space, "remove_null_space", 1, nullptr);
  }
  void remove_null_space(double* vector) override {
    invoke_callback(callbacks_.remove_null_space, "remove_null_space", 0, vector);
  }

  [[nodiscard]] std::string_view get_name() const override { return name_; }
  void write_log_line(const std::string& line) override {
    invoke_callback(callbacks_.note, "note", line.c_str());
  }

 private:
  // Returns whether `callback` exists and has returned SOLVER_ADVISOR_DONE. Throws on its errors.
  template <class Callback, class... Arguments>
  bool invoke_callback(Callback* callback, const char* name, Arguments... arguments) {
    return callback != nullptr && check_callback_result(callback(callbacks_.context, arguments...),
                                                        name) == SOLVER_ADVISOR_DONE;
  }

  solver_advisor_host callbacks_;
  solver_advisor_guard* handle_;
  std::string name_;
  std::shared_ptr<solver_advisor_ranking> ranking_;
};

solve::RankingResult CallbackBackend::compute_ranking(const advise::Request& request) {
  if (callbacks_.advise == nullptr)
    return std::unexpected("the application provides no `advise` callback");
  const solver_advisor_request request_handle{request};
  solver_advisor_ranking* ranking = nullptr;
  const int result = callbacks_.advise(callbacks_.context, &request_handle, &ranking);
  std::shared_ptr<solver_advisor_ranking> owner(ranking);
  check_callback_result(result, "advise");
  ranking_ = std::move(owner);
  if (ranking == nullptr) {
    return std::unexpected(
        get_no_advice_reason().value_or("the `advise` callback returned no ranking"));
  }
  return std::shared_ptr<advise::Ranking>(ranking_, &ranking->ranking);
}

std::optional<std::string> CallbackBackend::get_no_advice_reason() {
  const char* reason = nullptr;
  if (!invoke_callback(callbacks_.get_no_advice_reason, "get_no_advice_reason", &reason) ||
      reason == nullptr)
    return std::nullopt;
  // A line break would make the log unreadable for a replay.
  return base::join_strings(base::split_string(reason, "\r\n"), " ");
}

void CallbackBackend::visit_matrix(const solve::MatrixVisitor& visitor) {
  if (callbacks_.visit_matrix == nullptr) return;
  // An exception must not unwind through the application's stack frames.
  struct VisitState {
    const solve::MatrixVisitor& visitor;
    std::exception_ptr exception;
  } state{visitor, nullptr};
  const auto invoke_visitor = [](const solver_advisor_matrix* matrix, void* argument) {
    VisitState& shared_state = *static_cast<VisitState*>(argument);
    try {
      require_non_null(matrix, "matrix");
      shared_state.visitor(matrix->matrix, matrix->distributed_part.get());
      return SOLVER_ADVISOR_OK;
    } catch (...) {
      shared_state.exception = std::current_exception();
      return report_current_exception("visit_matrix");
    }
  };
  const int result = callbacks_.visit_matrix(callbacks_.context, invoke_visitor, &state);
  if (state.exception) std::rethrow_exception(state.exception);
  check_callback_result(result, "visit_matrix");
}

}  // namespace

struct solver_advisor_guard {
  solver_advisor_guard(const solver_advisor_host& callbacks, const advise::Request& request)
      : backend(callbacks, this), solver(backend, request) {}

  CallbackBackend backend;
  solve::AdaptiveSolver solver;
};

struct solver_advisor_cache {
  std::shared_ptr<solve::TuningCache> cache;
};

namespace {

solve::AdaptiveSolver& get_solver(solver_advisor_guard* handle) {
  return require_non_null(handle, "guard")->solver;
}

solve::SystemChanges parse_changes(int flags) {
  const auto has_flag = [&](int flag) { return (flags & flag) != 0; };
  return {.has_new_values = has_flag(SOLVER_ADVISOR_NEW_VALUES),
          .has_new_pattern = has_flag(SOLVER_ADVISOR_NEW_PATTERN),
          .is_transposed = has_flag(SOLVER_ADVISOR_TRANSPOSED),
          .has_separate_operator = has_flag(SOLVER_ADVISOR_OTHER_OPERATOR),
          .has_inexact_operator = has_flag(SOLVER_ADVISOR_INEXACT_OPERATOR),
          .keeps_setup = has_flag(SOLVER_ADVISOR_KEEP_SET_UP),
          .prefers_application_method = has_flag(SOLVER_ADVISOR_OWN_METHOD_FIRST)};
}

}  // namespace

solver_advisor_status solver_advisor_guard_create(const solver_advisor_host* host,
                                                  const solver_advisor_request* request,
                                                  solver_advisor_guard** guard) {
  return create_handle(__func__, guard, [&] {
    return solver_advisor_guard(
        copy_sized_struct(host, SOLVER_ADVISOR_SIZE_THROUGH(solver_advisor_host, note), "host"),
        request != nullptr ? request->request : advise::Request{});
  });
}

solver_advisor_status solver_advisor_guard_set_tolerances(solver_advisor_guard* guard, double rtol,
                                                          double atol, int64_t max_iterations) {
  return run_with_default_fenv(
      __func__, [&] { get_solver(guard).set_tolerances(rtol, atol, max_iterations); });
}

solver_advisor_status solver_advisor_guard_set_reuse(solver_advisor_guard* guard,
                                                     int allows_reuse) {
  return translate_exceptions(__func__, [&] { get_solver(guard).set_reuse(allows_reuse != 0); });
}

solver_advisor_status solver_advisor_guard_set_learning(solver_advisor_guard* guard,
                                                        int is_learning) {
  return translate_exceptions(__func__, [&] { get_solver(guard).set_learning(is_learning != 0); });
}

solver_advisor_status solver_advisor_guard_set_trial_fraction(solver_advisor_guard* guard,
                                                              double fraction) {
  return run_with_default_fenv(__func__, [&] { get_solver(guard).set_trial_fraction(fraction); });
}

solver_advisor_status solver_advisor_guard_set_guess_projection(solver_advisor_guard* guard,
                                                                int is_enabled) {
  return translate_exceptions(__func__,
                              [&] { get_solver(guard).set_guess_projection(is_enabled != 0); });
}

solver_advisor_status solver_advisor_guard_set_cache(solver_advisor_guard* guard,
                                                     solver_advisor_cache* cache) {
  return translate_exceptions(
      __func__, [&] { get_solver(guard).set_cache(cache != nullptr ? cache->cache : nullptr); });
}

solver_advisor_status solver_advisor_guard_replay(solver_advisor_guard* guard, const char* path) {
  return translate_exceptions(
      __func__, [&] { get_solver(guard).load_replay_log(require_non_null(path, "path")); });
}

solver_advisor_status solver_advisor_guard_pin_config(solver_advisor_guard* guard, const char* id,
                                                      int is_direct) {
  return translate_exceptions(__func__, [&] {
    get_solver(guard).pin_config({require_non_null(id, "id"), is_direct != 0});
  });
}

solver_advisor_status solver_advisor_guard_solve(solver_advisor_guard* guard, int64_t row_count,
                                                 const double* b, double* x, int changes,
                                                 solver_advisor_outcome* outcome) {
  return run_with_default_fenv(__func__, [&] {
    if (row_count < 0) {
      base::throw_error(
          base::ErrorCode::invalid_argument,
          "`b` and `x` must have one length, which is at least 0, but `row_count` is {}.",
          row_count);
    }
    if (row_count > 0 && require_non_null(b, "b") == require_non_null(x, "x")) {
      base::throw_error(base::ErrorCode::invalid_argument,
                        "`x` and `b` are the same array. Pass two arrays of {} entries.",
                        row_count);
    }
    require_non_null(outcome, "outcome");
    *outcome = static_cast<solver_advisor_outcome>(get_solver(guard).solve(
        std::span(b, row_count), std::span(x, row_count), parse_changes(changes)));
  });
}

solver_advisor_status solver_advisor_guard_watch(solver_advisor_guard* guard, double norm,
                                                 int* should_continue) {
  return translate_exceptions(__func__, [&] {
    *require_non_null(should_continue, "should_continue") = 0;
    *should_continue = static_cast<int>(get_solver(guard).monitor_iteration(norm));
  });
}

solver_advisor_status solver_advisor_guard_result(const solver_advisor_guard* guard,
                                                  int64_t* iteration_count, double* residual_norm) {
  return run_with_default_fenv(__func__, [&] {
    const solve::AdaptiveSolver& solver = require_non_null(guard, "guard")->solver;
    require_non_null(residual_norm, "residual_norm");
    *require_non_null(iteration_count, "iteration_count") = solver.get_iteration_count();
    *residual_norm = solver.get_residual_norm();
  });
}

solver_advisor_status solver_advisor_guard_choice(const solver_advisor_guard* guard,
                                                  const solver_advisor_ranking** ranking,
                                                  int64_t* position) {
  return translate_exceptions(__func__, [&] {
    require_non_null(guard, "guard");
    require_non_null(ranking, "ranking");
    require_non_null(position, "position");
    std::tie(*ranking, *position) =
        guard->backend.locate_candidate(guard->solver.get_candidate_index());
  });
}

void solver_advisor_guard_destroy(solver_advisor_guard* guard) { delete guard; }

solver_advisor_status solver_advisor_cache_create(const char* solver_library,
                                                  solver_advisor_cache** cache) {
  return create_handle(__func__, cache, [&] {
    return solver_advisor_cache{
        std::make_shared<solve::TuningCache>(require_non_null(solver_library, "solver_library"))};
  });
}

solver_advisor_status solver_advisor_cache_load(solver_advisor_cache* cache, const char* path) {
  return run_with_default_fenv(__func__, [&] {
    require_non_null(cache, "cache")->cache->load_file(require_non_null(path, "path"));
  });
}

solver_advisor_status solver_advisor_cache_save(const solver_advisor_cache* cache,
                                                const char* path) {
  return run_with_default_fenv(__func__, [&] {
    require_non_null(cache, "cache")->cache->save_file(require_non_null(path, "path"));
  });
}

void solver_advisor_cache_destroy(solver_advisor_cache* cache) { delete cache; }

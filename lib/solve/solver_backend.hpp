#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "advise/ranking.hpp"
#include "base/communicator.hpp"
#include "solve/decision.hpp"

namespace solver_advisor::solve {

// The result of a convergence test. The values equal SOLVER_ADVISOR_GO_ON and the constants that
// follow it.
enum class TestResult { continue_iterating, converged, diverging, stop };

// `part` is null on one rank.
using MatrixVisitor =
    std::function<void(const sparse::Matrix& matrix, const sparse::DistributedPart* part)>;

// Holds a ranking, or the reason why there is no advice.
using RankingResult = std::expected<std::shared_ptr<advise::Ranking>, std::string>;

// Provides the operator of a linear system, which suffices to verify a solution. Vectors hold the
// local rows. All functions are collective and throw on errors.
class LinearOperator {
 public:
  explicit LinearOperator(base::Communicator communicator = {})
      : communicator_(std::move(communicator)) {}
  LinearOperator(const LinearOperator&) = delete;
  LinearOperator& operator=(const LinearOperator&) = delete;
  virtual ~LinearOperator() = default;

  [[nodiscard]] const base::Communicator& get_communicator() const { return communicator_; }

  // Computes y = A x.
  virtual void multiply_vector(const double* x, double* y) = 0;
  // These two return false if the entries of the operator are not available.
  [[nodiscard]] virtual bool get_row_norms(double* /*norms*/) { return false; }
  [[nodiscard]] virtual bool get_diagonal(double* /*diagonal*/) { return false; }

 private:
  base::Communicator communicator_;
};

// Provides the solvers that AdaptiveSolver runs. solver_advisor_host in guard.h documents the
// contract of each function. A setup or a solver returns false after a breakdown. An `index` refers
// to the latest ranking; set_up() and set_up_numeric() also accept kApplicationMethod.
class SolverBackend : public LinearOperator {
 public:
  using LinearOperator::LinearOperator;

  [[nodiscard]] virtual RankingResult compute_ranking(const advise::Request& request) = 0;
  // Returns why the application's method is used although no ranking was requested, if that is
  // known. This function and the next must not communicate.
  [[nodiscard]] virtual std::optional<std::string> get_no_advice_reason() = 0;
  [[nodiscard]] virtual bool supports_candidate(std::size_t index) = 0;
  // Calls `visitor` with the preconditioning matrix, unless its entries are not available.
  virtual void visit_matrix(const MatrixVisitor& visitor) = 0;

  [[nodiscard]] virtual bool set_up(std::size_t index) = 0;
  // Repeats the latest setup, which was that of `index`, for new values in the same pattern.
  [[nodiscard]] virtual bool set_up_numeric(std::size_t index) = 0;
  virtual void release_setup() = 0;

  [[nodiscard]] virtual bool apply_preconditioner(const double* residual, double* correction) = 0;
  // Without a Krylov method of the backend, GcrSolver iterates.
  [[nodiscard]] virtual bool has_krylov_method() const = 0;
  // The method must call AdaptiveSolver::monitor_iteration() after each iteration.
  [[nodiscard]] virtual bool run_krylov_method(const double* residual, double* correction) = 0;
  // Returns std::nullopt if the application has no convergence test.
  [[nodiscard]] virtual std::optional<TestResult> test_convergence(std::int64_t iteration,
                                                                   double norm,
                                                                   const double* correction) = 0;

  [[nodiscard]] virtual bool has_null_space() = 0;
  // This function requires has_null_space().
  virtual void remove_null_space(double* vector) = 0;

  // Returns the word that starts each line of the decision log.
  [[nodiscard]] virtual std::string_view get_name() const = 0;
  virtual void write_log_line(const std::string& line) = 0;
};

}  // namespace solver_advisor::solve

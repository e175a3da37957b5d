#pragma once

#include <array>
#include <cstddef>

#include "solve/iterate.hpp"
#include "solve/solution_subspace.hpp"
#include "solve/system_queries.hpp"

namespace solver_advisor::solve {

// Improves the initial guess of a solve by projection on earlier solutions, for as long as that
// saves more operator products than it costs. It never reads the clock. All functions but
// set_enabled() are collective.
class GuessProjector {
 public:
  GuessProjector(LinearOperator& linear_operator, Iterate& iterate, const SystemQueries& queries,
                 double memory_limit_bytes)
      : communicator_(linear_operator.get_communicator()),
        iterate_(iterate),
        queries_(queries),
        memory_limit_bytes_(memory_limit_bytes),
        histories_{History(linear_operator), History(linear_operator), History(linear_operator)} {}

  void set_enabled(bool is_enabled) { is_enabled_ = is_enabled; }

  // Call this after Iterate::begin_solve().
  void begin_solve();
  // Fills the correction of the iterate, and returns whether it is worth verifying. `digits` is the
  // residual reduction that the solve requires. A solve without this call is not recorded.
  [[nodiscard]] bool compute_correction(double digits);
  // Call this after compute_correction(). `gained_digits` is 0 unless the correction was accepted.
  void record_projection(double gained_digits, bool has_converged);
  // `iteration_count` excludes the projection.
  void end_solve(bool is_solved, double iteration_count, double products_per_iteration);

 private:
  // The solves that have the same index in successive Newton iterations share a history.
  struct History {
    explicit History(LinearOperator& linear_operator) : subspace(linear_operator) {}

    SolutionSubspace subspace;
    // This is the number of products that recent projections have saved, net of their cost.
    double saved_product_count = 0;
    int remaining_backoff_count = 0;
    int backoff_solve_count = 0;
  };
  enum class State { inactive, projecting, extending };

  void select_history();
  [[nodiscard]] std::size_t compute_max_dimension();
  [[nodiscard]] double get_weighted_norm() const;

  const base::Communicator& communicator_;
  Iterate& iterate_;
  const SystemQueries& queries_;
  double memory_limit_bytes_;
  bool is_enabled_ = true;
  std::array<History, 3> histories_;
  std::size_t history_index_ = 0;
  double previous_norm_ = 0;
  // The memory allows this dimension for each history; it is 0 until it has been queried.
  std::size_t affordable_dimension_ = 0;
  double products_per_iteration_ = 0;
  // These two are exponentially weighted sums over the solver's runs.
  double solver_iteration_count_ = 0;
  double solver_digits_ = 0;

  // These members describe the current solve.
  State state_ = State::inactive;
  double remaining_digits_ = 0;
  double product_count_ = 0;
};

}  // namespace solver_advisor::solve

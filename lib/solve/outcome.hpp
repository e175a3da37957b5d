#pragma once

namespace solver_advisor::solve {

// The values equal those of solver_advisor_outcome, which documents them.
enum class Outcome {
  converged,
  stopped,
  iteration_limit,
  rounding_limit,
  inconsistent,
  not_finite,
  out_of_memory,
  unsolved,
  least_squares
};

[[nodiscard]] inline bool has_solution(Outcome outcome) {
  return outcome == Outcome::converged || outcome == Outcome::rounding_limit ||
         outcome == Outcome::least_squares;
}

}  // namespace solver_advisor::solve

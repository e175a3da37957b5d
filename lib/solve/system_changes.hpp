#pragma once

namespace solver_advisor::solve {

// Describes how a system differs from the previous one, and the constraints on its solve.
struct SystemChanges {
  bool has_new_values = false;
  bool has_new_pattern = false;
  bool is_transposed = false;
  // The operator differs from the preconditioning matrix.
  bool has_separate_operator = false;
  // The operator is approximate, so the residual is updated instead of recomputed from b.
  bool has_inexact_operator = false;
  // The preconditioner is rebuilt only if the solve would otherwise fail.
  bool keeps_setup = false;
  bool prefers_application_method = false;
  // Iterate::begin_solve() sets this to the root mean square of the row norms' relative changes.
  double drift = 0;
};

}  // namespace solver_advisor::solve

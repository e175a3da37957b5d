/**
 * The adaptive solver, for applications that provide their own solvers. PETSc applications use
 * -ksp_type advisor instead.
 *
 * A solver_advisor_guard solves a sequence of systems through the callbacks of a
 * solver_advisor_host. It selects a candidate, monitors its convergence, falls back to another
 * after a failure, and reuses preconditioners. It reports convergence only for a residual that it
 * has recomputed. The conventions of solver_advisor.h apply, except that a failed solve may have
 * changed x.
 *
 * @since 0.4
 */
#ifndef SOLVER_ADVISOR_GUARD_H
#define SOLVER_ADVISOR_GUARD_H

#include <solver_advisor/solver_advisor.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An opaque handle to an adaptive solver. */
typedef struct solver_advisor_guard solver_advisor_guard;

/** The return values of the callbacks. A negative value is an error, which fails the API call. */
enum {
  SOLVER_ADVISOR_DONE = 0,
  /**
   * The solver has broken down, as at a zero pivot, or the operation is not supported. One rank may
   * report a breakdown alone.
   */
  SOLVER_ADVISOR_CANNOT = 1
};

/** The return values of the `test` callback, which must be equal on all ranks. */
enum {
  /** The iteration continues. */
  SOLVER_ADVISOR_GO_ON = 0,
  /** The residual norm has converged. */
  SOLVER_ADVISOR_GOOD_ENOUGH = 1,
  /** The attempt ends, and a fallback may follow. */
  SOLVER_ADVISOR_DIVERGING = 2,
  /** The solve ends with the current iterate. */
  SOLVER_ADVISOR_STOP = 3
};

/** The flags that describe a system relative to the previous one. Combine them with `|`. */
enum {
  /** The matrix values have changed. */
  SOLVER_ADVISOR_NEW_VALUES = 1,
  /** The sparsity pattern has changed. */
  SOLVER_ADVISOR_NEW_PATTERN = 2,
  /** The callbacks apply the transposes of the operator and of the existing preconditioner. */
  SOLVER_ADVISOR_TRANSPOSED = 4,
  /** The operator of `multiply` differs from the matrix of `advise` and `set_up`. */
  SOLVER_ADVISOR_OTHER_OPERATOR = 8,
  /** `multiply` is approximate, so the residual is updated by each correction, not recomputed. */
  SOLVER_ADVISOR_INEXACT_OPERATOR = 16,
  /** The preconditioner is rebuilt only if the solve would otherwise fail. */
  SOLVER_ADVISOR_KEEP_SET_UP = 32,
  /** The application's method runs first; `advise` is called only if it stagnates. @since 0.6 */
  SOLVER_ADVISOR_OWN_METHOD_FIRST = 64
};

/** The result of a solve. x is the best solution found, or the iterate at which `test` stopped. */
typedef enum solver_advisor_outcome {
  /** The recomputed residual meets the convergence criterion. */
  SOLVER_ADVISOR_CONVERGED = 0,
  /** The `test` callback has stopped the solve. */
  SOLVER_ADVISOR_STOPPED = 1,
  /** The attempts have together reached the iteration limit. */
  SOLVER_ADVISOR_ITERATION_LIMIT = 2,
  /** x is as accurate as rounding errors allow, but the residual exceeds the tolerance. */
  SOLVER_ADVISOR_OUT_OF_REACH = 3,
  /**
   * The rows or columns of the matrix, or of a disconnected block, sum to zero, and b is outside
   * its range. If the columns sum to zero, x solves the least-squares problem.
   */
  SOLVER_ADVISOR_INCONSISTENT = 4,
  /** The matrix, b or the initial guess contains NaN or Inf. */
  SOLVER_ADVISOR_NOT_FINITE = 5,
  /** No candidate fits in memory. */
  SOLVER_ADVISOR_NO_MEMORY = 6,
  /** Every attempt has failed. */
  SOLVER_ADVISOR_UNSOLVED = 7,
  /**
   * The residual meets the criterion, except for its component in the space of
   * `remove_null_space`. @since 0.6
   */
  SOLVER_ADVISOR_LEAST_SQUARES = 8
} solver_advisor_outcome;

/**
 * Reads a matrix on behalf of the adaptive solver.
 *
 * @param[in] matrix   The application's matrix, which must be valid only during the call.
 * @param[in] argument The value that was passed to `visit_matrix`.
 * @return A status, which the application may ignore because the adaptive solver reports it.
 * @since 0.6
 */
typedef solver_advisor_status (*solver_advisor_matrix_visitor)(const solver_advisor_matrix* matrix,
                                                               void* argument);

/**
 * The callbacks through which the adaptive solver runs the application's solvers.
 *
 * Each callback receives `context` as its first argument. Each vector holds the local rows and is
 * valid only during the call. Callbacks are collective unless stated otherwise, and run with
 * floating-point traps disabled. Each returns a negative value on an error.
 */
typedef struct solver_advisor_host {
  /** This must be sizeof(solver_advisor_host). Later versions may append members. */
  size_t size;
  /** The library passes this pointer to each callback. */
  void* context;
  /** This single word starts each line of the log. NULL selects "solver". */
  const char* name;
  /** This is the communicator, or NULL for one rank. */
  const solver_advisor_team* team;

  /**
   * Computes y = A x.
   *
   * @param[in]  x The input vector.
   * @param[out] y The product.
   * @return SOLVER_ADVISOR_DONE.
   */
  int (*multiply)(void* context, const double* x, double* y);
  /**
   * Builds a preconditioner or a factorisation.
   *
   * @param[in] ranking  The latest ranking, or NULL for the application's method.
   * @param[in] position The candidate's position in `ranking`, counted from 0.
   * @return SOLVER_ADVISOR_DONE, or SOLVER_ADVISOR_CANNOT after a breakdown.
   */
  int (*set_up)(void* context, const solver_advisor_ranking* ranking, int64_t position);
  /**
   * Applies the preconditioner or the factorisation once.
   *
   * @param[in]  residual   The input vector.
   * @param[out] correction The preconditioned vector.
   * @return SOLVER_ADVISOR_DONE, or SOLVER_ADVISOR_CANNOT after a breakdown.
   */
  int (*precondition)(void* context, const double* residual, double* correction);

  /* All following callbacks may be NULL. */

  /**
   * Calls solver_advisor_recommend() for the current matrix.
   *
   * @param[in]  request The request to pass on.
   * @param[out] ranking The ranking, which the adaptive solver then owns. If it remains NULL, the
   *                     application's method is used.
   * @return SOLVER_ADVISOR_DONE.
   */
  int (*advise)(void* context, const solver_advisor_request* request,
                solver_advisor_ranking** ranking);
  /**
   * Reports whether `set_up` supports a candidate. It must not communicate.
   *
   * @param[in] ranking  The latest ranking.
   * @param[in] position The candidate's position in `ranking`, counted from 0.
   * @return SOLVER_ADVISOR_DONE if it is supported, and otherwise SOLVER_ADVISOR_CANNOT.
   */
  int (*offers)(void* context, const solver_advisor_ranking* ranking, int64_t position);
  /**
   * Computes the row norms of the operator.
   *
   * @param[out] norms The 1-norm or the maximum norm of each row.
   * @return SOLVER_ADVISOR_DONE, or SOLVER_ADVISOR_CANNOT if the norms are not available. Three
   *         calls of `multiply` then estimate them.
   */
  int (*row_norms)(void* context, double* norms);
  /**
   * Repeats the last setup for new values in the same pattern. If it is NULL, `set_up` is called.
   *
   * @return SOLVER_ADVISOR_DONE, or SOLVER_ADVISOR_CANNOT after a breakdown.
   */
  int (*refresh)(void* context);
  /**
   * Frees the last setup, if there is one.
   *
   * @return SOLVER_ADVISOR_DONE.
   */
  int (*release)(void* context);
  /**
   * Runs the candidate's Krylov method on A `correction` = `residual`, from a zero initial guess.
   * It must call solver_advisor_guard_watch() after each iteration, and return when that function
   * requests it or the method breaks down. If it is NULL, the library runs GCR.
   *
   * @param[in,out] guard      The handle to pass to solver_advisor_guard_watch().
   * @param[in]     residual   The right-hand side.
   * @param[out]    correction The last iterate.
   * @return SOLVER_ADVISOR_DONE, or SOLVER_ADVISOR_CANNOT if `correction` is invalid.
   */
  int (*iterate)(void* context, solver_advisor_guard* guard, const double* residual,
                 double* correction);
  /**
   * Replaces the comparison with the tolerances. It is called for the initial guess, after each
   * iteration, and again with the recomputed norm of a run's last iteration.
   *
   * @param[in] iteration  The iteration count over all attempts of the solve.
   * @param[in] norm       The 2-norm of the unpreconditioned residual.
   * @param[in] correction The iterate is x + `correction`. It is NULL for the initial guess and
   *                       during `iterate`.
   * @return SOLVER_ADVISOR_GO_ON, SOLVER_ADVISOR_GOOD_ENOUGH, SOLVER_ADVISOR_DIVERGING or
   *         SOLVER_ADVISOR_STOP.
   */
  int (*test)(void* context, int64_t iteration, double norm, const double* correction);
  /**
   * Receives each decision and its reason.
   *
   * @param[in] line One line of the log, without a newline. It is valid only during the call.
   * @return SOLVER_ADVISOR_DONE.
   */
  int (*note)(void* context, const char* line);

  /* The following callbacks exist since 0.6. The next three must return SOLVER_ADVISOR_CANNOT on
   * all ranks or on none. */

  /**
   * Extracts the diagonal of the operator. With this callback, `row_norms` must compute 1-norms.
   *
   * @param[out] diagonal The diagonal entry of each row.
   * @return SOLVER_ADVISOR_DONE, or SOLVER_ADVISOR_CANNOT if the diagonal is not available.
   */
  int (*diagonal)(void* context, double* diagonal);
  /**
   * Calls visitor(matrix, argument) with the matrix of `advise`, for a symbolic analysis or to find
   * disconnected blocks. It can be called from within solver_advisor_guard_watch().
   *
   * @param[in] visitor  The function to call.
   * @param[in] argument The second argument of `visitor`.
   * @return SOLVER_ADVISOR_DONE, or SOLVER_ADVISOR_CANNOT if the entries are not available.
   */
  int (*visit_matrix)(void* context, solver_advisor_matrix_visitor visitor, void* argument);
  /**
   * Removes the orthogonal projection onto the null space of the operator from a vector.
   *
   * @param[in]     is_query If it is not 0, the callback only reports whether it has a null space.
   * @param[in,out] vector   The vector to project, or NULL for a query.
   * @return SOLVER_ADVISOR_DONE, or SOLVER_ADVISOR_CANNOT if no null space is known.
   */
  int (*remove_null_space)(void* context, int is_query, double* vector);
  /**
   * Explains for the log why the application's method is used. It is called after `advise` has
   * returned no ranking, and with SOLVER_ADVISOR_OWN_METHOD_FIRST. It must not communicate.
   *
   * @param[out] reason A clause such as "the operator is matrix-free". The library copies it before
   *                    it calls another callback.
   * @return SOLVER_ADVISOR_DONE, or SOLVER_ADVISOR_CANNOT to select the library's generic text.
   */
  int (*get_no_advice_reason)(void* context, const char** reason);
} solver_advisor_host;

/**
 * Creates an adaptive solver.
 *
 * @param[in]  host    The callbacks. The struct, its name and its team are copied, but their
 *                     contexts must outlive the solver.
 * @param[in]  request The request for each ranking, which is copied, or NULL for the defaults. It
 *                     gives the initial `rtol`, and its memory limit bounds each setup, as does the
 *                     available memory.
 * @param[out] guard   Release it with solver_advisor_guard_destroy(). It is NULL on failure.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if a required callback is NULL or
 *         `host` has an invalid size, name or team.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_guard_create(const solver_advisor_host* host, const solver_advisor_request* request,
                            solver_advisor_guard** guard);

/**
 * Sets the stopping criteria: |b - A x| <= max(rtol |b|, atol), and an iteration limit.
 *
 * @param[in,out] guard          The adaptive solver.
 * @param[in]     rtol           The relative tolerance.
 * @param[in]     atol           The absolute tolerance; the default is 0.
 * @param[in]     max_iterations The limit over all attempts of a solve; the default is 10,000.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if a value is negative or NaN.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_guard_set_tolerances(
    solver_advisor_guard* guard, double rtol, double atol, int64_t max_iterations);

/**
 * Enables or disables the reuse of a preconditioner for new matrix values.
 *
 * @param[in,out] guard        The adaptive solver.
 * @param[in]     allows_reuse If it is 0, all new values cause a numeric setup. By default, they do
 *                             so only if that is estimated to cost less than reuse.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if `guard` is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_guard_set_reuse(solver_advisor_guard* guard,
                                                                        int allows_reuse);

/**
 * Enables or disables learning from wall-clock times, which is disabled by default.
 *
 * @param[in,out] guard       The adaptive solver.
 * @param[in]     is_learning If it is not 0, measured times replace the estimates, and other
 *                            candidates and variants of the current one get trials. A variant is
 *                            appended to the ranking. Decisions are then not reproducible.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if `guard` is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_guard_set_learning(solver_advisor_guard* guard, int is_learning);

/**
 * Limits the time that trials may lose while learning is enabled.
 *
 * @param[in,out] guard    The adaptive solver.
 * @param[in]     fraction The limit as a fraction of the time of all solves; the default is 0.05.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT unless `fraction` is from 0 to 1.
 * @since 0.9
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_guard_set_trial_fraction(solver_advisor_guard* guard, double fraction);

/**
 * Enables or disables the projection of initial guesses on earlier solutions, which is enabled by
 * default. A projection that reduces the residual counts as one iteration.
 *
 * @param[in,out] guard      The adaptive solver.
 * @param[in]     is_enabled It must be the same on all ranks.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if `guard` is NULL.
 * @since 0.9
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_guard_set_guess_projection(solver_advisor_guard* guard, int is_enabled);

/**
 * Replays the decisions that a log holds for this solver's name. Each rank reads the file, and the
 * call is collective.
 *
 * @param[in,out] guard The adaptive solver.
 * @param[in]     path  The log file.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_FILE if the file is unreadable, is
 *         malformed, or has no line for this solver.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_guard_replay(solver_advisor_guard* guard,
                                                                     const char* path);

/**
 * Restricts the solver to one configuration, which `set_up` builds for a NULL ranking.
 *
 * The configuration is refined and verified like a ranked candidate. There is no ranking, memory
 * check, abort or fallback, so a breakdown gives SOLVER_ADVISOR_UNSOLVED. New values cause a
 * numeric setup unless SOLVER_ADVISOR_KEEP_SET_UP is set. SOLVER_ADVISOR_OWN_METHOD_FIRST is
 * ignored.
 *
 * @param[in,out] guard     The adaptive solver, before its first solve.
 * @param[in]     id        The single word that identifies the configuration in the log; it is
 * copied.
 * @param[in]     is_direct If it is not 0, `precondition` is applied once and GCR refines the
 *                          result, instead of a call of `iterate`.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if `id` is not one word or a solve
 *         has already run.
 * @since 0.6
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_guard_pin_config(solver_advisor_guard* guard, const char* id, int is_direct);

/**
 * Solves A x = b. The call is collective.
 *
 * @param[in,out] guard     The adaptive solver.
 * @param[in]     row_count The number of local rows, which may be 0.
 * @param[in]     b         The right-hand side, with `row_count` entries.
 * @param[in,out] x         The initial guess on entry and the solution on return, with `row_count`
 *                          entries. It must not overlap `b`.
 * @param[in]     changes   SOLVER_ADVISOR_NEW_VALUES and the flags that follow it, or 0 for the
 *                          matrix of the previous call.
 * @param[out]    outcome   The result of the solve.
 * @return SOLVER_ADVISOR_OK, even if the system was not solved, or SOLVER_ADVISOR_FAILED if a
 *         callback has returned an error; solver_advisor_last_error() has the details.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_guard_solve(solver_advisor_guard* guard, int64_t row_count, const double* b,
                           double* x, int changes, solver_advisor_outcome* outcome);

/**
 * Reports one iteration of the `iterate` callback. The call is collective.
 *
 * @param[in,out] guard           The handle that `iterate` has received.
 * @param[in]     norm            The 2-norm of the unpreconditioned residual over all ranks.
 * @param[out]    should_continue 0 if `iterate` must return, and otherwise 1.
 * @return SOLVER_ADVISOR_OK, SOLVER_ADVISOR_FAILED if a callback has returned an error, or
 *         SOLVER_ADVISOR_INVALID_ARGUMENT outside `iterate`.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_guard_watch(solver_advisor_guard* guard,
                                                                    double norm,
                                                                    int* should_continue);

/**
 * Returns the statistics of the last solve.
 *
 * @param[in]  guard           The adaptive solver.
 * @param[out] iteration_count The number of iterations over all attempts.
 * @param[out] residual_norm   The recomputed |b - A x|.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_guard_result(
    const solver_advisor_guard* guard, int64_t* iteration_count, double* residual_norm);

/**
 * Returns the candidate that is set up.
 *
 * @param[in]  guard    The adaptive solver.
 * @param[out] ranking  The ranking, which is valid until the next solve. It is NULL if nothing, the
 *                      application's method or a pinned configuration is set up.
 * @param[out] position The candidate's position in `ranking`, counted from 0.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_guard_choice(
    const solver_advisor_guard* guard, const solver_advisor_ranking** ranking, int64_t* position);

/**
 * Frees an adaptive solver without calling any callback.
 *
 * @param[in] guard The adaptive solver, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_guard_destroy(solver_advisor_guard* guard);

#ifdef __cplusplus
}
#endif

#endif

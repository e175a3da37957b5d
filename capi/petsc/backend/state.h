/* The data of the solver backend. Each module may use only those listed before it: factor,
 * builders, vectors, operators, preconditioner, krylov, decision_log, tuning_cache, summary,
 * backend.
 *
 * "The application's method" is what runs without a configuration: CG or FGMRES with the
 * application's PC, or with Jacobi or no preconditioner if `replaces_pc` is true. The decision log
 * calls it "own". */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_STATE_H
#define SOLVER_ADVISOR_PETSC_BACKEND_STATE_H

#include <petsc/private/kspimpl.h>
#include <solver_advisor/config.h>
#include <solver_advisor/guard.h>

#include "backend/builders.h"
#include "backend/observer.h"
#include "matrices.h"
#include "options.h"

#define PC_ADVISOR_PREFIX "pc_advisor_"

/* PETSc's change counters, summed over the blocks of a nest. */
typedef struct {
  PetscObjectId id;
  PetscObjectState value_state;
  PetscObjectState pattern_state;
} MatrixState;

/* The values of the -advisor_* options. A string is NULL if its option is unset. */
typedef struct {
  AdviceSettings advice;
  PetscBool allows_reuse;
  PetscBool is_learning;
  PetscReal trial_fraction;
  PetscBool projects_guess;
  PetscBool uses_process_cache;
  PetscBool prints_summary;
  char* pinned_config_id;
  char* excluded_ids;
  char* log_path;
  char* replay_path;
  char* cache_path;
  /* The argument of KSPGMRESSetRestart(), or 0. */
  PetscInt gmres_restart;
} BackendSettings;

/* The preconditioner and the Krylov method that are set up. */
typedef struct {
  /* This may be the application's PC. */
  PC pc;
  /* The configuration's options with the PC's prefix; NULL for the application's method. */
  char* options;
  ConfigTraits traits;
  /* The Krylov method, on shells of the operator and of `pc`; NULL for a direct solver. */
  KSP krylov;
  bool requires_symmetry;
  /* The operator's state at the last symmetry probe. */
  MatrixState probed_state;
  /* True once the set-up has failed, or the preconditioner has raised an error. */
  bool has_failed;
} ActiveSolver;

typedef struct {
  /* During a solve, these two wrap the adaptive solver's arrays. */
  Vec input;
  Vec output;
  /* If the application's vectors are VECNEST, these two have that type and the two above do not. */
  Vec nested_input;
  Vec nested_output;
  /* The iterate, for monitors that request it. It is created on first use. */
  Vec iterate;
  PetscInt local_row_count;
  bool has_ghosts;
} WorkVectors;

/* An error of a configuration's preconditioner, which is not printed. */
typedef struct {
  PetscErrorCode code;
  /* The size of the communicator that it was raised on; 0 if there was no error. */
  PetscMPIInt rank_count;
  char message[256];
} SuppressedError;

typedef struct {
  /* NULL except on rank 0. */
  FILE* file;
  int has_write_error;
  /* The lines of the last solve, for KSPView(). */
  char recent_lines[1024];
  char last_line[512];
} DecisionLog;

/* The state of the current or last solve. */
typedef struct {
  bool is_solving;
  bool is_iterating;
  /* The iterate is x + correction; `correction` may be NULL. */
  const double* x;
  const double* correction;
  PetscInt last_krylov_iteration;
  PetscInt last_monitored_iteration;
  /* The last result of the application's convergence test. */
  KSPConvergedReason test_reason;
  /* The singular values come from the longest run, because short runs estimate them poorly. */
  PetscInt max_run_iteration_count;
  PetscReal max_singular_value;
  PetscReal min_singular_value;
  double advice_seconds;
  double setup_seconds;
  int setup_count;
  solver_advisor_outcome outcome;
  /* An error of the application's code, which is raised when the adaptive solver returns. */
  PetscErrorCode deferred_error;
} SolveState;

typedef struct {
  /* The KSP that supplies the operators, tolerances, monitors and convergence test. */
  KSP ksp;
  BackendSettings settings;
  BackendObserver observer;
  /* True if the KSP's PC is only PETSc's default, so that the advice selects the preconditioner. */
  bool replaces_pc;
  /* True if the replaced PC was PCADVISOR, so that options for a PC are not meant for a candidate.
   */
  bool ignores_pc_options;
  /* True if the KSP implements PCADVISOR, whose prefix it extends by PC_ADVISOR_PREFIX. */
  bool is_inside_pc;

  solver_advisor_guard* adaptive_solver;
  /* The configuration of -advisor_config, or NULL. */
  solver_advisor_config* pinned_config;
  /* Replaces `pinned_config` for a generated id, whose parameters only a ranking determines. */
  char* pinned_generated_id;
  /* Why the matrix gets no advice, or NULL. */
  char* no_advice_reason;
  DecisionLog log;

  /* The preconditioning matrix's state in the last solve. */
  MatrixState solved_state;
  /* An AIJ copy of a preconditioning matrix of another type, and the state that it reflects. */
  Mat aij_copy;
  MatrixState copied_state;

  ActiveSolver active;
  WorkVectors vectors;
  SuppressedError suppressed_error;
  SolveState solve;
} Backend;

static inline bool reads_pc_options(const Backend* backend) {
  return backend->replaces_pc && !backend->ignores_pc_options;
}

/* Gets the configuration that is set up, or NULL for the application's method. */
static inline PetscErrorCode get_active_config(const Backend* backend,
                                               const solver_advisor_config** config) {
  const solver_advisor_ranking* ranking = nullptr;
  int64_t position = 0;
  *config = backend->pinned_config;
  solver_advisor_status status =
      solver_advisor_guard_choice(backend->adaptive_solver, &ranking, &position);
  if (ranking) status = solver_advisor_ranking_get_config(ranking, position, config);
  return check_status(PETSC_COMM_SELF, status);
}

static inline MPI_Comm get_backend_comm(const Backend* backend) {
  return PetscObjectComm((PetscObject)backend->ksp);
}

#endif

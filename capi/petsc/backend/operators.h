/* The application's matrices, in the forms that the adaptive solver and the builders need. */
#ifndef SOLVER_ADVISOR_PETSC_BACKEND_OPERATORS_H
#define SOLVER_ADVISOR_PETSC_BACKEND_OPERATORS_H

#include "backend/state.h"
#include "matrices.h"

extern PetscLogEvent advice_event;

/* Sets `changes` to SOLVER_ADVISOR_NEW_* flags relative to `state`, and updates `state`.
 * Collective. */
PetscErrorCode detect_matrix_changes(MPI_Comm comm, Mat matrix, MatrixState* state, int* changes);
/* Computes the `changes` argument of solver_advisor_guard_solve(). */
PetscErrorCode detect_system_changes(Backend* backend, int* changes);
/* Gets the preconditioning matrix if it is AIJ, and otherwise an up-to-date AIJ copy. */
PetscErrorCode get_aij_matrix(Backend* backend, Mat* aij);

/* Sets `no_advice_reason` if the preconditioning matrix has an unsupported type, and otherwise
 * clears it. */
PetscErrorCode check_matrix_type(Backend* backend);
/* For a matrix that cannot be ranked, leaves `ranking` NULL and sets `no_advice_reason`. */
PetscErrorCode rank_candidates(Backend* backend, const solver_advisor_request* request,
                               solver_advisor_ranking** ranking);

/* These functions set `is_available` to false if the matrix type does not give access to entries.
 */
PetscErrorCode visit_preconditioning_matrix(Backend* backend, solver_advisor_matrix_visitor visitor,
                                            void* argument, PetscBool* is_available);
PetscErrorCode compute_row_norms(Backend* backend, double* norms, PetscBool* is_available);
PetscErrorCode extract_diagonal(Backend* backend, double* diagonal, PetscBool* is_available);

#endif

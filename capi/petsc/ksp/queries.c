#include "ksp/queries.h"

#include "backend/vectors.h"
#include "config_tree.h"

PetscErrorCode build_solution(KSP ksp, Vec destination, Vec* solution) {
  Backend* backend = get_backend(ksp);
  WorkVectors* vectors = &backend->vectors;
  const SolveState* solve = &backend->solve;
  Vec flat = nullptr;
  PetscScalar* values = nullptr;
  PetscFunctionBeginUser;
  *solution = destination ? destination : ksp->vec_sol;
  if (!solve->is_solving) PetscFunctionReturn(VecCopy(ksp->vec_sol, *solution));
  if (!destination && !vectors->iterate) PetscCall(VecDuplicate(ksp->vec_sol, &vectors->iterate));
  if (!destination) *solution = vectors->iterate;
  if (vectors->nested_input) PetscCall(VecDuplicate(vectors->input, &flat));
  Vec sum = flat ? flat : *solution;
  PetscCall(solve->is_iterating ? KSPBuildSolution(backend->active.krylov, sum, nullptr)
                                : VecSet(sum, 0));
  PetscCall(VecGetArray(sum, &values));
  for (PetscInt row = 0; row < vectors->local_row_count; ++row)
    values[row] += solve->x[row] + (solve->correction ? solve->correction[row] : 0);
  PetscCall(VecRestoreArray(sum, &values));
  if (flat) PetscCall(copy_entries(flat, *solution));
  PetscCall(VecDestroy(&flat));
  PetscFunctionReturn(0);
}

/* A direct solver has no Krylov space; its preconditioned operator is the identity. */
static bool has_krylov_space(const Backend* backend) {
  KSP krylov = backend->active.krylov;
  return krylov && krylov->calc_sings && krylov->its > 0;
}

PetscErrorCode compute_singular_values(KSP ksp, PetscReal* max_value, PetscReal* min_value) {
  const Backend* backend = get_backend(ksp);
  if (!backend->solve.is_iterating && backend->solve.max_run_iteration_count > 0) {
    *max_value = backend->solve.max_singular_value;
    *min_value = backend->solve.min_singular_value;
    return 0;
  }
  *max_value = *min_value = 1;
  return has_krylov_space(backend)
             ? KSPComputeExtremeSingularValues(backend->active.krylov, max_value, min_value)
             : 0;
}

PetscErrorCode compute_eigenvalues(KSP ksp, PetscInt capacity, PetscReal* real_parts,
                                   PetscReal* imaginary_parts, PetscInt* count) {
  const Backend* backend = get_backend(ksp);
  if (has_krylov_space(backend))
    return KSPComputeEigenvalues(backend->active.krylov, capacity, real_parts, imaginary_parts,
                                 count);
  *count = PetscMin(capacity, 1);
  if (capacity < 1) return 0;
  real_parts[0] = 1;
  imaginary_parts[0] = 0;
  return 0;
}

PetscErrorCode describe_last_solve(KSP ksp, SolveReport* report) {
  const Backend* backend = get_backend(ksp);
  const solver_advisor_config* config = nullptr;
  int reason_offset = 0;
  PetscFunctionBeginUser;
  PetscCall(get_active_config(backend, &config));
  /* The reason follows the five other fields of a log line. */
  sscanf(backend->log.last_line, "%*s %*s %*s %*s %*s %n", &reason_offset);
  *report = (SolveReport){.outcome = backend->solve.outcome,
                          .iteration_count = ksp->its,
                          .residual_norm = ksp->rnorm,
                          .config_id = config ? get_config_id(config) : "",
                          .config_options = config ? get_config_options(config) : "",
                          .reason = backend->log.last_line + reason_offset};
  PetscFunctionReturn(0);
}

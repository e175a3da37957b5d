/* The functions of petsc.h that give advice without the KSP type. */
#include <stdint.h>

#include "backend/builders.h"
#include "config_tree.h"
#include "matrices.h"
#include "options.h"
#include "problem_context.h"

static const char iteration_limit_key[] = "solver_advisor_limit";

static PetscErrorCode require_assembled_aij(Mat matrix) {
  PetscBool has_aij_type = PETSC_FALSE;
  PetscBool is_assembled = PETSC_FALSE;
  MatType type = nullptr;
  PetscFunctionBeginUser;
  PetscCheck(matrix, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "solver-advisor: `matrix` is NULL");
  MPI_Comm comm = PetscObjectComm((PetscObject)matrix);
  PetscCall(require_real_doubles(comm));
  PetscCall(MatGetType(matrix, &type));
  PetscCall(is_aij(matrix, &has_aij_type));
  PetscCheck(
      has_aij_type, comm, PETSC_ERR_SUP,
      "solver-advisor: `matrix` must have an aij type, not %s. -ksp_type advisor accepts any type",
      type ? type : "an unset type");
  PetscCall(MatAssembled(matrix, &is_assembled));
  PetscCheck(is_assembled, comm, PETSC_ERR_ARG_WRONGSTATE,
             "solver-advisor needs an assembled matrix. Call MatAssemblyBegin() and "
             "MatAssemblyEnd() first");
  PetscFunctionReturn(0);
}

typedef struct {
  const char* prefix;
  /* The relative tolerance, or 0 if it is unknown. */
  PetscReal rtol;
  const solver_advisor_model* model;
  solver_advisor_ranking** ranking;
  AdviceSettings settings;
} RankingInputs;

static PetscErrorCode rank_with_user_options(Mat matrix, RankingInputs* inputs) {
  MPI_Comm comm = PetscObjectComm((PetscObject)matrix);
  solver_advisor_request* request = inputs->settings.request;
  solver_advisor_problem_context problem;
  solver_advisor_status status = SOLVER_ADVISOR_OK;
  PetscFunctionBeginUser;
  PetscOptionsBegin(comm, inputs->prefix, "solver-advisor options", "KSP");
  PetscCall(read_advice_settings(PetscOptionsObject, &inputs->settings));
  PetscOptionsEnd();
  PetscCall(check_status(
      comm, solver_advisor_request_set_prefix(request, inputs->prefix ? inputs->prefix : "")));
  if (inputs->rtol > 0 && inputs->rtol < 1)
    PetscCall(check_status(comm, solver_advisor_request_set_tolerance(request, inputs->rtol)));
  PetscCall(get_matrix_problem_context(matrix, &problem));
  PetscCall(compute_ranking(matrix, &problem,
                            inputs->model ? inputs->model : inputs->settings.model, request,
                            inputs->ranking, &status));
  PetscCall(check_status(comm, status));
  PetscCall(require_petsc_options(comm, inputs->ranking));
  PetscFunctionReturn(0);
}

static PetscErrorCode rank_matrix(Mat matrix, RankingInputs inputs) {
  PetscFunctionBeginUser;
  if (inputs.ranking) *inputs.ranking = nullptr;
  PetscCall(require_assembled_aij(matrix));
  PetscCall(create_advice_settings(&inputs.settings));
  const PetscErrorCode error = rank_with_user_options(matrix, &inputs);
  PetscCall(destroy_advice_settings(&inputs.settings));
  PetscFunctionReturn(error);
}

PetscErrorCode solver_advisor_petsc_recommend(Mat matrix, const char* prefix,
                                              const solver_advisor_model* model,
                                              solver_advisor_ranking** ranking) {
  return rank_matrix(matrix, (RankingInputs){.prefix = prefix, .model = model, .ranking = ranking});
}

static solver_advisor_status diagnose_view(const solver_advisor_matrix* view, void* diagnoses) {
  return solver_advisor_diagnose(view, diagnoses);
}

PetscErrorCode solver_advisor_petsc_diagnose(Mat matrix, solver_advisor_diagnoses** diagnoses) {
  solver_advisor_status status = SOLVER_ADVISOR_OK;
  PetscFunctionBeginUser;
  if (diagnoses) *diagnoses = nullptr;
  PetscCall(require_assembled_aij(matrix));
  PetscCall(visit_matrix_view(matrix, nullptr, diagnose_view, diagnoses, &status));
  PetscCall(check_status(PetscObjectComm((PetscObject)matrix), status));
  PetscFunctionReturn(0);
}

PetscErrorCode solver_advisor_petsc_spmv_predict(Mat matrix, const solver_advisor_profile* profile,
                                                 solver_advisor_spmv_time** time) {
  CsrView rows = {0};
  PetscInt column_count = 0;
  PetscBool is_sequential = PETSC_FALSE;
  PetscBool is_base_type = PETSC_FALSE;
  PetscFunctionBeginUser;
  if (time) *time = nullptr;
  PetscCall(require_assembled_aij(matrix));
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)matrix, MATSEQAIJ, &is_sequential));
  PetscCheck(is_sequential, PetscObjectComm((PetscObject)matrix), PETSC_ERR_SUP,
             "solver-advisor predicts the SpMV time of a seqaij matrix only, such as one from "
             "MatGetDiagonalBlock()");
  PetscCall(PetscObjectTypeCompare((PetscObject)matrix, MATSEQAIJ, &is_base_type));
  PetscCheck(profile || (is_base_type && sizeof(PetscInt) == 4), PETSC_COMM_SELF, PETSC_ERR_SUP,
             "solver-advisor's shipped profile is for plain seqaij matrices with 32-bit indices. "
             "Pass one from `solver-advisor calibrate --mat-type TYPE`");
  PetscCall(MatGetSize(matrix, nullptr, &column_count));
  PetscCall(get_csr_view(matrix, &rows));
  const solver_advisor_status status = FOR_PETSC_INT(solver_advisor_spmv_predict)(
      profile, rows.row_count, column_count, rows.offsets[rows.row_count], rows.offsets,
      rows.indices, 0, time);
  PetscCall(restore_csr_view(matrix, &rows));
  PetscCall(check_status(PETSC_COMM_SELF, status));
  PetscFunctionReturn(0);
}

/* Selects the best recommendation that matches the user's options.
 * `*selected_options` is NULL if there is none. */
static PetscErrorCode select_options(const solver_advisor_ranking* ranking, const char* prefix,
                                     const char** selected_options) {
  static const char* const method_options[] = {
      "-ksp_type",      "-pc_type", "-pc_factor_mat_solver_type", "-pc_hypre_type", "-ksp_pc_side",
      "-ksp_norm_type", nullptr};
  int64_t count = 0;
  PetscFunctionBeginUser;
  *selected_options = nullptr;
  PetscCall(check_status(PETSC_COMM_SELF, solver_advisor_ranking_count(ranking, &count)));
  for (int64_t position = 0; position < count && !*selected_options; ++position) {
    const solver_advisor_config* config = nullptr;
    PetscBool matches = PETSC_FALSE;
    PetscCall(get_ranked_config(ranking, position, &config));
    const ConfigTraits traits = get_config_traits(config);

    PetscCall(matches_user_options(ranking, position, traits.has_factor_package, prefix,
                                   method_options, &matches));
    if (matches)
      PetscCall(check_status(PETSC_COMM_SELF,
                             solver_advisor_ranking_options(ranking, position, selected_options)));
  }
  PetscFunctionReturn(0);
}

/* Restores PETSc's defaults. Only a change of type clears the settings of a method. */
static PetscErrorCode reset_methods(KSP ksp) {
  PC pc = nullptr;
  PetscMPIInt rank_count = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)ksp), &rank_count));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCNONE));
  PetscCall(PCSetType(pc, rank_count == 1 ? PCILU : PCBJACOBI));
  PetscCall(KSPSetType(ksp, KSPPREONLY));
  PetscCall(KSPSetType(ksp, KSPGMRES));
  PetscCall(KSPSetNormType(ksp, KSP_NORM_DEFAULT));
  PetscCall(KSPSetPCSide(ksp, PC_SIDE_DEFAULT));
  PetscFunctionReturn(0);
}

/* A configured KSP stores the application's iteration limit, which a direct solver reduces. */
static PetscErrorCode undo_previous_configuration(KSP ksp) {
  PetscContainer container = nullptr;
  PetscBool was_direct = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectQuery((PetscObject)ksp, iteration_limit_key, (PetscObject*)&container));
  if (!container) PetscFunctionReturn(0);
  PetscCall(PetscObjectTypeCompare((PetscObject)ksp, KSPRICHARDSON, &was_direct));
  if (was_direct) {
    void* limit = nullptr;
    PetscReal rtol = 0;
    PetscReal atol = 0;
    PetscReal dtol = 0;
    PetscCall(PetscContainerGetPointer(container, &limit));
    PetscCall(KSPGetTolerances(ksp, &rtol, &atol, &dtol, nullptr));
    PetscCall(KSPSetTolerances(ksp, rtol, atol, dtol, (PetscInt)(intptr_t)limit));
  }
  PetscCall(PetscObjectCompose((PetscObject)ksp, iteration_limit_key, nullptr));
  PetscCall(reset_methods(ksp));
  PetscFunctionReturn(0);
}

static PetscErrorCode save_iteration_limit(KSP ksp) {
  PetscContainer container = nullptr;
  PetscInt limit = 0;
  PetscFunctionBeginUser;
  PetscCall(KSPGetTolerances(ksp, nullptr, nullptr, nullptr, &limit));
  PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
  PetscCall(PetscContainerSetPointer(
      container, (void*)(intptr_t)limit)); /* NOLINT(performance-no-int-to-ptr) */
  PetscCall(PetscObjectCompose((PetscObject)ksp, iteration_limit_key, (PetscObject)container));
  PetscCall(PetscContainerDestroy(&container));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_from_options(void* ksp) {
  PetscFunctionBeginUser;
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSetUp(ksp));
  PetscCall(KSPSetUpOnBlocks(ksp));
  PetscFunctionReturn(0);
}

/* The advice assumes that the ranked matrix is also the operator. */
static PetscErrorCode require_single_operator(KSP ksp) {
  PetscBool has_operator = PETSC_FALSE;
  PetscBool has_preconditioning_matrix = PETSC_FALSE;
  Mat operator_matrix = nullptr;
  Mat preconditioning_matrix = nullptr;
  Mat single_rank_block = nullptr;
  PetscFunctionBeginUser;
  PetscCall(KSPGetOperatorsSet(ksp, &has_operator, &has_preconditioning_matrix));
  if (has_operator && has_preconditioning_matrix) {
    PetscCall(KSPGetOperators(ksp, &operator_matrix, &preconditioning_matrix));
    PetscCall(get_single_rank_block(operator_matrix, &single_rank_block));
  }
  PetscCheck(
      preconditioning_matrix == operator_matrix || preconditioning_matrix == single_rank_block,
      PetscObjectComm((PetscObject)ksp), PETSC_ERR_SUP,
      "solver-advisor cannot configure a KSP with a separate preconditioning matrix. Take a "
      "preconditioner from solver_advisor_petsc_recommend() instead");
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_ranking(KSP ksp, Mat matrix, const solver_advisor_ranking* ranking,
                                    const char* prefix) {
  const char* options = nullptr;
  Mat single_rank_block = nullptr;
  PetscFunctionBeginUser;
  PetscCall(require_single_operator(ksp));
  PetscCall(select_options(ranking, prefix, &options));
  /* The candidates for one rank need a sequential type. */
  PetscCall(get_single_rank_block(matrix, &single_rank_block));
  PetscCall(
      KSPSetOperators(ksp, matrix, options && single_rank_block ? single_rank_block : matrix));
  PetscCall(undo_previous_configuration(ksp));
  if (!options) PetscFunctionReturn(set_up_from_options(ksp));

  PetscCall(reset_methods(ksp));
  PetscCall(save_iteration_limit(ksp));
  PetscCall(run_with_options(options, set_up_from_options, ksp));
  PetscFunctionReturn(0);
}

PetscErrorCode solver_advisor_petsc_configure(KSP ksp, Mat matrix,
                                              const solver_advisor_model* model) {
  solver_advisor_ranking* ranking = nullptr;
  RankingInputs inputs = {.model = model, .ranking = &ranking};
  PetscFunctionBeginUser;
  PetscCheck(ksp, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "solver-advisor: `ksp` is NULL");
  PetscCall(KSPGetOptionsPrefix(ksp, &inputs.prefix));
  PetscCall(KSPGetTolerances(ksp, &inputs.rtol, nullptr, nullptr, nullptr));
  PetscCall(PetscOptionsGetReal(nullptr, inputs.prefix, "-ksp_rtol", &inputs.rtol, nullptr));
  PetscCall(rank_matrix(matrix, inputs));
  const PetscErrorCode error = apply_ranking(ksp, matrix, ranking, inputs.prefix);
  solver_advisor_ranking_destroy(ranking);
  PetscCall(error);
  PetscFunctionReturn(0);
}

#include "blocks/schur.h"

#include <math.h>
#include <petsc/private/pcimpl.h>
#include <string.h>

#include "blocks/components.h"
#include "blocks/constraints.h"
#include "blocks/extraction.h"
#include "blocks/schur_approximation.h"
#include "config_tree.h"
#include "probe.h"

enum { PRIMAL, MASS, LAPLACIAN, SOLVER_COUNT };
static const char* const solver_prefixes[SOLVER_COUNT] = {"primal_", "mass_", "laplacian_"};

/* One of the two sets of rows, with work vectors of its size. */
typedef struct {
  IS rows;
  Vec input;
  Vec output;
} Field;

typedef struct {
  /* The application's KSP, which owns this preconditioner and supplies the operator. */
  KSP ksp;
  Field primal;
  Field constraint;
  Vec constraint_term;
  /* The labels that separate the components of K, or NULL. */
  PetscInt* components;
  CouplingBlocks coupling;
  /* An element is NULL if the configuration lacks that child. */
  PC solvers[SOLVER_COUNT];
  PetscReal weights[SOLVER_COUNT];
  /* The builder extracts the blocks for the first set-up. */
  bool has_current_blocks;
} Schur;

/* Takes ownership of `block`. */
static PetscErrorCode set_solver_block(PC solver, Mat* block) {
  PetscFunctionBeginUser;
  PetscCall(replace_zero_diagonal(*block));
  PetscCall(PCSetOperators(solver, *block, *block));
  PetscCall(MatDestroy(block));
  PetscFunctionReturn(0);
}

static PetscErrorCode extract_blocks(Schur* schur, Mat aij) {
  IS primal_rows = schur->primal.rows;
  Mat saddle_point = nullptr;
  Mat gradient = nullptr;
  Mat block = nullptr;
  PetscFunctionBeginUser;
  PetscCall(
      extract_block(aij, (BlockSelection){primal_rows, primal_rows, schur->components}, &block));
  PetscCall(set_solver_block(schur->solvers[PRIMAL], &block));
  PetscCall(get_saddle_point_matrix(schur->ksp, aij, &saddle_point));
  PetscCall(
      extract_coupling_blocks(saddle_point, primal_rows, schur->constraint.rows, &schur->coupling));
  PetscCall(create_scaled_gradient(schur->solvers[PRIMAL]->pmat, &schur->coupling, &gradient));
  if (schur->solvers[MASS]) {
    PetscCall(create_mass_approximation(&schur->coupling, gradient,
                                        saddle_point != aij ? aij : nullptr, schur->constraint.rows,
                                        &block));
    PetscCall(set_solver_block(schur->solvers[MASS], &block));
  }
  if (schur->solvers[LAPLACIAN]) {
    PetscCall(create_laplacian(&schur->coupling, gradient, &block));
    PetscCall(set_solver_block(schur->solvers[LAPLACIAN], &block));
  }
  PetscCall(MatDestroy(&gradient));
  schur->has_current_blocks = true;
  PetscFunctionReturn(0);
}

/* The mass approximation M differs from S by a factor that depends on the elements and on the
 * primal solver, and may be negative. A Rayleigh quotient of M^-1 S gives that factor. */
static PetscErrorCode calibrate_mass_weight(Schur* schur) {
  const Field* primal = &schur->primal;
  Vec residual = schur->constraint.input;
  Vec correction = schur->constraint.output;
  Vec image = schur->constraint_term;
  PetscScalar mass_form = 0;
  PetscScalar schur_form = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetDiagonal(schur->solvers[MASS]->pmat, image));
  PetscCall(VecSqrtAbs(image));
  PetscCall(fill_probe(residual, 0));
  PetscCall(VecPointwiseMult(residual, residual, image));
  PetscCall(PCApply(schur->solvers[MASS], residual, correction));
  PetscCall(MatMult(schur->coupling.gradient, correction, primal->input));
  PetscCall(PCApply(schur->solvers[PRIMAL], primal->input, primal->output));
  PetscCall(MatMult(schur->coupling.divergence, primal->output, image));
  PetscCall(VecScale(image, -1));
  if (schur->coupling.stabilisation)
    PetscCall(MatMultAdd(schur->coupling.stabilisation, correction, image, image));
  PetscCall(VecDot(correction, residual, &mass_form));
  PetscCall(VecDot(correction, image, &schur_form));
  const double weight = PetscRealPart(mass_form) / PetscRealPart(schur_form);
  schur->weights[MASS] = isnormal(weight) ? weight : 1;
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_schur(PC pc) {
  Schur* schur = nullptr;
  int has_failed = 0;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&schur));
  if (!schur->has_current_blocks) PetscCall(extract_blocks(schur, pc->pmat));
  schur->has_current_blocks = false;
  for (int index = 0; index < SOLVER_COUNT; ++index) {
    PC solver = schur->solvers[index];
    if (!solver) continue;
    PetscCall(PCSetUp(solver));
    PetscCall(PCSetUpOnBlocks(solver));
    has_failed |= solver->failedreason != PC_NOERROR;
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_MAX,
                             PetscObjectComm((PetscObject)pc)));
  if (has_failed) pc->failedreason = PC_SUBPC_ERROR;
  if (!has_failed && schur->solvers[MASS]) PetscCall(calibrate_mass_weight(schur));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_schur(PC pc, Vec input, Vec output) {
  Schur* schur = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&schur));
  const Field* primal = &schur->primal;
  const Field* constraint = &schur->constraint;
  PetscCall(VecISCopy(input, constraint->rows, SCATTER_REVERSE, constraint->input));
  PetscCall(VecSet(constraint->output, 0));
  for (int index = MASS; index < SOLVER_COUNT; ++index) {
    if (!schur->solvers[index]) continue;
    PetscCall(PCApply(schur->solvers[index], constraint->input, schur->constraint_term));
    PetscCall(VecAXPY(constraint->output, schur->weights[index], schur->constraint_term));
  }
  PetscCall(VecISCopy(output, constraint->rows, SCATTER_FORWARD, constraint->output));
  PetscCall(VecScale(constraint->output, -1));
  PetscCall(VecISCopy(input, primal->rows, SCATTER_REVERSE, primal->input));
  PetscCall(MatMultAdd(schur->coupling.gradient, constraint->output, primal->input, primal->input));
  PetscCall(PCApply(schur->solvers[PRIMAL], primal->input, primal->output));
  PetscCall(VecISCopy(output, primal->rows, SCATTER_FORWARD, primal->output));
  PetscFunctionReturn(0);
}

static PetscErrorCode view_schur(PC pc, PetscViewer viewer) {
  Schur* schur = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&schur));
  for (int index = 0; index < SOLVER_COUNT; ++index) {
    if (schur->solvers[index]) PetscCall(PCView(schur->solvers[index], viewer));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode destroy_field(Field* field) {
  PetscFunctionBeginUser;
  PetscCall(ISDestroy(&field->rows));
  PetscCall(VecDestroy(&field->input));
  PetscCall(VecDestroy(&field->output));
  PetscFunctionReturn(0);
}

static PetscErrorCode destroy_schur(PC pc) {
  Schur* schur = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&schur));
  for (int index = 0; index < SOLVER_COUNT; ++index) PetscCall(PCDestroy(&schur->solvers[index]));
  PetscCall(destroy_field(&schur->primal));
  PetscCall(destroy_field(&schur->constraint));
  PetscCall(VecDestroy(&schur->constraint_term));
  PetscCall(MatDestroy(&schur->coupling.gradient));
  PetscCall(MatDestroy(&schur->coupling.divergence));
  PetscCall(MatDestroy(&schur->coupling.stabilisation));
  PetscCall(PetscFree(schur->components));
  PetscCall(PetscFree(schur));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_field_vectors(Field* field) {
  PetscInt count = 0;
  PetscFunctionBeginUser;
  PetscCall(ISGetLocalSize(field->rows, &count));
  PetscCall(VecCreate(PetscObjectComm((PetscObject)field->rows), &field->input));
  PetscCall(VecSetSizes(field->input, count, PETSC_DETERMINE));
  PetscCall(VecSetType(field->input, VECSTANDARD));
  PetscCall(VecDuplicate(field->input, &field->output));
  PetscFunctionReturn(0);
}

static PetscErrorCode split_fields(Mat aij, Schur* schur) {
  PetscFunctionBeginUser;
  PetscCall(find_constraint_rows(schur->ksp, aij, &schur->constraint.rows));
  PetscCheck(schur->constraint.rows, PetscObjectComm((PetscObject)aij), PETSC_ERR_ARG_WRONG,
             "advisor_schur needs a saddle-point matrix, but found no constraint rows");
  PetscCall(create_complement(aij, schur->constraint.rows, &schur->primal.rows));
  PetscCall(create_field_vectors(&schur->primal));
  PetscCall(create_field_vectors(&schur->constraint));
  PetscCall(VecDuplicate(schur->constraint.input, &schur->constraint_term));
  PetscFunctionReturn(0);
}

static const solver_advisor_config* find_child(const solver_advisor_config* config,
                                               const char* prefix) {
  const size_t parent_length = strlen(get_node_prefix(config));
  for (int64_t index = 0; index < get_child_count(config); ++index) {
    const solver_advisor_config* child = get_child(config, index);
    if (strcmp(get_node_prefix(child) + parent_length, prefix) == 0) return child;
  }
  return nullptr;
}

static PetscErrorCode create_solvers(PC pc, const solver_advisor_config* config, Schur* schur) {
  MPI_Comm comm = PetscObjectComm((PetscObject)pc);
  PC* solvers = schur->solvers;
  PetscFunctionBeginUser;
  for (int index = 0; index < SOLVER_COUNT; ++index) {
    if (!find_child(config, solver_prefixes[index])) continue;
    PetscCall(PCCreate(comm, &solvers[index]));
    PetscCall(PetscObjectIncrementTabLevel((PetscObject)solvers[index], (PetscObject)pc, 1));
    PetscCall(PCSetOptionsPrefix(solvers[index], ((PetscObject)pc)->prefix));
    PetscCall(PCAppendOptionsPrefix(solvers[index], solver_prefixes[index]));
  }
  PetscCheck(solvers[PRIMAL] && (solvers[MASS] || solvers[LAPLACIAN]), comm, PETSC_ERR_ARG_WRONG,
             "advisor_schur needs -primal_pc_type, and -mass_pc_type or -laplacian_pc_type");
  PetscFunctionReturn(0);
}

PetscErrorCode build_schur(const BuildContext* context, const solver_advisor_config* config,
                           PC pc) {
  const char* prefix = ((PetscObject)pc)->prefix;
  Schur* schur = nullptr;
  PetscBool keeps_coupling = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscNew(&schur));
  *schur = (Schur){.ksp = context->ksp, .weights = {1, 1, 1}};
  PetscCall(PCShellSetContext(pc, schur));
  PetscCall(PCShellSetDestroy(pc, destroy_schur));
  PetscCall(PCShellSetName(pc, "block upper triangular with an approximate Schur complement"));
  PetscCall(PCShellSetSetUp(pc, set_up_schur));
  PetscCall(PCShellSetApply(pc, apply_schur));
  PetscCall(PCShellSetView(pc, view_schur));
  PetscCall(PetscOptionsGetReal(nullptr, prefix, "-pc_schur_laplacian_weight",
                                &schur->weights[LAPLACIAN], nullptr));
  PetscCall(
      PetscOptionsGetBool(nullptr, prefix, "-pc_schur_keep_coupling", &keeps_coupling, nullptr));
  PetscCall(create_solvers(pc, config, schur));
  PetscCall(split_fields(context->matrix, schur));
  if (!keeps_coupling)
    PetscCall(find_components(context->matrix, schur->primal.rows, &schur->components));
  PetscCall(extract_blocks(schur, context->matrix));
  for (int index = 0; index < SOLVER_COUNT; ++index) {
    PC solver = schur->solvers[index];
    if (!solver) continue;
    BuildContext block_context = *context;
    block_context.matrix = solver->pmat;
    PetscCall(
        context->build_child(&block_context, find_child(config, solver_prefixes[index]), solver));
  }
  PetscFunctionReturn(0);
}

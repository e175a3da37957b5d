#include "blocks/aggregation.h"

#include <petsc/private/pcimpl.h>

#include "blocks/block_matrix.h"
#include "blocks/coarsening.h"
#include "blocks/near_null_space.h"
#include "matrices.h"

static constexpr int kMaxLevelCount = 12;
/* Coarsening ends at this size. */
static constexpr PetscInt kTargetRowCount = 300;
/* Up to this size, each rank factors the coarsest matrix. */
static constexpr PetscInt kMaxFactorRowCount = 800;
/* Rank-local aggregates and sweeps need this many nodes on each rank. GAMG continues on fewer
 * ranks. */
static constexpr PetscInt kMinNodesPerRank = 30;

typedef struct {
  Mat matrix;
  /* From the next level; its matrix is NULL on the coarsest. */
  Prolongator prolongator;
  Vec residual;
  /* The right-hand side and the solution of the next level. */
  Vec coarse_input;
  Vec coarse_output;
} Level;

typedef struct {
  MatNullSpace near_null_space;
  PetscReal threshold;
  bool keeps_interpolation;
  Level levels[kMaxLevelCount];
  Modes coarse_modes;
  PC coarse_solver;
} Hierarchy;

static PetscErrorCode copy_modes(MatNullSpace space, Mat matrix, Modes* modes) {
  PetscBool has_constant = PETSC_FALSE;
  PetscInt vector_count = 0;
  const Vec* vectors = nullptr;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(MatNullSpaceGetVecs(space, &has_constant, &vector_count, &vectors));
  PetscCall(MatGetLocalSize(matrix, &row_count, nullptr));
  modes->count = (int)vector_count + (has_constant ? 1 : 0);
  PetscCall(PetscMalloc1((size_t)row_count * modes->count, &modes->values));
  for (int mode = 0; mode < modes->count; ++mode) {
    const PetscScalar* values = nullptr;
    if (mode < vector_count) PetscCall(VecGetArrayRead(vectors[mode], &values));
    for (size_t row = 0; row < (size_t)row_count; ++row)
      modes->values[row * modes->count + mode] = values ? PetscRealPart(values[row]) : 1;
    if (mode < vector_count) PetscCall(VecRestoreArrayRead(vectors[mode], &values));
  }
  PetscFunctionReturn(0);
}

/* A MatNullSpace must be orthonormal. Coarsening preserves that, except for the isolated nodes. */
static PetscErrorCode attach_modes(const Modes* modes, Mat matrix) {
  Vec vectors[kMaxBlockSize] = {};
  MatNullSpace space = nullptr;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(matrix, &row_count, nullptr));
  for (int mode = 0; mode < modes->count; ++mode) {
    PetscScalar* values = nullptr;
    PetscCall(MatCreateVecs(matrix, &vectors[mode], nullptr));
    PetscCall(VecGetArray(vectors[mode], &values));
    for (size_t row = 0; row < (size_t)row_count; ++row)
      values[row] = modes->values[row * modes->count + mode];
    PetscCall(VecRestoreArray(vectors[mode], &values));
    for (int previous = 0; previous < mode; ++previous) {
      PetscScalar product = 0;
      PetscCall(VecDot(vectors[mode], vectors[previous], &product));
      PetscCall(VecAXPY(vectors[mode], -product, vectors[previous]));
    }
    PetscCall(VecNormalize(vectors[mode], nullptr));
  }
  PetscCall(MatNullSpaceCreate(PetscObjectComm((PetscObject)matrix), PETSC_FALSE, modes->count,
                               vectors, &space));
  PetscCall(MatSetNearNullSpace(matrix, space));
  PetscCall(MatNullSpaceDestroy(&space));
  for (int mode = 0; mode < modes->count; ++mode) PetscCall(VecDestroy(&vectors[mode]));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_coarse_solver(PC pc, Mat matrix, const Modes* modes, PC* solver) {
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetSize(matrix, &row_count, nullptr));
  PetscCall(PCCreate(PetscObjectComm((PetscObject)pc), solver));
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)*solver, (PetscObject)pc, 1));
  PetscCall(PCSetOptionsPrefix(*solver, ((PetscObject)pc)->prefix));
  PetscCall(PCAppendOptionsPrefix(*solver, "aggregation_coarse_"));
  PetscCall(PCSetOperators(*solver, matrix, matrix));
  PetscCall(PCSetType(*solver, row_count > kMaxFactorRowCount ? PCGAMG : PCREDUNDANT));
  if (row_count > kMaxFactorRowCount) PetscCall(attach_modes(modes, matrix));
  /* The matrix of an unsupported body is singular. */
  PetscCall(PCFactorSetShiftType(*solver, MAT_SHIFT_INBLOCKS));
  PetscCall(PCSetUp(*solver));
  PetscFunctionReturn(0);
}

static PetscErrorCode release_levels(Hierarchy* hierarchy) {
  PetscFunctionBeginUser;
  for (Level* level = hierarchy->levels; level < hierarchy->levels + kMaxLevelCount; ++level) {
    PetscCall(MatDestroy(&level->matrix));
    PetscCall(destroy_prolongator(&level->prolongator));
    PetscCall(VecDestroy(&level->residual));
    PetscCall(VecDestroy(&level->coarse_input));
    PetscCall(VecDestroy(&level->coarse_output));
  }
  PetscCall(PetscFree(hierarchy->coarse_modes.values));
  PetscCall(PCDestroy(&hierarchy->coarse_solver));
  PetscFunctionReturn(0);
}

/* Keeps the prolongators. */
static PetscErrorCode update_operators(PC pc, Hierarchy* hierarchy) {
  Level* level = hierarchy->levels;
  PetscFunctionBeginUser;
  for (; level->prolongator.matrix; ++level) {
    PetscCall(MatDestroy(&level[1].matrix));
    PetscCall(project_matrix(level->matrix, &level->prolongator, &level[1].matrix));
  }
  PetscCall(PCDestroy(&hierarchy->coarse_solver));
  PetscCall(
      create_coarse_solver(pc, level->matrix, &hierarchy->coarse_modes, &hierarchy->coarse_solver));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_hierarchy(PC pc) {
  Hierarchy* hierarchy = nullptr;
  PetscMPIInt rank_count = 0;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&hierarchy));
  if (hierarchy->keeps_interpolation && hierarchy->coarse_solver &&
      pc->flag == SAME_NONZERO_PATTERN && pc->pmat == hierarchy->levels[0].matrix)
    PetscFunctionReturn(update_operators(pc, hierarchy));
  PetscCall(release_levels(hierarchy));
  Modes* modes = &hierarchy->coarse_modes;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)pc), &rank_count));
  PetscCall(copy_modes(hierarchy->near_null_space, pc->pmat, modes));
  Level* level = hierarchy->levels;
  /* SOR stores data in its matrix, but changes no entry. */
  PetscCall(PetscObjectReference((PetscObject)pc->pmat));
  level->matrix = pc->pmat;
  double threshold = hierarchy->threshold;
  do {
    PetscCall(
        coarsen_matrix(level->matrix, threshold, modes, &level->prolongator, &level[1].matrix));
    PetscCall(MatCreateVecs(level->prolongator.matrix, &level->coarse_input, &level->residual));
    PetscCall(VecDuplicate(level->coarse_input, &level->coarse_output));
    PetscCall(VecGetSize(level->coarse_input, &row_count));
    /* Coarse matrices have more, and therefore weaker, couplings. */
    threshold /= 2;
    ++level;
  } while (row_count > kTargetRowCount &&
           row_count / modes->count / rank_count >= kMinNodesPerRank &&
           level + 1 < hierarchy->levels + kMaxLevelCount);
  if (row_count > 0)
    PetscCall(create_coarse_solver(pc, level->matrix, modes, &hierarchy->coarse_solver));
  PetscFunctionReturn(0);
}

static PetscErrorCode run_cycle(const Hierarchy* hierarchy, const Level* level, Vec input,
                                Vec output) {
  PetscFunctionBeginUser;
  if (!level->prolongator.matrix)
    PetscFunctionReturn(hierarchy->coarse_solver ? PCApply(hierarchy->coarse_solver, input, output)
                                                 : 0);
  PetscCall(MatSOR(level->matrix, input, 1,
                   (MatSORType)(SOR_LOCAL_FORWARD_SWEEP | SOR_ZERO_INITIAL_GUESS), 0, 1, 1,
                   output));
  PetscCall(MatResidual(level->matrix, input, output, level->residual));
  PetscCall(MatMultTranspose(level->prolongator.matrix, level->residual, level->coarse_input));
  PetscCall(run_cycle(hierarchy, level + 1, level->coarse_input, level->coarse_output));
  PetscCall(MatMultAdd(level->prolongator.matrix, level->coarse_output, output, output));
  PetscCall(MatSOR(level->matrix, input, 1, SOR_LOCAL_BACKWARD_SWEEP, 0, 1, 1, output));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_hierarchy(PC pc, Vec input, Vec output) {
  Hierarchy* hierarchy = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&hierarchy));
  PetscCall(run_cycle(hierarchy, hierarchy->levels, input, output));
  PetscFunctionReturn(0);
}

static PetscErrorCode view_hierarchy(PC pc, PetscViewer viewer) {
  Hierarchy* hierarchy = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&hierarchy));
  for (int index = 0; index < kMaxLevelCount && hierarchy->levels[index].matrix; ++index) {
    PetscInt row_count = 0;
    MatInfo info;
    PetscCall(MatGetSize(hierarchy->levels[index].matrix, &row_count, nullptr));
    PetscCall(MatGetInfo(hierarchy->levels[index].matrix, MAT_GLOBAL_SUM, &info));
    PetscCall(PetscViewerASCIIPrintf(viewer, "level %d: %" PetscInt_FMT " rows, %.0f nonzeros\n",
                                     index, row_count, info.nz_used));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode destroy_hierarchy(PC pc) {
  Hierarchy* hierarchy = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&hierarchy));
  PetscCall(release_levels(hierarchy));
  PetscCall(MatNullSpaceDestroy(&hierarchy->near_null_space));
  PetscCall(PetscFree(hierarchy));
  PetscFunctionReturn(0);
}

PetscErrorCode build_aggregation(const BuildContext* context,
                                 const solver_advisor_config* /*config*/, PC pc) {
  Hierarchy* hierarchy = nullptr;
  PetscInt mode_count = 0;
  PetscInt block_size = 0;
  PetscFunctionBeginUser;
  PetscCall(PetscNew(&hierarchy));
  PetscCall(PCShellSetContext(pc, hierarchy));
  PetscCall(PCShellSetDestroy(pc, destroy_hierarchy));
  PetscCall(PCShellSetName(pc, "smoothed aggregation multigrid"));
  PetscCall(PCShellSetSetUp(pc, set_up_hierarchy));
  PetscCall(PCShellSetApply(pc, apply_hierarchy));
  PetscCall(PCShellSetView(pc, view_hierarchy));
  hierarchy->keeps_interpolation = context->keeps_interpolation;
  /* At 0.02, aggregates cross jumps in stiffness; at 0.1, they become small on tetrahedra. */
  hierarchy->threshold = 0.06;
  PetscCall(PetscOptionsGetReal(nullptr, ((PetscObject)pc)->prefix, "-pc_aggregation_threshold",
                                &hierarchy->threshold, nullptr));
  PetscCall(find_near_null_space(context->ksp, context->matrix, &hierarchy->near_null_space));
  PetscCall(get_null_space_dimension(hierarchy->near_null_space, &mode_count));
  PetscCall(MatGetBlockSize(context->matrix, &block_size));
  PetscCheck(mode_count > 0 && mode_count <= kMaxBlockSize && block_size <= kMaxBlockSize,
             PetscObjectComm((PetscObject)pc), PETSC_ERR_ARG_WRONG,
             "advisor_aggregation needs 1 to %d near-null vectors and unknowns per node, but found "
             "%" PetscInt_FMT " and %" PetscInt_FMT,
             kMaxBlockSize, mode_count, block_size);
  PetscFunctionReturn(0);
}

#include "backend/grid_pc.h"

#include <solver_advisor/preconditioner.h>

#include "backend/grid_embedding.h"
#include "matrices.h"
#include "problem_context.h"

typedef struct {
  solver_advisor_preconditioner* preconditioner;
  /* Only the grid members are set. */
  solver_advisor_problem_context problem;
  GridEmbedding embedding;

} GridPc;

static solver_advisor_status set_up_for_view(const solver_advisor_matrix* view, void* context) {
  return solver_advisor_preconditioner_set_up(context, view);
}

static PetscErrorCode set_up_grid_pc(PC pc) {
  GridPc* grid_pc = nullptr;
  Mat matrix = nullptr;
  solver_advisor_status status = SOLVER_ADVISOR_OK;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&grid_pc));
  PetscCall(PCGetOperators(pc, nullptr, &matrix));
  if (grid_pc->embedding.kept_rows) {
    PetscCall(visit_embedded_view(&grid_pc->embedding, matrix, &grid_pc->problem, set_up_for_view,
                                  grid_pc->preconditioner, &status));
  } else {
    PetscCall(visit_matrix_view(matrix, &grid_pc->problem, set_up_for_view, grid_pc->preconditioner,
                                &status));
  }
  PetscCall(check_status(PetscObjectComm((PetscObject)pc), status));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_cycle(const GridPc* grid_pc, Vec input, Vec output) {
  const PetscScalar* residual = nullptr;
  PetscScalar* correction = nullptr;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(input, &row_count));
  PetscCall(VecGetArrayRead(input, &residual));
  PetscCall(VecGetArrayWrite(output, &correction));
  const solver_advisor_status status = solver_advisor_preconditioner_apply(
      grid_pc->preconditioner, row_count, (const double*)residual, (double*)correction);
  PetscCall(VecRestoreArrayWrite(output, &correction));
  PetscCall(VecRestoreArrayRead(input, &residual));
  PetscCall(check_status(PetscObjectComm((PetscObject)input), status));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply_grid_pc(PC pc, Vec input, Vec output) {
  GridPc* grid_pc = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&grid_pc));
  const GridEmbedding* embedding = &grid_pc->embedding;
  if (!embedding->kept_rows) PetscFunctionReturn(apply_cycle(grid_pc, input, output));
  PetscCall(VecISCopy(embedding->residual, embedding->kept_rows, SCATTER_FORWARD, input));
  PetscCall(apply_cycle(grid_pc, embedding->residual, embedding->correction));
  PetscCall(VecISCopy(embedding->correction, embedding->kept_rows, SCATTER_REVERSE, output));
  PetscFunctionReturn(0);
}

static PetscErrorCode destroy_grid_pc(PC pc) {
  GridPc* grid_pc = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, (void*)&grid_pc));
  solver_advisor_preconditioner_destroy(grid_pc->preconditioner);
  PetscCall(destroy_grid_embedding(&grid_pc->embedding));

  PetscCall(PetscFree(grid_pc));
  PetscFunctionReturn(0);
}

PetscErrorCode build_grid_multigrid(const BuildContext* context,
                                    const solver_advisor_config* config, PC pc) {
  solver_advisor_problem_context problem;
  GridPc* grid_pc = nullptr;
  IS kept_rows = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscNew(&grid_pc));
  PetscCall(PCShellSetContext(pc, grid_pc));
  PetscCall(PCShellSetDestroy(pc, destroy_grid_pc));
  PetscCall(PCShellSetName(pc, "geometric multigrid"));
  PetscCall(PCShellSetSetUp(pc, set_up_grid_pc));
  PetscCall(PCShellSetApply(pc, apply_grid_pc));
  PetscCall(get_ksp_problem_context(context->ksp, &problem));
  PetscCall(read_reduced_grid(context->ksp, &problem, &kept_rows));
  if (kept_rows) PetscCall(create_grid_embedding(context->dm, kept_rows, &grid_pc->embedding));
  grid_pc->problem.size = sizeof problem;
  for (int axis = 0; axis < 3; ++axis) {
    grid_pc->problem.grid_shape[axis] = problem.grid_shape[axis];
    grid_pc->problem.is_periodic[axis] = problem.is_periodic[axis];
    grid_pc->problem.local_grid_start[axis] = problem.local_grid_start[axis];
    grid_pc->problem.local_grid_shape[axis] = problem.local_grid_shape[axis];
  }
  PetscCall(check_status(PetscObjectComm((PetscObject)pc),
                         solver_advisor_preconditioner_create(config, &grid_pc->preconditioner)));
  PetscFunctionReturn(0);
}

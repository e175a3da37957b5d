#include "stored_context.h"

PetscErrorCode read_stored_context(Mat matrix, solver_advisor_problem_context* context) {
  PetscContainer container = nullptr;
  solver_advisor_problem_context* stored = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectQuery((PetscObject)matrix, STORED_CONTEXT_KEY, (PetscObject*)&container));
  if (!container) PetscFunctionReturn(0);
  PetscCall(PetscContainerGetPointer(container, (void**)&stored));
  for (int axis = 0; axis < 3; ++axis) {
    context->grid_shape[axis] = stored->grid_shape[axis];
    context->is_periodic[axis] = stored->is_periodic[axis];
  }
  context->coordinate_dimension = stored->coordinate_dimension;
  context->element_degree = stored->element_degree;
  context->constraint_row_count = stored->constraint_row_count;
  context->primal_mass_ratio = stored->primal_mass_ratio;
  PetscFunctionReturn(0);
}

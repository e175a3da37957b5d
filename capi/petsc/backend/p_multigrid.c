#include "backend/p_multigrid.h"

#include "elements.h"

PetscErrorCode build_p_multigrid(const BuildContext* context,
                                 const solver_advisor_config* /*config*/, PC pc) {
  PetscInt degree = 0;
  Mat interpolation = nullptr;
  PetscFunctionBeginUser;
  PetscCall(get_element_degree(context->dm, context->matrix, &degree));
  PetscCheck(degree > 1, PetscObjectComm((PetscObject)pc), PETSC_ERR_SUP,
             "p-multigrid needs a DMPlex with one field of Lagrange elements of degree 2 or more");
  PetscCall(create_vertex_interpolation(context->dm, context->matrix, &interpolation));
  PetscCall(PCMGSetInterpolation(pc, 1, interpolation));
  PetscCall(MatDestroy(&interpolation));
  PetscFunctionReturn(0);
}

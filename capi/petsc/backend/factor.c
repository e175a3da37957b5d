#include "backend/factor.h"

#include <petsc/private/pcimpl.h>

#include "matrices.h"
#include "runtime.h"

typedef PetscErrorCode (*SetupFunction)(PC);

/* Each wrapper stores the function that it wraps on the PC, under one of these keys. */
static const char raising_setup_key[] = "SolverAdvisorRaisingSetUp_C";
static const char cholesky_setup_key[] = "SolverAdvisorCholeskySetUp_C";

static PetscErrorCode wrap_setup(PC pc, const char* key, SetupFunction wrapper) {
  PetscFunctionBeginUser;
  if (!pc->ops->setup) PetscFunctionReturn(0);
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, key, pc->ops->setup));
  pc->ops->setup = wrapper;
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_without_raising(PC pc) {
  SetupFunction set_up = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectQueryFunction((PetscObject)pc, raising_setup_key, &set_up));
  pc->failedreason = PC_NOERROR;
  if (set_up(pc)) pc->failedreason = PC_SUBPC_ERROR;
  PetscFunctionReturn(0);
}

PetscErrorCode catch_setup_errors(PC pc) {
  return wrap_setup(pc, raising_setup_key, set_up_without_raising);
}

typedef struct {
  PetscInt* offsets;
  PetscInt* indices;
  PetscScalar* values;
  Mat matrix;
} UpperTriangle;

static PetscErrorCode copy_upper_triangle(Mat aij, UpperTriangle* upper) {
  CsrView rows = {};
  PetscInt entry_count = 0;
  PetscFunctionBeginUser;
  PetscCall(get_csr_view(aij, &rows));
  const PetscInt row_count = rows.row_count;
  for (PetscInt row = 0; row < row_count; ++row) {
    for (PetscInt entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry)
      entry_count += rows.indices[entry] >= row;
  }
  PetscCall(PetscMalloc3(row_count + 1, &upper->offsets, entry_count, &upper->indices, entry_count,
                         &upper->values));
  upper->offsets[0] = entry_count = 0;
  for (PetscInt row = 0; row < row_count; ++row) {
    for (PetscInt entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      if (rows.indices[entry] < row) continue;
      upper->indices[entry_count] = rows.indices[entry];
      upper->values[entry_count++] = rows.values[entry];
    }
    upper->offsets[row + 1] = entry_count;
  }
  PetscCall(restore_csr_view(aij, &rows));
  PetscCall(MatCreateSeqSBAIJWithArrays(PetscObjectComm((PetscObject)aij), 1, row_count, row_count,
                                        upper->offsets, upper->indices, upper->values,
                                        &upper->matrix));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_cholmod(PC pc) {
  SetupFunction set_up = nullptr;
  UpperTriangle upper = {};
  Mat aij = pc->pmat;
  PetscErrorCode error = 0;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectQueryFunction((PetscObject)pc, cholesky_setup_key, &set_up));
  /* PCSetFromOptions() has created a factor that expects an AIJ matrix. */
  if (!pc->setupcalled) PetscTryTypeMethod(pc, reset);
  if (copy_upper_triangle(aij, &upper)) {
    pc->failedreason = PC_FACTOR_OUTMEMORY;
  } else {
    const OpenmpSettings settings = disable_openmp();
    pc->pmat = upper.matrix;
    error = set_up(pc);
    pc->pmat = aij;
    restore_openmp(settings);
  }
  PetscCall(MatDestroy(&upper.matrix));
  PetscCall(PetscFree3(upper.offsets, upper.indices, upper.values));
  PetscFunctionReturn(error);
}

PetscErrorCode wrap_cholmod_setup(PC pc) {
  return wrap_setup(pc, cholesky_setup_key, set_up_cholmod);
}

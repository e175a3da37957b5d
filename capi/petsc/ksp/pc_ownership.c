#include "ksp/pc_ownership.h"

#include <petsc/private/pcimpl.h>
#include <solver_advisor/petsc.h>
#include <string.h>

#include "backend/summary.h"
#include "blocks/attachments.h"
#include "ksp/pc_forwarding.h"
#include "matrices.h"

static PetscErrorCode has_type(void* object, const char* type, PetscBool* result) {
  return PetscObjectTypeCompare(object, type, result);
}

static PetscErrorCode is_set_in_options(PC pc, PetscBool* is_set) {
  static const char* const names[] = {
      "-pc_type",     "-pc_factor_levels", "-pc_bjacobi_blocks",   "-pc_bjacobi_local_blocks",
      "-sub_pc_type", "-sub_ksp_type",     "-sub_pc_factor_levels"};
  PetscObject object = (PetscObject)pc;
  PetscFunctionBeginUser;
  *is_set = PETSC_FALSE;
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(names) && !*is_set; ++index)
    PetscCall(PetscOptionsHasName(object->options, object->prefix, names[index], is_set));
  PetscFunctionReturn(0);
}

/* Clears `is_default` if the application's code has changed a setting. A change through `option`
 * does not count, because the candidates read that option too. */
static PetscErrorCode check_setting(PC pc, bool is_changed, const char* option,
                                    PetscBool* is_default) {
  PetscObject object = (PetscObject)pc;
  PetscBool is_set = PETSC_FALSE;
  PetscFunctionBeginUser;
  if (!is_changed) PetscFunctionReturn(0);
  PetscCall(PetscOptionsHasName(object->options, object->prefix, option, &is_set));
  if (!is_set) *is_default = PETSC_FALSE;
  PetscFunctionReturn(0);
}

/* Tests whether an ILU or ICC still has the settings that PETSc creates it with. */
static PetscErrorCode has_default_factor(PC pc, PetscBool* is_default) {
  PC default_pc = nullptr;
  struct {
    PetscInt level_count;
    MatFactorShiftType shift;
    PetscReal shift_amount;
    PetscReal zero_pivot;
    MatSolverType package;
  } settings[2];
  PetscFunctionBeginUser;
  PetscCall(PCCreate(PETSC_COMM_SELF, &default_pc));
  PetscCall(PCSetType(default_pc, ((PetscObject)pc)->type_name));
  for (int index = 0; index < 2; ++index) {
    PC source = index == 0 ? pc : default_pc;
    PetscCall(PCFactorGetLevels(source, &settings[index].level_count));
    PetscCall(PCFactorGetShiftType(source, &settings[index].shift));
    PetscCall(PCFactorGetShiftAmount(source, &settings[index].shift_amount));
    PetscCall(PCFactorGetZeroPivot(source, &settings[index].zero_pivot));
    PetscCall(PCFactorGetMatSolverType(source, &settings[index].package));
  }
  PetscCall(PCDestroy(&default_pc));
  const char* package = settings[0].package;
  *is_default = settings[0].level_count == settings[1].level_count ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(check_setting(pc, settings[0].shift != settings[1].shift, "-pc_factor_shift_type",
                          is_default));
  PetscCall(check_setting(pc, settings[0].shift_amount != settings[1].shift_amount,
                          "-pc_factor_shift_amount", is_default));
  PetscCall(check_setting(pc, settings[0].zero_pivot != settings[1].zero_pivot,
                          "-pc_factor_zeropivot", is_default));
  PetscCall(check_setting(pc, package && strcmp(package, MATSOLVERPETSC) != 0,
                          "-pc_factor_mat_solver_type", is_default));
  PetscFunctionReturn(0);
}

static PetscErrorCode has_default_blocks(PC pc, PetscBool* result) {
  PetscInt block_count = 0;
  KSP* block_solvers = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCBJacobiGetLocalBlocks(pc, &block_count, nullptr));
  int is_default = block_count <= 1;
  if (!pc->setupcalled) {
    PetscCall(PCBJacobiGetTotalBlocks(pc, &block_count, nullptr));
    is_default &= block_count <= 0;
  } else if (is_default) {
    PetscBool is_preonly = PETSC_FALSE;
    PetscBool is_incomplete_factorisation = PETSC_FALSE;
    PetscCall(PCBJacobiGetSubKSP(pc, nullptr, nullptr, &block_solvers));
    PetscCall(has_type(block_solvers[0], KSPPREONLY, &is_preonly));
    PetscCall(PetscObjectTypeCompareAny((PetscObject)block_solvers[0]->pc,
                                        &is_incomplete_factorisation, PCILU, PCICC, ""));
    if (is_incomplete_factorisation)
      PetscCall(has_default_factor(block_solvers[0]->pc, &is_incomplete_factorisation));
    is_default = is_preonly && is_incomplete_factorisation;
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &is_default, 1, MPI_INT, MPI_MIN,
                             PetscObjectComm((PetscObject)pc)));
  *result = is_default ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(0);
}

/* The default depends on whether the matrix was known when the options were read. */
static PetscErrorCode has_default_type(PC pc, Mat matrix, PetscBool* result) {
  PetscMPIInt rank_count = 0;
  Mat single_rank_block = nullptr;
  PetscBool matches = PETSC_FALSE;
  PetscBool is_symmetry_known = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)pc), &rank_count));
  PetscCall(get_single_rank_block(matrix, &single_rank_block));
  *result = ((PetscObject)pc)->type_name ? PETSC_FALSE : PETSC_TRUE;
  PetscCall(has_type(pc, PCBJACOBI, &matches));
  if (matches && (rank_count > 1 || single_rank_block)) PetscCall(has_default_blocks(pc, result));
  PetscCall(has_type(pc, PCILU, &matches));
  if (matches && rank_count == 1) PetscCall(has_default_factor(pc, result));
  PetscCall(has_type(pc, PCICC, &matches));
  if (matches && rank_count == 1)
    PetscCall(MatIsSymmetricKnown(matrix, &is_symmetry_known, &matches));
  if (matches && is_symmetry_known) PetscCall(has_default_factor(pc, result));
  PetscCall(has_type(pc, PCNONE, &matches));
  if (matches) PetscCall(has_type(matrix, MATNEST, result));
  PetscFunctionReturn(0);
}

PetscErrorCode is_default_pc(PC pc, PetscBool* result) {
  Mat matrix = nullptr;
  PetscBool is_set = PETSC_FALSE;
  PetscFunctionBeginUser;
  *result = PETSC_FALSE;
  PetscCall(PCGetOperators(pc, nullptr, &matrix));
  PetscCall(is_set_in_options(pc, &is_set));
  if (!is_set) PetscCall(has_default_type(pc, matrix, result));
  PetscFunctionReturn(0);
}

/* Tests whether PETSc's default PC supports a matrix that gets no advice, such as a dense one. */
static PetscErrorCode can_build_default(PC pc, Mat matrix, PetscBool* result) {
  PetscBool matches = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)matrix, &matches, MATSHELL, MATMFFD, MATNEST,
                                      MATSCHURCOMPLEMENT, ""));
  *result = matches ? PETSC_FALSE : PETSC_TRUE;
  if (!*result) PetscFunctionReturn(0);
  PetscCall(has_type(pc, PCILU, &matches));
  if (matches) PetscCall(MatGetFactorAvailable(matrix, MATSOLVERPETSC, MAT_FACTOR_ILU, result));
  PetscCall(has_type(pc, PCBJACOBI, &matches));
  if (matches) PetscCall(MatHasOperation(matrix, MATOP_GET_DIAGONAL_BLOCK, result));
  if (matches && *result) {
    Mat block = nullptr;
    PetscCall(MatGetDiagonalBlock(matrix, &block));
    PetscCall(MatGetFactorAvailable(block, MATSOLVERPETSC, MAT_FACTOR_ILU, result));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode release_replaced_pc(KSP ksp) {
  AdvisorKsp* advisor = get_advisor(ksp);
  PetscFunctionBeginUser;
  if (!advisor->replaced_pc) PetscFunctionReturn(0);
  PetscCall(stop_forwarding(ksp));
  PetscCall(PCDestroy(&advisor->replaced_pc));
  advisor->backend.replaces_pc = false;
  PetscCall(PetscFree(advisor->original_pc_type));
  PetscFunctionReturn(0);
}

/* Implements PCFactorSetLevels() for an application that assumes that the PC is still ILU. */
static PetscErrorCode restore_pc_with_levels(PC pc, PetscInt level_count) {
  KSP ksp = get_forwarding_target(pc);
  PetscFunctionBeginUser;
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCFactorSetLevels_C", nullptr));
  if (!ksp) PetscFunctionReturn(0);
  PetscCall(restore_pc(ksp));
  PetscCall(reset_solvers(ksp));
  PetscCall(PCFactorSetLevels(pc, level_count));
  PetscFunctionReturn(0);
}

static PetscErrorCode forward_pc(KSP ksp) {
  PetscFunctionBeginUser;
  PetscCall(PCSetType(ksp->pc, PCNONE));
  /* A program that does not know of the advisor may select PCNONE, which must be detectable. */
  if (is_run_summarised())
    PetscCall(PetscObjectChangeTypeName((PetscObject)ksp->pc, "advisor_forwarding"));
  start_forwarding(ksp);
  PetscCall(accept_attachments(ksp));
  PetscCall(PetscObjectComposeFunction((PetscObject)ksp->pc, "PCFactorSetLevels_C",
                                       restore_pc_with_levels));
  PetscFunctionReturn(0);
}

PetscErrorCode replace_default_pc(KSP ksp) {
  AdvisorKsp* advisor = get_advisor(ksp);
  PC pc = ksp->pc;
  Mat matrix = nullptr;
  PetscBool is_default = PETSC_FALSE;
  PetscBool has_entries = PETSC_FALSE;
  PetscBool keeps_default = PETSC_FALSE;
  PetscBool is_advisor = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(pc, nullptr, &matrix));
  PetscCall(has_type(pc, PCADVISOR, &is_advisor));
  /* Each KSPSetFromOptions() restores the type of -pc_type advisor. */
  if (is_advisor && pc == advisor->replaced_pc) PetscFunctionReturn(forward_pc(ksp));
  if (advisor->replaced_pc) {
    /* For a dense matrix, the default is a complete factorisation, and there is no advice. */
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)matrix, &keeps_default, MATSEQDENSE,
                                            MATMPIDENSE, ""));
    if (pc == advisor->replaced_pc && pc->data == ksp && !keeps_default) PetscFunctionReturn(0);
    PetscCall(restore_pc(ksp));
    PetscFunctionReturn(reset_solvers(ksp));
  }
  if (is_advisor) PetscCall(reset_solvers(ksp));
  if (advisor->backend.adaptive_solver) PetscFunctionReturn(0);
  PetscCall(is_default_pc(pc, &is_default));
  PetscCall(is_sparse(matrix, &has_entries));
  if (is_default && !has_entries) PetscCall(can_build_default(pc, matrix, &keeps_default));
  if (!is_advisor && (!is_default || keeps_default)) PetscFunctionReturn(0);
  const char* type = ((PetscObject)pc)->type_name;
  PetscCall(PetscStrallocpy(type ? type : "", &advisor->original_pc_type));
  PetscCall(PetscObjectReference((PetscObject)pc));
  advisor->replaced_pc = pc;
  advisor->backend.replaces_pc = true;
  advisor->backend.ignores_pc_options = is_advisor;
  PetscCall(forward_pc(ksp));
  PetscFunctionReturn(0);
}

PetscErrorCode defer_pc_replacement(KSP ksp, PetscBool* is_deferred) {
  Mat matrix = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCGetOperators(ksp->pc, nullptr, &matrix));
  PetscCall(has_type(ksp->pc, PCBJACOBI, is_deferred));
  if (ksp->vec_rhs) *is_deferred = PETSC_FALSE;
  if (*is_deferred) PetscCall(can_build_default(ksp->pc, matrix, is_deferred));
  if (!*is_deferred) PetscFunctionReturn(0);
  /* This only creates the blocks' solvers, which set themselves up at their first application. */
  PetscCall(PCSetUp(ksp->pc));
  ksp->pc->ops->setuponblocks = nullptr;
  PetscFunctionReturn(0);
}

PetscErrorCode restore_pc(KSP ksp) {
  AdvisorKsp* advisor = get_advisor(ksp);
  PC pc = advisor->replaced_pc;
  PetscMPIInt rank_count = 0;
  PetscBool is_set = PETSC_FALSE;
  PetscFunctionBeginUser;
  if (!pc) PetscFunctionReturn(0);
  /* If only the KSP and `replaced_pc` refer to the PC, it is destroyed with the KSP. */
  const bool is_being_destroyed =
      ((PetscObject)ksp)->refct == 0 && pc == ksp->pc && ((PetscObject)pc)->refct == 2;
  if (pc->data == ksp) {
    PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)ksp), &rank_count));
    const char* default_type = rank_count == 1 ? PCILU : PCBJACOBI;
    if (is_being_destroyed) pc->data = nullptr;
    if (!is_being_destroyed && !advisor->backend.ignores_pc_options)
      PetscCall(is_set_in_options(pc, &is_set));
    if (!is_being_destroyed && !is_set)
      PetscCall(
          PCSetType(pc, *advisor->original_pc_type ? advisor->original_pc_type : default_type));
  }
  PetscCall(release_replaced_pc(ksp));
  PetscFunctionReturn(0);
}

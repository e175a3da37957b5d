/* Registers KSPADVISOR and PCADVISOR, directly or through -dll_append. */
#include <solver_advisor/petsc.h>

#include "ksp/interception.h"
#include "ksp/type.h"
#include "pc/type.h"

static PetscErrorCode report_build_mismatch(const char* expected_build) {
  /* SETERRQ() needs a communicator, and the application's MPI library may differ too. */
  fprintf(stderr,
          "solver-advisor: this plug-in was built for %s, and the program's PETSc is not. Build it "
          "against that PETSc, with PETSC_DIR and PETSC_ARCH.\n",
          expected_build);
  return PETSC_ERR_LIB;
}

/* Calls only functions whose ABI is the same in every PETSc build. */
static PetscErrorCode require_matching_petsc(void) {
  size_t index_bytes = 0;
  PetscDataType scalar_type = PETSC_DATATYPE_UNKNOWN;
  /* An int is at least as wide as PetscBool in every version. */
  int is_found = 0;
  PetscInt major = 0;
  PetscInt minor = 0;
  if (PetscDataTypeGetSize(PETSC_INT, &index_bytes) || index_bytes != sizeof(PetscInt))
    return report_build_mismatch(PetscDefined(USE_64BIT_INDICES) ? "64-bit indices"
                                                                 : "32-bit indices");
  if (PetscGetVersionNumber(&major, &minor, nullptr, nullptr) || major != PETSC_VERSION_MAJOR ||
      minor != PETSC_VERSION_MINOR)
    return report_build_mismatch(
        "PETSc " PetscStringize(PETSC_VERSION_MAJOR) "." PetscStringize(PETSC_VERSION_MINOR));
  if (PetscDataTypeFromString("scalar", &scalar_type, (PetscBool*)&is_found) ||
      scalar_type != PETSC_SCALAR)
    return report_build_mismatch(PetscDefined(USE_COMPLEX) ? "complex scalars"
                                                           : "real scalars of double precision");
  /* If the program has loaded its PETSc privately, as Python does, the calls above have reached a
   * second one, which is not initialised. */
  if (PETSC_COMM_WORLD == MPI_COMM_NULL)
    return report_build_mismatch("the installation in " PETSC_LIB_DIR);
  return 0;
}

PetscErrorCode solver_advisor_petsc_register(void) {
  const PetscErrorCode mismatch = require_matching_petsc();
  if (mismatch) return mismatch;
  PetscBool advises_all = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(KSPRegister(KSPADVISOR, create_advisor));
  PetscCall(PCRegister(PCADVISOR, create_advisor_pc));
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-advisor_all", &advises_all, nullptr));
  if (advises_all) PetscCall(intercept_solvers());
  PetscFunctionReturn(0);
}

/* -dll_append derives this symbol name from libsolver_advisor_petsc.so. */
/* NOLINTNEXTLINE(misc-use-internal-linkage) */
SOLVER_ADVISOR_API PetscErrorCode PetscDLLibraryRegister_solver_advisor_petsc(void) {
  return solver_advisor_petsc_register();
}

/**
 * The PETSc adapter and plug-in.
 *
 * Unless stated otherwise, the functions are collective and take assembled MATAIJ matrices of real
 * doubles. They consider only the packages of this PETSc build, and report errors through PETSc's
 * error handler.
 */
#ifndef SOLVER_ADVISOR_PETSC_H
#define SOLVER_ADVISOR_PETSC_H

#include <petscksp.h>
#include <solver_advisor/solver_advisor.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The KSP type that selects a solver, monitors it, falls back to another and verifies the result.
 * docs/petsc.md describes it.
 */
#define KSPADVISOR "advisor"

/**
 * The PC type that replaces PCLU or PCCHOLESKY by a verified solve with the fastest method.
 *
 * @since 0.9
 */
#define PCADVISOR "advisor"

/**
 * Registers KSPADVISOR and PCADVISOR, as -dll_append does. Call it after PetscInitialize(). Not
 * collective.
 *
 * @return 0 on success; PETSC_ERR_LIB if the library was built against a PETSc of another version,
 *         index width or scalar type.
 * @since 0.4
 */
SOLVER_ADVISOR_API PetscErrorCode solver_advisor_petsc_register(void);

/**
 * Saves sample systems from the later solves of a KSP, for `solver-advisor collect`.
 *
 * It keeps up to 32 systems from the whole run, and prefers failed solves. KSPs with the same
 * `directory` share that count and `max_bytes`. It never overwrites a file and never fails a solve;
 * if it cannot save a system, it prints one warning to standard error.
 *
 * @param[in,out] ksp       The solver, of any type.
 * @param[in]     directory The output directory.
 * @param[in]     max_bytes The maximum total size of this run's files; 0 selects 1e9.
 * @return 0 on success; PETSC_ERR_ARG_NULL if `ksp` or `directory` is NULL; otherwise a PETSc error
 *         code.
 * @since 0.5
 */
SOLVER_ADVISOR_API PetscErrorCode solver_advisor_petsc_capture(KSP ksp, const char* directory,
                                                               double max_bytes);

/**
 * Ranks the candidates for a matrix, best first.
 *
 * @param[in]  matrix  A square matrix. It is neither modified nor retained.
 * @param[in]  prefix  The prefix of the -advisor_* options to read and of the recommended options,
 *                     or NULL.
 * @param[in]  model   The model, or NULL for that of -advisor_model, or else for the default model
 *                     of solver_advisor.h.
 * @param[out] ranking The ranking, or NULL on failure. Release it with
 *                     solver_advisor_ranking_destroy().
 * @return 0 on success; PETSC_ERR_SUP if `matrix` is not AIJ; otherwise a PETSc error code.
 */
SOLVER_ADVISOR_API PetscErrorCode solver_advisor_petsc_recommend(Mat matrix, const char* prefix,
                                                                 const solver_advisor_model* model,
                                                                 solver_advisor_ranking** ranking);

/**
 * Applies the best recommendation for a matrix to a KSP, and sets the KSP up. Make this the last
 * call before KSPSolve().
 *
 * The user's options take precedence. An option that selects a method, package, side or norm
 * restricts the choice to matching recommendations; if none matches, only the user's options are
 * applied. The options database is unchanged afterwards.
 *
 * @param[in,out] ksp    The solver. It must not have a separate preconditioning matrix.
 * @param[in]     matrix A square matrix, which becomes the operator of `ksp`.
 * @param[in]     model  As in solver_advisor_petsc_recommend().
 * @return 0 on success; PETSC_ERR_SUP if `matrix` is not AIJ or `ksp` has a separate
 *         preconditioning matrix; otherwise a PETSc error code.
 */
SOLVER_ADVISOR_API PetscErrorCode solver_advisor_petsc_configure(KSP ksp, Mat matrix,
                                                                 const solver_advisor_model* model);

/**
 * Detects matrix properties that are known to make solvers fail or converge slowly.
 *
 * @param[in]  matrix    A matrix on one rank. It is neither modified nor retained.
 * @param[out] diagnoses The diagnoses, whose row indices start at 0, or NULL on failure. Release
 *                       them with solver_advisor_diagnoses_destroy().
 * @return 0 on success; PETSC_ERR_SUP if `matrix` is not AIJ; otherwise a PETSc error code.
 * @since 0.2
 */
SOLVER_ADVISOR_API PetscErrorCode
solver_advisor_petsc_diagnose(Mat matrix, solver_advisor_diagnoses** diagnoses);

/**
 * Predicts the time of MatMult() from a sample of the sparsity pattern.
 *
 * @param[in]  matrix  A MATSEQAIJ, which may be rectangular.
 * @param[in]  profile A calibration profile, or NULL for this machine with one busy core. A subtype
 *                     such as seqaijmkl, or a PETSc build with 64-bit indices, needs a profile.
 * @param[out] time    The prediction, or NULL on failure. Release it with
 *                     solver_advisor_spmv_time_destroy().
 * @return 0 on success; PETSC_ERR_SUP if `matrix` is not a MATSEQAIJ or needs a profile; otherwise
 *         a PETSc error code.
 * @since 0.2
 */
SOLVER_ADVISOR_API PetscErrorCode solver_advisor_petsc_spmv_predict(
    Mat matrix, const solver_advisor_profile* profile, solver_advisor_spmv_time** time);

#ifdef __cplusplus
}
#endif

#endif

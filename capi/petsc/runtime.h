/* Process-wide state of the libraries under PETSc's solver packages. */
#ifndef SOLVER_ADVISOR_PETSC_RUNTIME_H
#define SOLVER_ADVISOR_PETSC_RUNTIME_H

#ifdef __cplusplus
extern "C" {
#endif

/* An upper bound on the size of OpenBLAS's buffer, which is 128 MiB on x86-64. */
#define BLAS_BUFFER_BYTES (129UL << 20)

/* OpenBLAS maps a large buffer at its first use, and retries indefinitely if an address-space limit
 * prevents that. Returns whether the buffer is mapped or can be.
 */
bool can_use_dense_blas(void);
/* Makes OpenBLAS map its buffer now if there is such a limit. Returns whether dense BLAS calls are
 * safe.
 */
bool reserve_blas_buffer(void);

/* The caller's OpenMP settings; both are 0 without an OpenMP runtime. */
typedef struct {
  int thread_count;
  int active_level_count;
} OpenmpSettings;

/* Also serialises regions with a num_threads clause, such as those of CHOLMOD. */
OpenmpSettings disable_openmp(void);
void restore_openmp(OpenmpSettings settings);

/* hypre has one global error flag, which would make the application's next call fail too. */
void clear_hypre_error(void);

#ifdef __cplusplus
}
#endif

#endif

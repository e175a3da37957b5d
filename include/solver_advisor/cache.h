/**
 * The tuning cache, which passes what an adaptive solver has observed to later solvers of the same
 * problem, in one process or through a file. The conventions of solver_advisor.h apply.
 *
 * @since 0.9
 */
#ifndef SOLVER_ADVISOR_CACHE_H
#define SOLVER_ADVISOR_CACHE_H

#include <solver_advisor/guard.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An opaque handle to a tuning cache. It is thread-safe, and holds at most 256 problems. */
typedef struct solver_advisor_cache solver_advisor_cache;

/**
 * Creates an empty cache.
 *
 * @param[in]  solver_library The name and build of the application's solvers, which is copied. A
 *                            file's records apply only to the same text and processor type.
 * @param[out] cache          Release it with solver_advisor_cache_destroy(). It is NULL on failure.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if an argument is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_cache_create(const char* solver_library,
                                                                     solver_advisor_cache** cache);

/**
 * Adds the records of a file. A missing or empty file has none.
 *
 * @param[in,out] cache The cache.
 * @param[in]     path  The file, which is not modified.
 * @return SOLVER_ADVISOR_OK, SOLVER_ADVISOR_INVALID_FILE if it is unreadable, or
 *         SOLVER_ADVISOR_INVALID_MODEL if it is damaged, newer or not a cache.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_cache_load(solver_advisor_cache* cache,
                                                                   const char* path);

/**
 * Merges the new observations into a file, which is created or replaced atomically. Concurrent
 * processes may save to the same file.
 *
 * @param[in] cache The cache.
 * @param[in] path  The file.
 * @return A status of solver_advisor_cache_load(), or SOLVER_ADVISOR_FAILED if the file cannot be
 *         written. After a failure, the file is unchanged.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_cache_save(const solver_advisor_cache* cache, const char* path);

/**
 * Makes an adaptive solver start from the cache's observations, and store its own. On several
 * ranks, only rank 0 needs a cache.
 *
 * @param[in,out] guard The adaptive solver, which keeps a reference to the cache.
 * @param[in]     cache The cache, or NULL for none, which is the default.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if `guard` is NULL.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_guard_set_cache(solver_advisor_guard* guard, solver_advisor_cache* cache);

/**
 * Releases the handle.
 *
 * @param[in] cache The cache, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_cache_destroy(solver_advisor_cache* cache);

#ifdef __cplusplus
}
#endif

#endif

/* RTLD_DEFAULT is a GNU extension. */
#define _GNU_SOURCE /* NOLINT(*-reserved-macro-identifier,*-identifier-naming) */

#include "runtime.h"

#include <dlfcn.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>

static bool is_blas_buffer_mapped = false;

/* Returns NULL if the process has no such function. ISO C has no cast from the result of dlsym().
 */
#define FIND_FUNCTION(Type, name) \
  ((union {                       \
     void* address;               \
     typeof(Type)* function;      \
   }){dlsym(RTLD_DEFAULT, name)}  \
       .function)

static bool is_limited(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static bool needs_reservation(void) {
  return !is_blas_buffer_mapped && (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) &&
         dlsym(RTLD_DEFAULT, "openblas_get_config") != nullptr;
}

bool can_use_dense_blas(void) {
  const size_t bytes = BLAS_BUFFER_BYTES;
  if (!needs_reservation()) return true;
  void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return mapping != MAP_FAILED && munmap(mapping, bytes) == 0;
}

bool reserve_blas_buffer(void) {
  if (!needs_reservation()) return true;
  if (!can_use_dense_blas()) return false;
  /* A freed buffer stays mapped for the next allocation. */
  void* (*allocate)(int) = FIND_FUNCTION(void*(int), "blas_memory_alloc");
  if (allocate) FIND_FUNCTION(void(void*), "blas_memory_free")(allocate(0));
  is_blas_buffer_mapped = true;
  return true;
}

static void set_openmp_settings(OpenmpSettings settings) {
  FIND_FUNCTION(void(int), "omp_set_num_threads")(settings.thread_count);
  FIND_FUNCTION(void(int), "omp_set_max_active_levels")(settings.active_level_count);
}

OpenmpSettings disable_openmp(void) {
  int (*get_thread_count)(void) = FIND_FUNCTION(int(void), "omp_get_max_threads");
  if (!get_thread_count) return (OpenmpSettings){0};
  const OpenmpSettings settings = {get_thread_count(),
                                   FIND_FUNCTION(int(void), "omp_get_max_active_levels")()};
  /* An OpenMP build of OpenBLAS would deadlock unless the thread count is also 1. */
  set_openmp_settings((OpenmpSettings){.thread_count = 1, .active_level_count = 0});
  return settings;
}

void restore_openmp(OpenmpSettings settings) {
  if (settings.thread_count > 0) set_openmp_settings(settings);
}

void clear_hypre_error(void) {
  int (*clear_errors)(void) = FIND_FUNCTION(int(void), "HYPRE_ClearAllErrors");
  if (clear_errors) clear_errors();
}

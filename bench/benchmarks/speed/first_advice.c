/* Prints the seconds and the bytes that a C program needs from loading the library named by its
 * argument until the first advice. */
#include <dlfcn.h>
#include <solver_advisor/solver_advisor.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LOAD_SYMBOL(function) (__extension__(__typeof__(&(function))) dlsym(library, #function))

static double get_monotonic_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double read_peak_bytes(void) {
  char line[256] = "";
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) && strncmp(line, "VmHWM:", 6) != 0) continue;
  fclose(status);
  return 1024 * strtod(line + 6, nullptr);
}

int main(int argc, char** argv) {
  const int32_t offsets[] = {0, 2, 4};
  const int32_t columns[] = {0, 1, 0, 1};
  const double values[] = {2, -1, -1, 2};
  solver_advisor_matrix* matrix = nullptr;
  solver_advisor_ranking* ranking = nullptr;
  const char* options = nullptr;
  const double bytes_before = read_peak_bytes();
  const double start = get_monotonic_seconds();
  void* library = dlopen(argv[argc - 1], RTLD_NOW);
  if (!library ||
      LOAD_SYMBOL(solver_advisor_matrix_create_i32)(2, 2, 4, offsets, columns, values, 0, 0,
                                                    &matrix) ||
      LOAD_SYMBOL(solver_advisor_recommend)(nullptr, matrix, nullptr, &ranking) ||
      LOAD_SYMBOL(solver_advisor_ranking_options)(ranking, 0, &options))
    return 1;
  const double seconds = get_monotonic_seconds() - start;
  printf("%g %g\n", seconds, read_peak_bytes() - bytes_before);
  return 0;
}

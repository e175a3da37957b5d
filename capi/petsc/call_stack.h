/* Inspects the calling thread's stack, with the unwinder of C++ exceptions. */
#ifndef SOLVER_ADVISOR_PETSC_CALL_STACK_H
#define SOLVER_ADVISOR_PETSC_CALL_STACK_H

#include <stddef.h>

typedef struct {
  void (*function)(void);
  /* The number of calls that may be active. */
  int max_call_count;
} CallLimit;

/* Tests whether any function has more active calls than its limit, which this call decrements. */
bool exceeds_call_limits(CallLimit* limits, size_t limit_count);

#endif

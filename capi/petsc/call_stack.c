#include "call_stack.h"

#include <stdint.h>
#include <unwind.h>

typedef struct {
  CallLimit* limits;
  size_t limit_count;
  bool is_exceeded;
} StackSearch;

static _Unwind_Reason_Code inspect_frame(struct _Unwind_Context* frame, void* argument) {
  StackSearch* search = argument;
  const uintptr_t function_address = _Unwind_GetRegionStart(frame);
  for (size_t index = 0; index < search->limit_count; ++index) {
    CallLimit* limit = &search->limits[index];
    if ((uintptr_t)limit->function == function_address && --limit->max_call_count < 0)
      search->is_exceeded = true;
  }
  return search->is_exceeded ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool exceeds_call_limits(CallLimit* limits, size_t limit_count) {
  StackSearch search = {limits, limit_count, false};
  _Unwind_Backtrace(inspect_frame, &search);
  return search.is_exceeded;
}

#include "boundary.hpp"

#include <cstdio>

#include "error_report.hpp"
#include "platform/parallel_invoke.hpp"

namespace solver_advisor::capi {
namespace {

thread_local ErrorMessage last_error{};

}  // namespace

solver_advisor_status report_current_exception(const char* function_name) noexcept {
  // The precision leaves space for the longest function name.
  constexpr int kMaxMessageLength = sizeof(ErrorMessage) - 64;
  const ErrorReport report = describe_current_exception();
  std::snprintf(last_error.data(), last_error.size(), "%s: %.*s", function_name, kMaxMessageLength,
                report.message.data());
  return report.status;
}

}  // namespace solver_advisor::capi

using namespace solver_advisor;

const char* solver_advisor_version() { return SOLVER_ADVISOR_VERSION; }

const char* solver_advisor_last_error() { return capi::last_error.data(); }

solver_advisor_status solver_advisor_allow_threads(int thread_count) {
  return capi::translate_exceptions(__func__, [&] {
    if (thread_count < 1) {
      base::throw_error(base::ErrorCode::invalid_argument,
                        "`thread_count` must be at least 1, but is {}.", thread_count);
    }
    platform::max_thread_count = thread_count;
  });
}

#pragma once

#include <solver_advisor/solver_advisor.h>

#include <array>
#include <cstdio>
#include <exception>
#include <expected>
#include <new>

#include "base/error.hpp"

namespace solver_advisor::capi {

// The buffer has a fixed size, so that reporting std::bad_alloc needs no allocation.
using ErrorMessage = std::array<char, 1024>;

// An exception as plain data, which can pass between C++ runtimes.
struct ErrorReport {
  solver_advisor_status status;
  ErrorMessage message;
};

inline solver_advisor_status to_status(base::ErrorCode code) {
  switch (code) {
    case base::ErrorCode::invalid_argument:
      return SOLVER_ADVISOR_INVALID_ARGUMENT;
    case base::ErrorCode::invalid_matrix:
      return SOLVER_ADVISOR_INVALID_MATRIX;
    case base::ErrorCode::invalid_file:
      return SOLVER_ADVISOR_INVALID_FILE;
    case base::ErrorCode::invalid_model:
      return SOLVER_ADVISOR_INVALID_MODEL;
    case base::ErrorCode::not_converged:
      return SOLVER_ADVISOR_NOT_CONVERGED;
    case base::ErrorCode::job_failed:
      break;
  }
  return SOLVER_ADVISOR_FAILED;
}

// Converts the exception being handled. It must be called from a catch block.
inline ErrorReport describe_current_exception() noexcept {
  const auto make_report = [](solver_advisor_status status, const char* message) {
    ErrorReport report{status};
    std::snprintf(report.message.data(), report.message.size(), "%s", message);
    return report;
  };
  try {
    throw;
  } catch (const base::Error& error) {
    return make_report(to_status(error.get_code()), error.what());
  } catch (const std::bad_expected_access<ErrorReport>& module_error) {
    return module_error.error();
  } catch (const std::bad_alloc&) {
    return make_report(SOLVER_ADVISOR_OUT_OF_MEMORY, "out of memory.");
  } catch (const std::exception& error) {
    return make_report(SOLVER_ADVISOR_FAILED, error.what());
  } catch (...) {
    return make_report(SOLVER_ADVISOR_FAILED, "unknown exception.");
  }
}

}  // namespace solver_advisor::capi

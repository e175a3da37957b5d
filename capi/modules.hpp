#pragma once

#include <expected>
#include <filesystem>
#include <functional>
#include <type_traits>

#include "error_report.hpp"
#include "spmv/cost_parameters.hpp"
#include "spmv/prediction.hpp"
#include "spmv/sample.hpp"

// The SpMV network, the training and the solver are modules that the core loads on first use, so
// that an application that only requests rankings loads neither oneDNN, xgboost, PETSc nor OpenMP.
//
// The core and its modules come from one build, so they can exchange C++ objects. Exceptions must
// not cross between them, because each contains a private copy of libstdc++, which counts the
// exceptions in flight.
namespace solver_advisor::capi {

// The value or the error of a module call. In the core, value() throws the error as
// std::bad_expected_access, from which describe_current_exception() extracts the ErrorReport.
template <class Value>
using ModuleResult = std::expected<Value, ErrorReport>;

// Runs `body` inside a module, and returns its value or its exception.
template <class Body, class Value = std::invoke_result_t<Body>>
ModuleResult<Value> catch_module_exceptions(const Body& body) noexcept {
  try {
    if constexpr (std::is_void_v<Value>) {
      body();
      return {};
    } else {
      return body();
    }
  } catch (...) {
    return std::unexpected(describe_current_exception());
  }
}

struct LoadedProfile {
  std::function<ModuleResult<spmv::Prediction>(const spmv::Sample&)> predict_spmv;
  spmv::SpmvCostParameters cost_parameters{};
};

extern "C" {

// The entry point of the network module. An empty `path` selects the built-in profile.
[[gnu::visibility("default")]] void solver_advisor_network_open(
    const std::filesystem::path& path, ModuleResult<LoadedProfile>& result) noexcept;

// The entry point of the training module, which implements solver_advisor_train().
[[gnu::visibility("default")]] void solver_advisor_training_run(
    const char* table_path, const char* model_path, ModuleResult<void>& result) noexcept;
}

// These functions return a module's entry point, or throw if it cannot be loaded. module_loader.cpp
// defines them for the shared library, and static_modules.cpp for the static one.
[[nodiscard]] decltype(&solver_advisor_network_open) load_network_module();
[[nodiscard]] decltype(&solver_advisor_training_run) load_training_module();

}  // namespace solver_advisor::capi

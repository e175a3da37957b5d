#include <filesystem>
#include <functional>
#include <utility>

#include "arrays.hpp"
#include "boundary.hpp"
#include "handles.hpp"
#include "modules.hpp"

using namespace solver_advisor;
using namespace solver_advisor::capi;

struct solver_advisor_spmv_time {
  spmv::Prediction prediction;
};

namespace {

LoadedProfile load_profile(const std::filesystem::path& path) {
  ModuleResult<LoadedProfile> result;
  load_network_module()(path, result);
  return std::move(result).value();
}

const LoadedProfile& get_default_profile() {
  // It is never destroyed: during exit, the application may still predict, and oneDNN may already
  // be unloaded.
  static const auto* const profile = new LoadedProfile(load_profile({}));
  return *profile;
}

solver_advisor_spmv_time predict_sample(const solver_advisor_profile* handle,
                                        const spmv::Sample& sample) {
  const LoadedProfile& profile = handle != nullptr ? handle->profile : get_default_profile();
  return {profile.predict_spmv(sample).value()};
}

template <class Index>
solver_advisor_status predict_pattern(const char* function_name,
                                      const solver_advisor_profile* profile,
                                      const sparse::Shape& shape, std::int64_t entry_count,
                                      const Index* offsets, const Index* indices, int index_base,
                                      solver_advisor_spmv_time** time) {
  return create_handle(function_name, time, [&] {
    return predict_sample(
        profile,
        spmv::sample_matrix(make_pattern_view(shape, entry_count, offsets, indices, index_base),
                            shape.column_count));
  });
}

template <class Result, class Getter>
solver_advisor_status get_prediction_member(const char* function_name,
                                            const solver_advisor_spmv_time* time, Result* result,
                                            const char* result_name, const Getter& getter) {
  return translate_exceptions(function_name, [&] {
    *require_non_null(result, result_name) =
        std::invoke(getter, require_non_null(time, "time")->prediction);
  });
}

}  // namespace

solver_advisor_status solver_advisor_profile_load(const char* path,
                                                  solver_advisor_profile** profile) {
  return create_handle(__func__, profile, [&] {
    if (*require_non_null(path, "path") == '\0')
      base::throw_error(base::ErrorCode::invalid_file, "`path` is empty.");
    return solver_advisor_profile{load_profile(path)};
  });
}

void solver_advisor_profile_destroy(solver_advisor_profile* profile) { delete profile; }

solver_advisor_status solver_advisor_spmv_predict(const solver_advisor_profile* profile,
                                                  const solver_advisor_matrix* matrix,
                                                  solver_advisor_spmv_time** time) {
  return create_handle(__func__, time, [&] {
    return predict_sample(
        profile, spmv::sample_matrix(require_non_null(matrix, "matrix")->get_sequential_matrix()));
  });
}

solver_advisor_status solver_advisor_spmv_predict_i32(const solver_advisor_profile* profile,
                                                      int64_t row_count, int64_t column_count,
                                                      int64_t entry_count, const int32_t* offsets,
                                                      const int32_t* indices, int index_base,
                                                      solver_advisor_spmv_time** time) {
  return predict_pattern(__func__, profile, {row_count, column_count}, entry_count, offsets,
                         indices, index_base, time);
}

solver_advisor_status solver_advisor_spmv_predict_i64(const solver_advisor_profile* profile,
                                                      int64_t row_count, int64_t column_count,
                                                      int64_t entry_count, const int64_t* offsets,
                                                      const int64_t* indices, int index_base,
                                                      solver_advisor_spmv_time** time) {
  return predict_pattern(__func__, profile, {row_count, column_count}, entry_count, offsets,
                         indices, index_base, time);
}

solver_advisor_status solver_advisor_spmv_time_seconds(const solver_advisor_spmv_time* time,
                                                       double* seconds) {
  return get_prediction_member(__func__, time, seconds, "seconds", &spmv::Prediction::seconds);
}

solver_advisor_status solver_advisor_spmv_time_low(const solver_advisor_spmv_time* time,
                                                   double* seconds) {
  return get_prediction_member(__func__, time, seconds, "seconds",
                               &spmv::Prediction::lower_seconds);
}

solver_advisor_status solver_advisor_spmv_time_high(const solver_advisor_spmv_time* time,
                                                    double* seconds) {
  return get_prediction_member(__func__, time, seconds, "seconds",
                               &spmv::Prediction::upper_seconds);
}

solver_advisor_status solver_advisor_spmv_time_machine(const solver_advisor_spmv_time* time,
                                                       const char** machine) {
  return get_prediction_member(
      __func__, time, machine, "machine",
      [](const spmv::Prediction& prediction) { return prediction.machine.c_str(); });
}

solver_advisor_status solver_advisor_spmv_time_busy_cores(const solver_advisor_spmv_time* time,
                                                          int* core_count) {
  return get_prediction_member(__func__, time, core_count, "core_count",
                               &spmv::Prediction::busy_core_count);
}

solver_advisor_status solver_advisor_spmv_time_calibrated(const solver_advisor_spmv_time* time,
                                                          int* is_calibrated) {
  return get_prediction_member(__func__, time, is_calibrated, "is_calibrated",
                               [](const spmv::Prediction& prediction) {
                                 return static_cast<int>(prediction.is_calibrated);
                               });
}

void solver_advisor_spmv_time_destroy(solver_advisor_spmv_time* time) { delete time; }

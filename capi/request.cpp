#include <optional>

#include "boundary.hpp"
#include "handles.hpp"

using namespace solver_advisor::capi;

namespace {

solver_advisor::advise::Request& get_request(solver_advisor_request* request) {
  return require_non_null(request, "request")->request;
}

}  // namespace

solver_advisor_status solver_advisor_request_create(solver_advisor_request** request) {
  return create_handle(__func__, request, [] { return solver_advisor_request{}; });
}

solver_advisor_status solver_advisor_request_set_packages(solver_advisor_request* request,
                                                          const char* packages) {
  return translate_exceptions(
      __func__, [&] { get_request(request).set_packages(require_non_null(packages, "packages")); });
}

solver_advisor_status solver_advisor_request_set_prefix(solver_advisor_request* request,
                                                        const char* prefix) {
  return translate_exceptions(
      __func__, [&] { get_request(request).set_prefix(require_non_null(prefix, "prefix")); });
}

solver_advisor_status solver_advisor_request_set_tolerance(solver_advisor_request* request,
                                                           double rtol) {
  return run_with_default_fenv(__func__, [&] { get_request(request).set_tolerance(rtol); });
}

solver_advisor_status solver_advisor_request_set_right_hand_sides(solver_advisor_request* request,
                                                                  int64_t count) {
  return run_with_default_fenv(__func__,
                               [&] { get_request(request).set_right_hand_side_count(count); });
}

solver_advisor_status solver_advisor_request_set_memory_limit(solver_advisor_request* request,
                                                              double max_bytes) {
  return run_with_default_fenv(__func__, [&] { get_request(request).set_memory_limit(max_bytes); });
}

solver_advisor_status solver_advisor_request_set_ranks(solver_advisor_request* request,
                                                       int rank_count) {
  return translate_exceptions(__func__, [&] { get_request(request).set_rank_count(rank_count); });
}

solver_advisor_status solver_advisor_request_set_iterative_only(solver_advisor_request* request,
                                                                int iterative_only) {
  return translate_exceptions(
      __func__, [&] { get_request(request).set_iterative_only(iterative_only != 0); });
}

solver_advisor_status solver_advisor_request_set_structure(solver_advisor_request* request,
                                                           const char* structure) {
  return translate_exceptions(__func__, [&] {
    get_request(request).set_structure(require_non_null(structure, "structure"));
  });
}

solver_advisor_status solver_advisor_request_set_profile(solver_advisor_request* request,
                                                         const solver_advisor_profile* profile) {
  return translate_exceptions(__func__, [&] {
    get_request(request).set_spmv_costs(
        profile != nullptr ? std::optional(profile->profile.cost_parameters) : std::nullopt);
  });
}

solver_advisor_status solver_advisor_request_set_top(solver_advisor_request* request,
                                                     int64_t count) {
  return translate_exceptions(__func__, [&] { get_request(request).set_max_ranking_size(count); });
}

solver_advisor_status solver_advisor_request_set_hint(solver_advisor_request* request,
                                                      const char* name, double value) {
  return run_with_default_fenv(
      __func__, [&] { get_request(request).set_hint(require_non_null(name, "name"), value); });
}

solver_advisor_status solver_advisor_request_set_method(solver_advisor_request* request,
                                                        const char* method) {
  return translate_exceptions(
      __func__, [&] { get_request(request).set_method(require_non_null(method, "method")); });
}

void solver_advisor_request_destroy(solver_advisor_request* request) { delete request; }

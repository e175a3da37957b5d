#include <cstddef>
#include <cstdint>

#include "boundary.hpp"
#include "handles.hpp"

using namespace solver_advisor;
using namespace solver_advisor::capi;
using advise::Advisor;
using advise::CostEstimate;
using advise::Ranking;
using config::SolverConfig;

namespace {

// Validates the arguments, and stores getter(ranking, position) in `*result`.
template <class Result, class Getter>
solver_advisor_status get_candidate_property(const char* function_name,
                                             const solver_advisor_ranking* handle,
                                             std::int64_t position, Result* result,
                                             const char* result_name, const Getter& getter) {
  return translate_exceptions(function_name, [&] {
    const Ranking& ranking = require_non_null(handle, "ranking")->ranking;
    *require_non_null(result, result_name) =
        getter(ranking, check_index(position, ranking.size(), "position"));
  });
}

template <class Projection>
auto make_config_getter(Projection projection) {
  return [projection](const Ranking& ranking, std::size_t position) {
    return projection(ranking.get_config(position));
  };
}

auto make_estimate_getter(double CostEstimate::* member) {
  return [member](const Ranking& ranking, std::size_t position) {
    return ranking.get_estimate(position).*member;
  };
}

}  // namespace

solver_advisor_status solver_advisor_model_load(const char* path, solver_advisor_model** model) {
  return create_handle(__func__, model, [&] {
    return solver_advisor_model{Advisor::load(require_non_null(path, "path"))};
  });
}

solver_advisor_status solver_advisor_model_check_candidate_ids(const solver_advisor_model* model,
                                                               const char* ids) {
  return run_with_default_fenv(__func__, [&] {
    (model != nullptr ? model->advisor : Advisor::get_default())
        .require_known_ids(require_non_null(ids, "ids"));
  });
}

void solver_advisor_model_destroy(solver_advisor_model* model) { delete model; }

solver_advisor_status solver_advisor_recommend(const solver_advisor_model* model,
                                               const solver_advisor_matrix* matrix,
                                               const solver_advisor_request* request,
                                               solver_advisor_ranking** ranking) {
  return create_handle(__func__, ranking, [&] {
    const solver_advisor_matrix& matrix_handle = *require_non_null(matrix, "matrix");
    // The default model file may be missing on a subset of the nodes.
    if (model == nullptr && matrix_handle.distributed_part)
      matrix_handle.distributed_part->communicator.run_and_propagate_error(
          [] { static_cast<void>(Advisor::get_default()); });
    const Advisor& advisor = model != nullptr ? model->advisor : Advisor::get_default();
    return solver_advisor_ranking{advisor.recommend(
        matrix_handle.matrix, request != nullptr ? request->request : advise::Request{},
        matrix_handle.distributed_part.get(), matrix_handle.context)};
  });
}

solver_advisor_status solver_advisor_ranking_count(const solver_advisor_ranking* ranking,
                                                   int64_t* count) {
  return translate_exceptions(__func__, [&] {
    *require_non_null(count, "count") = std::ssize(require_non_null(ranking, "ranking")->ranking);
  });
}

solver_advisor_status solver_advisor_ranking_options(const solver_advisor_ranking* ranking,
                                                     int64_t position, const char** options) {
  return get_candidate_property(__func__, ranking, position, options, "options",
                                [](const Ranking& candidates, std::size_t index) {
                                  return candidates.get_options(index).c_str();
                                });
}

solver_advisor_status solver_advisor_ranking_id(const solver_advisor_ranking* ranking,
                                                int64_t position, const char** id) {
  return get_candidate_property(
      __func__, ranking, position, id, "id",
      make_config_getter([](const SolverConfig& config) { return config.id.c_str(); }));
}

solver_advisor_status solver_advisor_ranking_method(const solver_advisor_ranking* ranking,
                                                    int64_t position, const char** method) {
  return get_candidate_property(__func__, ranking, position, method, "method",
                                make_config_getter([](const SolverConfig& config) {
                                  return config.get_method_name().c_str();
                                }));
}

solver_advisor_status solver_advisor_ranking_preconditioner(const solver_advisor_ranking* ranking,
                                                            int64_t position,
                                                            const char** preconditioner) {
  return get_candidate_property(__func__, ranking, position, preconditioner, "preconditioner",
                                make_config_getter([](const SolverConfig& config) {
                                  return config.get_preconditioner_name().c_str();
                                }));
}

solver_advisor_status solver_advisor_ranking_parameter_count(const solver_advisor_ranking* ranking,
                                                             int64_t position, int64_t* count) {
  return get_candidate_property(__func__, ranking, position, count, "count",
                                [&](const Ranking& /*candidates*/, std::size_t index) {
                                  return std::ssize(ranking->get_config(index).tuning_parameters);
                                });
}

solver_advisor_status solver_advisor_ranking_parameter(const solver_advisor_ranking* ranking,
                                                       int64_t position, int64_t parameter_index,
                                                       const char** name, const char** value) {
  return get_candidate_property(__func__, ranking, position, value, "value",
                                [&](const Ranking& /*candidates*/, std::size_t index) {
                                  const config::Parameter& parameter = get_checked_element(
                                      ranking->get_config(index).tuning_parameters, parameter_index,
                                      "parameter_index");
                                  require_non_null(value, "value");
                                  *require_non_null(name, "name") = parameter.name.c_str();
                                  return parameter.value.c_str();
                                });
}

solver_advisor_status solver_advisor_ranking_reason(const solver_advisor_ranking* ranking,
                                                    int64_t position, const char** reason) {
  return get_candidate_property(__func__, ranking, position, reason, "reason",
                                [](const Ranking& candidates, std::size_t index) {
                                  return candidates.get_reason(index).c_str();
                                });
}

solver_advisor_status solver_advisor_ranking_seconds(const solver_advisor_ranking* ranking,
                                                     int64_t position, double* seconds) {
  return get_candidate_property(__func__, ranking, position, seconds, "seconds",
                                make_estimate_getter(&CostEstimate::seconds));
}

solver_advisor_status solver_advisor_ranking_risk(const solver_advisor_ranking* ranking,
                                                  int64_t position, double* risk) {
  return get_candidate_property(__func__, ranking, position, risk, "risk",
                                make_estimate_getter(&CostEstimate::risk));
}

solver_advisor_status solver_advisor_ranking_seconds_low(const solver_advisor_ranking* ranking,
                                                         int64_t position, double* seconds) {
  return get_candidate_property(__func__, ranking, position, seconds, "seconds",
                                make_estimate_getter(&CostEstimate::low_seconds));
}

solver_advisor_status solver_advisor_ranking_seconds_high(const solver_advisor_ranking* ranking,
                                                          int64_t position, double* seconds) {
  return get_candidate_property(__func__, ranking, position, seconds, "seconds",
                                make_estimate_getter(&CostEstimate::high_seconds));
}

solver_advisor_status solver_advisor_ranking_setup_seconds(const solver_advisor_ranking* ranking,
                                                           int64_t position, double* seconds) {
  return get_candidate_property(__func__, ranking, position, seconds, "seconds",
                                make_estimate_getter(&CostEstimate::setup_seconds));
}

solver_advisor_status solver_advisor_ranking_iterations(const solver_advisor_ranking* ranking,
                                                        int64_t position, double* iteration_count) {
  return get_candidate_property(__func__, ranking, position, iteration_count, "iteration_count",
                                make_estimate_getter(&CostEstimate::iteration_count));
}

solver_advisor_status solver_advisor_ranking_memory(const solver_advisor_ranking* ranking,
                                                    int64_t position, double* bytes) {
  return get_candidate_property(__func__, ranking, position, bytes, "bytes",
                                make_estimate_getter(&CostEstimate::memory_bytes));
}

solver_advisor_status solver_advisor_ranking_get_memory_low(const solver_advisor_ranking* ranking,
                                                            int64_t position, double* bytes) {
  return get_candidate_property(__func__, ranking, position, bytes, "bytes",
                                make_estimate_getter(&CostEstimate::low_memory_bytes));
}

solver_advisor_status solver_advisor_ranking_get_memory_high(const solver_advisor_ranking* ranking,
                                                             int64_t position, double* bytes) {
  return get_candidate_property(__func__, ranking, position, bytes, "bytes",
                                make_estimate_getter(&CostEstimate::high_memory_bytes));
}

solver_advisor_status solver_advisor_ranking_unfamiliar(const solver_advisor_ranking* ranking,
                                                        int* is_out_of_distribution) {
  return translate_exceptions(__func__, [&] {
    *require_non_null(is_out_of_distribution, "is_out_of_distribution") =
        static_cast<int>(require_non_null(ranking, "ranking")->ranking.is_unfamiliar());
  });
}

solver_advisor_status solver_advisor_ranking_measured_ranks(const solver_advisor_ranking* ranking,
                                                            int* rank_count) {
  return run_with_default_fenv(__func__, [&] {
    *require_non_null(rank_count, "rank_count") = static_cast<int>(
        require_non_null(ranking, "ranking")->ranking.get_features()[features::Feature::ranks]);
  });
}

void solver_advisor_ranking_destroy(solver_advisor_ranking* ranking) { delete ranking; }

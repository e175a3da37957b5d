#include "advise/rank_scaling.hpp"

#include <algorithm>
#include <cmath>

#include "advise/units.hpp"

namespace solver_advisor::advise {
namespace {

// The assumed network: a cluster interconnect, as one of a node's many ranks sees it.
constexpr double kLatencySeconds = 2e-6;
constexpr double kBytesPerSecond = 2e9;

// The count is coefficient * log2(rank count)^exponent, in the unit that the caller applies.
struct CountFit {
  double coefficient;
  double exponent;
};

struct ScalingFit {
  CountFit setup_messages;
  CountFit setup_bytes;
  CountFit setup_reductions;
  CountFit iteration_messages;
  CountFit iteration_bytes;
  // In addition to those of the Krylov method.
  double iteration_reduction_count;
  // ln(iteration factor) is linear in ln(rank count) and in the fraction of rows on an interface.
  double rank_growth;
  double interface_growth;
};

// bench/benchmarks/scaling/fit.py prints these constants.
// clang-format off
constexpr ScalingFit kJacobi{
    {5.24, 0.91}, {41.1, 0.73}, {26, 0.00}, {1.06, 0.97}, {11.8, 0.73}, 0, 0.000, 0.00};
constexpr ScalingFit kBlockJacobi{
    {3.46, 0.91}, {38.7, 0.72}, {24, 0.00}, {1.05, 0.94}, {11.8, 0.73}, 0, 0.064, 0.11};
constexpr ScalingFit kExactSchwarz{
    {19.2, 1.04}, {290, 0.69}, {32, 0.00}, {2.26, 1.06}, {34.3, 0.68}, 0, 0.283, 0.00};
constexpr ScalingFit kSchwarz{
    {13.6, 0.91}, {191, 0.73}, {32, 0.00}, {2.1, 0.91}, {23.5, 0.72}, 0, 0.007, 0.27};
constexpr ScalingFit kBoomerAmg{
    {273, 1.47}, {940, 1.06}, {93.4, 0.02}, {30, 1.47}, {131, 0.81}, 0, 0.048, 0.00};
constexpr ScalingFit kGamg{
    {220, 1.20}, {3.09e+03, 0.84}, {587, 0.07}, {16.4, 1.16}, {107, 0.86}, 0, 0.055, 0.00};
constexpr ScalingFit kGrid{
    {26.9, 1.44}, {282, 1.26}, {36.2, 0.00}, {11.9, 1.39}, {48.9, 1.00}, 1, 0.050, 0.00};
constexpr ScalingFit kMumps{
    {35, 1.19}, {77.6, 0.95}, {377, 0.11}, {7.23, 1.58}, {6.28, -0.69}, 98, 0.000, 0.00};
constexpr ScalingFit kSuperLuDist{
    {2.55e+03, 0.47}, {602, 1.77}, {59.7, 0.05}, {1.03e+03, -0.03}, {17.9, -0.51}, 9, 0.000, 0.00};
// clang-format on

const ScalingFit& select_fit(const config::SolverConfig& config) {
  const std::string& preconditioner = config.preconditioner;
  if (preconditioner == "jacobi" || preconditioner == "none") return kJacobi;
  if (config.solver_class == config::SolverClass::direct)
    return config.get_factor_value("mat_solver_type") == "superlu_dist" ? kSuperLuDist : kMumps;
  if (config.get_family() == config::Family::grid) return kGrid;
  if (config.solver_class == config::SolverClass::amg)
    return preconditioner == "gamg" ? kGamg : kBoomerAmg;
  if (preconditioner != "asm") return kBlockJacobi;
  return config.get_subdomain_config().preconditioner == "lu" ? kExactSchwarz : kSchwarz;
}

bool applies_operator_twice(std::string_view method) {
  return method.contains("cgs") || method == "tfqmr";
}

double compute_seconds(const Traffic& traffic, double rank_count) {
  return kLatencySeconds *
             (traffic.message_count + traffic.reduction_count * std::log2(rank_count)) +
         traffic.byte_count / kBytesPerSecond;
}

double estimate_dimension(const features::Features& features) {
  // graph_dimension is about 1.8 on a square grid and 2.3 on a cubic one.
  const double graph_dimension = features[features::Feature::graph_dimension];
  return std::isnan(graph_dimension) ? 2.5 : std::clamp(2 * graph_dimension - 1.6, 2.0, 3.0);
}

}  // namespace

RankCounts predict_rank_counts(const config::SolverConfig& config,
                               const Decomposition& decomposition) {
  const auto& [row_count, dimension, rank_count] = decomposition;
  if (rank_count <= 1) return {};
  const ScalingFit& fit = select_fit(config);
  const bool is_direct = &fit == &kMumps || &fit == &kSuperLuDist;
  const double log_rank_count = std::log2(rank_count);
  const double local_row_count = std::max(1.0, row_count / rank_count);
  const double face_row_count = std::pow(local_row_count, 1 - 1 / dimension);
  // Each bisection adds a face to a box until it has all of them.
  const double interface_fraction =
      std::min(1.0, std::min(log_rank_count, 2 * dimension) * face_row_count / local_row_count);
  // Every multigrid level communicates, and their number grows with ln(rows).
  const double level_factor =
      config.solver_class == config::SolverClass::amg ? std::log(1 + row_count) / 10 : 1;
  const bool is_applied_twice = applies_operator_twice(config.krylov_method);
  const double application_count = is_applied_twice ? 2 : 1;
  const auto evaluate = [&](const CountFit& count, double unit) {
    return unit * count.coefficient * std::pow(log_rank_count, count.exponent);
  };
  // A factorisation sends dense fronts, whose side is a separator, and its triangular solves
  // redistribute whole vectors.
  const double setup_entry_count = is_direct ? face_row_count * face_row_count : face_row_count;
  const double iteration_entry_count = is_direct ? row_count : face_row_count;
  // Assumed: sequential analysis and the top of the elimination tree limit a factorisation.
  constexpr double kDirectSpeedUpExponent = 0.5;
  const double overlap_factor = config.preconditioner == "asm" ? 1 + interface_fraction : 1;
  return {.setup = {evaluate(fit.setup_messages, level_factor),
                    evaluate(fit.setup_bytes, setup_entry_count),
                    evaluate(fit.setup_reductions, level_factor)},
          .iteration = {evaluate(fit.iteration_messages, application_count * level_factor),
                        evaluate(fit.iteration_bytes, application_count * iteration_entry_count),
                        (is_applied_twice ? 4 : 3) + fit.iteration_reduction_count},
          .iteration_factor = std::exp(fit.rank_growth * std::log(rank_count) +
                                       fit.interface_growth * interface_fraction),
          .work_fraction =
              overlap_factor / std::pow(rank_count, is_direct ? kDirectSpeedUpExponent : 1.0)};
}

SolveCosts scale_to_ranks(const SolveCosts& costs, const config::SolverConfig& config,
                          const features::Features& features, int rank_count) {
  const double timed_rank_count = features[features::Feature::ranks];
  if (std::isnan(timed_rank_count) || rank_count <= timed_rank_count) return costs;
  const double row_count = features[features::Feature::rows];
  const double dimension = estimate_dimension(features);
  const RankCounts timed = predict_rank_counts(config, {row_count, dimension, timed_rank_count});
  const RankCounts simulated =
      predict_rank_counts(config, {row_count, dimension, static_cast<double>(rank_count)});
  // The shipped profile, not this machine's, keeps the ranking independent of the clock.
  const double spmv_seconds = estimate_spmv_seconds(spmv::get_shipped_cost_parameters(), features);
  const auto scale_time = [&](double spmv_count, Traffic RankCounts::* phase) {
    // The timed ranks shared memory, which can be faster than the assumed network.
    const double work_spmv_count =
        std::max(spmv_count - compute_seconds(timed.*phase, timed_rank_count) / spmv_seconds,
                 spmv_count / 2);
    return work_spmv_count * simulated.work_fraction / timed.work_fraction +
           compute_seconds(simulated.*phase, rank_count) / spmv_seconds;
  };
  return {scale_time(costs.setup_spmv_count, &RankCounts::setup),
          scale_time(costs.iteration_spmv_count, &RankCounts::iteration),
          costs.iteration_count * simulated.iteration_factor / timed.iteration_factor};
}

}  // namespace solver_advisor::advise

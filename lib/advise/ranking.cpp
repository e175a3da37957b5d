#include "advise/ranking.hpp"

#include <cmath>
#include <span>
#include <utility>

#include "advise/explanation.hpp"
#include "advise/matrix_description.hpp"
#include "advise/setup_analysis.hpp"
#include "base/error.hpp"
#include "config/petsc_options.hpp"
#include "config/safeguards.hpp"
#include "platform/floating_point.hpp"

namespace solver_advisor::advise {
namespace {

CostEstimate scale_estimate(CostEstimate estimate, const config::CostFactors& factors) {
  const double setup_share =
      estimate.setup_seconds /
      (estimate.setup_seconds + estimate.iteration_count * estimate.iteration_seconds);
  const double time_factor =
      std::lerp(factors.iteration_time * factors.iteration_count, factors.setup_time, setup_share);
  for (double* seconds : {&estimate.seconds, &estimate.low_seconds, &estimate.high_seconds,
                          &estimate.risk_adjusted_seconds})
    *seconds *= time_factor;
  for (double* bytes :
       {&estimate.memory_bytes, &estimate.low_memory_bytes, &estimate.high_memory_bytes})
    *bytes *= factors.memory;
  estimate.setup_seconds *= factors.setup_time;
  estimate.numeric_setup_seconds *= factors.setup_time;
  estimate.iteration_seconds *= factors.iteration_time;
  estimate.iteration_count *= factors.iteration_count;
  return estimate;
}

}  // namespace

Ranking::Ranking(std::shared_ptr<const LoadedModel> loaded,
                 std::unique_ptr<const CostModel> cost_model, CandidateSet ranked,
                 const features::Features& features, Request request)
    : loaded_(std::move(loaded)),
      cost_model_(std::move(cost_model)),
      ranked_(std::move(ranked)),
      features_(features),
      request_(std::move(request)) {}

void Ranking::require_scaled_residual() {
  tests_scaled_residual_ = true;
  std::ranges::stable_partition(ranked_.candidates, [](const Candidate& candidate) {
    return config::has_reliable_scaled_test(*candidate.config);
  });
}

void Ranking::enforce_memory_limit(const sparse::Matrix& matrix,
                                   const sparse::DistributedPart* part) {
  const base::Communicator communicator = sparse::get_communicator(part);
  const double limit_bytes = request_.get_parameters().memory_limit_bytes;
  const SetupLimits limits{base::kInfinity, limit_bytes / kMemoryLimitSafetyFactor};
  SetupAnalysis analysis(features_, request_.get_parameters().rank_count);
  std::erase_if(ranked_.candidates, [&](const Candidate& candidate) {
    const config::SolverConfig& config = *candidate.config;
    if (communicator.broadcast_from_root(analysis.can_exceed(config, limits)))
      analysis.analyse_pattern(matrix, part, config, limits);
    return communicator.broadcast_from_root(analysis.get_cost(config).memory_bytes >
                                            limits.max_bytes);
  });
  if (ranked_.candidates.empty()) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "the symbolic analysis shows that no candidate fits in {:.3g} bytes. Raise "
                      "the memory limit.",
                      limit_bytes);
  }
}

bool Ranking::add_variant(std::size_t base_position, std::string_view id) {
  std::optional<config::Variant> variant = config::make_variant(get_config(base_position), id);
  if (!variant) return false;
  // The application may have excluded the ranked candidate with the same options.
  const std::string options = to_petsc_options(variant->config);
  for (std::size_t position = 0; position < get_ranked_count(); ++position) {
    const config::SolverConfig& ranked = get_config(position);
    if (ranked.preconditioner == variant->config.preconditioner &&
        to_petsc_options(ranked) == options)
      return false;
  }
  variants_.emplace_back(std::move(*variant), base_position);
  return true;
}

template <class Value, class Function>
const Value& Ranking::get_or_compute(std::map<std::size_t, Value>& values, std::size_t position,
                                     const Function& compute_value) const {
  const std::scoped_lock lock(cache_->mutex);
  const auto found = values.find(position);
  if (found != values.end()) return found->second;
  return values.emplace(position, compute_value()).first->second;
}

const config::SolverConfig& Ranking::get_config(std::size_t position) const {
  if (const RankedVariant* const variant = find_variant(position)) return variant->config;
  const config::SolverConfig& stored = *ranked_.candidates[position].config;
  if (!tests_scaled_residual_) return stored;
  return get_or_compute(cache_->scaled_configs, position, [&] {
    config::SolverConfig scaled = stored;
    config::use_scaled_residual_test(scaled);
    return scaled;
  });
}

const std::string& Ranking::get_options(std::size_t position) const {
  return get_or_compute(cache_->options, position,
                        [&] { return request_.format_options(get_config(position)); });
}

std::string Ranking::make_safe_options(const config::CatalogueEntry& entry) const {
  config::SolverConfig config = config::parse_safe_config(entry);
  if (tests_scaled_residual_) config::use_scaled_residual_test(config);
  return to_petsc_options(config);
}

CostEstimate Ranking::compute_coarse_estimate(std::size_t position) const {
  const CostEstimate estimate =
      cost_model_->estimate_coarse_cost(ranked_.candidates[get_base_position(position)]);
  const RankedVariant* const variant = find_variant(position);
  return variant != nullptr ? scale_estimate(estimate, variant->factors) : estimate;
}

const CostEstimate& Ranking::get_estimate(std::size_t position) const {
  const RankedVariant* const variant = find_variant(position);
  if (variant == nullptr) return get_ranked_estimate(position);
  return get_or_compute(cache_->variant_estimates, position, [&] {
    const platform::ScopedFloatingPointEnv environment;
    return scale_estimate(get_ranked_estimate(variant->base_position), variant->factors);
  });
}

const CostEstimate& Ranking::get_ranked_estimate(std::size_t position) const {
  // A batch may extend beyond size(), because a reason also cites the costs of later candidates.
  constexpr std::size_t kBatchSize = 8;
  const std::size_t first = position - position % kBatchSize;
  return get_or_compute(cache_->estimates, first, [&] {
    const platform::ScopedFloatingPointEnv environment;
    return cost_model_->estimate_costs(
        std::span(ranked_.candidates)
            .subspan(first, std::min(kBatchSize, ranked_.candidates.size() - first)));
  })[position - first];
}

bool Ranking::is_unfamiliar() const {
  const std::scoped_lock lock(cache_->mutex);
  const platform::ScopedFloatingPointEnv environment;
  return cost_model_->is_unfamiliar();
}

std::string Ranking::compose_reason(std::size_t position) const {
  // Attribution costs a backward pass, so it is computed only for this many positions.
  constexpr std::size_t kAttributedCount = 5;
  const std::vector<Candidate>& candidates = ranked_.candidates;
  const auto make_entry = [&](std::size_t index) {
    return ExplainedCandidate{candidates[index].config, get_ranked_estimate(index)};
  };
  const Candidate& candidate = candidates[position];
  if (cache_->matrix_description.empty()) cache_->matrix_description = describe_matrix(features_);
  Explanation explanation{.matrix_description = cache_->matrix_description,
                          .features = features_,
                          .parameters = request_.get_parameters(),
                          .candidate = make_entry(position),
                          .is_first = position == 0,
                          .is_voted = request_.get_method() != Method::standard,
                          .neighbour_slowdowns = cost_model_->get_neighbour_slowdowns(candidate),
                          .is_unfamiliar = cost_model_->is_unfamiliar(),
                          .max_trained_rank_count = loaded_->model.max_rank_count};
  if (candidates.size() == 1) return format_explanation(explanation);

  const std::size_t compared_position = position == 0 ? 1 : 0;
  explanation.compared_candidate = make_entry(compared_position);
  if (position >= kAttributedCount) return format_explanation(explanation);
  const auto other_class = std::ranges::find_if(candidates, [&](const Candidate& other) {
    return other.entry->solver_class != candidate.entry->solver_class;
  });
  const std::size_t alternative =
      other_class == candidates.end() ? compared_position : other_class - candidates.begin();
  if (alternative != compared_position) explanation.best_of_other_class = make_entry(alternative);
  explanation.decisive_features =
      cost_model_->find_decisive_features(candidate, candidates[alternative]);
  return format_explanation(explanation);
}

const std::string& Ranking::get_reason(std::size_t position) const {
  return get_or_compute(cache_->reasons, position, [&] {
    const platform::ScopedFloatingPointEnv environment;
    return compose_reason(get_base_position(position));
  });
}

}  // namespace solver_advisor::advise

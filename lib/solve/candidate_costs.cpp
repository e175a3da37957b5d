#include "solve/candidate_costs.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "advise/units.hpp"

namespace solver_advisor::solve {

void CandidateCostTable::set_ranking(std::shared_ptr<advise::Ranking> ranking, double digits) {
  ranking_ = std::move(ranking);
  digits_ = digits;
  cache_.assign(ranking_ ? ranking_->size() : 0, {});
  available_bytes_ = base::kInfinity;
  if (ranking_ && std::exchange(is_analysis_stale_, false))
    analysis_.emplace(ranking_->get_features(), rank_count_);
  // A new ranking lacks the variants that have been timed.
  for (const auto& [id, observed] : observed_costs_) {
    if (!std::isnan(observed.observed_cost_ratio)) static_cast<void>(find_index(id));
  }
}

void CandidateCostTable::clear_support_cache() {
  for (CacheEntry& entry : cache_) entry.is_supported.reset();
}

void CandidateCostTable::clear_estimates() {
  for (CacheEntry& entry : cache_) entry.model_estimate.reset();
}

void CandidateCostTable::clear_memory_limit() {
  available_bytes_ = base::kInfinity;
  for (CacheEntry& entry : cache_) entry.is_too_large = false;
}

std::optional<std::size_t> CandidateCostTable::find_index(std::string_view id) {
  const std::string_view base_id = config::get_base_id(id);
  std::optional<std::size_t> base_index;
  for (std::size_t index = 0; index < size(); ++index) {
    if (get_id(index) == id) return index;
    if (get_id(index) == base_id) base_index = index;
  }
  if (!base_index || !ranking_->add_variant(*base_index, id)) return std::nullopt;
  cache_.emplace_back();
  return size() - 1;
}

bool CandidateCostTable::is_supported(std::size_t index) {
  if (is_variant(index) && !is_supported(ranking_->get_base_position(index))) return false;
  std::optional<bool>& cached = cache_[index].is_supported;
  if (!cached) cached = is_supported_(index);
  return *cached;
}

bool CandidateCostTable::is_eligible(std::size_t index) {
  return is_supported(index) && !cache_[index].is_too_large &&
         kMemorySafetyFactor * get_model_estimate(index).memory_bytes <= available_bytes_;
}

const RevisedEstimate& CandidateCostTable::get_model_estimate(std::size_t index) {
  std::optional<RevisedEstimate>& cached = cache_[index].model_estimate;
  if (cached) return *cached;
  const advise::CostEstimate coarse = ranking_->compute_coarse_estimate(index);
  const config::SolverConfig& solver_config = ranking_->get_config(index);
  const advise::CostEstimate analysed = analysis_->get_cost(solver_config);
  RevisedEstimate revised{coarse, solver_config.get_family(), coarse.iteration_count / digits_, 1,
                          analysed.setup_seconds > coarse.setup_seconds};
  const double total_seconds =
      coarse.setup_seconds + coarse.iteration_count * coarse.iteration_seconds;
  revised.risk_factor = std::clamp(coarse.risk_adjusted_seconds / total_seconds, 0.8, 10.0);
  revised.setup_seconds = std::max(coarse.setup_seconds, analysed.setup_seconds);
  revised.numeric_setup_seconds = std::max(coarse.numeric_setup_seconds, analysed.setup_seconds);
  // A triangular solve reads the whole factor at this memory bandwidth.
  constexpr double kBytesPerSecond = 20e9;
  revised.iteration_seconds =
      std::max(coarse.iteration_seconds, analysed.memory_bytes / kBytesPerSecond / rank_count_);
  revised.memory_bytes = std::max(coarse.memory_bytes, analysed.memory_bytes);
  return cached.emplace(revised);
}

RevisedEstimate CandidateCostTable::estimate_cost(std::size_t index) {
  RevisedEstimate estimate = get_model_estimate(index);
  const auto iterator = observed_costs_.find(get_id(index));
  const ObservedCost observed =
      iterator == observed_costs_.end() ? ObservedCost{} : iterator->second;
  const double setup_scale = std::isnan(observed.setup_seconds)
                                 ? clock_scale_
                                 : observed.setup_seconds / estimate.setup_seconds;
  estimate.setup_seconds *= setup_scale;
  estimate.numeric_setup_seconds = std::isnan(observed.numeric_setup_seconds)
                                       ? setup_scale * estimate.numeric_setup_seconds
                                       : observed.numeric_setup_seconds;
  estimate.iteration_seconds = std::isnan(observed.iteration_seconds)
                                   ? clock_scale_ * estimate.iteration_seconds
                                   : observed.iteration_seconds;
  estimate.risk_factor *= 1 + 3 * observed.failure_count;
  return estimate;
}

double CandidateCostTable::estimate_product_seconds() const {
  return advise::estimate_spmv_seconds(spmv::get_shipped_cost_parameters(),
                                       ranking_->get_features()) /
         rank_count_;
}

// The ratios refer to the coarse estimates, because a symbolic analysis may not have run yet.
void CandidateCostTable::restore_observations(const ProblemRecord& record) {
  clock_scale_ = record.clock_scale;
  for (const auto& [id, candidate] : record.candidates) {
    const std::optional<std::size_t> index = find_index(id);
    if (!index) continue;
    const advise::CostEstimate model = ranking_->compute_coarse_estimate(*index);
    observed_costs_[id] = {candidate.skip_count > 0 ? 1 : 0,
                           std::max(0.0, candidate.skip_count - 1),
                           candidate.cost_ratio,
                           candidate.timed_solve_count,
                           candidate.setup_ratio * model.setup_seconds,
                           candidate.numeric_setup_ratio * model.numeric_setup_seconds,
                           candidate.iteration_time_ratio * model.iteration_seconds};
  }
}

void CandidateCostTable::export_observations(ProblemRecord& record) {
  record.clock_scale = clock_scale_;
  for (const auto& [id, observed] : observed_costs_) {
    if (observed.failure_count == 0 && std::isnan(observed.observed_cost_ratio)) continue;
    const std::optional<std::size_t> index = find_index(id);
    if (!index) continue;
    const advise::CostEstimate model = ranking_->compute_coarse_estimate(*index);
    record.candidates[id] = {observed.skip_count,
                             observed.observed_cost_ratio,
                             observed.timed_solve_count,
                             observed.setup_seconds / model.setup_seconds,
                             observed.numeric_setup_seconds / model.numeric_setup_seconds,
                             observed.iteration_seconds / model.iteration_seconds};
  }
}

// The speed of a shared machine drifts, so two candidates are compared only by adjacent solves. A
// later change in the iteration time is attributed to the machine, and applies to all candidates.
void CandidateCostTable::record_seconds(std::size_t index, double ObservedCost::* phase,
                                        double seconds) {
  constexpr double kSmoothingFactor = 0.3;
  constexpr int kPairedCount = 3;
  double& average = get_observed_cost(index).*phase;
  const double new_average =
      std::isnan(average) ? seconds : std::lerp(average, seconds, kSmoothingFactor);
  if (phase != &ObservedCost::iteration_seconds) {
    average = new_average;
    return;
  }
  const std::string previous_id = std::exchange(timed_id_, get_id(index));
  if (!previous_id.empty() && previous_id != timed_id_) remaining_paired_count_ = kPairedCount;
  if (remaining_paired_count_ > 0) {
    remaining_paired_count_ -= 1;
  } else if (average > 0 && new_average > 0) {
    const double machine_factor = new_average / average;
    for (ObservedCost& observed : observed_costs_ | std::views::values) {
      observed.setup_seconds *= machine_factor;
      observed.numeric_setup_seconds *= machine_factor;
      observed.iteration_seconds *= machine_factor;
    }
  }
  average = new_average;
  clock_scale_ = average / get_model_estimate(index).iteration_seconds;
}

}  // namespace solver_advisor::solve

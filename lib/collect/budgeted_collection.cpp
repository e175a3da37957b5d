#include "collect/budgeted_collection.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "advise/advisor.hpp"
#include "advise/applicability_filter.hpp"
#include "advise/model_inputs.hpp"
#include "base/format.hpp"
#include "base/random.hpp"
#include "base/stopwatch.hpp"
#include "collect/active_sampler.hpp"
#include "features/extract.hpp"

namespace solver_advisor::collect {
namespace {

using config::CatalogueEntry;
using dataset::MatrixFile;
using dataset::Measurement;

PoolEntry make_pool_entry(const TimedSystem& system, Collector& collector) {
  const advise::Advisor& advisor = advise::Advisor::get_shipped();
  const advise::Ranking ranking = system.rank_candidates(advisor);
  PoolEntry entry{.model_inputs = advisor.get_loaded_model().compute_inputs(
                      features::extract_features(system.get_matrix(), features::Stage::patch)),
                  .predicted_seconds = ranking.get_estimate(0).seconds,
                  .has_application_failure = system.has_application_failure()};
  std::map<std::string, double> log_slowdowns;
  for (std::size_t position = 0; position < ranking.size(); ++position) {
    log_slowdowns[ranking.get_entry(position).options] =
        std::log(ranking.compute_coarse_estimate(position).risk_adjusted_seconds /
                 ranking.compute_coarse_estimate(0).risk_adjusted_seconds);
  }
  const advise::ApplicabilityFilter filter(system.get_features(), system.make_request());
  const std::vector<CatalogueEntry> system_candidates = collector.add_system_candidates(system);
  for (const auto& [index, candidate] : std::views::enumerate(collector.get_candidates())) {
    if (filter.accepts(candidate) &&
        std::ranges::contains(system_candidates, candidate.options, &CatalogueEntry::options)) {
      entry.predicted_log_slowdowns[index] =
          log_slowdowns.try_emplace(candidate.options, base::kUnknown).first->second;
    }
  }
  return entry;
}

// The three vectors have one element for each distinct system.
struct Pool {
  std::vector<MatrixFile> files;
  std::vector<Measurement> row_templates;
  std::vector<PoolEntry> entries;
  bool covers_all_files = true;
};

// Reads files until `max_seconds` have elapsed, those without measurements first.
Pool build_pool(std::vector<MatrixFile> files, double max_seconds, const CollectOptions& options,
                Collector& collector, const ProgressCallback& report_progress) {
  // Shuffling keeps the pool unbiased if the time does not suffice for all files.
  base::Random(1).shuffle_elements(files);
  std::set<std::string> timed_names;
  for (const Measurement& row : collector.get_measurements()) timed_names.insert(row.matrix);
  std::ranges::stable_partition(
      files, [&](const MatrixFile& file) { return !timed_names.contains(file.name); });
  const base::Stopwatch stopwatch;
  Pool pool;
  std::set<std::string> hashes;
  for (const MatrixFile& file : files) {
    if (stopwatch.get_elapsed_seconds() > max_seconds && !pool.files.empty()) {
      pool.covers_all_files = false;
      break;
    }
    const std::string skip_reason = collector.run_or_skip([&] {
      const TimedSystem system(file, options);
      if (!hashes.insert(system.get_measurement_template().hash).second) return "";
      pool.entries.push_back(make_pool_entry(system, collector));
      pool.row_templates.push_back(system.get_measurement_template());
      pool.files.push_back(file);
      return "";
    });
    if (!skip_reason.empty()) report_progress(base::format("{}: {}", file.name, skip_reason));
  }
  return pool;
}

// Passes the table's rows for one system to `sampler`. Returns whether there are any.
bool record_timings(Collector& collector, const Measurement& row_template, std::size_t system_index,
                    ActiveSampler& sampler) {
  const std::map<std::string, Measurement> rows = collector.find_measurements(row_template);
  for (const auto& [index, candidate] : std::views::enumerate(collector.get_candidates())) {
    const auto entry = rows.find(candidate.options);
    if (entry == rows.end()) continue;
    const Measurement& row = entry->second;
    // The time of an aborted attempt is right-censored; twice the limit is imputed for it.
    const double imputed_seconds =
        dataset::was_stopped(row.outcome) ? 2 * row.time_limit : base::kInfinity;
    const bool has_converged = row.outcome == dataset::Outcome::converged;
    // As in TimeLimitPolicy, a generated configuration does not set the best time.
    sampler.record_timing(system_index, index, has_converged ? row.seconds : imputed_seconds,
                          has_converged && !candidate.is_generated());
  }
  return !rows.empty();
}

std::vector<const CatalogueEntry*> list_queried_candidates(
    const SampleQuery& query, const std::vector<CatalogueEntry>& candidates) {
  std::vector<const CatalogueEntry*> order;
  order.reserve(query.candidate_indices.size() + 1);
  for (const std::size_t index : query.candidate_indices) order.push_back(&candidates[index]);
  // PETSc's default is the baseline of every report, so it is timed on every system.
  for (const CatalogueEntry& candidate : candidates) {
    if (candidate.options.empty() && !std::ranges::contains(order, &candidate))
      order.push_back(&candidate);
  }
  return order;
}

}  // namespace

BudgetSummary collect_within_budget(std::vector<MatrixFile> files, const CollectOptions& options,
                                    Collector& collector, const ProgressCallback& report_progress) {
  constexpr double kPoolBudgetFraction = 0.15;
  constexpr double kMaxQueryBudgetFraction = 0.25;
  const double budget_seconds = options.budget_seconds.value();
  const base::Stopwatch stopwatch;
  const auto get_remaining_seconds = [&] {
    return budget_seconds - stopwatch.get_elapsed_seconds();
  };
  const Pool pool = build_pool(std::move(files), kPoolBudgetFraction * budget_seconds, options,
                               collector, report_progress);
  ActiveSampler sampler(pool.entries);
  std::set<std::size_t> timed_indices;
  const auto update_sampler = [&](std::size_t index) {
    if (record_timings(collector, pool.row_templates[index], index, sampler))
      timed_indices.insert(index);
  };
  for (std::size_t index = 0; index < pool.files.size(); ++index) update_sampler(index);
  while (const auto query = sampler.select_next_query(get_remaining_seconds())) {
    const MatrixFile& file = pool.files[query->system_index];
    const auto order = list_queried_candidates(*query, collector.get_candidates());
    const std::string status = collector.run_or_skip([&] {
      TimedSystem system(file, options);
      collector.store_features(file, system, advise::kEarlyExitStages.back());
      return collector.time_candidates(
          system, order,
          std::min(get_remaining_seconds(), kMaxQueryBudgetFraction * budget_seconds));
    });
    update_sampler(query->system_index);
    report_progress(base::format("[{:.0f} s left] {}, {} candidates: {}",
                                 std::max(0.0, get_remaining_seconds()), file.name, order.size(),
                                 status));
  }
  return {.timed_file_count = timed_indices.size(),
          .elapsed_seconds = stopwatch.get_elapsed_seconds(),
          .is_complete = pool.covers_all_files && timed_indices.size() == pool.files.size()};
}

}  // namespace solver_advisor::collect

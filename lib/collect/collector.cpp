#include "collect/collector.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "collect/candidate_selection.hpp"
#include "collect/timed_advice.hpp"
#include "features/extract.hpp"

namespace solver_advisor::collect {

using config::CatalogueEntry;
using dataset::Measurement;

Collector::Collector(const CollectOptions& options, const std::filesystem::path& table_path)
    : options_(options), candidates_(load_candidates(options)), table_(table_path) {}

std::vector<CatalogueEntry> Collector::add_system_candidates(const TimedSystem& system) {
  const std::vector<CatalogueEntry> generated = generate_candidates(system, options_);
  for (const CatalogueEntry& entry : generated) config::add_catalogue_entry(entry, candidates_);
  std::vector<CatalogueEntry> system_candidates = candidates_;
  std::erase_if(system_candidates, [&](const CatalogueEntry& entry) {
    return entry.is_generated() &&
           !std::ranges::contains(generated, entry.options, &CatalogueEntry::options);
  });
  return system_candidates;
}

std::map<std::string, Measurement> Collector::find_measurements(const Measurement& row_template) {
  std::map<std::string, Measurement> rows;
  for (const Measurement& row : get_measurements()) {
    const bool has_too_few_runs = options_.protocol == TimingProtocol::paper &&
                                  row.outcome == dataset::Outcome::converged &&
                                  row.right_hand_sides == 1;
    if (row.hash == row_template.hash && row.machine == row_template.machine &&
        row.rtol == row_template.rtol && row.ranks == row_template.ranks && !has_too_few_runs)
      rows[row.options] = row;
  }
  return rows;
}

void Collector::store_features(const dataset::MatrixFile& file, const TimedSystem& system,
                               features::Stage last_stage) {
  const std::string& hash = system.get_measurement_template().hash;
  const config::ProblemContext context = system.make_context();
  if (!options_.features_only && table_.has_features(hash, last_stage)) {
    table_.update_context(hash, context);
    return;
  }
  features::Features values = features::extract_features(system.get_matrix(), last_stage);
  file.hints.add_domain_features(values);
  std::vector<double> advice_seconds(3);
  for (double& seconds : advice_seconds) {
    seconds =
        time_advice(advise::Advisor::get_shipped(), system.get_matrix(), options_.request, context)
            .seconds;
  }
  table_.add_features(hash, {file.name, values, base::compute_median(advice_seconds), context});
}

std::string Collector::time_candidates(TimedSystem& system,
                                       const std::vector<const CatalogueEntry*>& order,
                                       double budget_seconds) {
  const base::Stopwatch stopwatch;
  const std::map<std::string, Measurement> existing_rows =
      find_measurements(system.get_measurement_template());
  TimeLimitPolicy policy(options_.time_limits);
  std::string status = "no candidate converged";
  const auto record_row = [&](const CatalogueEntry& candidate, const Measurement& row) {
    const double previous_best_seconds = policy.get_best_seconds();
    policy.record_measurement(candidate, row);
    if (policy.get_best_seconds() < previous_best_seconds)
      status = base::format("{} is fastest, at {:.3g} s", candidate.id, row.seconds);
  };
  for (const CatalogueEntry& candidate : candidates_) {
    if (const auto entry = existing_rows.find(candidate.options); entry != existing_rows.end())
      record_row(candidate, entry->second);
  }
  for (const CatalogueEntry* candidate : order) {
    const double remaining_seconds = budget_seconds - stopwatch.get_elapsed_seconds();
    // A system on which all earlier tiers have failed is treated as singular.
    const bool is_unsolvable = candidate->tier == config::Tier::full &&
                               candidate != order.front() && std::isinf(policy.get_best_seconds());
    if (remaining_seconds <= 0 || is_unsolvable) break;
    if (existing_rows.contains(candidate->options)) continue;
    const Measurement row = system.time_candidate(*candidate, policy, remaining_seconds);
    if (row.time_limit == remaining_seconds && dataset::was_stopped(row.outcome)) break;
    table_.get_log().append_row(row);
    record_row(*candidate, row);
  }
  table_.get_log().flush_to_disk();
  return status;
}

std::string Collector::run_or_skip(const std::function<std::string()>& process_file) {
  try {
    return process_file();
  } catch (const base::Error& error) {
    if (error.get_code() == base::ErrorCode::job_failed) throw;
    if (error.get_code() == base::ErrorCode::invalid_file) ++unreadable_file_count_;
    return base::format("skipped: {}", error.what());
  } catch (const std::bad_alloc&) {
    return "skipped: the matrix does not fit in memory";
  } catch (const DisconnectedError& error) {
    return base::format("skipped: {}", error.what());
  }
}

}  // namespace solver_advisor::collect

#include "train/sequence_cost.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>
#include <tuple>

#include "advise/advisor.hpp"
#include "base/text.hpp"

namespace solver_advisor::train {
namespace {

// A budgeted collection does not measure the fraction.
double get_numeric_setup_fraction(const dataset::System& system, std::size_t candidate_index) {
  const double measured = system.attempts[candidate_index].numeric_setup_fraction;
  if (!std::isnan(measured)) return measured;
  return candidate_index < config::get_built_in_catalogue().size()
             ? advise::Advisor::get_shipped().get_model().numeric_setup_fractions[candidate_index]
             : 1;
}

// Returns infinity unless the candidate has converged.
double compute_seconds_per_solve(const Sequence& sequence, const dataset::System& system,
                                 std::size_t candidate_index) {
  if (!system.was_solved_by(candidate_index)) return base::kInfinity;
  const double seconds = system.seconds[candidate_index];
  if (sequence.solve_count == 1 || sequence.has_changing_pattern) return seconds;
  const double setup_seconds = system.attempts[candidate_index].costs[model::kSetup].value;
  if (!(setup_seconds < seconds)) return seconds;
  const double repeated_fraction =
      sequence.has_changing_values ? get_numeric_setup_fraction(system, candidate_index) : 0;
  return seconds - setup_seconds * (1 - repeated_fraction) * (1 - 1 / sequence.solve_count);
}

struct CaptureName {
  std::string run;
  double solve_number;
};

// A capture is named PREFIX_RUN_SOLVE or PREFIX_RUN_SOLVE_failed, where RUN has ten digits.
std::optional<CaptureName> parse_capture_name(const std::string& name) {
  std::vector<std::string> name_fields = base::split_string(name, "_");
  if (!name_fields.empty() && name_fields.back() == "failed") name_fields.pop_back();
  if (name_fields.size() < 2) return std::nullopt;
  const auto solve_number = base::parse_number<std::uint32_t>(name_fields.back());
  name_fields.pop_back();
  if (solve_number.value_or(0) == 0 || name_fields.back().size() != 10 ||
      !base::parse_number<std::uint32_t>(name_fields.back()))
    return std::nullopt;
  return CaptureName{base::join_strings(name_fields, "_"), static_cast<double>(*solve_number)};
}

}  // namespace

double Sequence::compute_slowdown(const dataset::SystemPointers& systems,
                                  std::span<const std::size_t> candidate_indices) const {
  double selected_seconds = 0;
  double oracle_seconds = 0;
  for (const std::size_t system_index : system_indices) {
    const dataset::System& system = *systems[system_index];
    double min_seconds = base::kInfinity;
    for (std::size_t index = 0; index < system.seconds.size(); ++index)
      min_seconds = std::min(min_seconds, compute_seconds_per_solve(*this, system, index));
    oracle_seconds += min_seconds;
    selected_seconds +=
        std::min(advise::kSlowdownCap * min_seconds,
                 compute_seconds_per_solve(*this, system, candidate_indices[system_index]));
  }
  return selected_seconds / oracle_seconds;
}

std::vector<Sequence> find_sequences(const dataset::SystemPointers& systems) {
  // A hash starts with that of the pattern, and that of the values follows.
  constexpr std::size_t kPatternHashLength = 9;
  constexpr std::size_t kMatrixHashLength = 18;
  std::vector<Sequence> sequences;
  std::map<std::tuple<std::string, int>, std::size_t> sequence_by_run;
  for (const auto [system_index, system] : std::views::enumerate(systems)) {
    const std::optional<CaptureName> name = parse_capture_name(system->name);
    if (!name) {
      sequences.push_back({.system_indices = {static_cast<std::size_t>(system_index)}});
      continue;
    }
    const auto [entry, is_new] =
        sequence_by_run.try_emplace({name->run, system->get_rank_count()}, sequences.size());
    if (is_new) sequences.emplace_back();
    Sequence& sequence = sequences[entry->second];
    sequence.system_indices.push_back(system_index);
    sequence.solve_count = std::max(sequence.solve_count, name->solve_number);
    const std::string& first_hash = systems[sequence.system_indices.front()]->hash;
    const auto has_other_hash_prefix = [&](std::size_t length) {
      return system->hash.substr(0, length) != first_hash.substr(0, length);
    };
    sequence.has_changing_pattern |= has_other_hash_prefix(kPatternHashLength);
    sequence.has_changing_values |= has_other_hash_prefix(kMatrixHashLength);
  }
  // One capture cannot show that the matrix is constant.
  for (Sequence& sequence : sequences)
    sequence.has_changing_values |= sequence.system_indices.size() == 1;
  return sequences;
}

}  // namespace solver_advisor::train

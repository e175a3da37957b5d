#include "solve/decision_log.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace solver_advisor::solve {
namespace {

constexpr std::array<std::string_view, 8> kActionNames{"set_up", "refresh", "reuse", "refine",
                                                       "skip",   "project", "done",  "stop"};

LogEntry parse_entry(const std::vector<std::string>& fields, const std::string& line) {
  constexpr std::ptrdiff_t kFieldCount = 5;
  if (std::ssize(fields) >= kFieldCount) {
    const auto solve = base::parse_number<std::int64_t>(fields[1]);
    const auto iteration = base::parse_number<std::int64_t>(fields[2]);
    const auto* const action = std::ranges::find(kActionNames, base::to_lower_case(fields[3]));
    if (solve && iteration && action != kActionNames.end()) {
      return {*solve, *iteration, static_cast<Action>(action - kActionNames.begin()),
              base::to_lower_case(fields[4]),
              base::join_strings({fields.begin() + kFieldCount, fields.end()}, " ")};
    }
  }
  base::throw_error(
      base::ErrorCode::invalid_file,
      "the log line '{}' is malformed. Expected a solver name, a solve number, an iteration, an "
      "action and a candidate, separated by spaces.",
      base::make_excerpt(line));
}

// Calls visit(name, entry) for each line, with the name in lower case.
template <class Visit>
void for_each_entry(std::string_view log, const Visit& visit) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (log.starts_with(kByteOrderMark)) log.remove_prefix(kByteOrderMark.size());
  for (const std::string& line : base::split_string(log, "\r\n")) {
    const std::vector<std::string> fields = base::split_string(line);
    if (fields.empty() || fields.front().starts_with('#')) continue;
    visit(base::to_lower_case(fields.front()), parse_entry(fields, line));
  }
}

// Logs before version 0.9 name a KSP by its whole options prefix, and number the KSPs of each.
// Returns the name in such a log that get_stable_prefix() now gives as `name`, or else `name`.
std::string find_unstable_name(std::string_view log, std::string_view name) {
  constexpr std::size_t kMinIdLength = 6;
  const auto is_digit = [](char character) { return character >= '0' && character <= '9'; };
  const auto are_same_kind = [&](char left, char right) {
    return is_digit(left) == is_digit(right);
  };
  std::string match(name);
  std::set<std::string> old_names;
  std::map<std::string, int> solver_counts;
  for_each_entry(log, [&](const std::string& old_name, const LogEntry& /*entry*/) {
    if (!old_names.insert(old_name).second) return;
    const std::string prefix = old_name.substr(0, old_name.rfind("ksp"));
    std::string stem;
    for (const auto run : prefix | std::views::chunk_by(are_same_kind)) {
      if (!is_digit(run.front()) || run.size() < kMinIdLength) stem.append_range(run);
    }
    const std::string new_name = base::format("{}ksp{}", stem, ++solver_counts[stem]);
    if (stem != prefix && new_name == base::to_lower_case(name)) match = old_name;
  });
  return old_names.contains(base::to_lower_case(name)) ? std::string(name) : match;
}

}  // namespace

std::string_view to_string(Action action) { return kActionNames[static_cast<std::size_t>(action)]; }

std::string format_log_line(std::string_view name, const LogEntry& entry) {
  return base::format("{} {} {} {} {} {}", name, entry.solve, entry.iteration,
                      to_string(entry.action), entry.candidate, entry.reason);
}

void require_log_field(std::string_view parameter, std::string_view value) {
  if (base::split_string(value) != std::vector{std::string(value)} || value.starts_with('#')) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "`{}` must be one word that does not start with '#', but is '{}'.", parameter,
                      base::make_excerpt(value));
  }
}

std::vector<LogEntry> parse_log(std::string_view log, std::string_view name) {
  std::vector<LogEntry> entries;
  for_each_entry(log, [&](const std::string& entry_name, LogEntry entry) {
    if (entry_name == base::to_lower_case(name)) entries.push_back(std::move(entry));
  });
  return entries;
}

ReplayLog::ReplayLog(std::string_view log, std::string_view name) : allows_projection_(false) {
  for (LogEntry& entry : parse_log(log, find_unstable_name(log, name))) {
    allows_projection_ |= entry.action == Action::project;
    if (entry.action != Action::skip && entry.action != Action::project)
      entries_.push_back(std::move(entry));
  }
  if (entries_.empty()) {
    base::throw_error(
        base::ErrorCode::invalid_file,
        "the log has no entry for the solver '{}'. Replay it with the program that wrote it.",
        name);
  }
  std::ranges::stable_sort(entries_, {}, &LogEntry::solve);
}

bool ReplayLog::begin_solve(std::int64_t solve_number) {
  solve_number_ = solve_number;
  while (!entries_.empty() && entries_.front().solve < solve_number) entries_.pop_front();
  return has_next_entry();
}

bool ReplayLog::should_abort_at(std::int64_t iteration) const {
  return has_next_entry() && entries_.front().action != Action::done &&
         iteration >= entries_.front().iteration;
}

std::optional<LogEntry> ReplayLog::pop_decision() {
  if (!has_next_entry() || entries_.front().action >= Action::done) return std::nullopt;
  LogEntry entry = std::move(entries_.front());
  entries_.pop_front();
  return entry;
}

}  // namespace solver_advisor::solve

#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "solve/decision.hpp"

namespace solver_advisor::solve {

// The log uses this id for the application's method.
inline constexpr std::string_view kApplicationMethodId = "own";

// An entry is one line of the decision log, which docs/formats.md defines.
struct LogEntry {
  std::int64_t solve;
  std::int64_t iteration;
  Action action;
  std::string candidate;
  std::string reason;
};

[[nodiscard]] std::string_view to_string(Action action);
[[nodiscard]] std::string format_log_line(std::string_view name, const LogEntry& entry);
// Throws unless `value` is valid as one field of a log line. The error message names `parameter`.
void require_log_field(std::string_view parameter, std::string_view value);
// Returns the entries of the solver `name`. Throws if any line of `log` is malformed.
[[nodiscard]] std::vector<LogEntry> parse_log(std::string_view log, std::string_view name);

// Holds the decisions of an earlier run, in the order in which they are replayed.
class ReplayLog {
 public:
  ReplayLog() = default;
  // Throws if `log` has no entry for the solver `name`.
  ReplayLog(std::string_view log, std::string_view name);

  // Discards the entries of earlier solves, and returns whether there is one for `solve_number`.
  bool begin_solve(std::int64_t solve_number);
  // Returns whether the logged run ended without convergence at or before `iteration`.
  [[nodiscard]] bool should_abort_at(std::int64_t iteration) const;
  // Returns std::nullopt if the logged solve has no further attempt.
  [[nodiscard]] std::optional<LogEntry> pop_decision();
  // Returns false for a log in which no solve was projected.
  [[nodiscard]] bool allows_projection() const { return allows_projection_; }

 private:
  [[nodiscard]] bool has_next_entry() const {
    return !entries_.empty() && entries_.front().solve == solve_number_;
  }

  std::deque<LogEntry> entries_;
  bool allows_projection_ = true;
  std::int64_t solve_number_ = 0;
};

}  // namespace solver_advisor::solve

#include "advise/request.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "config/petsc_options.hpp"

namespace solver_advisor::advise {
namespace {

using base::ErrorCode;
using base::throw_error;

constexpr std::string_view kStructureNames = "unknown symmetric definite indefinite";
constexpr std::string_view kMethodNames = "default paper paper-advanced";

std::size_t find_choice_index(std::string_view choices, std::string_view name, const char* kind) {
  const std::vector<std::string> names = base::split_string(choices);
  const auto found = std::ranges::find(names, base::to_lower_case(name));
  if (found == names.end()) {
    throw_error(ErrorCode::invalid_argument, "there is no {0} '{1}'. The {0}s are {2}.", kind,
                base::make_excerpt(name), base::join_strings(names, ", "));
  }
  return found - names.begin();
}

}  // namespace

void Request::set_packages(std::string_view names) {
  const std::vector<std::string> packages = base::split_string(base::to_lower_case(names), " ,");
  for (const std::string& package : packages)
    find_choice_index(config::kPackages, package, "package");
  packages_ = config::Requirements(packages);
}

void Request::set_prefix(std::string_view prefix) {
  // The options are used on command lines, where the shell would interpret other characters.
  const std::string lower_case_prefix = base::to_lower_case(prefix);
  if (lower_case_prefix.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.:") !=
          std::string::npos ||
      lower_case_prefix.find_first_of("-.0123456789") == 0) {
    throw_error(
        ErrorCode::invalid_argument,
        "'{}' is no options prefix. Use letters, digits and underscores, as in 'pressure_'.",
        base::make_excerpt(prefix));
  }
  prefix_ = prefix;
}

void Request::set_tolerance(double rtol) {
  set_ranking_tolerance(rtol);
  printed_tolerance_ = base::format("{}", rtol);
}

void Request::set_ranking_tolerance(double rtol) {
  if (!(rtol > 0 && rtol < 1)) {
    throw_error(ErrorCode::invalid_argument,
                "the relative tolerance is {}, but must lie between 0 and 1.", rtol);
  }
  parameters_.rtol = rtol;
}

void Request::set_right_hand_side_count(std::int64_t count) {
  if (count < 1)
    throw_error(ErrorCode::invalid_argument,
                "the number of right-hand sides must be at least 1, but is {}.", count);
  parameters_.right_hand_side_count = static_cast<double>(count);
}

void Request::set_memory_limit(double bytes) {
  if (!(bytes > 0)) {
    throw_error(ErrorCode::invalid_argument,
                "the memory limit is {} bytes, but must be positive. Infinity means none.", bytes);
  }
  parameters_.memory_limit_bytes = bytes;
}

void Request::set_rank_count(int rank_count) {
  if (rank_count < 1)
    throw_error(ErrorCode::invalid_argument, "the number of ranks must be at least 1, but is {}.",
                rank_count);
  parameters_.rank_count = rank_count;
}

void Request::set_structure(std::string_view name) {
  parameters_.structure =
      static_cast<Structure>(find_choice_index(kStructureNames, name, "structure"));
}

void Request::set_max_ranking_size(std::int64_t count) {
  if (count < 1)
    throw_error(ErrorCode::invalid_argument, "`count` must be at least 1, but is {}.", count);
  max_ranking_size_ = count;
}

void Request::set_method(std::string_view name) {
  method_ = static_cast<Method>(find_choice_index(kMethodNames, name, "method"));
}

std::string Request::format_options(const config::SolverConfig& config) const {
  std::string options = to_petsc_options(config, prefix_);
  if (options.empty() || printed_tolerance_.empty()) return options;
  return base::format("{} -{}ksp_rtol {}", options, prefix_, printed_tolerance_);
}

config::ProblemContext Request::complete_context(config::ProblemContext context) const {
  context.rank_count = parameters_.rank_count;
  context.expected_solve_count = parameters_.right_hand_side_count;
  return context;
}

std::string Request::to_advisor_options() const {
  std::string text = base::format(
      "-advisor_packages ,{} -advisor_structure {} -advisor_method {} -advisor_iterative_only {} "
      "-advisor_right_hand_sides {} -advisor_hints ,",
      base::join_strings(packages_.get_names(), ","),
      base::split_string(kStructureNames)[static_cast<std::size_t>(parameters_.structure)],
      base::split_string(kMethodNames)[static_cast<std::size_t>(method_)],
      parameters_.is_iterative_only, parameters_.right_hand_side_count);
  for (const auto& [name, value] : hints_.get_values()) text += base::format("{}={},", name, value);
  if (parameters_.memory_limit_bytes < base::kInfinity)
    text += base::format(" -advisor_memory_limit {}", parameters_.memory_limit_bytes);
  return text;
}

}  // namespace solver_advisor::advise

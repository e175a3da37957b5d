#include "scores.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "base/format.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"

namespace solver_advisor::bench {
namespace {

using CaseFilter = std::function<bool(const TestCase&)>;

std::string format_percentage_cell(double fraction) {
  return std::isnan(fraction) ? "" : base::format_percentage(fraction, 1);
}

bool is_large(const TestCase& test_case) {
  return test_case.size.entry_count >= kMinLargeEntryCount;
}

std::vector<std::string> format_score_row(const std::vector<TestCase>& test_cases,
                                          const MethodPredictions& predictions,
                                          const CaseFilter& is_selected) {
  std::vector<double> errors;
  std::vector<double> coverage_flags;
  std::vector<double> half_widths;
  for (std::size_t index = 0; index < test_cases.size(); ++index) {
    const double ratio = predictions.seconds[index] / test_cases[index].seconds;
    if (!is_selected(test_cases[index]) || std::isnan(ratio)) continue;
    errors.push_back(std::abs(ratio - 1));
    if (predictions.interval_factors.empty()) continue;
    coverage_flags.push_back(
        static_cast<double>(std::max(ratio, 1 / ratio) <= predictions.interval_factors[index]));
    half_widths.push_back(predictions.interval_factors[index] - 1);
  }
  return {predictions.method,
          std::to_string(errors.size()),
          format_percentage_cell(base::compute_mean(errors)),
          format_percentage_cell(base::compute_median(errors)),
          format_percentage_cell(base::compute_quantile(errors, 0.9)),
          format_percentage_cell(base::compute_mean(coverage_flags)),
          format_percentage_cell(base::compute_median(half_widths))};
}

cli::Table make_table_header(const std::string& title) {
  return {
      {title, "scored", "mean error", "median", "q0.9", "interval coverage", "median half-width"}};
}

}  // namespace

TestCase make_test_case(const CorpusItem& item, double seconds) {
  const spmv::Pattern& pattern = item.pattern;
  return {item.name,
          item.family,
          item.origin,
          {static_cast<double>(pattern.get_row_count()), static_cast<double>(pattern.column_count),
           static_cast<double>(pattern.get_entry_count())},
          seconds};
}

void print_scores(const std::vector<TestCase>& test_cases,
                  const std::vector<MethodPredictions>& methods) {
  const auto make_large_case_filter = [](Origin origin) {
    return [origin](const TestCase& test_case) {
      return is_large(test_case) && test_case.origin == origin;
    };
  };
  const std::vector<std::pair<std::string, CaseFilter>> groups{
      {"all, from 100,000 entries", is_large},
      {"real, from 100,000 entries", make_large_case_filter(Origin::real)},
      {"variants, from 100,000 entries", make_large_case_filter(Origin::variant)},
      {"generated, from 100,000 entries", make_large_case_filter(Origin::generated)},
      {"all, from 2 million entries",
       [](const TestCase& test_case) { return test_case.size.entry_count >= 2e6; }},
      {"all, below 100,000 entries", std::not_fn(is_large)}};
  for (const auto& [title, is_selected] : groups) {
    if (std::ranges::none_of(test_cases, is_selected)) continue;
    cli::Table table = make_table_header(title);
    for (const MethodPredictions& predictions : methods)
      table.push_back(format_score_row(test_cases, predictions, is_selected));
    cli::print_table(table);
    base::print("\n");
  }

  std::map<std::string, CaseFilter> families;
  for (const TestCase& family_case : test_cases) {
    if (family_case.origin != Origin::generated || !is_large(family_case)) continue;
    families[family_case.family] = [&](const TestCase& test_case) {
      return make_large_case_filter(Origin::generated)(test_case) &&
             test_case.family == family_case.family;
    };
  }
  cli::Table table = make_table_header(methods.front().method + ", by generated family");
  for (const auto& [family, is_selected] : families) {
    table.emplace_back(format_score_row(test_cases, methods.front(), is_selected)).front() = family;
  }
  cli::print_table(table);
}

}  // namespace solver_advisor::bench

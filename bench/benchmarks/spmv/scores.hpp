#pragma once

#include <string>
#include <vector>

#include "baselines.hpp"
#include "corpus.hpp"

namespace solver_advisor::bench {

inline constexpr double kMinLargeEntryCount = 100'000;

struct TestCase {
  std::string name;
  std::string family;
  Origin origin;
  MatrixSize size;
  double seconds;
};

[[nodiscard]] TestCase make_test_case(const CorpusItem& item, double seconds);

// Holds one method's prediction for each test case, or NaN if it has none.
struct MethodPredictions {
  std::string method;
  std::vector<double> seconds;
  // Each interval extends by this factor in both directions. The vector is empty if the method has
  // no intervals.
  std::vector<double> interval_factors;
};

// Prints each method's relative errors per group of test cases, then the first method's errors per
// family.
void print_scores(const std::vector<TestCase>& test_cases,
                  const std::vector<MethodPredictions>& methods);

}  // namespace solver_advisor::bench

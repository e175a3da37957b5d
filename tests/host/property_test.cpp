// Tests the invariance of features and rankings under changes of storage, scale and orientation.

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "support/views.hpp"

namespace solver_advisor::test {
namespace {

using FeatureMap = std::map<std::string, double>;
using sparse::Triplet;

// The entries include stored zeros, and are dyadic so that their sums are exact.
std::vector<Triplet> generate_entries(int row_count, bool is_symmetric, base::Random& random) {
  std::map<std::pair<int, int>, double> entries;
  const int bandwidth = random.draw_element({3, 30, row_count});
  for (int row = 0; row < row_count; ++row) {
    for (int remaining_count = random.draw_bernoulli(0.02) ? 40 : random.draw_integer(0, 4);
         remaining_count > 0; --remaining_count) {
      const int column =
          std::clamp(row + random.draw_integer(-bandwidth, bandwidth), 0, row_count - 1);
      const double value = entries[{row, column}] = random.draw_element({0.0, 1.0, -0.5, -2.0});
      if (is_symmetric || random.draw_bernoulli(0.6))
        entries[{column, row}] = is_symmetric ? value : random.draw_element({value, -value, 0.25});
    }
  }
  for (int row = 0; row < row_count; ++row)
    entries[{row, row}] = random.draw_element({4.0, 9.0, 32.0});
  std::vector<Triplet> triplets;
  triplets.reserve(entries.size());
  for (const auto& [coordinates, value] : entries)
    triplets.push_back({coordinates.first, coordinates.second, value});
  return triplets;
}

struct Results {
  FeatureMap features;
  std::string best_id;
};

// Compresses `entries` without sorting them within a row or column, and passes them to the API.
template <class Index>
Results compute_results(int row_count, std::vector<Triplet> entries, int index_base = 0,
                        int layout = 0) {
  if ((layout & SOLVER_ADVISOR_BY_COLUMNS) != 0) {
    for (Triplet& entry : entries) std::swap(entry.row, entry.column);
  }
  std::ranges::stable_sort(entries, {}, &Triplet::row);
  sparse::CompressedStorage<Index> arrays{std::vector<Index>(row_count + 1, index_base)};
  for (const auto& [major_index, minor_index, value] : entries) {
    arrays.indices.push_back(minor_index + index_base);
    arrays.values.push_back(value);
    std::ranges::fill(arrays.offsets | std::views::drop(major_index + 1),
                      std::ssize(arrays.values) + index_base);
  }
  const Matrix matrix(row_count, row_count, std::ssize(entries), arrays.offsets.data(),
                      arrays.indices.data(), arrays.values.data(), index_base, layout);
  return {compute_features(matrix, SOLVER_ADVISOR_FEATURES_BASIC),
          recommend(matrix, Request().packages("hypre mumps suitesparse").top(1)).at(0).id};
}

void expect_equal_results(const Results& actual, const Results& expected, const char* description) {
  EXPECT_EQ(actual.features, expected.features) << description;
  EXPECT_EQ(actual.best_id, expected.best_id) << description;
}

class RandomMatrix : public ::testing::TestWithParam<int> {
 protected:
  base::Random random{static_cast<std::uint64_t>(GetParam())};
  bool is_symmetric = GetParam() % 2 == 0;
  int row_count = static_cast<int>(random.draw_log_uniform(1, 1500));
  std::vector<Triplet> entries = generate_entries(row_count, is_symmetric, random);
  Results reference = compute_results<std::int32_t>(row_count, entries);
};

TEST_P(RandomMatrix, ResultsAreIndependentOfStorage) {
  expect_equal_results(compute_results<std::int64_t>(row_count, entries), reference, "64 bits");
  expect_equal_results(compute_results<std::int32_t>(row_count, entries, 1), reference, "base 1");
  expect_equal_results(
      compute_results<std::int64_t>(row_count, entries, 1, SOLVER_ADVISOR_BY_COLUMNS), reference,
      "by columns");
  std::vector<Triplet> split_entries = entries;
  for (Triplet& entry : split_entries) entry.value /= 2;
  split_entries.append_range(std::vector(split_entries));
  random.shuffle_elements(split_entries);
  expect_equal_results(compute_results<std::int32_t>(row_count, split_entries, 1), reference,
                       "unsorted, with duplicates");
  if (!is_symmetric) return;
  std::erase_if(entries, [](const Triplet& entry) { return entry.row < entry.column; });
  for (const int layout : {SOLVER_ADVISOR_BY_ROWS, SOLVER_ADVISOR_BY_COLUMNS}) {
    expect_equal_results(
        compute_results<std::int32_t>(row_count, entries, 0, layout | SOLVER_ADVISOR_ONE_TRIANGLE),
        reference, "one triangle");
  }
}

TEST_P(RandomMatrix, ScalingChangesOnlyMagnitudeFeatures) {
  const double factor = std::ldexp(1, 4 * random.draw_element({-240, -3, 5, 240}));
  Results expected = reference;
  for (const char* name :
       {"max_diagonal", "min_diagonal", "one_norm", "infinity_norm", "frobenius_norm"})
    expected.features.at(name) *= factor;
  expected.features.at("ones") = 0;
  std::vector<Triplet> scaled_entries = entries;
  for (Triplet& entry : scaled_entries) entry.value *= factor;
  expect_equal_results(compute_results<std::int32_t>(row_count, scaled_entries), expected,
                       "scaled");
}

TEST_P(RandomMatrix, TransposingSwapsRowAndColumnFeatures) {
  for (Triplet& entry : entries) std::swap(entry.row, entry.column);
  FeatureMap transposed = compute_results<std::int32_t>(row_count, entries).features;
  for (const std::string suffix : {"nonzeros", "bandwidth", "spread"})
    std::swap(transposed.at("lower_" + suffix), transposed.at("upper_" + suffix));
  std::swap(transposed.at("one_norm"), transposed.at("infinity_norm"));
  for (const char* row_feature : {"max_row_nonzeros", "dominant_rows"})
    transposed.at(row_feature) = reference.features.at(row_feature);
  EXPECT_EQ(transposed, reference.features);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomMatrix, ::testing::Range(0, 30));

}  // namespace
}  // namespace solver_advisor::test

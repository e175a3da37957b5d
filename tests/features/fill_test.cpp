#include "features/fill.hpp"

#include <set>

#include "support/model_problems.hpp"
#include "support/support.hpp"

namespace solver_advisor::test {
namespace {

// Eliminates the vertices of A + A' one by one.
features::FactorSize count_by_elimination(const sparse::Matrix& matrix) {
  std::vector<std::set<std::int64_t>> columns(matrix.get_row_count());
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double /*value*/) {
    if (row != column) columns[std::min(row, column)].insert(std::max(row, column));
  });
  features::FactorSize size;
  for (const std::set<std::int64_t>& column : columns) {
    if (!column.empty()) columns[*column.begin()].insert(std::next(column.begin()), column.end());
    const auto count = static_cast<double>(column.size() + 1);
    size.entry_count += count;
    size.flop_count += count * count;
    size.max_column_count = std::max(size.max_column_count, count);
  }
  return size;
}

// Returns an arrowhead matrix whose first row and column are dense.
sparse::Matrix assemble_arrowhead(int row_count) {
  std::vector<sparse::Triplet> entries;
  for (int row = 0; row < row_count; ++row)
    entries.insert(entries.end(), {{row, row, 1}, {0, row, 1}, {row, 0, 1}});
  return sparse::assemble_matrix(row_count, row_count, entries);
}

TEST(FillAnalysis, MatchesExplicitElimination) {
  for (const sparse::Matrix& matrix :
       {make_grid_matrix(9, 7), assemble_random_matrix(200, 1), assemble_free_truss(6),
        assemble_grids({{.side_length = 5, .boundary = Boundary::identity_rows},
                        {.side_length = 4, .dimension = 3}})}) {
    const features::FactorSize expected = count_by_elimination(matrix);
    const features::FactorSize actual = features::analyse_fill(matrix, nullptr).natural;
    EXPECT_EQ(actual.entry_count, expected.entry_count);
    EXPECT_EQ(actual.flop_count, expected.flop_count);
    EXPECT_EQ(actual.max_column_count, expected.max_column_count);
  }
}

TEST(FillAnalysis, OrdersADenseRowLast) {
  const features::FillAnalysis analysis = features::analyse_fill(assemble_arrowhead(100), nullptr);
  EXPECT_EQ(analysis.natural.entry_count, 100 * 101 / 2);
  EXPECT_EQ(analysis.minimum_degree.entry_count, 199);
}

TEST(FillAnalysis, FindsNoFillInARowPermutedTriangle) {
  constexpr int kRowCount = 300;
  base::Random random(1);
  std::vector<sparse::Triplet> entries;
  for (int row = 0; row < kRowCount; ++row) {
    for (const int column : {row, random.draw_integer(0, row), random.draw_integer(0, row)})
      entries.push_back({7 * row % kRowCount, column, 1});
  }
  const sparse::Matrix matrix = sparse::assemble_matrix(kRowCount, kRowCount, entries);
  const auto count_entries = [&](features::Preprocessing preprocessing) {
    return features::analyse_fill(matrix, nullptr, preprocessing).minimum_degree.entry_count;
  };
  using enum features::Preprocessing;
  EXPECT_EQ(count_entries(matching_and_singletons), kRowCount);
  EXPECT_LT(count_entries(matching), count_entries(none));
}

TEST(FillAnalysis, CountsTheIncompleteUpdatesOfADenseFirstRow) {
  EXPECT_EQ(features::count_incomplete_updates(assemble_arrowhead(100), nullptr), 99 * 99);
}

}  // namespace
}  // namespace solver_advisor::test

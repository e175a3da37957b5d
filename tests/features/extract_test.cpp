#include "features/extract.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "support/support.hpp"

namespace solver_advisor::features {
namespace {

using enum Feature;
using sparse::Layout;
using sparse::Storage;
using test::DenseMatrix;
using ::testing::HasSubstr;

void expect_values(const Features& features, const std::map<Feature, double>& expected) {
  for (const auto& [feature, value] : expected) {
    EXPECT_NEAR(features[feature], value, 1e-12 * std::abs(value) + 1e-15)
        << get_definition(feature).name;
  }
}

TEST(BasicFeatures, MatchAnalyticValues) {
  // The matrix has one equal, one opposite and one unequal pair; (0, 3) has no transposed entry.
  const Features features = extract_features(
      test::to_sparse({{9, 1, 2, 5}, {1, -0.5, 0, 0}, {-2, 0, 0, 3}, {0, 0, 4, 4}}),
      Stage::profile);
  expect_values(features, {{rows, 4},
                           {nonzeros, 10},
                           {lower_nonzeros, 3},
                           {upper_nonzeros, 4},
                           {max_row_nonzeros, 4},
                           {mean_row_nonzeros, 2.5},
                           {max_diagonal, 9},
                           {min_diagonal, 0.5},
                           {lower_bandwidth, 2},
                           {upper_bandwidth, 3},
                           {ones, 2},
                           {dominant_rows, 1},
                           {lower_spread, 0.4},
                           {upper_spread, 0.7},
                           {symmetry, 1 - 6.0 / 7},
                           {skew_symmetry, 1 - 6.0 / 7},
                           {pattern_symmetry, 1 - 2.0 / 7},
                           {one_norm, 12},
                           {infinity_norm, 17},
                           {frobenius_norm, std::sqrt(157.25)},
                           {asymmetry, 10.0 / 18},
                           {positive_diagonal_share, 0.5},
                           {negative_diagonal_share, 0.25},
                           {missing_diagonal_share, 0.25},
                           {weakly_dominant_share, 0.5},
                           {opposing_share, 1.0 / 7}});
}

// A dense reference implementation of Table I of Yeom et al. (2016).
std::map<Feature, double> compute_reference_features(const DenseMatrix& a) {
  const auto n = std::ssize(a);
  std::map<Feature, double> sums;
  const auto update_max = [&](Feature feature, double value) {
    sums[feature] = std::max(sums[feature], value);
  };
  const auto to_indicator = [](bool condition) { return condition ? 1.0 : 0.0; };
  for (int i = 0; i < n; ++i) {
    double length = 0;
    double row_sum = 0;
    double column_sum = 0;
    for (int j = 0; j < n; ++j) {
      const double nonzero = to_indicator(a[i][j] != 0);
      length += nonzero;
      row_sum += std::abs(a[i][j]);
      column_sum += std::abs(a[j][i]);
      sums[ones] += to_indicator(a[i][j] == 1);
      sums[frobenius_norm] += a[i][j] * a[i][j];
      if (i == j) continue;
      sums[i > j ? lower_nonzeros : upper_nonzeros] += nonzero;
      sums[i > j ? lower_spread : upper_spread] +=
          nonzero * std::abs(i - j) * 6 / static_cast<double>(n * n * n - n);
      update_max(i > j ? lower_bandwidth : upper_bandwidth, nonzero * std::abs(i - j));
      sums[symmetry] += to_indicator(a[i][j] != a[j][i]);
      sums[skew_symmetry] += to_indicator(a[i][j] != -a[j][i]);
      sums[pattern_symmetry] += to_indicator((a[i][j] != 0) != (a[j][i] != 0));
    }
    sums[nonzeros] += length;
    sums[dominant_rows] += to_indicator(2 * std::abs(a[i][i]) > row_sum);
    update_max(max_row_nonzeros, length);
    update_max(max_diagonal, std::abs(a[i][i]));
    update_max(infinity_norm, row_sum);
    update_max(one_norm, column_sum);
  }
  for (const Feature feature : {symmetry, skew_symmetry, pattern_symmetry}) {
    sums[feature] = 1 - sums[feature] / std::max(1.0, sums[lower_nonzeros] + sums[upper_nonzeros]);
  }
  sums[frobenius_norm] = std::sqrt(sums[frobenius_norm]);
  return sums;
}

DenseMatrix make_random_matrix(base::Random& random, bool use_symmetric) {
  const std::size_t n = 2 + random.draw_index(30);
  const double density = random.draw_uniform();
  DenseMatrix a(n, std::vector<double>(n));
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      const double value =
          random.draw_uniform() < density ? static_cast<double>(random.draw_index(5)) - 2 : 0;
      a[i][j] = use_symmetric && j < i ? a[j][i] : value * (i == j ? 9 : 1);
    }
  }
  return a;
}

// Extracts features from 1-based 64-bit arrays that hold the entries for which `is_stored` is true.
template <class Predicate>
Features extract_with_storage(const DenseMatrix& a, Layout layout, Storage storage,
                              const Predicate& is_stored) {
  std::vector<std::int64_t> offsets{1};
  std::vector<std::int64_t> indices;
  std::vector<double> values;
  for (int line = 0; line < std::ssize(a); ++line) {
    for (int index = 0; index < std::ssize(a); ++index) {
      const double value = layout == Layout::by_rows ? a[line][index] : a[index][line];
      if (!is_stored(line, index, value)) continue;
      indices.push_back(index + 1);
      values.push_back(value);
    }
    offsets.push_back(std::ssize(indices) + 1);
  }
  return extract_features(
      sparse::Matrix({std::ssize(a), std::ssize(a), layout, storage},
                     sparse::CompressedView<std::int64_t>{offsets, indices, values, 1}),
      Stage::trial);
}

TEST(BasicFeatures, MatchTheirDefinitionsWithOrWithoutStoredZeros) {
  base::Random random(7);
  for (int repetition = 0; repetition < 200; ++repetition) {
    const DenseMatrix a = make_random_matrix(random, repetition % 4 == 0);
    expect_values(extract_features(test::to_sparse(a), Stage::basic),
                  compute_reference_features(a));
    expect_values(
        extract_with_storage(
            a, repetition % 2 == 0 ? Layout::by_rows : Layout::by_columns, Storage::full,
            [&](int, int, double value) { return value != 0 || random.draw_uniform() < 0.3; }),
        compute_reference_features(a));
  }
}

void expect_same_features(const Features& actual, const Features& expected,
                          Stage first_stage = Stage::basic) {
  for (const auto& [definition, value] : expected.list_computed_values()) {
    if (definition.stage < first_stage) continue;
    EXPECT_NEAR(actual[definition.feature], value, 1e-6 * (std::abs(value) + 1)) << definition.name;
  }
}

TEST(Features, AreIndependentOfStorage) {
  base::Random random(8);
  for (int repetition = 0; repetition < 60; ++repetition) {
    const bool use_symmetric = repetition % 2 == 0;
    const DenseMatrix a = make_random_matrix(random, use_symmetric);
    const Features expected = extract_features(test::to_sparse(a), Stage::trial);
    expect_same_features(extract_with_storage(a, Layout::by_columns, Storage::full,
                                              [](int, int, double value) { return value != 0; }),
                         expected);
    if (!use_symmetric) continue;
    expect_same_features(extract_with_storage(a, Layout::by_rows, Storage::symmetric_triangle,
                                              [](int line, int index, double value) {
                                                return value != 0 && index <= line;
                                              }),
                         expected);
    expect_same_features(extract_with_storage(a, Layout::by_rows, Storage::symmetric_triangle,
                                              [](int line, int index, double value) {
                                                return value != 0 && index >= line;
                                              }),
                         expected);
  }
}

TEST(BasicFeatures, HandleDenseRowAndRandomOrdering) {
  // The graph is a randomly numbered cycle with symmetric values, plus one dense row without
  // transposed entries.
  constexpr int kRowCount = 50'000;
  std::vector<int> cycle(kRowCount - 1);
  std::ranges::iota(cycle, 0);
  base::Random(1).shuffle_elements(cycle);
  std::vector<sparse::Triplet> entries;
  for (int index = 0; index < kRowCount - 1; ++index) {
    const int next = cycle[(index + 1) % (kRowCount - 1)];
    entries.insert(entries.end(),
                   {{cycle[index], next, 2}, {next, cycle[index], 2}, {kRowCount - 1, index, 1}});
  }
  expect_values(
      extract_features(sparse::assemble_matrix(kRowCount, kRowCount, entries), Stage::basic),
      {{lower_nonzeros, 2 * (kRowCount - 1)},
       {upper_nonzeros, kRowCount - 1},
       {max_row_nonzeros, kRowCount - 1},
       {lower_bandwidth, kRowCount - 1},
       {symmetry, 1 / 3.0},
       {skew_symmetry, -1 / 3.0},
       {one_norm, 5}});
}

TEST(SampledFeatures, MatchAnalyticValues) {
  // The couplings are 1/2 and 1/4, independently of the scaling of the three unknowns.
  expect_values(
      extract_features(test::to_sparse({{1, -5, 0}, {-5, 100, -5}, {0, -5, 4}}), Stage::sampled),
      {{coupling_sum, 0.5},
       {coupling_squares, 0.625 / 3},
       {strongest_coupling, 0.5},
       {coupling_evenness, 2.9 / 3},
       {worst_dominance, std::log10(5)},
       {adjacent_share, 4 / 7.0},
       {envelope_fill, 5 / 7.0},
       {short_row_share, 1}});
}

TEST(Features, AreInvariantUnderExtremeScaling) {
  const Features unit = extract_features(test::make_grid_matrix(9, 7, 0.3), Stage::trial);
  for (const double scale : {1e300, 1e-300, 3.7}) {
    const Features scaled =
        extract_features(test::make_grid_matrix(9, 7, 0.3, scale), Stage::trial);
    EXPECT_NEAR(scaled[frobenius_norm] / scale, unit[frobenius_norm], 1e-10);
    expect_same_features(scaled, unit, Stage::profile);
  }
}

TEST(Symmetry, DetectsAsymmetryDespiteLargeSymmetricPair) {
  const auto is_symmetric_with = [](double transposed_value) {
    return is_symmetric(extract_features(
        test::to_sparse(
            {{1e20, 1e19, 0, 0}, {1e19, 1e20, 0, 0}, {0, 0, 4, 3}, {0, 0, transposed_value, 4}}),
        Stage::profile));
  };
  EXPECT_FALSE(is_symmetric_with(-3));
  EXPECT_TRUE(is_symmetric_with(3 + 1e-15));
}

TEST(GraphFeatures, FindTheLevelsOfAGrid) {
  expect_values(extract_features(test::make_grid_matrix(10, 4), Stage::graph),
                {{graph_depth, 13}, {widest_level, 4}, {components, 1}});
  expect_values(extract_features(test::to_sparse({{1, 0, 0}, {0, 1, 0}, {1, 0, 1}}), Stage::graph),
                {{graph_depth, 2}, {components, 2}});
}

TEST(ProbeFeatures, ReflectConditioningAndDefiniteness) {
  const auto run_probe = [](const sparse::Matrix& matrix) {
    return extract_features(matrix, Stage::probe);
  };
  EXPECT_GE(run_probe(test::to_sparse({{1e6, 0}, {0, 1e-6}}))[early_reduction], 10);
  // The conjugate residual method solves a symmetric system of order 3 in three iterations.
  EXPECT_GE(run_probe(test::make_grid_matrix(3, 1))[probe_reduction], 10);
  EXPECT_LT(run_probe(test::make_grid_matrix(100, 100))[probe_reduction], 0.5);
  EXPECT_GT(run_probe(test::make_grid_matrix(9, 9, 0, -1))[least_rayleigh], 0);
  EXPECT_LT(run_probe(test::to_sparse({{1, 3}, {3, 1}}))[least_rayleigh], 0);
}

TEST(PatchFeatures, MatchAnalyticFactorisation) {
  // ILU(0) is exact for a tridiagonal matrix. The pivots of (-1/4, 1, -1/4) are 1, 15/16 and 14/15.
  expect_values(extract_features(test::make_grid_matrix(3, 1), Stage::patch),
                {{patch_kept_updates, 1},
                 {patch_dropped_mass, 0},
                 {patch_least_pivot, 14 / 15.0},
                 {patch_bad_pivots, 0},
                 {patch_ilu_reduction, 8},
                 {patch_inner_share, 1}});
  // On a 2 x 2 grid, two of the six updates are outside the pattern, and each is 1/16.
  expect_values(extract_features(test::make_grid_matrix(2, 2), Stage::patch),
                {{patch_kept_updates, 4 / 6.0}, {patch_dropped_mass, 1 / 32.0}});
  expect_values(extract_features(test::to_sparse({{1, 3}, {3, 1}}), Stage::patch),
                {{patch_bad_pivots, 0.5}});
}

TEST(PatchFeatures, SelectSameSubmatrixInCsrAndCsc) {
  const sparse::Matrix grid = test::make_grid_matrix(41, 37, 0.3);
  const Features expected = extract_features(grid, Stage::trial);
  EXPECT_LT(expected[patch_inner_share], 0.99);
  EXPECT_LT(expected[patch_depth], expected[graph_depth] / 2);
  expect_same_features(extract_with_storage(test::to_dense(grid), Layout::by_columns, Storage::full,
                                            [](int, int, double value) { return value != 0; }),
                       expected);
}

TEST(FeatureExtractor, MatchesOneShotExtractionWhenIncremental) {
  const sparse::Matrix grid = test::make_grid_matrix(9, 7, 0.3);
  FeatureExtractor extractor(grid);
  EXPECT_TRUE(std::isnan(extractor.extract_up_to(Stage::graph)[patch_depth]));
  expect_same_features(extractor.extract_up_to(Stage::trial), extract_features(grid, Stage::trial));
}

TEST(EmptyLines, AreReportedByIndex) {
  const auto get_empty_line_error = [](const DenseMatrix& a) {
    const sparse::Matrix matrix = test::to_sparse(a);
    return test::get_error_message(
        [&] { require_no_empty_line(matrix, extract_features(matrix, Stage::profile)); });
  };
  EXPECT_THAT(get_empty_line_error({{1, 1}, {0, 0}}), HasSubstr("row 2 (counted from 1) is empty"));
  EXPECT_THAT(get_empty_line_error({{0, 1}, {0, 1}}),
              HasSubstr("column 1 (counted from 1) is empty"));
  EXPECT_THAT(get_empty_line_error({{1, 1, 1}, {1, 1, 1}}), HasSubstr("not square"));
  EXPECT_EQ(get_empty_line_error({{0, 1}, {1, 0}}), "no error");
}

}  // namespace
}  // namespace solver_advisor::features

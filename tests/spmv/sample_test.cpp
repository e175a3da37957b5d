#include "spmv/sample.hpp"

#include <numeric>
#include <set>

#include "sparse/validation.hpp"
#include "spmv/branch_predictor.hpp"
#include "spmv/generator.hpp"
#include "spmv/predictor.hpp"
#include "spmv/row_loops.hpp"
#include "spmv/variations.hpp"
#include "support/support.hpp"

namespace solver_advisor::spmv {
namespace {

using ::testing::HasSubstr;

Sample sample_pattern(const Pattern& pattern) {
  return sample_matrix(pattern.get_view(), pattern.column_count);
}

template <class LengthFunction>
Pattern make_banded_pattern(int row_count, const LengthFunction& get_row_length,
                            int identical_row_count = 1) {
  return build_pattern(row_count, row_count + 100, [&](int row, Row& columns) {
    columns.resize(get_row_length(row));
    std::ranges::iota(columns, row / identical_row_count);
  });
}

TEST(Generator, SeedsGiveValidPatternsOfEveryFamily) {
  std::set<std::string_view> families;
  std::set<std::string> hashes;
  for (std::uint64_t seed = 1; seed <= 220; ++seed) {
    const auto [family, pattern] = generate_pattern(seed, 20'000);
    families.insert(family);
    hashes.insert(sparse::compute_pattern_hash(pattern.get_view()));
    EXPECT_TRUE(
        sparse::validate_arrays({pattern.get_row_count(), pattern.column_count}, pattern.get_view())
            .is_canonical)
        << seed;
    EXPECT_EQ(generate_pattern(seed, 20'000).pattern.indices, pattern.indices);
  }
  EXPECT_EQ(families.size(), 11);
  EXPECT_GT(hashes.size(), 215);
}

TEST(Generator, ReorderingPreservesEntryCount) {
  const Pattern grid = extract_pattern(test::make_grid_matrix(20, 30));
  base::Random random(1);
  for (int trial = 0; trial < 40; ++trial)
    EXPECT_EQ(reorder_randomly(grid, random).get_entry_count(), grid.get_entry_count());
}

TEST(Generator, PermutesRowsAndColumns) {
  EXPECT_EQ(permute_symmetrically({3, {0, 2, 3, 4}, {0, 1, 1, 0}}, {2, 0, 1}).indices,
            (Row{1, 1, 2, 2}));
}

TEST(Sample, IncludesEveryEntryOfSmallMatrix) {
  const Pattern pattern = make_banded_pattern(300, [](int row) { return row % 7; });
  Row columns;
  int row_count = 0;
  const Sample sample = sample_pattern(pattern);
  for (const Block& block : sample.blocks) {
    EXPECT_EQ(block.first_row, row_count);
    row_count += block.row_end_count;
    std::copy_n(block.columns.begin() + block.preceding_entry_count,
                block.step_count - block.row_end_count, std::back_inserter(columns));
  }
  EXPECT_EQ(row_count, 300);
  EXPECT_EQ(columns, pattern.indices);
  EXPECT_EQ(sample.blocks.back().step_count, (300 + pattern.get_entry_count()) % kStepsPerBlock);
}

TEST(Sample, SelectsOneBlockPerStratumOfLargeMatrix) {
  const Sample sample =
      sample_pattern(make_banded_pattern(kSampledBlockCount * 1280, [](int /*row*/) { return 9; }));
  ASSERT_EQ(sample.blocks.size(), kSampledBlockCount);
  for (int index = 0; index < kSampledBlockCount; ++index)
    EXPECT_EQ(sample.blocks[index].first_row / 1280, index);
}

TEST(Sample, HandlesCorruptCsrArrays) {
  const Pattern valid_pattern = make_banded_pattern(2000, [](int row) { return row % 5; });
  base::Random random(1);
  const Predictor predictor(load_shipped_profile());
  int rejected_count = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Pattern corrupt_pattern = valid_pattern;
    Row& corrupt_array = trial % 2 == 0 ? corrupt_pattern.offsets : corrupt_pattern.indices;
    corrupt_array[random.draw_index(corrupt_array.size())] =
        random.draw_element({-1, 0, 2100, 4000, INT32_MAX, INT32_MIN});
    const std::string error = test::get_error_message([&] {
      const double seconds = predictor.predict_time(sample_pattern(corrupt_pattern)).seconds;
      EXPECT_TRUE(seconds > 0 && seconds < 1e-3) << seconds;
    });
    rejected_count += static_cast<int>(error != "no error");
    EXPECT_THAT(error,
                ::testing::AnyOf("no error", HasSubstr("offset"), HasSubstr("has column index")));
  }
  EXPECT_GT(rejected_count, 1500);
}

TEST(Sample, EstimatesPetscInodeRatio) {
  const auto sample_inodes = [](int identical_row_count) {
    return sample_pattern(make_banded_pattern(60'000, [](int) { return 12; }, identical_row_count));
  };
  EXPECT_FALSE(sample_inodes(1).uses_inodes);
  EXPECT_TRUE(sample_inodes(3).uses_inodes);
  EXPECT_NEAR(sample_inodes(3).inodes_per_row, 1.0 / 3, 0.01);
  // Six identical rows form an inode of size 5 and an inode of size 1.
  EXPECT_NEAR(sample_inodes(6).inodes_per_row, 2.0 / 6, 0.02);
}

TEST(RowLoops, DistinguishesPeriodicFromRandomRowLengths) {
  base::Random random(1);
  const RowLoopStatistics periodic =
      compute_row_loop_statistics(sample_pattern(make_banded_pattern(60'000, [](int row) {
        return 2 + row % 4;
      }))).back();
  const RowLoopStatistics irregular =
      compute_row_loop_statistics(sample_pattern(make_banded_pattern(60'000, [&](int) {
        return random.draw_integer(2, 5);
      }))).back();
  EXPECT_GT(periodic.last_value_miss_rate, 0.95);
  EXPECT_EQ(periodic.history_miss_rate, 0);
  EXPECT_GT(irregular.history_miss_rate, 0.5);
}

TEST(BranchPredictor, PredictsPeriodLongerThanBlock) {
  const auto simulate_period = [](int period) {
    return simulate_branch_predictor(sample_pattern(make_banded_pattern(60'000, [&](int row) {
                                       return base::Random(row % period).draw_integer(2, 5);
                                     })).loops);
  };
  EXPECT_NEAR(simulate_period(300).last_value_rate, 0.75, 0.06);
  EXPECT_LT(simulate_period(300).history_rates[2], 0.05);
  EXPECT_GT(simulate_period(60'000).history_rates[2], 0.7);
  // A majority predictor misses the loop exits after 2 and 3 entries, and half of those after 4.
  EXPECT_NEAR(simulate_period(60'000).majority_misses_per_change, 1, 0.03);
}

}  // namespace
}  // namespace solver_advisor::spmv

#include "dataset/tables.hpp"

#include <algorithm>

#include "dataset/synthetic_tables.hpp"
#include "dataset/table_writer.hpp"

namespace solver_advisor::dataset {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;

// Writes a.csv and a.part2.csv. The part has a faster duplicate of the first row, a faster but
// stopped duplicate of the second, and the third row from another machine.
class MergeTables : public ::testing::Test {
 protected:
  void SetUp() override {
    Tables tables = test::make_grid_tables({4}, {{"lu-nd", 1}, {"cg-jacobi", 2}, {"klu", 3}});
    test::write_tables(directory_ / "a.csv", tables);
    tables.rows[0].seconds = 1;
    tables.rows[1].seconds = 2;
    tables.rows[1].outcome = Outcome::timeout;
    tables.rows[2].seconds = 5;
    tables.rows[2].machine = "other machine";
    test::write_tables(get_table_part_path(directory_ / "a.csv", 2), tables);
  }

  [[nodiscard]] std::string get_path(const std::string& name) const { return directory_ / name; }

 private:
  test::TemporaryDirectory directory_;
};

TEST_F(MergeTables, KeepsFastestConvergedDuplicate) {
  std::vector<Measurement> rows = merge_tables({get_path("a.csv")}, get_path("all.csv")).rows;
  std::ranges::sort(rows, {}, &Measurement::seconds);
  EXPECT_THAT(rows, ElementsAre(Field(&Measurement::seconds, 1), Field(&Measurement::seconds, 5),
                                Field(&Measurement::seconds, 8), Field(&Measurement::seconds, 12)));
}

TEST_F(MergeTables, IsIndependentOfRowOrder) {
  merge_tables({get_path("a.csv")}, get_path("all.csv"));
  for (const char* name : {"a.csv", "a.part2.csv"}) {
    std::vector<Measurement> rows = read_measurements(get_path(name));
    std::ranges::reverse(rows);
    write_measurements(get_path(name), rows);
  }
  merge_tables({get_path("a.part2.csv")}, get_path("reversed.csv"));
  merge_tables({get_path("a.csv")}, get_path("reversed.csv"));
  EXPECT_EQ(io::read_file(get_path("reversed.csv")), io::read_file(get_path("all.csv")));
}

TEST_F(MergeTables, KeepsTheContextThatOnlyOneTableHas) {
  const config::ProblemContext context{.grid_shape = {4, 4, 1}, .is_periodic = {false, true}};
  TableWriter(get_path("a.part2.csv")).update_context("p00000004v00000004", context);
  EXPECT_EQ(read_tables({get_path("a.csv")}).features.begin()->second.context, context);
}

TEST(FeatureTableContext, IsAddedToATableOfAnEarlierRelease) {
  const test::TemporaryDirectory directory;
  const std::string path = directory / "t.features.csv";
  std::filesystem::copy(SOLVER_ADVISOR_FIXTURES "/format-1.features.csv", path);
  const auto [hash, original] = *read_feature_table(path).begin();
  EXPECT_EQ(original.context, config::ProblemContext());
  TableWriter(directory / "t.csv").update_context(hash, {.element_degree = 2});
  const FeatureTable table = read_feature_table(path);
  EXPECT_EQ(table.size(), 4);
  EXPECT_EQ(table.at(hash).context.element_degree, 2);
  EXPECT_EQ(table.at(hash).features[features::Feature::rows],
            original.features[features::Feature::rows]);
}

TEST(FeatureTableContext, IsRejectedIfInvalid) {
  const auto get_error = [](const std::string& grid_x) {
    return test::get_error_message([&] {
      return parse_feature_table(
          "matrix,hash,advice_seconds,rows,context_grid_x\na,p00000000v00000000,,6," + grid_x +
          '\n');
    });
  };
  EXPECT_EQ(get_error("3"), "no error");
  EXPECT_THAT(get_error("4"), ::testing::HasSubstr("`grid_shape` is 4 x 1 x 1"));
  EXPECT_THAT(get_error("1.5"), ::testing::HasSubstr("a non-negative integer"));
}

TEST_F(MergeTables, RejectsOutputThatIsBeingCollected) {
  const MeasurementLog log(get_path("all.csv"));
  EXPECT_THAT(test::get_error_message(
                  [&] { return merge_tables({get_path("a.csv")}, get_path("all.csv")); }),
              ::testing::HasSubstr("another process"));
}

}  // namespace
}  // namespace solver_advisor::dataset

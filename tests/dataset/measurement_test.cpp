#include "dataset/measurement.hpp"

#include "support/support.hpp"

namespace solver_advisor::dataset {
namespace {

using test::get_error_message;
using ::testing::HasSubstr;

Measurement make_row(const std::string& candidate) {
  return {.matrix = "=a,\"b\"",
          .candidate = candidate,
          .options = "-pc_type ilu",
          .rtol = 1e-8,
          .matmult_seconds = 1e-6,
          .outcome = Outcome::timeout,
          .seconds = 0.25};
}

TEST(MeasurementLog, ResumesTruncatedTable) {
  const test::TemporaryDirectory directory;
  const std::string path = directory / "t.csv";
  MeasurementLog(path).append_row(make_row("first"));
  const std::size_t first_row_end = std::filesystem::file_size(path);
  MeasurementLog(path).append_row(make_row("second"));
  const std::string contents = io::read_file(path);
  for (std::size_t size = 0; size < contents.size(); size += 7) {
    io::write_file(path, contents.substr(0, size));
    MeasurementLog(path).append_row(make_row("resumed"));
    const std::vector<Measurement> rows = read_measurements(path);
    ASSERT_EQ(rows.size(), size < first_row_end ? 1 : 2);
    EXPECT_EQ(rows.back().candidate, "resumed");
    EXPECT_EQ(rows.back().matrix, "=a,\"b\"");
    EXPECT_EQ(rows.back().options, "-pc_type ilu");
    EXPECT_EQ(rows.back().outcome, Outcome::timeout);
  }
}

TEST(MeasurementLog, DoesNotModifyUnrelatedFile) {
  const test::TemporaryDirectory directory;
  io::write_file(directory / "notes.csv", "unrelated,header\ndata");
  EXPECT_THAT(get_error_message([&] { const MeasurementLog log(directory / "notes.csv"); }),
              HasSubstr("nothing is added"));
  EXPECT_EQ(io::read_file(directory / "notes.csv"), "unrelated,header\ndata");
}

TEST(MeasurementLog, RejectsSecondWriter) {
  const test::TemporaryDirectory directory;
  const MeasurementLog first_log(directory / "t.csv");
  EXPECT_THAT(get_error_message([&] { const MeasurementLog second_log(directory / "t.csv"); }),
              HasSubstr("another process"));
}

TEST(MeasurementTable, RejectsNewerFormatVersion) {
  const test::TemporaryDirectory directory;
  MeasurementLog(directory / "t.csv").append_row(make_row("first"));
  std::string text = io::read_file(directory / "t.csv");
  text[text.size() - 2] = '2';
  EXPECT_THAT(get_error_message([&] { return parse_measurements(text); }),
              HasSubstr("newer solver-advisor"));
}

}  // namespace
}  // namespace solver_advisor::dataset

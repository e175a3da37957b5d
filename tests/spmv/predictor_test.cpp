#include "spmv/predictor.hpp"

#include <cmath>

#include "base/statistics.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"
#include "spmv/background_load.hpp"
#include "spmv/calibration.hpp"
#include "spmv/generator.hpp"
#include "support/support.hpp"

namespace solver_advisor::spmv {
namespace {

using ::testing::HasSubstr;

Prediction predict_pattern(const Predictor& predictor, const Pattern& pattern) {
  return predictor.predict_time(sample_matrix(pattern.get_view(), pattern.column_count));
}

// Uses the committed timings and measures nothing. It fails if the generator or the encoding has
// changed since the shipped profile was trained.
TEST(Predictor, ShippedProfileFitsCommittedTimings) {
  const Predictor predictor(load_shipped_profile());
  const io::CsvTable table(io::read_file(SOLVER_ADVISOR_TABLES "/../spmv/timings.csv"), "pattern");
  std::vector<double> errors;
  for (std::size_t row = 0; row < table.size() && errors.size() < 150; ++row) {
    const std::string& name = table.get_text(row, table.get_column_index("pattern"));
    if (!name.starts_with("seed~") ||
        table.get_number(row, table.get_column_index("entries")) > 5e5)
      continue;
    const Pattern pattern = generate_pattern(std::stoi(name.substr(5))).pattern;
    EXPECT_EQ(sparse::compute_pattern_hash(pattern.get_view()),
              table.get_text(row, table.get_column_index("hash")))
        << name;
    errors.push_back(std::abs(predict_pattern(predictor, pattern).seconds /
                                  table.get_number(row, table.get_column_index("seconds")) -
                              1));
  }
  EXPECT_LT(base::compute_mean(errors), 0.04);
}

TEST(Predictor, PredictsBoundedTimesForDegeneratePatterns) {
  const Predictor predictor(load_shipped_profile());
  const auto fill_first_row = [](int row, Row& columns) {
    for (int column = 0; row == 0 && column < 300'000; ++column) columns.push_back(column);
  };
  for (const Pattern& pattern :
       {Pattern{1, {0, 0}, {}}, Pattern{1, {0, 1}, {0}},
        Pattern{INT32_MAX, {0, 2}, {0, INT32_MAX - 1}}, build_pattern(100'000, 5, [](int, Row&) {}),
        build_pattern(1, 300'000, fill_first_row), build_pattern(200'000, 300'000, fill_first_row),
        build_pattern(200'000, 1, [](int, Row& columns) { columns.push_back(0); })}) {
    const Prediction prediction = predict_pattern(predictor, pattern);
    const auto step_count =
        static_cast<double>(pattern.get_row_count() + pattern.get_entry_count());
    EXPECT_GT(prediction.seconds, 1e-8 + 1e-10 * step_count)
        << pattern.get_row_count() << " x " << pattern.column_count;
    EXPECT_LT(prediction.seconds, 1e-7 + 3e-9 * step_count)
        << pattern.get_row_count() << " x " << pattern.column_count;
    EXPECT_LT(prediction.lower_seconds, prediction.seconds);
    EXPECT_GT(prediction.upper_seconds, prediction.seconds);
  }
}

TEST(Predictor, ProbesUnitCostsOnlyOnUncalibratedMachine) {
  // These unit costs are about a million times higher than any real machine's.
  Profile profile = load_shipped_profile();
  profile.unit_costs = {1e-3, 1e-3, 1e-3, 1e-4, 1e-4, 1e-3, 1e-3};
  const Pattern grid = extract_pattern(test::make_grid_matrix(100, 100));
  const Prediction calibrated = predict_pattern(Predictor(profile, profile.machine), grid);
  EXPECT_TRUE(calibrated.is_calibrated);
  EXPECT_EQ(calibrated.seconds, predict_pattern(Predictor(profile), grid).seconds);

  platform::Machine other_machine = profile.machine;
  other_machine.processor = "other processor";
  const Prediction uncalibrated = predict_pattern(Predictor(profile, other_machine), grid);
  EXPECT_FALSE(uncalibrated.is_calibrated);
  EXPECT_EQ(uncalibrated.machine, "other processor");
  EXPECT_LT(uncalibrated.seconds, calibrated.seconds / 100);
  EXPECT_GT(uncalibrated.upper_seconds / uncalibrated.lower_seconds,
            1.2 * calibrated.upper_seconds / calibrated.lower_seconds);
}

TEST(Predictor, PredictsLongerTimeForSmallerCaches) {
  base::Random random(1);
  const Pattern scattered = build_pattern(50'000, 50'000, [&](int, Row& columns) {
    while (columns.size() < 8) columns.push_back(random.draw_integer(0, 49'999));
  });
  Profile small_cache_profile = load_shipped_profile();
  small_cache_profile.machine.caches = {8 << 10, 32 << 10, 256 << 10};
  EXPECT_GT(predict_pattern(Predictor(small_cache_profile), scattered).seconds,
            1.5 * predict_pattern(Predictor(load_shipped_profile()), scattered).seconds);
}

TEST(Calibration, FitsMachineWithHighRowCost) {
  const auto simulate_spmv_seconds = [](const Pattern& pattern) {
    return 1e-7 + 1e-9 * static_cast<double>(pattern.get_entry_count()) +
           2e-8 * pattern.get_row_count();
  };
  // measure_machine() is avoided, because it would make the test depend on the clock.
  Profile profile = load_shipped_profile();
  profile.timing_config = {2, "mock"};
  profile.call_overhead_steps =
      simulate_spmv_seconds({1, {0, 1}, {0}}) / profile.unit_costs.short_row_step_seconds;
  const CalibrationSummary summary =
      retrain_profile(profile, {profile.timing_config, 1e6, 5'000, 240}, simulate_spmv_seconds);
  EXPECT_EQ(summary.pattern_count, 240);
  EXPECT_GT(summary.error_before, 0.3);
  EXPECT_LT(summary.error_after, 0.12);
  const Pattern grid = extract_pattern(test::make_grid_matrix(30, 30));
  const Prediction prediction =
      predict_pattern(Predictor(parse_profile(serialise_profile(summary.profile))), grid);
  EXPECT_NEAR(prediction.seconds / simulate_spmv_seconds(grid), 1, 0.15);
  EXPECT_EQ(prediction.busy_core_count, 2);
}

TEST(BackgroundLoad, StartsRequestedThreadCount) {
  const Pattern grid = extract_pattern(test::make_grid_matrix(30, 30));
  const auto thread_count = test::count_threads();
  const BackgroundLoad load(grid, 3);
  EXPECT_EQ(test::count_threads(), thread_count + 3);
}

std::string get_load_error(const std::string& bytes) {
  return test::get_error_message([&] { return Predictor(parse_profile(bytes)); });
}

TEST(Profile, RoundTripsThroughSerialisation) {
  const Profile profile = load_shipped_profile();
  const Profile parsed = parse_profile(serialise_profile(profile));
  EXPECT_EQ(parsed.machine, profile.machine);
  EXPECT_EQ(parsed.parameters, profile.parameters);
}

TEST(Profile, RejectsTruncatedFile) {
  const std::string bytes = serialise_profile(load_shipped_profile());
  EXPECT_THAT(get_load_error(bytes.substr(0, bytes.size() - 1)), HasSubstr("checksum"));
}

TEST(Profile, RejectsUnsupportedHeader) {
  EXPECT_THAT(get_load_error("solver-advisor-model 1 00000000\n"), HasSubstr("not a profile"));
  EXPECT_THAT(get_load_error("solver-advisor-profile 99 00000000\n"), HasSubstr("format 99"));
}

TEST(Profile, RejectsWrongParameterCount) {
  Profile profile = load_shipped_profile();
  profile.parameters.pop_back();
  EXPECT_THAT(get_load_error(serialise_profile(profile)), HasSubstr("`parameters` must have"));
}

TEST(Profile, RejectsNanUnitCost) {
  Profile profile = load_shipped_profile();
  profile.unit_costs.cache_miss_seconds = base::kUnknown;
  EXPECT_THAT(get_load_error(serialise_profile(profile)),
              HasSubstr("`rates.cache_miss` must be in"));
}

}  // namespace
}  // namespace solver_advisor::spmv

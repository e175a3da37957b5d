#include "migration.hpp"

#include "scores.hpp"
#include "spmv/predictor.hpp"
#include "timings.hpp"

namespace solver_advisor::bench {

void report_migration(const CorpusOptions& corpus, const std::filesystem::path& table_path,
                      const std::filesystem::path& profile_path) {
  const Timings timings = read_timings(table_path);
  platform::Machine uncalibrated_machine = platform::detect_machine();
  // A different processor name forces the predictor to probe the unit costs.
  uncalibrated_machine.processor += " (uncalibrated)";
  std::vector<std::unique_ptr<spmv::Predictor>> predictors;
  std::vector<MethodPredictions> methods;
  const auto add_method = [&](const std::string& method,
                              std::unique_ptr<spmv::Predictor> predictor) {
    methods.push_back({method});
    predictors.push_back(std::move(predictor));
  };
  if (!profile_path.empty())
    add_method("calibrated", spmv::Predictor::load_from_file(profile_path));
  add_method("shipped, rescaled by the probe",
             std::make_unique<spmv::Predictor>(spmv::load_shipped_profile(), uncalibrated_machine));
  add_method("shipped, unmodified",
             std::make_unique<spmv::Predictor>(spmv::load_shipped_profile()));
  methods.push_back({"measuring twice"});

  std::vector<TestCase> test_cases;
  for_each_pattern(
      corpus, [&](const std::string& name) { return timings.contains(name); },
      [&](const CorpusItem& item) {
        const Timing& timing = get_timing(item, timings);
        test_cases.push_back(make_test_case(item, timing.get_min_seconds()));
        const spmv::Sample sample =
            spmv::sample_matrix(item.pattern.get_view(), item.pattern.column_count);
        for (std::size_t method = 0; method < predictors.size(); ++method) {
          const spmv::Prediction prediction = predictors[method]->predict_time(sample);
          methods[method].seconds.push_back(prediction.seconds);
          methods[method].interval_factors.push_back(prediction.upper_seconds / prediction.seconds);
        }
        methods.back().seconds.push_back(timing.get_min_seconds() * timing.compute_repeat_ratio());
      });
  print_scores(test_cases, methods);
}

}  // namespace solver_advisor::bench

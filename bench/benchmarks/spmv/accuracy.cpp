#include "accuracy.hpp"

#include <cmath>

#include <numeric>
#include <ranges>

#include <set>

#include "base/error.hpp"
#include "base/format.hpp"
#include "collect/worker_process.hpp"
#include "io/files.hpp"
#include "ml/folds.hpp"
#include "platform/parallel.hpp"
#include "scores.hpp"
#include "spmv/block_timing.hpp"
#include "spmv/calibration.hpp"
#include "spmv/fitting.hpp"
#include "spmv/paper_networks.hpp"
#include "timings.hpp"

namespace solver_advisor::bench {
namespace {

using Indices = std::vector<std::size_t>;
using spmv::Convolutions;

// The paper evaluates its network on every block. This study samples this many evenly spaced
// blocks.
constexpr std::size_t kPaperBlockCount = 32;
constexpr std::size_t kPaperTrainingStride = 8;

struct StudyData {
  spmv::Profile profile;
  std::vector<TestCase> test_cases;
  std::vector<spmv::TimedPattern> patterns;
  std::vector<double> repeated_seconds;
  spmv::LabelledBlocks blocks;
  std::vector<Indices> block_indices_by_case;
};

StudyData load_study_data(const CorpusOptions& corpus, const Timings& timings) {
  if (timings.empty())
    base::throw_error(base::ErrorCode::invalid_file, "TABLE has no timing rows.");
  const Timing& reference = timings.begin()->second;
  collect::WorkerProcess worker;
  StudyData data{spmv::measure_machine(reference.timing_config, [&](const spmv::Pattern& pattern) {
    return worker.time_matmult(pattern, reference.timing_config);
  })};
  if (data.profile.machine.processor != reference.machine) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "TABLE was recorded on machine '{}', but this machine is '{}'. Record the "
                      "timings in a new table.",
                      reference.machine, data.profile.machine.processor);
  }
  data.profile.petsc_version = reference.petsc_version;
  std::set<std::string> hashes;
  for_each_pattern(
      corpus, [&](const std::string& name) { return timings.contains(name); },
      [&](const CorpusItem& item) {
        const Timing& timing = get_timing(item, timings);
        // Skips duplicates, because some matrices of different families have the same pattern.
        if (!hashes.insert(timing.pattern_hash).second) return;
        data.test_cases.push_back(make_test_case(item, timing.get_min_seconds()));
        data.patterns.emplace_back(item.pattern, timing.get_min_seconds(), data.profile);
        data.repeated_seconds.push_back(timing.get_min_seconds() * timing.compute_repeat_ratio());
        data.block_indices_by_case.emplace_back();
        if (data.test_cases.back().size.entry_count < kMinLargeEntryCount) return;
        spmv::ReferenceSpmv kernel(item.pattern);
        data.block_indices_by_case.back() = data.blocks.add_blocks(
            item.pattern, spmv::time_blocks(kernel, data.blocks.block_size), kPaperBlockCount);
      });
  return data;
}

struct Fold {
  Indices training_indices;
  Indices test_indices;
};

std::vector<Fold> split_into_folds(const std::vector<TestCase>& test_cases,
                                   const AccuracyOptions& options) {
  std::vector<std::string> families;
  families.reserve(test_cases.size());
  for (const TestCase& test_case : test_cases) families.push_back(test_case.family);
  const std::vector<int> fold_by_case =
      ml::assign_folds(families, options.fold_count, options.seed);
  std::vector<Fold> folds;
  for (const int fold_index : std::set(fold_by_case.begin(), fold_by_case.end())) {
    Fold& fold = folds.emplace_back();
    for (std::size_t index = 0; index < test_cases.size(); ++index) {
      (fold_by_case[index] == fold_index ? fold.test_indices : fold.training_indices)
          .push_back(index);
    }
  }
  return folds;
}

int scale_epoch_count(int default_count, const AccuracyOptions& options) {
  return static_cast<int>(std::ceil(default_count * options.epoch_factor));
}

std::vector<float> train_block_network(const StudyData& data, const Indices& training_indices,
                                       Convolutions convolutions, const AccuracyOptions& options) {
  spmv::FitOptions fit_options{convolutions};
  fit_options.training.epoch_count = scale_epoch_count(fit_options.training.epoch_count, options);
  fit_options.training.seed = options.seed;
  return spmv::fit_parameters(data.patterns, training_indices, fit_options);
}

double compute_interval_multiplier(const StudyData& data,
                                   const std::vector<spmv::Estimate>& estimates,
                                   const Indices& case_indices) {
  std::vector<double> standardised_errors;
  for (const std::size_t index : case_indices)
    standardised_errors.push_back(
        spmv::compute_standardised_error(estimates[index], data.test_cases[index].seconds));
  return base::compute_quantile(standardised_errors, spmv::kIntervalCoverage);
}

std::vector<spmv::Estimate> estimate_out_of_fold(const StudyData& data,
                                                 const std::vector<Fold>& folds,
                                                 Convolutions convolutions,
                                                 const AccuracyOptions& options) {
  std::vector<spmv::Estimate> estimates(data.test_cases.size());
  platform::for_each_in_parallel(folds.size(), [&](std::size_t fold_index) {
    const Fold& fold = folds[fold_index];
    const auto fold_estimates = spmv::estimate_times(
        data.patterns, fold.test_indices,
        train_block_network(data, fold.training_indices, convolutions, options), convolutions);
    for (const auto& [index, estimate] : std::views::zip(fold.test_indices, fold_estimates))
      estimates[index] = estimate;
  });
  return estimates;
}

// The interval multiplier of each fold is computed from the errors on the other folds.
MethodPredictions add_intervals(const std::string& method, const StudyData& data,
                                const std::vector<Fold>& folds,
                                const std::vector<spmv::Estimate>& estimates) {
  MethodPredictions predictions{method, std::vector<double>(estimates.size()),
                                std::vector<double>(estimates.size())};
  for (const Fold& fold : folds) {
    const double multiplier = compute_interval_multiplier(data, estimates, fold.training_indices);
    for (const std::size_t index : fold.test_indices) {
      predictions.seconds[index] = estimates[index].seconds;
      predictions.interval_factors[index] = std::exp(multiplier * estimates[index].error_scale);
    }
  }
  return predictions;
}

// The formula is fitted and evaluated only on large patterns, which favours it.
template <class FitFunction>
MethodPredictions predict_with_formula(const std::string& method, const StudyData& data,
                                       const std::vector<Fold>& folds,
                                       const FitFunction& fit_formula) {
  MethodPredictions predictions{method, std::vector(data.test_cases.size(), base::kUnknown)};
  for (const Fold& fold : folds) {
    std::vector<SizedTiming> timings;
    for (const std::size_t index : fold.training_indices) {
      const TestCase& test_case = data.test_cases[index];
      if (test_case.size.entry_count >= kMinLargeEntryCount)
        timings.push_back({test_case.size, test_case.seconds});
    }
    const Formula evaluate_formula = fit_formula(timings);
    for (const std::size_t index : fold.test_indices) {
      if (data.test_cases[index].size.entry_count >= kMinLargeEntryCount)
        predictions.seconds[index] = evaluate_formula(data.test_cases[index].size);
    }
  }
  return predictions;
}

std::vector<MethodPredictions> predict_with_paper_model(const StudyData& data,
                                                        const std::vector<Fold>& folds,
                                                        const AccuracyOptions& options) {
  MethodPredictions published{"the paper's CNN-R2, blocks of 250",
                              std::vector(data.test_cases.size(), base::kUnknown)};
  platform::for_each_in_parallel(folds.size(), [&](std::size_t fold_index) {
    const Fold& fold = folds[fold_index];
    Indices blocks;
    for (const std::size_t index : fold.training_indices) {
      const Indices& case_blocks = data.block_indices_by_case[index];
      for (std::size_t offset = index % kPaperTrainingStride; offset < case_blocks.size();
           offset += kPaperTrainingStride)
        blocks.push_back(case_blocks[offset]);
    }
    spmv::PaperModel model(data.blocks, blocks, {}, scale_epoch_count(12, options), options.seed);
    blocks.clear();
    for (const std::size_t index : fold.test_indices)
      blocks.append_range(data.block_indices_by_case[index]);
    const std::vector<double> ns_per_entry = model.predict_block_times(data.blocks, blocks);
    auto case_end = ns_per_entry.begin();
    for (const std::size_t index : fold.test_indices) {
      const auto case_begin =
          std::exchange(case_end, case_end + std::ssize(data.block_indices_by_case[index]));
      published.seconds[index] = 1e-9 * base::compute_mean({case_begin, case_end}) *
                                 data.test_cases[index].size.entry_count;
    }
  });
  // The paper's labels are times of the reference kernel, so a constant factor converts them to
  // PETSc's.
  std::vector<double> ratios;
  for (std::size_t index = 0; index < data.test_cases.size(); ++index) {
    if (published.seconds[index] > 0)
      ratios.push_back(data.test_cases[index].seconds / published.seconds[index]);
  }
  MethodPredictions rescaled{"CNN-R2 times the median measured ratio", published.seconds};
  const double scale = base::compute_median(ratios);
  for (double& seconds : rescaled.seconds) seconds *= scale;
  return {published, rescaled};
}

}  // namespace

void report_accuracy(const CorpusOptions& corpus, const std::filesystem::path& table_path,
                     const AccuracyOptions& options) {
  StudyData data = load_study_data(corpus, read_timings(table_path));
  const std::vector<Fold> folds = split_into_folds(data.test_cases, options);
  const auto estimates = estimate_out_of_fold(data, folds, Convolutions::enabled, options);
  std::vector<MethodPredictions> methods{
      add_intervals("solver-advisor", data, folds, estimates),
      add_intervals("solver-advisor without convolutions", data, folds,
                    estimate_out_of_fold(data, folds, Convolutions::disabled, options)),
      predict_with_formula("a x nonzeros + b x rows", data, folds, fit_linear_model),
      predict_with_formula("roofline", data, folds, [&](const auto& timings) {
        return fit_roofline(timings, data.profile.machine.caches);
      })};
  methods.append_range(predict_with_paper_model(data, folds, options));
  methods.push_back({"measuring twice", data.repeated_seconds});
  print_scores(data.test_cases, methods);
  if (options.profile_path.empty()) return;

  Indices all_indices(data.test_cases.size());
  std::ranges::iota(all_indices, 0);
  data.profile.parameters = train_block_network(data, all_indices, Convolutions::enabled, options);
  data.profile.interval_multiplier = compute_interval_multiplier(data, estimates, all_indices);
  data.profile.provenance = base::format("trained on {} patterns of {}", all_indices.size(),
                                         table_path.filename().string());
  io::write_file(options.profile_path, spmv::serialise_profile(data.profile));
}

}  // namespace solver_advisor::bench

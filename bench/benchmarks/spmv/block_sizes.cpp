#include "block_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <ranges>
#include <utility>

#include "base/format.hpp"
#include "cli/output.hpp"
#include "figure.hpp"
#include "io/files.hpp"
#include "ml/folds.hpp"
#include "scores.hpp"
#include "spmv/block_timing.hpp"

namespace solver_advisor::bench {
namespace {

using Indices = std::vector<std::size_t>;

struct TestPattern {
  Indices blocks;
  // The paper uses this mean over all blocks as the measured time.
  double mean_nanoseconds;
};

struct Dataset {
  spmv::LabelledBlocks blocks;
  Indices training_indices;
  std::vector<TestPattern> tests;
};

// A third of the families form the test set.
std::vector<Dataset> time_corpus(const CorpusOptions& corpus, const BlockSizeOptions& options) {
  std::vector<spmv::Pattern> patterns;
  std::vector<std::string> families;
  for_each_pattern(
      corpus, [](const std::string& /*name*/) { return true; },
      [&](const CorpusItem& item) {
        if (static_cast<double>(item.pattern.get_entry_count()) < kMinLargeEntryCount) return;
        patterns.push_back(item.pattern);
        families.push_back(item.family);
      });
  const std::vector<int> folds = ml::assign_folds(families, 3, options.search.seed);
  base::print("{} patterns, {} of them for testing.\n", folds.size(), std::ranges::count(folds, 0));
  std::vector<Dataset> datasets;
  for (const int block_size : options.block_sizes) {
    Dataset& dataset = datasets.emplace_back(Dataset{{block_size}});
    for (std::size_t index = 0; index < patterns.size(); ++index) {
      spmv::ReferenceSpmv kernel(patterns[index]);
      const std::vector<float> ns_per_entry = spmv::time_blocks(kernel, block_size);
      const bool is_test = folds[index] == 0;
      const Indices block_indices = dataset.blocks.add_blocks(
          patterns[index], ns_per_entry,
          (is_test ? options.test_entry_count : options.training_entry_count) / block_size);
      if (is_test) {
        dataset.tests.push_back(
            {block_indices, base::compute_mean({ns_per_entry.begin(), ns_per_entry.end() - 1})});
      } else {
        dataset.training_indices.append_range(block_indices);
      }
    }
  }
  return datasets;
}

double compute_mean_error(spmv::PaperModel& model, const Dataset& dataset) {
  Indices block_indices;
  for (const TestPattern& test : dataset.tests) block_indices.append_range(test.blocks);
  const std::vector<double> predicted = model.predict_block_times(dataset.blocks, block_indices);
  std::vector<double> errors;
  auto pattern_end = predicted.begin();
  for (const TestPattern& test : dataset.tests) {
    const auto pattern_begin = std::exchange(pattern_end, pattern_end + std::ssize(test.blocks));
    errors.push_back(
        std::abs(base::compute_mean({pattern_begin, pattern_end}) / test.mean_nanoseconds - 1));
  }
  return base::compute_mean(errors);
}

Series evaluate_network(spmv::PaperNetwork network, const std::vector<Dataset>& datasets,
                        const BlockSizeOptions& options) {
  const Dataset& first_dataset = datasets.front();
  // The search and the cross-validation train many networks, so they use only every third block.
  const auto search_indices =
      std::ranges::to<Indices>(std::views::stride(first_dataset.training_indices, 3));
  const spmv::Hyperparameters best_hyperparameters =
      spmv::search_hyperparameters(first_dataset.blocks, search_indices, network, options.search);
  base::print("{}\n  5-fold mean squared errors, ns^2: {:n:.3f}\n",
              spmv::format_hyperparameters(best_hyperparameters),
              spmv::cross_validate(first_dataset.blocks, search_indices, best_hyperparameters,
                                   options.search));
  std::fflush(stdout);
  Series series{base::format("CNN-R{}", static_cast<int>(network))};
  for (const Dataset& dataset : datasets) {
    // A batch has the same number of entries at every block size.
    spmv::Hyperparameters hyperparameters = best_hyperparameters;
    hyperparameters.batch_size =
        std::max(8, best_hyperparameters.batch_size * first_dataset.blocks.block_size /
                        dataset.blocks.block_size);
    spmv::PaperModel model(dataset.blocks, dataset.training_indices, hyperparameters,
                           options.epoch_count, options.search.seed);
    series.values.push_back(100 * compute_mean_error(model, dataset));
  }
  return series;
}

}  // namespace

void report_block_sizes(const CorpusOptions& corpus, const BlockSizeOptions& options) {
  const std::vector<Dataset> datasets = time_corpus(corpus, options);
  auto r1_series = std::async(std::launch::async, [&] {
    return evaluate_network(spmv::PaperNetwork::r1, datasets, options);
  });
  const Series r2_series = evaluate_network(spmv::PaperNetwork::r2, datasets, options);
  BarChart chart{"block size", "mean relative error, %", {}, {r1_series.get(), r2_series}};
  cli::Table table{{chart.category_title, chart.series[0].name, chart.series[1].name}};
  for (std::size_t index = 0; index < datasets.size(); ++index) {
    table.push_back({chart.categories.emplace_back(std::to_string(options.block_sizes[index]))});
    for (const Series& series : chart.series)
      table.back().push_back(base::format("{:.1f}%", series.values[index]));
  }
  cli::print_table(table);
  io::write_file(options.figure_path, to_svg(chart));
}

}  // namespace solver_advisor::bench

// Times MatMult on a corpus of patterns, scores the predictions, and trains the shipped profile.

#include <CLI/CLI.hpp>
#include <cstdio>

#include "accuracy.hpp"
#include "block_sizes.hpp"
#include "migration.hpp"
#include "timings.hpp"

namespace solver_advisor::bench {
namespace {

CLI::App& add_command(CLI::App& app, const char* name, const char* description,
                      CorpusOptions& corpus) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("--matrices", corpus.matrix_directory, "Directory of real matrices");
  command.add_option("--relatives", corpus.variant_count, "Number of variants of each real matrix");
  command.add_option("--generated", corpus.generated_count, "Number of generated patterns");
  command.add_option("--first-seed", corpus.first_seed, "Seed of the first generated pattern");
  command
      .add_option("--most-entries", corpus.max_entries,
                  "Approximate maximum entry count of a generated pattern")
      ->check(CLI::Range(1.0, 5e7));
  return command;
}

int run_command_line(int argc, char** argv) {
  CLI::App app("Studies of the SpMV time prediction.", "spmv-study");
  app.require_subcommand(1)->option_defaults()->always_capture_default();
  CorpusOptions corpus;
  std::filesystem::path table_path;
  const auto add_table_command = [&](const char* name, const char* description) -> CLI::App& {
    CLI::App& command = add_command(app, name, description, corpus);
    command.add_option("TABLE", table_path, "The CSV table of timings")->required();
    return command;
  };

  platform::TimingConfig timing_config;
  CLI::App& time_command = add_table_command("time", "Time MatMult; run it again to resume");
  time_command.add_option("--busy-cores", timing_config.busy_core_count)
      ->check(CLI::Range(1, platform::count_usable_cores()));
  time_command.add_option("--mat-type", timing_config.matrix_type);
  time_command.callback([&] { collect_timings(corpus, timing_config, table_path); });

  AccuracyOptions accuracy_options;
  CLI::App& accuracy_command =
      add_table_command("accuracy", "Score every method on held-out families");
  accuracy_command.add_option("--folds", accuracy_options.fold_count)->check(CLI::Range(2, 100));
  accuracy_command
      .add_option("--effort", accuracy_options.epoch_factor, "Factor applied to the epoch counts")
      ->check(CLI::PositiveNumber);
  accuracy_command.add_option("--seed", accuracy_options.seed);
  accuracy_command.add_option("--out", accuracy_options.profile_path,
                              "Write a profile trained on all families to this file");
  accuracy_command.callback([&] { report_accuracy(corpus, table_path, accuracy_options); });

  std::filesystem::path profile_path;
  CLI::App& migration_command =
      add_table_command("migration", "Score existing profiles against a table");
  migration_command.add_option("--profile", profile_path,
                               "Profile written by `solver-advisor calibrate`");
  migration_command.callback([&] { report_migration(corpus, table_path, profile_path); });

  CorpusOptions paper_corpus{.variant_count = 0, .generated_count = 440, .max_entries = 1e7};
  BlockSizeOptions block_size_options;
  CLI::App& block_sizes_command = add_command(
      app, "block-sizes", "Plot the paper's figure of error against block size", paper_corpus);
  block_sizes_command.add_option("--sizes", block_size_options.block_sizes)
      ->delimiter(',')
      ->check(CLI::Range(250, 5000));
  block_sizes_command.add_option("--epochs", block_size_options.epoch_count)
      ->check(CLI::PositiveNumber);
  block_sizes_command.add_option("--trials", block_size_options.search.trial_count,
                                 "Number of hyperparameter search trials");
  block_sizes_command.add_option("--seed", block_size_options.search.seed);
  block_sizes_command.add_option("--out", block_size_options.figure_path, "The SVG file to write");
  block_sizes_command.callback([&] { report_block_sizes(paper_corpus, block_size_options); });

  CLI11_PARSE(app, argc, argv);
  return 0;
}

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) try {
  return solver_advisor::bench::run_command_line(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

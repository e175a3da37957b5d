#include "timings.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "collect/worker_process.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"

namespace solver_advisor::bench {

Timings read_timings(const std::filesystem::path& table_path) {
  return base::run_with_error_prefix(table_path.string(), [&] {
    const io::CsvTable csv(io::read_file(table_path), "pattern");
    Timings timings;
    for (std::size_t row = 0; row < csv.size(); ++row) {
      const auto read_text = [&](const char* name) {
        return csv.get_text(row, csv.get_column_index(name));
      };
      const auto read_positive_number = [&](const char* name) {
        const double number = csv.get_number(row, csv.get_column_index(name));
        if (!(number > 0 && number < 1e6))
          csv.reject_cell(row, csv.get_column_index(name), "a positive number");
        return number;
      };
      const Timing new_timing{
          read_text("hash"),
          read_text("machine"),
          read_text("petsc"),
          {static_cast<int>(read_positive_number("busy_cores")), read_text("matrix_type")}};
      timings.try_emplace(read_text("pattern"), new_timing)
          .first->second.seconds.push_back(read_positive_number("seconds"));
    }
    return timings;
  });
}

const Timing& get_timing(const CorpusItem& item, const Timings& timings) {
  const Timing& timing = timings.at(item.name);
  const std::string pattern_hash = sparse::compute_pattern_hash(item.pattern.get_view());
  if (timing.pattern_hash != pattern_hash) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "the table's {} is not the pattern of that name in this corpus: its `hash` "
                      "is {}, but the corpus gives {}. Record the timings in a new table.",
                      item.name, timing.pattern_hash, pattern_hash);
  }
  return timing;
}

void collect_timings(const CorpusOptions& corpus, const platform::TimingConfig& timing_config,
                     const std::filesystem::path& table_path) {
  const io::AppendFile file(table_path);
  if (std::filesystem::is_empty(table_path)) {
    file.append_record(
        "pattern,family,hash,rows,columns,entries,machine,petsc,busy_cores,matrix_type,seconds\n");
  }
  Timings recorded_timings = read_timings(table_path);
  const std::string machine = platform::detect_machine().processor;
  for (const auto& [name, timing] : recorded_timings) {
    if (timing.machine != machine || timing.timing_config != timing_config) {
      base::throw_error(base::ErrorCode::invalid_file,
                        "{} was recorded on machine '{}' with --busy-cores {} and --mat-type {}, "
                        "but this run has '{}', {} and {}. Record the timings in a new table.",
                        table_path.string(), timing.machine, timing.timing_config.busy_core_count,
                        timing.timing_config.matrix_type, machine, timing_config.busy_core_count,
                        timing_config.matrix_type);
    }
  }
  collect::WorkerProcess worker;
  const auto record_timing = [&](const CorpusItem& item) {
    const spmv::Pattern& pattern = item.pattern;
    const double seconds = worker.time_matmult(pattern, timing_config);
    file.append_record(base::format(
        "{},{},{},{},{},{},{},{},{},{},{:.5g}\n", io::format_csv_text(item.name),
        io::format_csv_text(item.family), sparse::compute_pattern_hash(pattern.get_view()),
        pattern.get_row_count(), pattern.column_count, pattern.get_entry_count(),
        io::format_csv_text(machine), worker.get_petsc_version(), timing_config.busy_core_count,
        io::format_csv_text(timing_config.matrix_type), seconds));
  };
  for (const std::size_t pass : {1, 2}) {
    for_each_pattern(
        corpus,
        [&](const std::string& name) { return recorded_timings[name].seconds.size() < pass; },
        record_timing);
  }
}

}  // namespace solver_advisor::bench

#include "cli/report/report.hpp"

#include <filesystem>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "dataset/tables.hpp"
#include "io/files.hpp"

namespace solver_advisor::cli::report {

void write_report(const Options& options) {
  using base::ErrorCode;

  const bool has_table_inputs = std::filesystem::is_directory(options.inputs.front()) ||
                                has_table_extension(options.inputs.front());
  if (has_table_inputs && options.should_measure) {
    base::throw_error(ErrorCode::invalid_argument,
                      "--measure requires a matrix file, but INPUT is the table or directory {}.",
                      options.inputs.front());
  }
  if (!has_table_inputs && options.inputs.size() > 1) {
    base::throw_error(ErrorCode::invalid_argument,
                      "INPUT must be one matrix file, or tables that end in .csv, but is {} files "
                      "that start with {}.",
                      options.inputs.size(), options.inputs.front());
  }
  reject_table_path(options.output_path);
  std::vector<std::filesystem::path> input_paths =
      has_table_inputs ? dataset::list_table_files(options.inputs)
                       : std::vector<std::filesystem::path>{
                             options.inputs.front(), io::get_info_path(options.inputs.front())};
  input_paths.push_back(get_model_path(options.model_path));
  io::require_not_input(options.output_path, input_paths);
  io::write_file(options.output_path,
                 has_table_inputs ? render_tables_report(options) : render_matrix_report(options));
  base::print("Wrote {}\n", options.output_path);
}

}  // namespace solver_advisor::cli::report

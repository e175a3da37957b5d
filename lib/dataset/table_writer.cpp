#include "dataset/table_writer.hpp"

#include <cmath>

#include "advise/model_inputs.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "features/extract.hpp"
#include "platform/machine.hpp"

namespace solver_advisor::dataset {

TableWriter::TableWriter(const std::filesystem::path& path)
    : log_(path),
      features_path_(get_feature_table_path(path)),
      machine_name_(platform::detect_machine().processor) {
  if (std::filesystem::exists(features_path_)) features_ = read_feature_table(features_path_);
}

bool TableWriter::has_features(const std::string& hash, features::Stage last_stage) const {
  const auto entry = features_.find(hash);
  return entry != features_.end() && has_all_features(entry->second.features, last_stage);
}

void TableWriter::add_features(const std::string& hash, const MatrixFeatures& features) {
  FeatureTable updated_features = features_;
  updated_features[hash] = features;
  write_feature_table(features_path_, updated_features);
  features_ = std::move(updated_features);
}

void TableWriter::update_context(const std::string& hash, const config::ProblemContext& context) {
  if (have_equal_cells(features_.at(hash).context, context)) return;
  MatrixFeatures entry = features_.at(hash);
  entry.context = context;
  add_features(hash, entry);
}

void TableWriter::record_solve(const sparse::Matrix& matrix, const std::string& solver, double rtol,
                               double seconds, bool converged,
                               const config::ProblemContext& context) {
  using base::ErrorCode;
  if (solver.empty() || base::to_printable(solver) != solver ||
      base::trim_whitespace(solver) != solver) {
    base::throw_error(ErrorCode::invalid_argument,
                      "`solver` must be a non-empty name without control characters or surrounding "
                      "whitespace, but is '{}'.",
                      base::make_excerpt(solver));
  }
  if (!(rtol > 0 && rtol < 1))
    base::throw_error(ErrorCode::invalid_argument, "`rtol` must be in (0, 1), but is {}.", rtol);
  if (!(seconds > 0 && std::isfinite(seconds))) {
    base::throw_error(ErrorCode::invalid_argument,
                      "`seconds` must be positive and finite, but is {}. If the timer resolution "
                      "is too low, time several solves.",
                      seconds);
  }
  if (!log_.get_rows().empty() && !log_.get_rows().front().is_application_solver())
    base::throw_error(ErrorCode::invalid_file,
                      "`table` contains timings of PETSc solvers. Record the application's solvers "
                      "in a separate table.");
  const std::string hash = sparse::compute_content_hash(sparse::to_csr_matrix(matrix));
  if (!has_features(hash, advise::kEarlyExitStages.back())) {
    features::FeatureExtractor extractor(matrix);
    extractor.require_no_empty_line();
    add_features(
        hash, {base::format("matrix-{}", features_.size() + 1),
               extractor.extract_up_to(advise::kEarlyExitStages.back()), base::kUnknown, context});
  }
  update_context(hash, context);
  log_.append_row({.matrix = features_.at(hash).name,
                   .hash = hash,
                   .family = "matrix",
                   .candidate = solver,
                   .machine = machine_name_,
                   .threads = base::kUnknown,
                   .rtol = rtol,
                   .outcome = converged ? Outcome::converged : Outcome::diverged,
                   .seconds = seconds});
}

}  // namespace solver_advisor::dataset

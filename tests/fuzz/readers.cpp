// A libFuzzer target. FUZZ_READER selects the input type: matrix, table, model or edits. Input that
// a parser accepts is also passed to its consumers. Any exception other than base::Error is a
// failure.

#include <cmath>
#include <cstdlib>
#include <deque>
#include <functional>
#include <map>

#include "advise/advisor.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "config/custom_candidates.hpp"
#include "dataset/dataset.hpp"
#include "features/diagnoses.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"
#include "io/system_file.hpp"
#include "io/unsupported_formats.hpp"
#include "model/container.hpp"
#include "solve/decision_log.hpp"
#include "sparse/triplets.hpp"

namespace solver_advisor {
namespace {

void run_and_catch_error(const std::function<void()>& function) {
  try {
    function();
  } catch (const base::Error& error) {
    if (*error.what() == '\0') std::abort();
  }
}

void check_recommendation(const sparse::Matrix& matrix, const advise::Advisor& advisor,
                          const char* method) {
  advise::Request request;
  request.set_method(method);
  request.set_spmv_costs(spmv::get_shipped_cost_parameters());
  const advise::Ranking ranking = advisor.recommend(matrix, request);
  if (ranking.get_reason(ranking.size() - 1).empty()) std::abort();
}

void fuzz_matrix(std::string_view bytes) {
  run_and_catch_error([&] { io::reject_unsupported_format(bytes, "input"); });
  run_and_catch_error([&] { static_cast<void>(io::parse_vector(bytes)); });
  const sparse::Matrix matrix = io::parse_system(bytes).matrix;
  static_cast<void>(io::find_sbaij_block_size(matrix));
  if (matrix.get_row_count() > 1000) return;
  check_recommendation(matrix, advise::Advisor::get_shipped(), "default");
  static_cast<void>(features::diagnose_matrix(matrix));
}

// Parses the input as a candidate file, as a decision log, and as a measurement table and a feature
// table separated by a form feed.
void fuzz_table(std::string_view bytes) {
  run_and_catch_error([&] { static_cast<void>(config::parse_custom_candidates(bytes)); });
  run_and_catch_error([&] { static_cast<void>(solve::parse_log(bytes, "ksp1")); });
  const std::size_t separator_index = bytes.find('\f');
  static_cast<void>(
      dataset::make_dataset({dataset::parse_measurements(bytes.substr(0, separator_index)),
                             dataset::parse_feature_table(bytes.substr(separator_index + 1))}));
}

// Recomputes the checksum, which would otherwise reject almost every mutated input.
void fuzz_model(std::string_view bytes) {
  const auto recompute_header = [&](model::FileKind latest_kind) {
    return model::prepend_header(model::read_file_kind(latest_kind, bytes),
                                 bytes.substr(bytes.find('\n') + 1));
  };
  run_and_catch_error(
      [&] { static_cast<void>(spmv::parse_profile(recompute_header({"profile", 9, "", ""}))); });
  const advise::Advisor advisor(model::parse_model(recompute_header({"model", 9, "", ""})));
  const sparse::Matrix matrix =
      sparse::assemble_matrix(2, 2, {{0, 0, 2}, {0, 1, -1}, {1, 0, -1}, {1, 1, 2}});
  for (const char* method : {"default", "paper"}) check_recommendation(matrix, advisor, method);
}

// A model file consists mostly of weights, whose mutation adds little coverage. The input is
// therefore a fixture index, followed by four-byte edits: field, operation, element index and
// value.
void fuzz_model_edits(std::string_view edits) {
  const int format = 1 + (edits.empty() ? 0 : edits[0] & 3);
  const model::FileKind kind{"model", format, "", ""};
  static std::map<int, std::string> fixtures;
  if (!fixtures.contains(format))
    fixtures[format] =
        io::read_file(base::format("{}/format-{}.model", SOLVER_ADVISOR_FIXTURES, format));
  model::Fields fields = model::decode_fields(kind, fixtures[format]);
  std::deque<std::vector<std::uint8_t>> edited_arrays;
  for (std::size_t offset = 1; offset + 4 <= edits.size(); offset += 4) {
    const auto get_byte = [&](std::size_t byte_index) {
      return static_cast<std::uint8_t>(edits[offset + byte_index]);
    };
    const auto apply_edit = [&]<class Field>(Field& field) {
      if constexpr (std::is_arithmetic_v<Field>) {
        field = static_cast<Field>(
            std::ldexp(get_byte(3) - 4, get_byte(1) % 2 == 0 ? 0 : get_byte(2) % 50));
      } else if (get_byte(1) % 2 == 0 || field.empty()) {
        field.resize(get_byte(1) % 4 == 0 ? get_byte(2)
                                          : field.size() - field.size() / (1 + get_byte(2)));
      } else if constexpr (std::is_arithmetic_v<typename Field::value_type>) {
        field[get_byte(2) % field.size()] = static_cast<typename Field::value_type>(get_byte(3));
      }
    };
    const auto edit_field = [&]<class Field>(Field& field) {
      if constexpr (std::is_same_v<Field, model::Bytes>) {
        const auto* const first = reinterpret_cast<const std::uint8_t*>(field.data());
        apply_edit(edited_arrays.emplace_back(first, first + field.size()));
        field = std::as_bytes(std::span(edited_arrays.back()));
      } else {
        apply_edit(field);
      }
    };
    std::visit(edit_field, std::next(fields.begin(), get_byte(0) % std::ssize(fields))->second);
  }
  fuzz_model(model::encode_fields(kind, fields));
}

}  // namespace
}  // namespace solver_advisor

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes this name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace solver_advisor;
  static const char* const name = std::getenv("FUZZ_READER");
  static const auto fuzz_reader = std::map<std::string, void (*)(std::string_view)>{
      {"matrix", fuzz_matrix},
      {"table", fuzz_table},
      {"model", fuzz_model},
      {"edits", fuzz_model_edits}}.at(name != nullptr ? name : "matrix");
  run_and_catch_error([&] { fuzz_reader({data, size}); });
  return 0;
}

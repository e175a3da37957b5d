#include <solver_advisor/petsc.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <solver_advisor/solver_advisor.hpp>

#include "base/format.hpp"
#include "base/simd.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "features/extract.hpp"
#include "host/allocation_tracker.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"
#include "measurements.hpp"
#include "petsc/petsc_system.hpp"
#include "petsc_features.hpp"

extern "C" int advise_from_fortran(std::int32_t row_count, const std::int32_t* offsets,
                                   const std::int32_t* indices, const double* values);

namespace solver_advisor::bench {
namespace {

using Benchmarks = std::map<std::string, std::function<void()>>;

// Holds a copy of the matrix in the caller's layout.
template <class Index>
struct CallerArrays : sparse::CompressedStorage<Index> {
  CallerArrays(const sparse::CompressedView<std::int32_t>& csr, StorageLayout storage,
               int first_index)
      : sparse::CompressedStorage<Index>{{csr.offsets.begin(), csr.offsets.end()},
                                         {csr.indices.begin(), csr.indices.end()},
                                         {csr.values.begin(), csr.values.end()}},
        index_base(first_index),
        layout(storage == StorageLayout::csc ? SOLVER_ADVISOR_BY_COLUMNS : SOLVER_ADVISOR_BY_ROWS) {
    for (std::int64_t row = 0; storage == StorageLayout::unsorted_csr && row < csr.get_line_count();
         ++row) {
      const auto swap_first_and_last = [&](auto& array) {
        std::swap(array[csr.begin(row)], array[csr.end(row) - 1]);
      };
      swap_first_and_last(this->indices);
      swap_first_and_last(this->values);
    }
    for (auto* array : {&this->offsets, &this->indices}) {
      for (Index& index : *array) index += index_base;
    }
  }

  [[nodiscard]] Matrix create_view() const {
    const auto row_count = std::ssize(this->offsets) - 1;
    return {row_count,
            row_count,
            std::ssize(this->values),
            this->offsets.data(),
            this->indices.data(),
            this->values.data(),
            index_base,
            layout};
  }

  int index_base;
  int layout;
};

SOLVER_ADVISOR_VECTORISED void read_all_bytes(std::span<const std::byte> bytes) {
  std::byte checksum{};
  for (const std::byte byte : bytes) checksum |= byte;
  asm volatile("" : : "r"(checksum));
}

// Reads the transposed entry of each upper entry without any check. This bounds the cost of an
// exact symmetry test from below.
void read_transposed_entries(const sparse::CompressedView<std::int32_t> csr) {
  std::vector<std::int32_t> cursors(csr.offsets.begin(), csr.offsets.end());
  const auto last_entry = static_cast<std::int32_t>(csr.values.size() - 1);
  for (std::int64_t row = 0; row < csr.get_line_count(); ++row) {
    for (std::int64_t entry = csr.end(row) - 1; entry >= csr.begin(row) && csr.indices[entry] > row;
         --entry) {
      const std::int32_t transposed_entry = std::min(last_entry, cursors[csr.indices[entry]]++);
      asm volatile("" : : "r"(csr.indices[transposed_entry]), "r"(csr.values[transposed_entry]));
    }
  }
}

Metrics compute_basic_features(const Matrix& matrix) {
  return compute_features(matrix, SOLVER_ADVISOR_FEATURES_BASIC);
}

Request make_default_request() {
  Request request;
  request.packages("hypre mumps suitesparse superlu");
  return request;
}

template <class Index>
Benchmarks make_core_benchmarks(const CallerArrays<Index>& arrays) {
  return {
      {"sequential read",
       [&] {
         read_all_bytes(std::as_bytes(std::span(arrays.offsets)));
         read_all_bytes(std::as_bytes(std::span(arrays.indices)));
         read_all_bytes(std::as_bytes(std::span(arrays.values)));
       }},
      {"validation", [&] { static_cast<void>(arrays.create_view()); }},
      {"Basic", [&] { compute_basic_features(arrays.create_view()); }},
      {"two threads",
       [&] {
         allow_threads(2);
         compute_basic_features(arrays.create_view());
         allow_threads(1);
       }},
      {"C",
       [&] {
         auto* const ranking = detail::call_for_result<solver_advisor_ranking*>(
             solver_advisor_recommend, nullptr, arrays.create_view().get(),
             make_default_request().get());
         detail::call_for_result<const char*>(solver_advisor_ranking_options, ranking, 0);
         solver_advisor_ranking_destroy(ranking);
       }},
      {"C++",
       [&] { static_cast<void>(recommend(arrays.create_view(), make_default_request().top(1))); }},
      {"C++, full ranking",
       [&] { static_cast<void>(recommend(arrays.create_view(), make_default_request())); }},
      {"diagnoses", [&] { static_cast<void>(diagnose(arrays.create_view())); }},
      {"SpMV prediction", [&] { static_cast<void>(predict_spmv(arrays.create_view())); }}};
}

Benchmarks make_petsc_benchmarks(const worker::PetscSystem& system, const Metrics& expected) {
  return {
      {"PETSc API",
       [&system, expected] {
         for (const auto& [name, value] : compute_basic_features_with_petsc(system.get_matrix())) {
           // For rows that sum to zero, dominance depends on the summation order.
           if (name != "dominant_rows" &&
               std::abs(expected.at(name) - value) > 1e-8 * std::abs(value) + 1e-12)
             throw std::runtime_error(base::format("feature {} is {}, but PETSc gives {}", name,
                                                   expected.at(name), value));
         }
       }},
      {"adapter", [&] {
         solver_advisor_ranking* ranking = nullptr;
         worker::check_petsc(
             solver_advisor_petsc_recommend(system.get_matrix(), nullptr, nullptr, &ranking));
         solver_advisor_ranking_destroy(ranking);
       }}};
}

// A call of over 30 ms is timed once, because its timing noise is small.
double measure_seconds(const std::function<void()>& run_benchmark) {
  const base::Stopwatch stopwatch;
  run_benchmark();
  const double first_seconds = stopwatch.get_elapsed_seconds();
  return first_seconds > 0.03 ? first_seconds : base::measure_median_seconds(run_benchmark, 0.003);
}

double measure_cli_seconds(const sparse::Matrix& matrix) {
  const io::TemporaryDirectory directory;
  io::write_file(directory / "a", io::to_petsc_binary(matrix));
  double min_seconds = base::kInfinity;
  for (int round = 0; round < 2; ++round) {
    const std::string line = capture_command_output(base::format(
        "'{}' advise '{}' --json | grep advice_seconds", SOLVER_ADVISOR_PROGRAM, directory / "a"));
    min_seconds =
        std::min(min_seconds,
                 base::parse_number<double>(base::split_string(line, " ,\n").at(1)).value_or(0));
  }
  return min_seconds;
}

// Returns the peak heap use of the Basic features. It bypasses the shared library, whose private
// C++ runtime does not call the tracking operator new.
template <class Index>
double measure_feature_bytes(const CallerArrays<Index>& arrays, StorageLayout storage) {
  const std::int64_t row_count = arrays.get_view().get_line_count();
  const sparse::Shape shape{
      row_count, row_count,
      storage == StorageLayout::csc ? sparse::Layout::by_columns : sparse::Layout::by_rows};
  const std::int64_t initial_bytes = heap::peak_bytes = heap::live_bytes.load();
  static_cast<void>(
      features::extract_features(sparse::Matrix(shape, arrays.get_view()), features::Stage::basic));
  return static_cast<double>(heap::peak_bytes - initial_bytes);
}

template <class Index>
Metrics measure_with_index_type(const sparse::Matrix& matrix, StorageLayout storage) {
  const auto& csr = matrix.get_csr_view();
  const CallerArrays<Index> arrays(csr, storage, 0);
  const CallerArrays<std::int32_t> one_based_arrays(csr, storage, 1);
  const worker::PetscSystem system(csr);
  const Metrics features = compute_basic_features(arrays.create_view());
  Metrics metrics{{"nonzeros", static_cast<double>(csr.values.size())},
                  {"bytes per row", measure_feature_bytes(arrays, storage) /
                                        static_cast<double>(csr.get_line_count())}};
  Benchmarks benchmarks = make_core_benchmarks(arrays);
  benchmarks["MatMult"] = [&] {
    worker::check_petsc(MatMult(system.get_matrix(), system.get_b(), system.get_x()));
  };
  benchmarks["column sums"] = [&] {
    worker::check_petsc(MatMultTranspose(system.get_matrix(), system.get_b(), system.get_x()));
  };
  benchmarks["transposed entries"] = [&] { read_transposed_entries(csr); };
  if (storage == StorageLayout::sorted_csr)
    benchmarks.merge(make_petsc_benchmarks(system, features));
  if (storage == StorageLayout::sorted_csr || storage == StorageLayout::unsorted_csr) {
    benchmarks["Fortran"] = [&] {
      detail::check(static_cast<solver_advisor_status>(advise_from_fortran(
          static_cast<std::int32_t>(csr.get_line_count()), one_based_arrays.offsets.data(),
          one_based_arrays.indices.data(), one_based_arrays.values.data())));
    };
  }
  std::map<std::string, std::vector<double>> samples;
  for (int round = 0; round < 3; ++round) {
    for (const auto& [name, run_benchmark] : benchmarks)
      samples[name].push_back(measure_seconds(run_benchmark));
  }
  if (storage == StorageLayout::sorted_csr) samples["CLI"] = {measure_cli_seconds(matrix)};
  const auto get_min_seconds = [&](const std::string& name) {
    return base::compute_quantile(samples[name], 0);
  };
  for (const auto& [name, times] : samples)
    metrics[name] = get_min_seconds(name) / get_min_seconds("MatMult");
  metrics["lower bound"] =
      metrics["sequential read"] + metrics["column sums"] + metrics["transposed entries"];
  metrics["MatMult, ms"] = 1000 * get_min_seconds("MatMult");
  metrics["speedup over PETSc"] = get_min_seconds("PETSc API") / get_min_seconds("Basic");
  metrics["two-thread speedup"] = get_min_seconds("Basic") / get_min_seconds("two threads");
  metrics["noise, %"] =
      100 * (base::compute_median(samples["Basic"]) / get_min_seconds("Basic") - 1);
  return metrics;
}

}  // namespace

Metrics measure_api_calls(const sparse::Matrix& matrix, StorageLayout storage) {
  return storage == StorageLayout::csr_int64
             ? measure_with_index_type<std::int64_t>(matrix, storage)
             : measure_with_index_type<std::int32_t>(matrix, storage);
}

}  // namespace solver_advisor::bench

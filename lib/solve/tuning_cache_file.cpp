#include "solve/tuning_cache_file.hpp"

#include <span>
#include <utility>

#include "base/error.hpp"
#include "io/files.hpp"
#include "model/container.hpp"

namespace solver_advisor::solve {
namespace {

constexpr model::FileKind kCacheFile{.name = "cache",
                                     .format = 1,
                                     .origin = "`-advisor_learn -advisor_cache PATH` writes them",
                                     .remedy = "Restore it, or delete it to start again"};

// Holds the members of all records in sequence. docs/formats.md gives their order.
struct Columns {
  std::vector<std::string> strings;
  std::vector<double> numbers;

  auto make_visitor() {
    return [this](const auto& visit) {
      visit("strings", strings);
      visit("numbers", numbers);
    };
  }
};

template <class Record, class Visit>
void visit_problem(Record& record, const Visit& visit) {
  auto& [solve_count, change_rate, mean_drift, mean_digits] = record.sequence;
  for (auto* text : {&record.environment, &record.choice}) visit(*text);
  for (auto& property : record.signature.properties) visit(property);
  for (auto* number : {&record.signature.nonzero_count, &solve_count, &change_rate, &mean_drift,
                       &mean_digits, &record.clock_scale})
    visit(*number);
}

template <class Record, class Visit>
void visit_candidate(Record& record, const Visit& visit) {
  for (auto* number :
       {&record.skip_count, &record.cost_ratio, &record.timed_solve_count, &record.setup_ratio,
        &record.numeric_setup_ratio, &record.iteration_time_ratio})
    visit(*number);
}

class ColumnReader {
 public:
  explicit ColumnReader(const Columns& columns)
      : strings_(columns.strings), numbers_(columns.numbers) {}

  [[nodiscard]] bool is_at_end() const { return strings_.empty() && numbers_.empty(); }
  void read_value(std::string& value) { value = pop_front(strings_); }
  void read_value(double& value) { value = pop_front(numbers_); }

 private:
  template <class Value>
  static const Value& pop_front(std::span<const Value>& values) {
    if (values.empty()) model::fail_as_corrupt(kCacheFile, "a record is incomplete");
    return std::exchange(values, values.subspan(1)).front();
  }

  std::span<const std::string> strings_;
  std::span<const double> numbers_;
};

std::vector<ProblemRecord> decode_tuning_cache(std::string_view bytes) {
  if (bytes.empty()) return {};
  Columns columns;
  model::read_fields(model::read_file_kind(kCacheFile, bytes), bytes, columns.make_visitor());
  ColumnReader reader(columns);
  const auto read_value = [&](auto& value) { reader.read_value(value); };
  std::vector<ProblemRecord> records;
  while (!reader.is_at_end()) {
    ProblemRecord& record = records.emplace_back();
    visit_problem(record, read_value);
    // An empty id ends the candidates of a record.
    for (std::string id; read_value(id), !id.empty();)
      visit_candidate(record.candidates[id], read_value);
  }
  return records;
}

}  // namespace

std::string encode_tuning_cache(const std::vector<ProblemRecord>& records) {
  Columns columns;
  const auto append_value = [&]<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, double>) {
      columns.numbers.push_back(value);
    } else {
      columns.strings.push_back(value);
    }
  };
  for (const ProblemRecord& record : records) {
    visit_problem(record, append_value);
    for (const auto& [id, candidate] : record.candidates) {
      append_value(id);
      visit_candidate(candidate, append_value);
    }
    append_value(std::string());
  }
  return model::write_fields(kCacheFile, columns.make_visitor());
}

std::vector<ProblemRecord> read_tuning_cache_file(const std::filesystem::path& path) {
  const auto require_header = [](std::string_view prefix) {
    static_cast<void>(model::read_file_kind(kCacheFile, prefix));
  };
  return base::run_with_error_prefix(
      path, [&] { return decode_tuning_cache(io::read_file(path, require_header)); });
}

}  // namespace solver_advisor::solve

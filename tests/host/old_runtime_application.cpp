// An application that is built with the distribution's older compiler and libstdc++. It calls the
// core and both modules, on success and error paths.

#include <solver_advisor/learn.h>

#include <array>
#include <exception>
#include <iostream>
#include <solver_advisor/solver_advisor.hpp>
#include <stdexcept>
#include <string>

namespace {

using namespace solver_advisor;
using detail::check;

void require_true(bool condition, const std::string& description) {
  if (!condition) throw std::runtime_error("expected " + description);
}

template <class Call>
void require_error(solver_advisor_status expected_status, const std::string& expected_text,
                   const Call& call) {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    const std::string message = error.what();
    // NOLINTNEXTLINE(readability-container-contains): this file is compiled as C++17.
    const bool has_expected_text = message.find(expected_text) != std::string::npos;
    require_true(error.status() == expected_status && has_expected_text,
                 "an error about " + expected_text + ", but got: " + message);
    return;
  }
  require_true(false, "an error about " + expected_text);
}

Model train_model(const Matrix& matrix) {
  solver_advisor_table* table = nullptr;
  check(solver_advisor_table_open("times.csv", &table));
  check(solver_advisor_table_record(table, matrix.get(), "slow", 1e-6, 2.0, 1));
  check(solver_advisor_table_record(table, matrix.get(), "fast", 1e-6, 1.0, 1));
  solver_advisor_table_destroy(table);
  check(solver_advisor_train("times.csv", "times.model"));
  return Model("times.model");
}

}  // namespace

int main() try {
  const std::array offsets{0, 2, 5, 7};
  const std::array indices{0, 1, 0, 1, 2, 1, 2};
  const std::array values{2.0, -1.0, -1.0, 2.0, -1.0, -1.0, 2.0};
  const Matrix matrix(3, 3, 7, offsets.data(), indices.data(), values.data());

  require_true(!recommend(matrix).front().reason.empty(), "an explanation");
  require_true(predict_spmv(matrix).seconds > 0, "a positive SpMV time");
  require_true(recommend(matrix, {}, train_model(matrix)).front().id == "fast", "the id 'fast'");

  // These exceptions originate in the core, the network module and the training module.
  require_error(SOLVER_ADVISOR_INVALID_ARGUMENT, "2.5", [] { Request().tolerance(2.5); });
  require_error(SOLVER_ADVISOR_INVALID_MODEL, "times.csv", [] { return Profile("times.csv"); });
  require_error(SOLVER_ADVISOR_INVALID_FILE, "missing.csv",
                [] { check(solver_advisor_train("missing.csv", "missing.model")); });
  require_true(std::uncaught_exceptions() == 0, "no exception in flight");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

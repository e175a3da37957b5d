#pragma once

#include <ranges>
#include <solver_advisor/solver_advisor.hpp>
#include <string>
#include <vector>

#include "support/support.hpp"
#include "support/views.hpp"

namespace solver_advisor::test {

inline sparse::Matrix make_test_matrix(double convection = 0, double scale = 1) {
  return make_grid_matrix(30, 20, convection, scale);
}

inline std::vector<Recommendation> rank_test_matrix(const Request& request = {},
                                                    double convection = 0) {
  return recommend(make_view(make_test_matrix(convection)), request);
}

inline std::vector<std::string> get_ids(const std::vector<Recommendation>& ranking) {
  return ranking | std::views::transform(&Recommendation::id) | std::ranges::to<std::vector>();
}

// Returns the message of the Error that `call` throws, and expects `expected_status` as its status.
template <class Call>
std::string get_api_error(solver_advisor_status expected_status, const Call& call) {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), expected_status);
    return error.what();
  }
  return "no error";
}

}  // namespace solver_advisor::test

#pragma once

#include <span>

#include "base/communicator.hpp"
#include "boundary.hpp"

namespace solver_advisor::capi {

// Returns the result of an application callback, or throws if it is an error code.
inline int check_callback_result(int result, const char* callback_name) {
  if (result < 0)
    base::throw_error(base::ErrorCode::job_failed, "the callback `{}` failed with {}.",
                      callback_name, result);
  return result;
}

inline base::Communicator make_communicator(const solver_advisor_team* caller_team) {
  const solver_advisor_team team = copy_sized_struct(
      caller_team, SOLVER_ADVISOR_SIZE_THROUGH(solver_advisor_team, exchange), "team");
  require_non_null(team.reduce, "team->reduce");
  require_non_null(team.exchange, "team->exchange");
  return {team.rank, team.ranks, team.ranks_on_node,
          [team](std::span<double> values, bool use_maximum) {
            check_callback_result(team.reduce(team.context, values.data(), std::ssize(values),
                                              static_cast<int>(use_maximum)),
                                  "reduce");
          },
          [team](auto... arguments) {
            check_callback_result(team.exchange(team.context, arguments...), "exchange");
          }};
}

}  // namespace solver_advisor::capi

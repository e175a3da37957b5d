#pragma once

#include "advise/advisor.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::collect {

struct TimedAdvice {
  sparse::Matrix matrix;
  advise::Ranking ranking;
  // The time from the arrays in memory to the best candidate's options.
  double seconds;
};

// Ranks the candidates for `matrix`, and measures what that would cost an application.
[[nodiscard]] TimedAdvice time_advice(const advise::Advisor& advisor, const sparse::Matrix& matrix,
                                      const advise::Request& request,
                                      const config::ProblemContext& context = {});

}  // namespace solver_advisor::collect

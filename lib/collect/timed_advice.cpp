#include "collect/timed_advice.hpp"

#include <utility>

#include "base/stopwatch.hpp"
#include "sparse/validation.hpp"

namespace solver_advisor::collect {

TimedAdvice time_advice(const advise::Advisor& advisor, const sparse::Matrix& matrix,
                        const advise::Request& request, const config::ProblemContext& context) {
  const base::Stopwatch stopwatch;
  // The file reader has validated the arrays already, but the C API's cost includes validation.
  static_cast<void>(sparse::validate_arrays(matrix.get_shape(), matrix.get_csr_view()));
  advise::Ranking ranking = advisor.recommend(matrix, request, /*part=*/nullptr, context);
  static_cast<void>(ranking.get_options(0));
  return {matrix, std::move(ranking), stopwatch.get_elapsed_seconds()};
}

}  // namespace solver_advisor::collect

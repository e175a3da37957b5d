#pragma once

#include <string>

#include "base/format.hpp"
#include "support/views.hpp"

namespace solver_advisor::test {

// Concatenates all results of the API for `matrix`, except those that depend on timing.
inline std::string summarise_results(const Matrix& matrix, const Model& model = {}) {
  std::string summary;
  for (const auto& [name, value] : compute_features(matrix, SOLVER_ADVISOR_FEATURES_ADVICE))
    summary += base::format("{} {}\n", name, value);
  for (const Recommendation& candidate :
       recommend(matrix, Request().packages("hypre mumps").tolerance(0.001).top(4), model))
    summary += candidate.options + candidate.reason + '\n';
  for (const Diagnosis& diagnosis : diagnose(matrix)) summary += diagnosis.finding;
  return summary + (predict_spmv(matrix).seconds > 0 ? "" : "invalid SpMV time");
}

}  // namespace solver_advisor::test

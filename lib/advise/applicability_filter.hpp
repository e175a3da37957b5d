#pragma once

#include "advise/request.hpp"
#include "config/catalogue.hpp"
#include "features/features.hpp"

namespace solver_advisor::advise {

// Tests a candidate's requirements against a matrix and a request. It needs the features of the
// profile stage, and the block size for candidates that require blocks.
class ApplicabilityFilter {
 public:
  // Throws if the matrix contradicts the structure that `request` declares.
  ApplicabilityFilter(const features::Features& features, const Request& request);

  [[nodiscard]] bool accepts(const config::CatalogueEntry& entry) const {
    return entry.requirements.is_subset_of(satisfied_) &&
           !(is_iterative_only_ && entry.solver_class == config::SolverClass::direct);
  }

 private:
  config::Requirements satisfied_;
  bool is_iterative_only_;
};

}  // namespace solver_advisor::advise

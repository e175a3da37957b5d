#pragma once

#include <cstddef>
#include <list>
#include <vector>

#include "advise/loaded_model.hpp"
#include "advise/request.hpp"
#include "advise/work_estimate.hpp"
#include "config/candidate_generator.hpp"

namespace solver_advisor::advise {

// A configuration to be scored. Its pointers refer to data in a LoadedModel or a CandidateSet.
struct Candidate {
  const config::CatalogueEntry* entry;
  const config::SolverConfig* config;
  // The catalogue index whose model outputs estimate this candidate. If the model was not trained
  // on the candidate, it is the index of the most similar entry.
  std::size_t model_index;
  // The logarithm of the factor that multiplies the cost if the model has no training data for this
  // candidate at this matrix size.
  double extrapolation_penalty;
  // If this is not null, it replaces the model outputs.
  const WorkEstimate* work = nullptr;

  [[nodiscard]] bool is_in_catalogue(const LoadedModel& loaded) const {
    return entry == &loaded.catalogue[model_index];
  }
};

[[nodiscard]] Candidate make_catalogue_candidate(const LoadedModel& loaded, std::size_t index,
                                                 const features::Features& features);

// The generated candidates for one matrix that pass the ApplicabilityFilter.
class CandidateSet {
 public:
  // Throws if the matrix contradicts the structure that `request` declares.
  CandidateSet(const LoadedModel& loaded, config::GeneratorList generators,
               const features::Features& features, const config::ProblemContext& context,
               const Request& request);
  CandidateSet(CandidateSet&&) = default;

  // The candidates are sorted by mean slowdown in training; those that the model was not trained on
  // come last. Their pointers remain valid if the set is moved.
  std::vector<Candidate> candidates;

 private:
  struct GeneratedCandidate {
    config::CatalogueEntry entry;
    config::SolverConfig config;
    std::optional<WorkEstimate> work;
  };

  std::list<GeneratedCandidate> untrained_;
};

}  // namespace solver_advisor::advise

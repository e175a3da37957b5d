#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "advise/network_cost_model.hpp"
#include "advise/ranking.hpp"
#include "advise/request.hpp"
#include "config/built_in_generators.hpp"
#include "config/candidate_generator.hpp"
#include "features/features.hpp"
#include "model/model.hpp"
#include "sparse/distributed_part.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::advise {

// Extracts features, generates candidates, and ranks them with a model. It is thread-safe.
class Advisor {
 public:
  // The generators must outlive the Advisor.
  explicit Advisor(model::Model model,
                   config::GeneratorList generators = config::get_built_in_generators());
  [[nodiscard]] static Advisor load(const std::string& path);
  [[nodiscard]] static const Advisor& get_shipped();
  // Returns the model that SOLVER_ADVISOR_MODEL named at the first call, or else the shipped one.
  [[nodiscard]] static const Advisor& get_default();
  [[nodiscard]] static Advisor load_or_default(const std::string& path) {
    return path.empty() ? get_default() : load(path);
  }

  // Returns the applicable candidates, best first. Throws if there is none. If `part` is not null,
  // the call is collective and returns the same order on all ranks; a rank count of 1 in `request`
  // is then replaced by that of the communicator.
  [[nodiscard]] Ranking recommend(const sparse::Matrix& matrix, Request request,
                                  const sparse::DistributedPart* part = nullptr,
                                  const config::ProblemContext& context = {}) const;
  // Ranks from stored `features`, and reads only the stages that it would extract from a matrix.
  [[nodiscard]] Ranking recommend(const features::Features& features, const Request& request,
                                  const AblationOptions& ablation = {},
                                  const config::ProblemContext& context = {}) const;

  // Returns the catalogue indices of the catalogue's applicable candidates, as
  // rank_by_preference() orders them.
  [[nodiscard]] std::vector<std::size_t> list_eligible(
      const features::Features& features, const Request& request,
      const std::vector<std::size_t>& preferred_indices = {},
      const config::ProblemContext& context = {}) const;

  // Throws unless each of the comma- or whitespace-separated `ids` is built in, generated, or in
  // this model's catalogue.
  void require_known_ids(std::string_view ids) const;
  [[nodiscard]] const model::Model& get_model() const { return loaded_->model; }
  [[nodiscard]] const LoadedModel& get_loaded_model() const { return *loaded_; }

 private:
  // The inputs of one call of recommend().
  struct Query {
    // Returns the features up to a stage.
    std::function<features::Features(features::Stage)> extract_features;
    const Request& request;
    config::ProblemContext context;
    AblationOptions ablation;
    base::Communicator communicator;
  };
  using CostModelFactory = std::unique_ptr<const CostModel> (*)(const LoadedModel&,
                                                                const features::Features&,
                                                                const SolveParameters&,
                                                                const AblationOptions&);

  [[nodiscard]] Ranking rank_candidates(const Query& query) const;
  [[nodiscard]] bool should_use_shipped_model(const Query& query) const;
  [[nodiscard]] features::Features extract_stage(const Query& query, features::Stage stage) const;
  [[nodiscard]] features::Features extract_with_early_exit(const Query& query) const;
  // Throws if no candidate applies.
  [[nodiscard]] CandidateSet generate_candidates(const Query& query,
                                                 const features::Features& features) const;

  std::shared_ptr<const LoadedModel> loaded_;
  config::GeneratorList generators_;
  // These two members depend on the model's format.
  CostModelFactory make_cost_model_;
  bool needs_probe_stage_;
};

}  // namespace solver_advisor::advise

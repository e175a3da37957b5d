#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "advise/cost_model.hpp"
#include "advise/request.hpp"
#include "config/variants.hpp"
#include "sparse/distributed_part.hpp"

namespace solver_advisor::advise {

// The candidates for one matrix, best first. Estimates and reasons are computed on first use. It is
// thread-safe, preserves the floating-point environment, and owns all that it returns references
// to.
class Ranking {
 public:
  Ranking(std::shared_ptr<const LoadedModel> loaded, std::unique_ptr<const CostModel> cost_model,
          CandidateSet ranked, const features::Features& features, Request request);

  // Switches the candidates to the scaled residual test, for a matrix with dominant boundary rows,
  // and moves those for which that test is reliable to the front. Call it before any accessor.
  void require_scaled_residual();
  // Removes the candidates whose symbolic analysis exceeds the request's memory limit. Call it
  // before any accessor. It is collective with a `part`.
  void enforce_memory_limit(const sparse::Matrix& matrix, const sparse::DistributedPart* part);

  // Appends the variant `id` of the candidate at `base_position`, and returns false if there is no
  // such variant or a ranked candidate equals it. Unlike the other members, it is not thread-safe.
  bool add_variant(std::size_t base_position, std::string_view id);

  [[nodiscard]] std::size_t size() const { return get_ranked_count() + variants_.size(); }
  // Returns `position` itself unless it is that of a variant.
  [[nodiscard]] std::size_t get_base_position(std::size_t position) const {
    const RankedVariant* const variant = find_variant(position);
    return variant != nullptr ? variant->base_position : position;
  }
  [[nodiscard]] const std::vector<config::CatalogueEntry>& get_catalogue() const {
    return loaded_->catalogue;
  }
  // For a configuration that the model was not trained on, returns the index of the most similar
  // catalogue entry.
  [[nodiscard]] std::size_t get_catalogue_index(std::size_t position) const {
    return ranked_.candidates[get_base_position(position)].model_index;
  }
  // A variant has the entry of its base.
  [[nodiscard]] const config::CatalogueEntry& get_entry(std::size_t position) const {
    return *ranked_.candidates[get_base_position(position)].entry;
  }
  // Returns the configuration with the safeguards that this matrix needs.
  [[nodiscard]] const config::SolverConfig& get_config(std::size_t position) const;
  // Returns the PETSc options of get_config(), with the request's prefix and tolerance.
  [[nodiscard]] const std::string& get_options(std::size_t position) const;
  // Returns the options of `entry` with the safeguards for this matrix, and no prefix or tolerance.
  [[nodiscard]] std::string make_safe_options(const config::CatalogueEntry& entry) const;
  [[nodiscard]] const CostEstimate& get_estimate(std::size_t position) const;
  [[nodiscard]] CostEstimate compute_coarse_estimate(std::size_t position) const;
  [[nodiscard]] const std::string& get_reason(std::size_t position) const;
  [[nodiscard]] bool is_unfamiliar() const;
  // Returns the features of the stages that were run.
  [[nodiscard]] const features::Features& get_features() const { return features_; }

 private:
  struct RankedVariant : config::Variant {
    std::size_t base_position;
  };
  // The keys are positions. The maps are node-based because callers keep references into them.
  struct Cache {
    std::recursive_mutex mutex;
    std::map<std::size_t, config::SolverConfig> scaled_configs;
    std::map<std::size_t, std::string> options;
    // The key is the first position of a batch.
    std::map<std::size_t, std::vector<CostEstimate>> estimates;
    std::map<std::size_t, CostEstimate> variant_estimates;
    std::map<std::size_t, std::string> reasons;
    std::string matrix_description;
  };

  [[nodiscard]] std::size_t get_ranked_count() const {
    return std::min(ranked_.candidates.size(), request_.get_max_ranking_size());
  }
  [[nodiscard]] const RankedVariant* find_variant(std::size_t position) const {
    return position < get_ranked_count() || position >= size()
               ? nullptr
               : &variants_[position - get_ranked_count()];
  }
  // Unlike get_estimate(), it counts the candidates that the request has cut off.
  [[nodiscard]] const CostEstimate& get_ranked_estimate(std::size_t position) const;
  template <class Value, class Function>
  const Value& get_or_compute(std::map<std::size_t, Value>& values, std::size_t position,
                              const Function& compute_value) const;
  // The caller holds the mutex.
  [[nodiscard]] std::string compose_reason(std::size_t position) const;

  std::shared_ptr<const LoadedModel> loaded_;
  std::unique_ptr<const CostModel> cost_model_;
  CandidateSet ranked_;
  // A deque keeps references valid.
  std::deque<RankedVariant> variants_;
  features::Features features_;
  Request request_;
  bool tests_scaled_residual_ = false;
  std::unique_ptr<Cache> cache_ = std::make_unique<Cache>();
};

}  // namespace solver_advisor::advise

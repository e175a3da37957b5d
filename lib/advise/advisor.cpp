#include "advise/advisor.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "advise/forest_cost_model.hpp"
#include "advise/model_inputs.hpp"
#include "advise/paper_cost_model.hpp"
#include "advise/training_index.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "config/grid_generator.hpp"
#include "features/boundary_rows.hpp"
#include "features/extract.hpp"
#include "io/files.hpp"
#include "multigrid/grid_detection.hpp"

namespace solver_advisor::advise {
namespace {

using features::Feature;
using features::Features;
using features::Stage;

std::unique_ptr<const CostModel> make_network_cost_model(const LoadedModel& loaded,
                                                         const Features& features,
                                                         const SolveParameters& parameters,
                                                         const AblationOptions& ablation) {
  return std::make_unique<NetworkCostModel>(loaded, features, parameters, ablation);
}

std::unique_ptr<const CostModel> make_forest_cost_model(const LoadedModel& loaded,
                                                        const Features& features,
                                                        const SolveParameters& parameters,
                                                        const AblationOptions& /*ablation*/) {
  return std::make_unique<ForestCostModel>(loaded, features, parameters);
}

// Formats before 6 use the width of the time interval for the memory too. Formats before 5 store no
// numeric setup fractions, so they inherit the shipped model's.
std::shared_ptr<const LoadedModel> load_and_migrate(model::Model model) {
  if (model.format < 6) model.forests.memory_interval = model.forests.interval;
  auto loaded = std::make_shared<LoadedModel>(std::move(model));
  std::vector<float>& fractions = loaded->model.numeric_setup_fractions;
  if (!fractions.empty()) return loaded;
  const LoadedModel& shipped = Advisor::get_shipped().get_loaded_model();
  for (const auto& [entry, config] : std::views::zip(loaded->catalogue, loaded->configs)) {
    const auto same_entry =
        std::ranges::find(shipped.catalogue, entry.options, &config::CatalogueEntry::options);
    const std::size_t index = same_entry != shipped.catalogue.end()
                                  ? same_entry - shipped.catalogue.begin()
                                  : shipped.find_nearest_index(config);
    fractions.push_back(shipped.model.numeric_setup_fractions[index]);
  }
  return loaded;
}

// Ranks may round differently, so every rank uses the candidate order of the root rank.
std::vector<Candidate> broadcast_order(const std::vector<Candidate>& ranked,
                                       const std::vector<Candidate>& applicable,
                                       const LoadedModel& loaded, const Features& features,
                                       const base::Communicator& communicator) {
  // A catalogue candidate is encoded as its catalogue index, and any other as its negative offset
  // from the end of `applicable`.
  std::vector<double> keys;
  keys.reserve(ranked.size());
  for (const Candidate& candidate : ranked) {
    keys.push_back(static_cast<double>(
        candidate.is_in_catalogue(loaded)
            ? static_cast<std::ptrdiff_t>(candidate.model_index)
            : std::ranges::find(applicable, candidate.entry, &Candidate::entry) -
                  applicable.end()));
  }
  keys.resize(communicator.broadcast_from_root(ranked.size()));
  communicator.broadcast_values(keys);
  std::vector<Candidate> candidates;
  candidates.reserve(keys.size());
  for (const double key : keys) {
    candidates.push_back(
        key >= 0 ? make_catalogue_candidate(loaded, static_cast<std::size_t>(key), features)
                 : applicable.at(applicable.size() - static_cast<std::size_t>(-key)));
  }
  return candidates;
}

// The models can differ, because a launcher may export SOLVER_ADVISOR_MODEL to only some nodes.
void require_same_model_on_all_ranks(const model::Model& model,
                                     const base::Communicator& communicator) {
  if (communicator.get_rank_count() == 1) return;
  auto max_hash = static_cast<double>(std::hash<std::string>{}(model.provenance) % 1'000'000'007);
  double negated_min_hash = -max_hash;
  communicator.all_reduce_max_scalars(max_hash, negated_min_hash);
  if (max_hash != -negated_min_hash) {
    base::throw_error(base::ErrorCode::invalid_model,
                      "the ranks have different models. Export SOLVER_ADVISOR_MODEL to all of "
                      "them, as with `mpirun -x`.");
  }
}

}  // namespace

Advisor::Advisor(model::Model model, config::GeneratorList generators)
    : loaded_(load_and_migrate(std::move(model))),
      generators_(generators),
      make_cost_model_(loaded_->model.format == 1 ? make_forest_cost_model
                                                  : make_network_cost_model),
      needs_probe_stage_(loaded_->model.format == 1) {}

Advisor Advisor::load(const std::string& path) {
  return base::run_with_error_prefix(path, [&] {
    return Advisor(model::parse_model(io::read_file(path, model::check_model_header)));
  });
}

const Advisor& Advisor::get_shipped() {
  static const Advisor advisor(model::decode_shipped_model());
  return advisor;
}

const Advisor& Advisor::get_default() {
  static const Advisor advisor = [] {
    const char* const path = std::getenv("SOLVER_ADVISOR_MODEL");
    if (path == nullptr || *path == '\0') return get_shipped();
    return base::run_with_error_prefix("SOLVER_ADVISOR_MODEL", [&] { return load(path); });
  }();
  return advisor;
}

void Advisor::require_known_ids(std::string_view ids) const {
  for (const std::string& id : base::split_string(base::to_lower_case(ids), ", \t")) {
    if (!config::is_generated_id(id) &&
        !std::ranges::contains(loaded_->catalogue, id, &config::CatalogueEntry::id))
      static_cast<void>(config::find_catalogue_index(id));
  }
}

std::vector<std::size_t> Advisor::list_eligible(const Features& features, const Request& request,
                                                const std::vector<std::size_t>& preferred_indices,
                                                const config::ProblemContext& context) const {
  CandidateSet applicable(*loaded_, generators_, features, request.complete_context(context),
                          request);
  std::erase_if(applicable.candidates,
                [&](const Candidate& candidate) { return !candidate.is_in_catalogue(*loaded_); });
  return get_model_indices(rank_by_preference(applicable.candidates, preferred_indices));
}

bool Advisor::should_use_shipped_model(const Query& query) const {
  Features features = query.extract_features(kEarlyExitStages.front());
  features[Feature::ranks] = query.request.get_parameters().rank_count;
  if (!is_within_coverage(*loaded_, features)) return true;
  const CandidateSet applicable(*loaded_, generators_, features, query.context, query.request);
  return applicable.candidates.empty() ||
         applicable.candidates.front().extrapolation_penalty >= kUntimedPenalty;
}

CandidateSet Advisor::generate_candidates(const Query& query, const Features& features) const {
  CandidateSet applicable(*loaded_, generators_, features, query.context, query.request);
  if (!applicable.candidates.empty()) return applicable;
  const SolveParameters& parameters = query.request.get_parameters();
  if (parameters.is_iterative_only || parameters.rank_count > 1) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "no candidate of this model applies to this matrix on {} rank(s){}. Relax "
                      "the request, or allow more packages.",
                      parameters.rank_count,
                      parameters.is_iterative_only ? " and is iterative" : "");
  }
  base::throw_error(base::ErrorCode::invalid_model,
                    "no candidate of this model applies to this matrix with these packages. Use "
                    "the shipped model, or collect more candidates.");
}

Features Advisor::extract_stage(const Query& query, Stage stage) const {
  Features features = query.extract_features(stage);
  features[Feature::ranks] =
      std::min(query.request.get_parameters().rank_count, get_model().max_rank_count);
  return features;
}

// Runs the next stage only while its expected gain exceeds its cost.
Features Advisor::extract_with_early_exit(const Query& query) const {
  // The fraction of the regret that each stage, with those after it, is assumed to remove.
  constexpr std::array kRegretFractions{0.25, 0.25, 0.15};
  Features features = extract_stage(query, kEarlyExitStages.front());
  const Stage last_trained_stage = features::get_definition(loaded_->input_features.back()).stage;
  for (const auto [stage, regret_fraction] :
       std::views::zip(kEarlyExitStages | std::views::drop(1), kRegretFractions)) {
    if (stage > last_trained_stage) break;
    const double regret = NetworkCostModel(*loaded_, features, query.request.get_parameters(), {})
                              .estimate_regret(generate_candidates(query, features).candidates);
    if (query.communicator.broadcast_from_root(regret_fraction * regret <
                                               features::estimate_cost_in_spmvs(stage, features)))
      break;
    features = extract_stage(query, stage);
  }
  return features;
}

Ranking Advisor::rank_candidates(const Query& query) const {
  const Request& request = query.request;
  if (get_model().has_shipped_fallback() &&
      query.communicator.broadcast_from_root(should_use_shipped_model(query)))
    return get_shipped().rank_candidates(query);

  const bool uses_advanced_features = request.get_method() == Method::paper_advanced;
  std::optional<Stage> last_stage = query.ablation.last_stage;
  if (needs_probe_stage_) last_stage = Stage::probe;
  if (uses_advanced_features) last_stage = Stage::advanced;
  const Features features =
      last_stage ? extract_stage(query, *last_stage) : extract_with_early_exit(query);

  std::unique_ptr<const CostModel> cost_model =
      make_cost_model_(*loaded_, features, request.get_parameters(), query.ablation);
  if (request.get_method() != Method::standard) {
    cost_model = std::make_unique<PaperCostModel>(get_model(), features, uses_advanced_features,
                                                  std::move(cost_model));
  }
  CandidateSet applicable = generate_candidates(query, features);
  std::vector<Candidate> ranked = applicable.candidates;
  cost_model->apply_memory_limit(ranked);
  ranked = cost_model->rank_candidates(ranked);
  if (query.communicator.get_rank_count() > 1)
    ranked = broadcast_order(ranked, applicable.candidates, *loaded_, features, query.communicator);
  applicable.candidates = std::move(ranked);
  return {loaded_, std::move(cost_model), std::move(applicable), features, request};
}

Ranking Advisor::recommend(const sparse::Matrix& matrix, Request request,
                           const sparse::DistributedPart* part,
                           const config::ProblemContext& context) const {
  const base::Communicator communicator = sparse::get_communicator(part);
  require_same_model_on_all_ranks(get_model(), communicator);
  if (request.get_parameters().rank_count == 1)
    request.set_rank_count(communicator.get_rank_count());
  features::FeatureExtractor extractor(matrix, needs_probe_stage_, part);
  extractor.require_no_empty_line();
  const auto extract_features = [&](Stage stage) {
    Features features = extractor.extract_up_to(stage);
    request.get_hints().add_domain_features(features);
    return features;
  };
  const bool can_use_grid =
      request.get_parameters().allows_builders &&
      extractor.extract_up_to(Stage::basic)[Feature::rows] >= config::kMinGridRowCount;
  Ranking ranking =
      rank_candidates({extract_features,
                       request,
                       request.complete_context(
                           can_use_grid ? multigrid::detect_grid(matrix, part, context) : context),
                       {},
                       communicator});
  if (request.get_parameters().memory_limit_bytes < base::kInfinity)
    ranking.enforce_memory_limit(matrix, part);
  if (!request.is_verified() &&
      features::has_dominant_boundary_rows(matrix, part, ranking.get_features()))
    ranking.require_scaled_residual();
  return ranking;
}

Ranking Advisor::recommend(const Features& features, const Request& request,
                           const AblationOptions& ablation,
                           const config::ProblemContext& context) const {
  return rank_candidates({[&](Stage stage) { return features.copy_up_to(stage); },
                          request,
                          request.complete_context(context),
                          ablation,
                          {}});
}

}  // namespace solver_advisor::advise

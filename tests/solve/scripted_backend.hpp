#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "advise/advisor.hpp"
#include "base/format.hpp"
#include "features/extract.hpp"
#include "solve/adaptive_solver.hpp"
#include "support/support.hpp"

namespace solver_advisor::test {

// Holds the estimates that the policy gets for a candidate, and the candidate's actual behaviour.
struct ScriptedCandidate {
  // This must be an id of the built-in catalogue.
  std::string id;
  double setup_seconds = 1e-4;
  double iteration_seconds = 1e-5;
  double estimated_iteration_count = 16;
  double memory_bytes = 1e3;
  double breakdown_probability = 0;
  double numeric_setup_fraction = 0.7;

  // If this is true, the configuration "grid:cg" replaces that of `id`.
  bool is_geometric = false;
  bool is_supported = true;
  bool has_setup_breakdown = false;
  bool has_run_breakdown = false;
  // The Krylov method reduces the residual at these rates, with a new and a stale preconditioner.
  // At the default rate, the default tolerance takes 16 iterations.
  double digits_per_iteration = 0.51;
  double stale_digits_per_iteration = 0.51;
  // The simulated clock advances by this multiple of the estimated times.
  double time_ratio = 1;
};

// Returns the scripted estimates, and counts how often it is asked for one.
class ScriptedCostModel : public advise::CostModel {
 public:
  ScriptedCostModel(std::map<std::size_t, ScriptedCandidate> candidates, int& estimate_count)
      : candidates_(std::move(candidates)), estimate_count_(estimate_count) {}

  [[nodiscard]] advise::CostEstimate estimate_coarse_cost(
      const advise::Candidate& candidate) const override {
    estimate_count_ += 1;
    const ScriptedCandidate& script = candidates_.at(candidate.model_index);
    return {.risk_adjusted_seconds =
                script.setup_seconds + script.estimated_iteration_count * script.iteration_seconds,
            .setup_seconds = script.setup_seconds,
            .numeric_setup_seconds = script.numeric_setup_fraction * script.setup_seconds,
            .iteration_seconds = script.iteration_seconds,
            .iteration_count = script.estimated_iteration_count,
            .memory_bytes = script.memory_bytes,
            .breakdown_probability = script.breakdown_probability};
  }
  [[nodiscard]] std::vector<advise::CostEstimate> estimate_costs(
      std::span<const advise::Candidate> candidates) const override {
    std::vector<advise::CostEstimate> estimates;
    for (const advise::Candidate& candidate : candidates) {
      const double bytes = candidates_.at(candidate.model_index).memory_bytes;
      estimates.push_back({.seconds = 1, .memory_bytes = bytes, .high_memory_bytes = 2 * bytes});
    }
    return estimates;
  }
  [[nodiscard]] std::vector<advise::Candidate> rank_candidates(
      std::span<const advise::Candidate> candidates) const override {
    return {candidates.begin(), candidates.end()};
  }
  void apply_memory_limit(std::vector<advise::Candidate>& /*candidates*/) const override {}

 private:
  std::map<std::size_t, ScriptedCandidate> candidates_;
  int& estimate_count_;
};

// Ranks `candidates` in the given order. `estimate_count` must outlive the ranking.
inline std::shared_ptr<advise::Ranking> make_ranking(
    const std::vector<ScriptedCandidate>& candidates, int& estimate_count, int grid_width = 3) {
  static const auto model = std::make_shared<const advise::LoadedModel>(
      advise::Advisor::get_shipped().get_loaded_model());
  features::Features features =
      features::extract_features(make_grid_matrix(grid_width, grid_width), features::Stage::graph);
  features[features::Feature::ranks] = 1;
  advise::CandidateSet ranked(*model, {}, features, {}, advise::Request());
  static const config::SolverConfig geometric_config{
      .id = "grid:cg", .solver_class = config::SolverClass::amg, .preconditioner = "advisor_grid"};
  std::map<std::size_t, ScriptedCandidate> by_index;
  for (const ScriptedCandidate& candidate : candidates) {
    const std::size_t index = config::find_catalogue_index(candidate.id, model->catalogue);
    ranked.candidates.push_back(advise::make_catalogue_candidate(*model, index, features));
    if (candidate.is_geometric) ranked.candidates.back().config = &geometric_config;
    by_index[index] = candidate;
  }
  return std::make_shared<advise::Ranking>(
      model, std::make_unique<ScriptedCostModel>(by_index, estimate_count), std::move(ranked),
      features, advise::Request());
}

// Solves `diagonal` * x = b with solvers that follow a script. An empty script gives no advice.
class ScriptedBackend final : public solve::SolverBackend {
 public:
  static constexpr std::size_t kRowCount = 4;

  explicit ScriptedBackend(std::vector<ScriptedCandidate> script,
                           const advise::Request& request = {},
                           base::Communicator communicator = {})
      : SolverBackend(std::move(communicator)),
        candidates(std::move(script)),
        solver(*this, request,
               {.read_clock = [this] { return clock_seconds_; },
                .query_available_bytes =
                    [this](int /*node_rank_count*/) {
                      memory_query_count += 1;
                      return available_bytes;
                    }}) {
    // Every right-hand side is the same, so the projection would replace the scripted runs.
    solver.set_guess_projection(false);
  }

  solve::Outcome solve(const solve::SystemChanges& changes = {}) {
    const std::vector<double> b(kRowCount, 1);
    std::vector<double> x(kRowCount, 0);
    log.clear();
    return solver.solve(b, x, changes);
  }
  // Changes the matrix values by 0.1% before it solves.
  solve::Outcome solve_with_new_values(solve::SystemChanges changes = {}) {
    diagonal *= 1.001;
    changes.has_new_values = true;
    return solve(changes);
  }

  [[nodiscard]] double get_clock_seconds() const { return clock_seconds_; }

  // Returns "ACTION CANDIDATE" for each line that the last solve has logged.
  [[nodiscard]] std::vector<std::string> get_decisions() const {
    std::vector<std::string> decisions;
    decisions.reserve(log.size());
    for (const solve::LogEntry& entry : log)
      decisions.push_back(base::format("{} {}", to_string(entry.action), entry.candidate));
    return decisions;
  }

  std::vector<ScriptedCandidate> candidates;
  // Only these variants are supported. Their estimates come from their bases.
  std::vector<ScriptedCandidate> variants;
  ScriptedCandidate application_method{.id = "own"};
  double diagonal = 2;
  // The clock advances by this multiple of every candidate's times.
  double machine_time_ratio = 1;
  // The ranking has the features of a square grid of this width.
  int grid_width = 3;
  std::vector<solve::LogEntry> log;
  double available_bytes = 1e12;
  int memory_query_count = 0;
  int ranking_count = 0;
  int estimate_count = 0;
  int support_query_count = 0;
  solve::AdaptiveSolver solver;

  void multiply_vector(const double* x, double* y) override {
    std::ranges::transform(x, x + kRowCount, y, [&](double entry) { return diagonal * entry; });
  }
  bool get_row_norms(double* norms) override {
    std::fill_n(norms, kRowCount, std::abs(diagonal));
    return true;
  }
  bool get_diagonal(double* entries) override {
    std::fill_n(entries, kRowCount, diagonal);
    return true;
  }
  solve::RankingResult compute_ranking(const advise::Request& /*request*/) override {
    ranking_count += 1;
    if (candidates.empty()) return std::unexpected("the script is empty");
    ranking_ = make_ranking(candidates, estimate_count, grid_width);
    return ranking_;
  }
  std::optional<std::string> get_no_advice_reason() override { return std::nullopt; }
  void visit_matrix(const solve::MatrixVisitor& /*visitor*/) override {}
  bool supports_candidate(std::size_t index) override {
    support_query_count += 1;
    return find_script(index) != nullptr && find_script(index)->is_supported;
  }
  bool set_up(std::size_t index) override {
    current_ = index == solve::kApplicationMethod ? &application_method : find_script(index);
    setup_diagonal_ = diagonal;
    clock_seconds_ += machine_time_ratio * get_current().time_ratio * get_current().setup_seconds;
    return !get_current().has_setup_breakdown;
  }
  bool set_up_numeric(std::size_t index) override { return set_up(index); }
  void release_setup() override {}
  bool apply_preconditioner(const double* residual, double* correction) override {
    std::ranges::transform(residual, residual + kRowCount, correction,
                           [&](double entry) { return entry / setup_diagonal_; });
    clock_seconds_ +=
        machine_time_ratio * get_current().time_ratio * get_current().iteration_seconds;
    return !get_current().has_run_breakdown;
  }
  [[nodiscard]] bool has_krylov_method() const override { return true; }
  bool run_krylov_method(const double* residual, double* correction) override {
    const ScriptedCandidate& current = get_current();
    if (current.has_run_breakdown) return false;
    const double rate = setup_diagonal_ == diagonal ? current.digits_per_iteration
                                                    : current.stale_digits_per_iteration;
    // All entries of the residual are equal.
    const double initial_norm =
        std::abs(residual[0]) * std::sqrt(kRowCount * get_communicator().get_rank_count());
    double reduction = 1;
    do {
      reduction *= std::pow(10, -rate);
      clock_seconds_ += machine_time_ratio * current.time_ratio * current.iteration_seconds;
    } while (solver.monitor_iteration(reduction * initial_norm));
    std::fill_n(correction, kRowCount, (1 - reduction) * residual[0] / diagonal);
    return true;
  }
  std::optional<solve::TestResult> test_convergence(std::int64_t /*iteration*/, double /*norm*/,
                                                    const double* /*correction*/) override {
    return std::nullopt;
  }
  bool has_null_space() override { return false; }
  void remove_null_space(double* /*vector*/) override {}
  [[nodiscard]] std::string_view get_name() const override { return "test"; }
  void write_log_line(const std::string& line) override {
    log.append_range(solve::parse_log(line, get_name()));
  }

 private:
  [[nodiscard]] const ScriptedCandidate& get_current() const { return *current_; }
  // Returns null for a variant that is not in `variants`.
  [[nodiscard]] const ScriptedCandidate* find_script(std::size_t index) const {
    if (index < candidates.size()) return &candidates[index];
    const auto variant =
        std::ranges::find(variants, ranking_->get_config(index).id, &ScriptedCandidate::id);
    return variant != variants.end() ? &*variant : nullptr;
  }

  std::shared_ptr<advise::Ranking> ranking_;
  const ScriptedCandidate* current_ = &application_method;
  double setup_diagonal_ = 1;
  double clock_seconds_ = 0;
};

}  // namespace solver_advisor::test

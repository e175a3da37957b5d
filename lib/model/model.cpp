#include "model/model.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/random.hpp"
#include "model/container.hpp"

// Defined in embedded_shipped_model.c.
extern "C" const unsigned char solver_advisor_embedded_shipped_model[];
extern "C" const std::size_t solver_advisor_embedded_shipped_model_size;

namespace solver_advisor::model {
namespace {

constexpr FileKind kModelFile{"model", 6, "`solver-advisor train` writes them",
                              "Copy it again, or train again"};

// Lists the fields of a model file, for both writing and reading.
template <class AnyModel, class Visitor>
void for_each_field(AnyModel& model, int format, const Visitor& visit) {
  visit("provenance", model.provenance);
  visit("catalogue", model.catalogue);
  visit("mean_slowdowns", model.mean_slowdowns);
  auto& forests = model.forests;
  visit("features", model.inputs.features);
  visit("traits_per_candidate", forests.attributes_per_candidate);
  visit("traits", forests.attributes);
  const auto visit_forest = [&](const std::string& name, auto& forest) {
    visit(name + ".depth", forest.depth);
    visit(name + ".base", forest.base_score);
    visit(name + ".inputs", forest.split_inputs);
    visit(name + ".thresholds", forest.thresholds);
    visit(name + ".leaves", forest.leaves);
  };
  visit_forest("risk", forests.risk);
  if (format == 1) {
    visit_forest("slowdown", forests.slowdown);
    visit_forest("best_time", forests.best_time);
  } else {
    visit("rtol", model.rtol);
    visit("inputs.scales", model.inputs.scales);
    visit("inputs.centres", model.inputs.centres);
    visit("inputs.spreads", model.inputs.spreads);
    for (std::size_t member = 0; member < model.network.members.size(); ++member) {
      const std::string name = base::format("network{}", member + 1);
      visit(name + ".first", model.network.members[member].first_weights);
      visit(name + ".second", model.network.members[member].second_weights);
      visit(name + ".last", model.network.members[member].output_weights);
    }
    visit_forest("setup", forests.corrections[kSetup]);
    visit_forest("step", forests.corrections[kIterationTime]);
    visit_forest("iterations", forests.corrections[kIterationCount]);
    visit_forest("memory", forests.corrections[kMemory]);
    visit_forest("interval", forests.interval);
    visit("known.names", model.training_index.names);
    visit("known.inputs", model.training_index.inputs);
    visit("known.slowdowns", model.training_index.slowdowns);
  }
  if (format >= 3) visit("ranks", model.max_rank_count);
  if (format >= 4) {
    visit("known.reaches", model.training_index.coverage_radii);
    visit("known.nonzeros", model.training_index.nonzero_counts);
    visit("known.ranks", model.training_index.rank_counts);
    visit("pace", model.spmv_costs);
    visit("probes.inputs", model.self_test.inputs);
    visit("probes.outputs", model.self_test.outputs);
  }
  if (format >= 5) visit("numeric_setup_fractions", model.numeric_setup_fractions);
  if (format >= 6) {
    visit_forest("memory_interval", forests.memory_interval);
    visit("work.attributes", model.work_corrections.attributes);
    visit("work.weights", model.work_corrections.weights);
    visit("work.time_interval_factor", model.work_corrections.time_interval_factor);
    visit("work.memory_interval_factor", model.work_corrections.memory_interval_factor);
  }
  for (std::size_t set = 0; set < model.spaces.size(); ++set) {
    const std::string name = base::format("F{}", set + 1);
    auto& space = model.spaces[set];
    visit(name + ".features", space.features);
    visit(name + ".centres", space.centres);
    visit(name + ".scales", space.scales);
    visit(name + ".coordinates", space.coordinates);
    visit(name + ".embedding", space.embedding);
    visit(name + ".winners", space.fastest_candidates);
  }
}

bool are_all_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

bool is_consistent(const PerformanceSpace& space, std::size_t candidate_count) {
  const std::size_t input_count = space.features.size();
  return space.fastest_candidates.empty() ||
         (space.centres.size() == input_count && space.scales.size() == input_count &&
          space.coordinates.size() == input_count * space.fastest_candidates.size() &&
          space.embedding.size() % space.fastest_candidates.size() == 0 &&
          are_all_finite(space.coordinates) && are_all_finite(space.embedding) &&
          std::ranges::max(space.fastest_candidates) < candidate_count);
}

bool is_consistent(const Inputs& inputs) {
  const std::size_t count = inputs.features.size();
  return inputs.scales.size() == count && inputs.centres.size() == count &&
         inputs.spreads.size() == count && are_all_finite(inputs.centres) &&
         std::ranges::all_of(inputs.spreads, [](float spread) { return spread > 1e-3; });
}

bool is_consistent(const WorkCorrections& corrections, const Inputs& inputs) {
  return corrections.weights.size() == corrections.attributes.size() *
                                           WorkCorrections::kOutputCount *
                                           (inputs.features.size() + 1) &&
         are_all_finite(corrections.weights) &&
         std::ranges::all_of(
             std::array{corrections.time_interval_factor, corrections.memory_interval_factor},
             [](double factor) { return factor >= 1 && factor < 1e30; });
}

bool has_consistent_network(const Model& model) {
  const BoostedForests& forests = model.forests;
  const std::size_t candidate_count = model.mean_slowdowns.size();
  const std::size_t sample_count = model.training_index.names.size();
  const std::size_t radius_count = model.has_shipped_fallback() ? sample_count : 0;
  return model.training_index.coverage_radii.size() == radius_count &&
         model.training_index.nonzero_counts.size() == radius_count &&
         model.training_index.rank_counts.size() == radius_count &&
         (model.spmv_costs.empty() || model.spmv_costs.size() == 3) &&
         std::ranges::all_of(model.spmv_costs,
                             [](double rate) { return rate > 1e-30 && rate < 1e30; }) &&
         model.max_rank_count >= 1 && model.rtol > 0 && model.rtol < 1 &&
         is_consistent(model.inputs) &&
         model.network.is_valid(model.inputs.get_input_count(),
                                get_output_index(candidate_count, 0)) &&
         std::ranges::all_of(
             forests.corrections,
             [&](const ml::Forest& forest) {
               return forest.is_valid(model.inputs.get_input_count() +
                                      forests.attributes_per_candidate);
             }) &&
         is_consistent(model.work_corrections, model.inputs) &&
         forests.memory_interval.is_valid(kIntervalInputCount) &&
         forests.interval.is_valid(kIntervalInputCount) && sample_count > 0 &&
         model.training_index.inputs.size() == sample_count * model.inputs.features.size() &&
         model.training_index.slowdowns.size() == sample_count * candidate_count;
}

bool is_consistent(const Model& model, int format) {
  const BoostedForests& forests = model.forests;
  const std::size_t candidate_count = model.mean_slowdowns.size();
  const std::size_t input_count = model.inputs.get_input_count() + forests.attributes_per_candidate;
  return !model.inputs.features.empty() && candidate_count > 0 &&
         forests.attributes_per_candidate <= forests.attributes.size() &&
         forests.attributes.size() == candidate_count * forests.attributes_per_candidate &&
         are_all_finite(model.mean_slowdowns) && forests.slowdown.is_valid(input_count) &&
         forests.risk.is_valid(input_count) &&
         forests.best_time.is_valid(model.inputs.get_input_count()) &&
         (format == 1 || has_consistent_network(model)) &&
         (format < 5 || model.numeric_setup_fractions.size() == candidate_count) &&
         std::ranges::all_of(model.numeric_setup_fractions,
                             [](float fraction) { return fraction >= 0 && fraction <= 1; }) &&
         std::ranges::all_of(model.spaces, [&](const PerformanceSpace& space) {
           return is_consistent(space, candidate_count);
         });
}

constexpr std::size_t kSelfTestVectorCount = 4;

std::size_t get_self_test_input_count(const Model& model) {
  return std::max(kIntervalInputCount,
                  model.inputs.get_input_count() + model.forests.attributes_per_candidate);
}

std::vector<float> compute_self_test_outputs(const Model& model, std::span<const float> inputs) {
  const BoostedForests& forests = model.forests;
  const std::size_t input_count = get_self_test_input_count(model);
  std::vector<float> actual_outputs = forests.risk.predict_rows(inputs, input_count);
  for (const ml::Forest* forest :
       {&forests.interval, &forests.corrections[kSetup], &forests.corrections[kIterationTime],
        &forests.corrections[kIterationCount], &forests.corrections[kMemory]}) {
    for (const float output : forest->predict_rows(inputs, input_count))
      actual_outputs.push_back(output);
  }
  for (std::size_t start = 0; start < inputs.size(); start += input_count) {
    const auto activations =
        model.network.compute_activations(inputs.subspan(start, model.inputs.get_input_count()));
    for (std::size_t output = 0; output < get_output_index(1, 0); ++output)
      actual_outputs.push_back(model.network.compute_output(activations, output));
  }
  return actual_outputs;
}

bool passes_self_test(const Model& model) {
  const auto& [inputs, outputs] = model.self_test;
  if (inputs.size() != kSelfTestVectorCount * get_self_test_input_count(model) ||
      !are_all_finite(inputs))
    return false;
  const std::vector<float> actual_outputs = compute_self_test_outputs(model, inputs);
  return std::ranges::equal(actual_outputs, outputs, [](float actual, float expected) {
    return std::abs(actual - expected) < 1e-3;
  });
}

Model decode_model(const FileKind& kind, std::string_view bytes) {
  Model model{.format = kind.format};
  read_fields(kind, bytes, [&](const auto& visit) { for_each_field(model, kind.format, visit); });
  return model;
}

}  // namespace

SelfTestVectors make_self_test_vectors(const Model& model) {
  std::vector<float> inputs(kSelfTestVectorCount * get_self_test_input_count(model));
  base::Random random(1);
  for (float& input : inputs) input = static_cast<float>(random.draw_uniform(-1, 1));
  return {inputs, compute_self_test_outputs(model, inputs)};
}

std::string serialise_model(const Model& model) {
  FileKind kind = kModelFile;
  kind.format = model.format;
  return write_fields(kind, [&](const auto& visit) { for_each_field(model, kind.format, visit); });
}

Model parse_model(std::string_view bytes) {
  const FileKind kind = read_file_kind(kModelFile, bytes);
  Model model = decode_model(kind, bytes);
  if (!is_consistent(model, kind.format))
    fail_as_corrupt(kind, "its fields have inconsistent sizes or values");
  if (kind.format >= 4 && !passes_self_test(model)) {
    base::throw_error(base::ErrorCode::invalid_model,
                      "the model fails its self-test: its outputs here differ from those on the "
                      "training machine. Train it again with this build.");
  }
  return model;
}

Model decode_shipped_model() {
  FileKind kind = read_file_kind(kModelFile, get_shipped_model_bytes());
  kind.is_embedded = true;
  return decode_model(kind, get_shipped_model_bytes());
}

void check_model_header(std::string_view start) {
  static_cast<void>(read_file_kind(kModelFile, start));
}

std::string_view get_shipped_model_bytes() {
  return {reinterpret_cast<const char*>(solver_advisor_embedded_shipped_model),
          solver_advisor_embedded_shipped_model_size};
}

}  // namespace solver_advisor::model

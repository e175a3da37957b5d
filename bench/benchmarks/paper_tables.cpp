// Reproduces Tables III to V of Yeom et al. (2016) on measurement tables. It follows the paper's
// protocol: the mean over random splits, with three quarters of the matrices for training.

#include <svm.h>

#include <CLI/CLI.hpp>
#include <array>
#include <memory>
#include <ranges>

#include "advise/advisor.hpp"
#include "advise/paper_method.hpp"
#include "base/format.hpp"
#include "base/random.hpp"
#include "ml/neighbours.hpp"
#include "platform/parallel.hpp"
#include "train/training.hpp"

namespace solver_advisor::bench {
namespace {

using dataset::System;
using model::PerformanceSpace;

// A one-versus-one linear SVM on the features that the paper's method selected.
class LinearSvm {
 public:
  explicit LinearSvm(const PerformanceSpace& space) : space_(space) {
    const std::size_t feature_count = space.features.size();
    std::vector<svm_node*> rows;
    for (std::size_t matrix = 0; matrix < space.fastest_candidates.size(); ++matrix) {
      const float* const coordinates = &space.coordinates[matrix * feature_count];
      rows.push_back(
          examples_.emplace_back(to_nodes({coordinates, coordinates + feature_count})).data());
    }
    std::vector<double> labels(space.fastest_candidates.begin(), space.fastest_candidates.end());
    const svm_problem problem{static_cast<int>(rows.size()), labels.data(), rows.data()};
    const svm_parameter parameters{
        .svm_type = C_SVC, .kernel_type = LINEAR, .cache_size = 100, .eps = 1e-3, .C = 0.1};
    model_.reset(svm_train(&problem, &parameters));
  }

  [[nodiscard]] std::size_t predict_candidate(const features::Features& features) const {
    const std::vector<svm_node> nodes = to_nodes(advise::compute_coordinates(space_, features));
    return static_cast<std::size_t>(svm_predict(model_.get(), nodes.data()));
  }

 private:
  static std::vector<svm_node> to_nodes(const std::vector<double>& values) {
    std::vector<svm_node> nodes;
    nodes.reserve(values.size() + 1);
    for (const double value : values) nodes.push_back({static_cast<int>(nodes.size()) + 1, value});
    nodes.push_back({-1, 0});
    return nodes;
  }

  const PerformanceSpace& space_;
  // `model_` holds pointers into these vectors.
  std::vector<std::vector<svm_node>> examples_;
  std::unique_ptr<svm_model, void (*)(svm_model*)> model_{
      nullptr, [](svm_model* model) { svm_free_and_destroy_model(&model); }};
};

constexpr std::array kRowNames{"SVM", "k-NN", "the paper's method", "blind choice", "our default"};
// Only the first three of kRowNames depend on the feature set.
constexpr std::size_t kPerFeatureSetRowCount = 3;
constexpr std::size_t kFeatureSetCount = 4;

struct Cell {
  double error = 0;
  double accuracy = 0;
};
using Table = std::array<std::array<Cell, kFeatureSetCount>, kRowNames.size()>;

Table evaluate_split(std::vector<System> systems, std::size_t feature_set_count,
                     std::uint64_t seed) {
  base::Random(seed).shuffle_elements(systems);
  const auto test_begin = systems.begin() + std::ssize(systems) * 3 / 4;
  const advise::Advisor advisor(
      train::train_model({.systems = {systems.begin(), test_begin}}, seed));
  advise::Request request;
  request.set_packages(config::kPackages);
  const auto score_selector = [&](const auto& rank_candidates) {
    Cell cell;
    const auto test_count = static_cast<double>(systems.end() - test_begin);
    for (auto system = test_begin; system != systems.end(); ++system) {
      const std::size_t choice =
          advisor.list_eligible(system->features, request, rank_candidates(system->features))
              .front();
      cell.error += (system->compute_slowdown(choice) - 1) / test_count;
      cell.accuracy += choice == system->oracle_index ? 100 / test_count : 0;
    }
    return cell;
  };
  const auto& spaces = advisor.get_model().spaces;
  Table table;
  for (std::size_t set = 0; set < feature_set_count; ++set) {
    const LinearSvm svm(spaces[set]);
    table[0][set] = score_selector(
        [&](const auto& features) { return std::vector{svm.predict_candidate(features)}; });
    table[1][set] = score_selector(
        [&](const auto& features) { return advise::vote_in_feature_space(spaces[set], features); });
    table[2][set] = score_selector([&](const auto& features) {
      return advise::vote_in_performance_space(spaces[set], features);
    });
  }
  const auto most_frequent_oracles =
      ml::rank_by_vote({spaces[0].fastest_candidates.begin(), spaces[0].fastest_candidates.end()});
  table[3][0] = score_selector(
      [&](const auto& /*features*/) -> const auto& { return most_frequent_oracles; });
  table[4][0] = score_selector([&](const auto& features) {
    return std::vector{advisor.recommend(features, request).get_catalogue_index(0)};
  });
  return table;
}

void print_table(const char* title, const std::vector<Table>& splits, std::size_t feature_set_count,
                 double Cell::* metric) {
  base::print("\n{}\n{:20}", title, "");
  for (std::size_t set = 0; set < feature_set_count; ++set)
    base::print("{:>8}", base::format("F{}", set + 1));
  for (std::size_t row = 0; row < kRowNames.size(); ++row) {
    base::print("\n{:20}", kRowNames[row]);
    for (std::size_t set = 0; set < (row < kPerFeatureSetRowCount ? feature_set_count : 1); ++set) {
      double sum = 0;
      for (const Table& split : splits) sum += split[row][set].*metric;
      base::print("{:8.3g}", sum / static_cast<double>(splits.size()));
    }
  }
  base::print("\n");
}

std::vector<Table> run_splits(const dataset::Dataset& dataset, bool (*is_member)(const System&),
                              std::size_t feature_set_count, std::size_t split_count) {
  const auto systems =
      dataset.systems | std::views::filter(is_member) | std::ranges::to<std::vector>();
  std::vector<Table> splits(systems.size() < 8 ? 0 : split_count);
  platform::for_each_in_parallel(splits.size(), [&](std::size_t split) {
    splits[split] = evaluate_split(systems, feature_set_count, split + 1);
  });
  return splits;
}

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) try {
  using namespace solver_advisor;
  CLI::App app("Reproduces Tables III to V of Yeom et al. (2016) on measurement tables.");
  std::vector<std::string> tables;
  std::size_t split_count = 20;
  app.add_option("TABLE", tables, "Tables from `collect`, or directories of tables")->required();
  app.add_option("--splits", split_count, "The number of random splits")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  svm_set_print_string_function([](const char* /*progress*/) {});

  const dataset::Dataset dataset{dataset::filter_by_min_rank_count(
      dataset::remove_formula_candidates(dataset::read_dataset(tables)).systems)};
  if (const auto elements = bench::run_splits(dataset, dataset::is_finite_element, 4, split_count);
      !elements.empty()) {
    bench::print_table("Table III: mean ARE on finite elements", elements, 4, &bench::Cell::error);
    bench::print_table("Table IV: accuracy on finite elements, %", elements, 4,
                       &bench::Cell::accuracy);
  }
  if (const auto real = bench::run_splits(dataset, dataset::is_large_real_system, 2, split_count);
      !real.empty()) {
    bench::print_table("Table V: mean ARE on real matrices", real, 2, &bench::Cell::error);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#include "spmv/generator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "spmv/pattern_families.hpp"
#include "spmv/variations.hpp"

namespace solver_advisor::spmv {
namespace {

using base::Random;

struct Family {
  std::string_view name;
  Pattern (*generate_member)(double entry_count, Random& random);
  // With this probability, each node has several unknowns.
  double multi_component_probability;
};

constexpr std::array<Family, 11> kFamilies{
    {{"stencil", families::generate_stencil, 0.35},
     {"elements", families::generate_lagrange_elements, 0.4},
     {"simplices", families::generate_simplices, 0.5},
     {"particles", families::generate_particles, 0.4},
     {"saddle_point", families::generate_saddle_point, 0.1},
     {"grid_transfer", families::generate_grid_transfer, 0.3},
     {"bands", families::generate_bands, 0.2},
     {"blocks", families::generate_blocks, 0},
     {"power_law", families::generate_power_law, 0.1},
     {"circuit", families::generate_circuit, 0.2},
     {"scattered", families::generate_scattered, 0.15}}};

// Maps the golden-ratio low-discrepancy sequence through a piecewise log-linear quantile function.
double compute_entry_count(std::uint64_t seed) {
  struct Knot {
    double quantile;
    double entry_count;
  };
  constexpr std::array<Knot, 6> kKnots{
      {{0, 10}, {0.08, 1e4}, {0.25, 1e5}, {0.82, 2e6}, {0.95, 1e7}, {1, kMaxGeneratedEntries}}};
  const double quantile = std::fmod(static_cast<double>(seed) * std::numbers::phi, 1);
  const auto upper_knot =
      std::ranges::find_if(kKnots, [&](const Knot& knot) { return knot.quantile > quantile; });
  const Knot& lower_knot = upper_knot[-1];
  return lower_knot.entry_count *
         std::pow(upper_knot->entry_count / lower_knot.entry_count,
                  (quantile - lower_knot.quantile) / (upper_knot->quantile - lower_knot.quantile));
}

}  // namespace

GeneratedPattern generate_pattern(std::uint64_t seed, double max_entries) {
  return generate_pattern_of_size(seed, std::min(compute_entry_count(seed), max_entries));
}

GeneratedPattern generate_pattern_of_size(std::uint64_t seed, double entry_count) {
  const Family& family = kFamilies[seed % kFamilies.size()];
  Random random(Random(seed).draw_bits());
  const int component_count = random.draw_bernoulli(family.multi_component_probability)
                                  ? random.draw_element({2, 2, 3, 3, 3, 4, 5, 6, 6, 7})
                                  : 1;
  Pattern pattern =
      family.generate_member(entry_count / (component_count * component_count), random);
  if (random.draw_bernoulli(0.5) && pattern.get_row_count() == pattern.column_count)
    pattern = reorder_randomly(pattern, random);
  if (component_count > 1) pattern = expand_components(pattern, component_count, random);
  if (random.draw_bernoulli(component_count > 1 ? 0.35 : 0.2))
    pattern = drop_random_entries(pattern, random);
  return {family.name, std::move(pattern)};
}

GeneratedPattern generate_hypersparse_pattern(std::uint64_t seed, double max_entries) {
  Random random(seed);
  const double nonempty_fraction = random.draw_log_uniform(0.002, 0.3);
  auto [family, pattern] = generate_pattern(seed, std::min(max_entries, 1e7) * nonempty_fraction);
  const double run_length = random.draw_log_uniform(1, 300);
  const bool is_periodic = random.draw_bernoulli(0.4);
  const std::vector<std::int32_t> offsets = std::exchange(pattern.offsets, {0});
  for (auto row_end = offsets.begin() + 1; row_end != offsets.end();) {
    const double gap_scale = is_periodic ? run_length : random.draw_uniform(0, 2 * run_length);
    pattern.offsets.insert(pattern.offsets.end(),
                           static_cast<std::size_t>(gap_scale * (1 / nonempty_fraction - 1)),
                           row_end[-1]);
    for (int row = 0; row < run_length && row_end != offsets.end(); ++row)
      pattern.offsets.push_back(*row_end++);
  }
  return {family, std::move(pattern)};
}

Pattern generate_variant(const Pattern& pattern, std::uint64_t seed) {
  Random random(Random(seed).draw_bits());
  if (random.draw_bernoulli(0.6)) return reorder_randomly(pattern, random);
  const int component_count = random.draw_integer(2, 4);
  return expand_components(random.draw_bernoulli(0.5) ? reorder_randomly(pattern, random) : pattern,
                           component_count, random);
}

}  // namespace solver_advisor::spmv

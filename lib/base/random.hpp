#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace solver_advisor::base {

// The SplitMix64 generator. The standard distributions differ between libraries, and a seed must
// give the same model and the same right-hand side on every platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t draw_bits() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  // Returns a value in [0, 1).
  double draw_uniform() {
    return static_cast<double>(static_cast<std::int64_t>(draw_bits() >> 11U)) * 0x1p-53;
  }
  double draw_uniform(double low, double high) { return low + (high - low) * draw_uniform(); }
  double draw_log_uniform(double low, double high) {
    return low * std::pow(high / low, draw_uniform());
  }
  bool draw_bernoulli(double probability) { return draw_uniform() < probability; }
  std::size_t draw_index(std::size_t count) { return draw_bits() % count; }
  // Returns a value in [low, high], both inclusive.
  int draw_integer(int low, int high) { return low + static_cast<int>(draw_index(high - low + 1)); }
  template <class T>
  T draw_element(std::initializer_list<T> choices) {
    return choices.begin()[draw_index(choices.size())];
  }

  // Applies the Fisher-Yates shuffle.
  template <class T>
  void shuffle_elements(std::vector<T>& elements) {
    for (std::size_t remaining_count = elements.size(); remaining_count > 1; --remaining_count) {
      std::swap(elements[remaining_count - 1], elements[draw_index(remaining_count)]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace solver_advisor::base

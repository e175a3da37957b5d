#include "dataset/history.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/format.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"

namespace solver_advisor::dataset {

std::string format_history(std::span<const double> residuals) {
  std::string text;
  double next_exponent = -1;
  for (std::size_t iteration = 1; iteration < residuals.size(); ++iteration) {
    const double exponent = std::log10(std::max(residuals[iteration], 1e-99));
    if (exponent <= next_exponent || std::has_single_bit(iteration) ||
        iteration + 1 == residuals.size()) {
      text += base::format("{}{}@{:.2f}", text.empty() ? "" : " ", iteration, exponent);
      next_exponent = std::min(next_exponent, std::ceil(exponent) - 1);
    }
  }
  return text;
}

std::vector<ResidualSample> compute_convergence_curve(const Measurement& row) {
  const auto parse_token = [](const std::string& token) {
    return base::parse_number<double>(token).value_or(base::kUnknown);
  };
  const std::vector<std::string> tokens = base::split_string(row.history, " @");
  std::vector<ResidualSample> curve{{0, 1}, {row.setup_seconds, 1}};
  for (std::size_t index = 0; index + 1 < tokens.size(); index += 2) {
    const double iteration = parse_token(tokens[index]);
    if (iteration > row.iterations) break;
    curve.push_back({row.setup_seconds + iteration * row.iteration_seconds,
                     std::pow(10, parse_token(tokens[index + 1]))});
  }
  return curve;
}

}  // namespace solver_advisor::dataset

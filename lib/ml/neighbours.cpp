#include "ml/neighbours.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace solver_advisor::ml {

std::vector<std::size_t> find_nearest_columns(const Eigen::MatrixXd& points,
                                              const Eigen::VectorXd& query, std::size_t k) {
  const Eigen::RowVectorXd distances = (points.colwise() - query).colwise().squaredNorm();
  std::vector<std::size_t> columns(points.cols());
  std::ranges::iota(columns, 0);
  const auto nearest_end =
      columns.begin() + static_cast<std::ptrdiff_t>(std::min(k, columns.size()));
  std::ranges::partial_sort(columns, nearest_end, {}, [&](Eigen::Index column) {
    return std::pair(distances[column], column);
  });
  columns.erase(nearest_end, columns.end());
  return columns;
}

std::vector<std::size_t> rank_by_vote(const std::vector<std::size_t>& labels) {
  std::vector<std::size_t> ranking;
  for (const std::size_t label : labels) {
    if (!std::ranges::contains(ranking, label)) ranking.push_back(label);
  }
  std::ranges::stable_sort(ranking, std::greater(),
                           [&](std::size_t label) { return std::ranges::count(labels, label); });
  return ranking;
}

}  // namespace solver_advisor::ml

#include "ml/folds.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/random.hpp"

namespace solver_advisor::ml {

std::vector<int> assign_folds(const std::vector<std::string>& families, int fold_count,
                              std::uint64_t seed) {
  std::map<std::string, std::size_t> family_sizes;
  for (const std::string& family : families) ++family_sizes[family];
  if (family_sizes.size() < 2) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "cross-validation requires at least two families, but the tables have {}. "
                      "Name the families in the matrix directory's manifest.tsv before collecting.",
                      family_sizes.size());
  }
  std::vector<std::pair<std::string, std::size_t>> shuffled_families(family_sizes.begin(),
                                                                     family_sizes.end());
  base::Random(seed).shuffle_elements(shuffled_families);
  std::vector<std::size_t> fold_sizes(fold_count);
  std::map<std::string, int> fold_by_family;
  for (const auto& [family, size] : shuffled_families) {
    const auto smallest_fold = std::ranges::min_element(fold_sizes);
    *smallest_fold += size;
    fold_by_family[family] = static_cast<int>(smallest_fold - fold_sizes.begin());
  }
  std::vector<int> folds;
  folds.reserve(families.size());
  for (const std::string& family : families) folds.push_back(fold_by_family[family]);
  return folds;
}

}  // namespace solver_advisor::ml

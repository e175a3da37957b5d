#include "corpus.hpp"

#include "base/format.hpp"
#include "dataset/corpus.hpp"
#include "io/matrix_file.hpp"
#include "spmv/generator.hpp"

namespace solver_advisor::bench {

void for_each_pattern(const CorpusOptions& options,
                      const std::function<bool(const std::string& name)>& is_selected,
                      const std::function<void(const CorpusItem&)>& visit) {
  const auto files = options.matrix_directory.empty()
                         ? std::vector<dataset::MatrixFile>()
                         : dataset::list_matrix_files(options.matrix_directory);
  for (const dataset::MatrixFile& file : files) {
    const CorpusItem item{file.name, file.family, Origin::real,
                          spmv::extract_pattern(io::read_matrix(file.path))};
    if (is_selected(item.name)) visit(item);
    const spmv::Pattern& pattern = item.pattern;
    if (pattern.get_entry_count() < 10'000 || pattern.get_row_count() != pattern.column_count)
      continue;
    for (int variant = 1; variant <= options.variant_count; ++variant) {
      const std::string name = base::format("{}~{}", item.name, variant);
      if (!is_selected(name)) continue;
      visit({name, item.family, Origin::variant,
             spmv::generate_variant(pattern, 100 * pattern.get_entry_count() + variant)});
    }
  }
  for (int seed = options.first_seed; seed < options.first_seed + options.generated_count; ++seed) {
    const auto visit_generated = [&](const std::string& name, const auto& generate_from_seed) {
      if (!is_selected(name)) return;
      auto [family, pattern] = generate_from_seed(seed, options.max_entries);
      visit({name, std::string(family), Origin::generated, std::move(pattern)});
    };
    visit_generated(base::format("seed~{}", seed), spmv::generate_pattern);
    if (seed % spmv::kHypersparsePeriod == 0)
      visit_generated(base::format("hollow~{}", seed), spmv::generate_hypersparse_pattern);
  }
}

}  // namespace solver_advisor::bench

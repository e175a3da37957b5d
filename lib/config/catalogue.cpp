#include "config/catalogue.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "config/petsc_options.hpp"
#include "io/csv.hpp"

// Defined in embedded_catalogue.c.
extern "C" const unsigned char solver_advisor_embedded_catalogue[];
extern "C" const std::size_t solver_advisor_embedded_catalogue_size;

namespace solver_advisor::config {
namespace {

constexpr std::string_view kClassNames = "direct amg iterative";
constexpr std::string_view kTierNames = "shortlist baseline portfolio full";

}  // namespace

CatalogueEntry make_custom_entry(std::string id, std::string options) {
  const SolverConfig config = parse_petsc_options(options);
  return {.id = std::move(id),
          .solver_class = config.solver_class,
          .tier = Tier::shortlist,
          .requirements = infer_requirements(config),
          .options = std::move(options)};
}

SolverConfig parse_solver_config(const CatalogueEntry& entry) {
  SolverConfig config = parse_petsc_options(entry.options);
  config.id = entry.id;
  config.solver_class = entry.solver_class;
  return config;
}

std::vector<CatalogueEntry> parse_catalogue(std::string_view text) {
  const io::CsvTable table(text, "id");
  std::vector<CatalogueEntry> catalogue;
  catalogue.reserve(table.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    catalogue.push_back({
        .id = table.get_text(row, table.get_column_index("id")),
        .solver_class =
            table.get_enumerator<SolverClass>(row, table.get_column_index("class"), kClassNames),
        .tier = table.get_enumerator<Tier>(row, table.get_column_index("tier"), kTierNames),
        .requirements =
            Requirements(base::split_string(table.get_text(row, table.get_column_index("needs")))),
        .options = table.get_text(row, table.get_column_index("options")),
    });
  }
  return catalogue;
}

std::string format_catalogue(const std::vector<CatalogueEntry>& catalogue) {
  std::string text = "id,class,tier,needs,options\n";
  for (const auto& [id, solver_class, tier, requirements, options] : catalogue) {
    text += base::format("{},{},{},{},{}\n", io::format_csv_text(id),
                         base::split_string(kClassNames)[std::to_underlying(solver_class)],
                         base::split_string(kTierNames)[std::to_underlying(tier)],
                         base::join_strings(requirements.get_names(), " "),
                         io::format_csv_text(options));
  }
  return text;
}

bool is_for_petsc(const std::vector<CatalogueEntry>& catalogue) {
  return !std::ranges::all_of(catalogue, &std::string::empty, &CatalogueEntry::options);
}

void add_catalogue_entry(CatalogueEntry entry, std::vector<CatalogueEntry>& catalogue) {
  if (std::ranges::contains(catalogue, entry.options, &CatalogueEntry::options)) return;
  const std::string requested_id = entry.id;
  for (int suffix = 2; std::ranges::contains(catalogue, entry.id, &CatalogueEntry::id); ++suffix)
    entry.id = base::format("{}-{}", requested_id, suffix);
  catalogue.push_back(std::move(entry));
}

const std::vector<CatalogueEntry>& get_built_in_catalogue() {
  static const std::vector<CatalogueEntry> catalogue =
      parse_catalogue({reinterpret_cast<const char*>(solver_advisor_embedded_catalogue),
                       solver_advisor_embedded_catalogue_size});
  return catalogue;
}

std::size_t find_catalogue_index(std::string_view id,
                                 const std::vector<CatalogueEntry>& catalogue) {
  const auto found = std::ranges::find(catalogue, id, &CatalogueEntry::id);
  if (found == catalogue.end()) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "there is no candidate '{}'. `solver-advisor catalogue` lists the ids.",
                      base::make_excerpt(id));
  }
  return found - catalogue.begin();
}

}  // namespace solver_advisor::config

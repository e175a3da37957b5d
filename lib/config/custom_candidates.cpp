#include "config/custom_candidates.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "config/petsc_options.hpp"
#include "io/files.hpp"
#include "io/line_reader.hpp"

namespace solver_advisor::config {
namespace {

using base::ErrorCode;
using base::throw_error;

constexpr std::string_view kIdCharacters = "abcdefghijklmnopqrstuvwxyz0123456789_.+-";

// Makes the candidate accept an initial guess and test the unpreconditioned residual. The order of
// `words` is kept, because the resulting text identifies the candidate in existing tables.
std::string complete_options(std::vector<std::string> words) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view name = index > 0 ? std::string_view(words[index - 1]) : "";
    if (is_option_name(words[index]) || name.ends_with("ksp_type") || name.ends_with("pc_type") ||
        name.ends_with("solver_type"))
      words[index] = base::to_lower_case(words[index]);
    if (name == "-ksp_type" && words[index] == "preonly") words[index] = "richardson -ksp_max_it 8";
  }
  std::string options = base::join_strings(words, " ");
  const SolverConfig config = parse_petsc_options(options);
  const std::string norm_type = base::to_lower_case(config.get_value("ksp_norm_type"));
  const bool is_minres = config.krylov_method == "minres";
  if ((!norm_type.empty() && norm_type != "unpreconditioned") ||
      (is_minres && config.preconditioner != "none")) {
    throw_error(ErrorCode::invalid_file,
                "a candidate must test the unpreconditioned residual, which rules out any other "
                "-ksp_norm_type and preconditioned MINRES.");
  }
  if (config.krylov_method.empty()) options.insert(0, "-ksp_type gmres ");
  if (!is_minres && norm_type.empty() && config.get_value("ksp_pc_side") != "right")
    options += " -ksp_norm_type unpreconditioned";
  return options;
}

CatalogueEntry parse_line(std::string_view line) {
  const std::size_t colon = line.starts_with('-') ? std::string_view::npos : line.find(':');
  const bool has_id = colon != std::string_view::npos;
  const std::vector<std::string> words = base::split_string(has_id ? line.substr(colon + 1) : line);
  if (words.empty() || !is_option_name(words.front())) {
    throw_error(ErrorCode::invalid_file,
                "'{}' is no candidate. Write PETSc options, optionally after an id and a colon: "
                "'mine: -ksp_type cg -pc_type sor'.",
                base::make_excerpt(line));
  }
  std::string options = complete_options(words);
  require_plain_options(options);
  const SolverConfig config = parse_petsc_options(options);
  const std::string id = base::to_lower_case(
      has_id ? base::trim_whitespace(line.substr(0, colon))
             : base::format("own-{}-{}", config.krylov_method, config.get_preconditioner_name()));
  if (id.empty() || id == "own" || id.find_first_not_of(kIdCharacters) != std::string::npos) {
    throw_error(ErrorCode::invalid_file,
                "'{}' is no name for a candidate. Use letters, digits, hyphens and underscores.",
                base::make_excerpt(id));
  }
  return make_custom_entry(id, std::move(options));
}

}  // namespace

void require_plain_options(std::string_view options) {
  const std::size_t position =
      base::to_lower_case(options).find_first_not_of(std::string(kIdCharacters) + " ,/:=");
  if (position != std::string::npos) {
    throw_error(ErrorCode::invalid_file,
                "options are used on command lines, so they may contain only letters, digits and "
                "_.+-,/:= but these contain '{}'.",
                base::make_excerpt(options.substr(position)));
  }
  const SolverConfig config = parse_petsc_options(options);
  if (config.krylov_method.empty() || config.krylov_method == "advisor" ||
      config.get_preconditioner_name().empty())
    throw_error(ErrorCode::invalid_file,
                "a candidate needs a -pc_type, and a -ksp_type other than advisor.");
  if (!config.get_value("ksp_rtol").empty() || !config.get_value("ksp_atol").empty()) {
    throw_error(ErrorCode::invalid_file,
                "all candidates are timed to one tolerance. Remove -ksp_rtol and -ksp_atol, and "
                "use --rtol.");
  }
}

std::vector<CatalogueEntry> parse_custom_candidates(std::string_view text) {
  std::vector<CatalogueEntry> entries;
  io::LineReader reader(text);
  while (const auto line = reader.read_line()) {
    const std::string_view content = base::trim_whitespace(line->substr(0, line->find('#')));
    if (content.empty()) continue;
    add_catalogue_entry(
        base::run_with_error_prefix(base::format("line {}", reader.get_line_number()),
                                    [&] { return parse_line(content); }),
        entries);
  }
  if (entries.empty()) throw_error(ErrorCode::invalid_file, "the file names no candidate.");
  return entries;
}

std::vector<CatalogueEntry> read_custom_candidates(const std::filesystem::path& path) {
  return base::run_with_error_prefix(path.string(),
                                     [&] { return parse_custom_candidates(io::read_file(path)); });
}

}  // namespace solver_advisor::config

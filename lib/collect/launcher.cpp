#include "collect/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace solver_advisor::collect {
namespace {

std::optional<std::size_t> read_integer_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? base::parse_number<std::size_t>(value) : std::nullopt;
}

std::optional<LauncherRank> detect_launcher() {
  // SLURM_NTASKS is also set in a batch script; SLURM_STEP_NUM_TASKS is set only under srun.
  for (const auto& [index_variable, count_variable] :
       {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    const auto index = read_integer_variable(index_variable);
    const auto count = read_integer_variable(count_variable);
    if (index && count && *index < *count) return LauncherRank{*index, *count};
  }
  return std::nullopt;
}

bool is_launcher_variable(std::string_view name) {
  constexpr std::array kPrefixes{"OMPI_", "PMIX_", "PMI_", "PRTE_", "HYDRA_", "HYDI_", "SLURM_"};
  return !name.starts_with("OMPI_ALLOW_") &&
         std::ranges::any_of(kPrefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

LauncherRank get_launcher_rank() { return detect_launcher().value_or(LauncherRank{}); }

void clear_launcher_environment() {
  if (!detect_launcher()) return;
  // unsetenv() modifies `environ`, so the names are copied first.
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::string_view name = assignment.substr(0, assignment.find('='));
    if (is_launcher_variable(name)) names.emplace_back(name);
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

}  // namespace solver_advisor::collect

#include "platform/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "platform/affinity.hpp"
#include "platform/memory.hpp"

namespace solver_advisor::platform {
namespace {

// Returns the first line of a sysfs attribute of `cpu`, or "" if it does not exist.
std::string read_cpu_attribute(int cpu, const std::string& name) {
  std::string value;
  std::getline(std::ifstream(base::format("/sys/devices/system/cpu/cpu{}/{}", cpu, name)), value);
  return value;
}

std::map<std::string, std::string> read_first_cpuinfo_record() {
  std::map<std::string, std::string> fields;
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line) && !line.empty();) {
    const std::vector<std::string> tokens = base::split_string(line, ":");
    if (tokens.size() == 2)
      fields.emplace(base::trim_whitespace(tokens[0]), base::trim_whitespace(tokens[1]));
  }
  return fields;
}

// Counts the distinct values of the sysfs attribute `name` over the CPUs in the affinity mask.
int count_distinct_values(const std::string& name) {
  const cpu_set_t cpu_mask = Affinity::get_current().cpu_mask;
  std::set<std::string> values;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &cpu_mask)) continue;
    const std::string value = read_cpu_attribute(cpu, name);
    values.insert(value.empty() ? std::to_string(cpu) : value);
  }
  return std::max(1, static_cast<int>(values.size()));
}

CacheSizes read_cache_sizes(int busy_core_count) {
  CacheSizes caches;
  for (int index = 0;; ++index) {
    const std::string directory = base::format("cache/index{}/", index);
    const std::string size = read_cpu_attribute(0, directory + "size");
    const auto kibibytes = base::parse_number<double>(size.substr(0, size.find('K')));
    if (!(kibibytes > 0.0)) return caches;
    if (read_cpu_attribute(0, directory + "type") == "Instruction") continue;
    const std::string level = read_cpu_attribute(0, directory + "level");
    if (level == "1") caches.l1_bytes = 1024 * *kibibytes;
    if (level == "2") caches.l2_bytes = 1024 * *kibibytes;
    const int instance_count =
        busy_core_count > 1 ? count_distinct_values(directory + "shared_cpu_list") : 1;
    caches.last_level_bytes =
        1024 * *kibibytes / std::ceil(static_cast<double>(busy_core_count) / instance_count);
  }
}

}  // namespace

Machine detect_machine(int busy_core_count) {
  auto fields = read_first_cpuinfo_record();
  const double bogomips = base::parse_number<double>(fields["bogomips"]).value_or(0);
  // On Arm, /proc/cpuinfo has implementer and part codes instead of a model name.
  return {
      fields.contains("CPU part")
          ? base::format("Arm ({}/{})", fields["CPU implementer"], fields["CPU part"])
          : base::format("{} ({}/{})", fields["model name"], fields["cpu family"], fields["model"]),
      static_cast<int>(std::lround(bogomips / 100)), read_cache_sizes(busy_core_count)};
}

int count_usable_cores() { return count_distinct_values("topology/thread_siblings_list"); }

double query_memory_limit_bytes() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const CgroupMemoryLimit& cgroup : read_cgroup_memory_limits())
    bytes = std::min(bytes, cgroup.limit_bytes);
  return bytes;
}

}  // namespace solver_advisor::platform

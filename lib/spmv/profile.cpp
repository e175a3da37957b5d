#include "spmv/profile.hpp"

#include <type_traits>

#include "base/format.hpp"
#include "model/container.hpp"

// embedded_shipped_profile.c defines these symbols.
extern "C" const unsigned char solver_advisor_embedded_shipped_profile[];
extern "C" const std::size_t solver_advisor_embedded_shipped_profile_size;

namespace solver_advisor::spmv {
namespace {

constexpr model::FileKind kProfileFile{"profile", 1, "`solver-advisor calibrate` writes them",
                                       "Copy it again, or calibrate again"};

template <class ProfileType, class Visitor>
void for_each_field(ProfileType& profile, const Visitor& visit) {
  visit("processor", profile.machine.processor);
  visit("bogomips", profile.machine.bogomips);
  visit("caches.first", profile.machine.caches.l1_bytes);
  visit("caches.second", profile.machine.caches.l2_bytes);
  visit("caches.last", profile.machine.caches.last_level_bytes);
  visit("busy_cores", profile.timing_config.busy_core_count);
  visit("matrix_type", profile.timing_config.matrix_type);
  visit("petsc", profile.petsc_version);
  visit("provenance", profile.provenance);
  visit("rates.short_row_step", profile.unit_costs.short_row_step_seconds);
  visit("rates.long_row_step", profile.unit_costs.long_row_step_seconds);
  visit("rates.surprise", profile.unit_costs.branch_miss_seconds);
  visit("rates.cache_byte", profile.unit_costs.cache_byte_seconds);
  visit("rates.memory_byte", profile.unit_costs.memory_byte_seconds);
  visit("rates.cache_miss", profile.unit_costs.cache_miss_seconds);
  visit("rates.memory_miss", profile.unit_costs.memory_miss_seconds);
  visit("call_steps", profile.call_overhead_steps);
  visit("interval_spreads", profile.interval_multiplier);
  visit("parameters", profile.parameters);
}

void validate_ranges(const Profile& profile) {
  const auto check_range = [](const char* name, double value, double lower, double upper) {
    if (value > lower && value < upper) return;
    model::fail_as_corrupt(
        kProfileFile,
        base::format("`{}` must be in ({}, {}), but has the value {}", name, lower, upper, value)
            .c_str());
  };
  check_range("busy_cores", profile.timing_config.busy_core_count, 0, 1e15);
  for_each_field(profile, [&]<class Field>(const char* name, const Field& field) {
    if constexpr (std::is_same_v<Field, double>) check_range(name, field, 0, 1e15);
  });
  for (const float parameter : profile.parameters) check_range("parameters", parameter, -1e3, 1e3);
}

}  // namespace

std::string serialise_profile(const Profile& profile) {
  return model::write_fields(kProfileFile,
                             [&](const auto& visit) { for_each_field(profile, visit); });
}

Profile parse_profile(std::string_view bytes) {
  Profile profile;
  model::read_fields(model::read_file_kind(kProfileFile, bytes), bytes,
                     [&](const auto& visit) { for_each_field(profile, visit); });
  validate_ranges(profile);
  return profile;
}

Profile load_shipped_profile() {
  return parse_profile(
      std::string_view(reinterpret_cast<const char*>(solver_advisor_embedded_shipped_profile),
                       solver_advisor_embedded_shipped_profile_size));
}

}  // namespace solver_advisor::spmv

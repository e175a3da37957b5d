#include <algorithm>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "boundary.hpp"
#include "features/extract.hpp"
#include "handles.hpp"

using namespace solver_advisor;
using namespace solver_advisor::capi;

struct solver_advisor_features {
  std::vector<features::NamedValue> values;
};

solver_advisor_status solver_advisor_features_compute(const solver_advisor_matrix* matrix,
                                                      const solver_advisor_request* request,
                                                      int level,
                                                      solver_advisor_features** features) {
  return create_handle(__func__, features, [&] {
    using features::Stage;
    const std::vector<Stage> stages_by_level{Stage::basic, Stage::trial, Stage::advanced};
    const solver_advisor_matrix& matrix_handle = *require_non_null(matrix, "matrix");
    const Stage last_stage = get_checked_element(stages_by_level, level, "level");
    features::Features values =
        features::FeatureExtractor(matrix_handle.matrix, /*with_probe=*/true,
                                   matrix_handle.distributed_part.get())
            .extract_up_to(last_stage);
    if (request != nullptr) request->request.get_hints().add_domain_features(values);
    return solver_advisor_features{values.list_computed_values()};
  });
}

solver_advisor_status solver_advisor_features_count(const solver_advisor_features* features,
                                                    int64_t* count) {
  return translate_exceptions(__func__, [&] {
    *require_non_null(count, "count") = std::ssize(require_non_null(features, "features")->values);
  });
}

solver_advisor_status solver_advisor_features_name(const solver_advisor_features* features,
                                                   int64_t position, const char** name) {
  return translate_exceptions(__func__, [&] {
    *require_non_null(name, "name") =
        get_checked_element(require_non_null(features, "features")->values, position, "position")
            .definition.name;
  });
}

solver_advisor_status solver_advisor_features_value(const solver_advisor_features* features,
                                                    const char* name, double* value) {
  return translate_exceptions(__func__, [&] {
    const std::string_view requested_name = require_non_null(name, "name");
    const auto& values = require_non_null(features, "features")->values;
    const auto match = std::ranges::find_if(
        values, [&](const auto& feature) { return feature.definition.name == requested_name; });
    if (match == values.end()) {
      base::throw_error(base::ErrorCode::invalid_argument,
                        "`name` is '{}', which is not a computed feature. Check the spelling, the "
                        "level and the hints.",
                        base::make_excerpt(requested_name));
    }
    *require_non_null(value, "value") = match->value;
  });
}

void solver_advisor_features_destroy(solver_advisor_features* features) { delete features; }

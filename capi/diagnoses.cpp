#include "features/diagnoses.hpp"

#include <string>
#include <vector>

#include "boundary.hpp"
#include "handles.hpp"

using namespace solver_advisor;
using namespace solver_advisor::capi;
using features::Diagnosis;

struct solver_advisor_diagnoses {
  std::vector<Diagnosis> elements;
};

namespace {

solver_advisor_status get_diagnosis_text(const char* function_name,
                                         const solver_advisor_diagnoses* diagnoses,
                                         std::int64_t position, const char** text,
                                         const char* text_name, std::string Diagnosis::* member) {
  return translate_exceptions(function_name, [&] {
    const Diagnosis& diagnosis = get_checked_element(
        require_non_null(diagnoses, "diagnoses")->elements, position, "position");
    *require_non_null(text, text_name) = (diagnosis.*member).c_str();
  });
}

}  // namespace

solver_advisor_status solver_advisor_diagnose(const solver_advisor_matrix* matrix,
                                              solver_advisor_diagnoses** diagnoses) {
  return create_handle(__func__, diagnoses, [&] {
    return solver_advisor_diagnoses{
        features::diagnose_matrix(require_non_null(matrix, "matrix")->get_sequential_matrix())};
  });
}

solver_advisor_status solver_advisor_diagnoses_count(const solver_advisor_diagnoses* diagnoses,
                                                     int64_t* count) {
  return translate_exceptions(__func__, [&] {
    *require_non_null(count, "count") =
        std::ssize(require_non_null(diagnoses, "diagnoses")->elements);
  });
}

solver_advisor_status solver_advisor_diagnoses_kind(const solver_advisor_diagnoses* diagnoses,
                                                    int64_t position, const char** kind) {
  return get_diagnosis_text(__func__, diagnoses, position, kind, "kind", &Diagnosis::kind);
}

solver_advisor_status solver_advisor_diagnoses_finding(const solver_advisor_diagnoses* diagnoses,
                                                       int64_t position, const char** finding) {
  return get_diagnosis_text(__func__, diagnoses, position, finding, "finding", &Diagnosis::finding);
}

solver_advisor_status solver_advisor_diagnoses_remedy(const solver_advisor_diagnoses* diagnoses,
                                                      int64_t position, const char** remedy) {
  return get_diagnosis_text(__func__, diagnoses, position, remedy, "remedy", &Diagnosis::remedy);
}

void solver_advisor_diagnoses_destroy(solver_advisor_diagnoses* diagnoses) { delete diagnoses; }

#include "collect/capture.hpp"

#include <solver_advisor/learn.h>

#include <algorithm>
#include <vector>

#include "boundary.hpp"
#include "handles.hpp"

using namespace solver_advisor;
using namespace solver_advisor::capi;

struct solver_advisor_capture {
  collect::Capture capture;
  bool has_last_solve_failed = false;
};

namespace {

template <class Element>
std::vector<Element> copy_array(const Element* values, std::int64_t count,
                                const char* parameter_name) {
  if (count <= 0) return {};
  return {require_non_null(values, parameter_name), values + count};
}

sparse::SystemAttachments copy_attachments(const solver_advisor_system& source,
                                           std::int64_t row_count) {
  const config::ProblemContext& context = source.matrix->context;
  sparse::SystemAttachments attachments{
      source.block_size != 0 ? source.block_size
                             : std::max(1, static_cast<int>(context.block_size)),
      copy_array(source.fields, source.fields != nullptr ? row_count : 0, "system->fields"),
      copy_array(source.null_space, row_count * source.null_vectors, "system->null_space"),
      copy_array(source.near_null_space, row_count * source.near_null_vectors,
                 "system->near_null_space"),
      config::get_discretisation(context)};
  sparse::Discretisation& discretisation = attachments.discretisation;
  if (source.coordinates == nullptr) discretisation.coordinate_dimension = 0;
  attachments.coordinates =
      copy_array(source.coordinates,
                 discretisation.count_nodes(row_count, attachments.block_size) *
                     discretisation.coordinate_dimension,
                 "system->coordinates");
  if (source.operator_matrix != nullptr) {
    attachments.separate_operator =
        sparse::to_csr_matrix(source.operator_matrix->get_sequential_matrix());
  }
  return attachments;
}

sparse::LinearSystem copy_linear_system(const solver_advisor_system& source, bool has_failed) {
  const sparse::Matrix& matrix =
      require_non_null(source.matrix, "system->matrix")->get_sequential_matrix();
  const std::int64_t row_count = matrix.get_row_count();
  return {sparse::to_csr_matrix(matrix),
          copy_array(source.b, row_count, "system->b"),
          source.guess != nullptr ? copy_array(source.guess, row_count, "system->guess")
                                  : std::vector<double>(row_count),
          source.rtol,
          source.atol,
          has_failed,
          copy_attachments(source, row_count)};
}

}  // namespace

solver_advisor_status solver_advisor_capture_create(const char* directory, double max_bytes,
                                                    solver_advisor_capture** capture) {
  return create_handle(__func__, capture, [&] {
    return solver_advisor_capture{{require_non_null(directory, "directory"), max_bytes}};
  });
}

solver_advisor_status solver_advisor_capture_offer(solver_advisor_capture* capture,
                                                   int64_t row_count, int64_t entry_count,
                                                   int null_vector_count, int has_failed,
                                                   int* should_save) {
  return run_with_default_fenv(__func__, [&] {
    int& decision = *require_non_null(should_save, "should_save");
    require_non_null(capture, "capture")->has_last_solve_failed = has_failed != 0;
    decision =
        capture->capture.should_save(row_count, entry_count, null_vector_count, has_failed != 0)
            ? 1
            : 0;
  });
}

solver_advisor_status solver_advisor_capture_save(solver_advisor_capture* capture,
                                                  const solver_advisor_system* system) {
  return run_with_default_fenv(__func__, [&] {
    const solver_advisor_system source = copy_sized_struct(
        system, SOLVER_ADVISOR_SIZE_THROUGH(solver_advisor_system, near_null_space), "system");
    const sparse::LinearSystem copy =
        copy_linear_system(source, require_non_null(capture, "capture")->has_last_solve_failed);
    capture->capture.save_system(copy, source.name != nullptr ? source.name : "");
  });
}

void solver_advisor_capture_destroy(solver_advisor_capture* capture) { delete capture; }

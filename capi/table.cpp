#include <solver_advisor/learn.h>

#include <filesystem>

#include "boundary.hpp"
#include "dataset/table_writer.hpp"
#include "handles.hpp"
#include "modules.hpp"

using namespace solver_advisor::capi;

struct solver_advisor_table {
  solver_advisor::dataset::TableWriter writer;
};

solver_advisor_status solver_advisor_table_open(const char* path, solver_advisor_table** table) {
  return create_handle(__func__, table, [&] {
    return solver_advisor_table{solver_advisor::dataset::TableWriter(
        std::filesystem::absolute(require_non_null(path, "path")))};
  });
}

solver_advisor_status solver_advisor_table_record(solver_advisor_table* table,
                                                  const solver_advisor_matrix* matrix,
                                                  const char* solver, double rtol, double seconds,
                                                  int has_converged) {
  return run_with_default_fenv(__func__, [&] {
    require_non_null(table, "table");
    require_non_null(matrix, "matrix");
    table->writer.record_solve(matrix->get_sequential_matrix(), require_non_null(solver, "solver"),
                               rtol, seconds, has_converged != 0, matrix->context);
  });
}

void solver_advisor_table_destroy(solver_advisor_table* table) { delete table; }

solver_advisor_status solver_advisor_train(const char* table_path, const char* model_path) {
  return run_with_default_fenv(__func__, [&] {
    ModuleResult<void> result;
    load_training_module()(require_non_null(table_path, "table_path"),
                           require_non_null(model_path, "model_path"), result);
    result.value();
  });
}

#include "io/files.hpp"
#include "modules.hpp"
#include "train/adaptation.hpp"

namespace solver_advisor::capi {

void solver_advisor_training_run(const char* table_path, const char* model_path,
                                 ModuleResult<void>& result) noexcept {
  result = catch_module_exceptions([&] {
    io::require_not_input(model_path, dataset::list_table_files({table_path}));
    io::write_file(model_path, model::serialise_model(
                                   train::adapt_model(dataset::read_dataset({table_path}), 1)));
  });
}

}  // namespace solver_advisor::capi

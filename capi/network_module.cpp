#include <memory>

#include "modules.hpp"
#include "spmv/predictor.hpp"

namespace solver_advisor::capi {

void solver_advisor_network_open(const std::filesystem::path& path,
                                 ModuleResult<LoadedProfile>& result) noexcept {
  result = catch_module_exceptions([&] {
    const std::shared_ptr<const spmv::Predictor> predictor = spmv::Predictor::load_from_file(path);
    const auto predict_spmv = [predictor](const spmv::Sample& sample) {
      return catch_module_exceptions([&] { return predictor->predict_time(sample); });
    };
    return LoadedProfile{predict_spmv, spmv::get_cost_parameters(predictor->get_profile())};
  });
}

}  // namespace solver_advisor::capi

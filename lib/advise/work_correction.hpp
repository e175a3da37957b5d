#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "advise/loaded_model.hpp"
#include "advise/work_estimate.hpp"

// Applies a model::WorkCorrections, for both advice and training.
namespace solver_advisor::advise {

using WorkOutputs = std::array<double, model::WorkCorrections::kOutputCount>;
inline constexpr std::size_t kWorkBreakdownOutput = model::kCostCount;

// Returns the preconditioner, and its pairs with the Krylov method and with each block's solver. So
// a preconditioner that was never timed has no attribute in common with those that were.
[[nodiscard]] std::vector<std::string> list_work_attributes(const config::SolverConfig& config);
// Returns the indices of those attributes of `config` that `corrections` has.
[[nodiscard]] std::vector<std::size_t> find_work_attributes(
    const model::WorkCorrections& corrections, const config::SolverConfig& config);

// Returns a value for each input feature of `loaded`, and then 1. The formulas alone determine the
// growth with the size, so the inputs that depend on it are zero, as are those of optional stages.
[[nodiscard]] std::vector<float> compute_work_inputs(const LoadedModel& loaded,
                                                     const features::Features& features);

// Returns the logarithms of the costs and the log odds of a breakdown.
[[nodiscard]] WorkOutputs to_work_outputs(const WorkEstimate& work);

[[nodiscard]] WorkEstimate correct_work(WorkEstimate work,
                                        const model::WorkCorrections& corrections,
                                        std::span<const std::size_t> attribute_indices,
                                        std::span<const float> inputs);

}  // namespace solver_advisor::advise

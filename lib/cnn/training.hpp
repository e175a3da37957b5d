#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/statistics.hpp"
#include "cnn/network.hpp"

namespace solver_advisor::cnn {

// An example is a group of inputs whose outputs share one loss value.
struct Examples {
  int inputs_per_example = 1;
  std::function<void(std::size_t example, std::span<float> sequences, std::span<float> side_inputs)>
      fill_inputs;
  // Returns the loss, and writes its gradient with respect to `outputs`.
  std::function<double(std::size_t example, std::span<const float> outputs,
                       std::span<float> gradients)>
      compute_loss;
};

enum class LearningRateSchedule {
  // Divides the learning rate by 10 when the validation loss plateaus (Barreda et al., 2020).
  reduce_on_plateau,
  // Cosine annealing reaches zero at the last epoch or at the time limit, whichever is earlier.
  cosine,
};

struct TrainingOptions {
  int epoch_count = 50;
  double learning_rate = 1e-3;
  LearningRateSchedule schedule = LearningRateSchedule::reduce_on_plateau;
  double weight_decay = 0;
  // The learning rate is reduced after this many epochs without a lower validation loss. Training
  // stops after twice as many.
  int plateau_epoch_count = 3;
  double time_limit_seconds = base::kInfinity;
  std::uint64_t seed = 1;
};

struct TrainingSummary {
  std::vector<double> validation_losses;
  bool stopped_early = false;
};

// Minimises the mean loss with Adam. Unless `validation_indices` is empty, restores the parameters
// of the epoch with the lowest validation loss.
TrainingSummary train_network(Network& network, const Examples& examples,
                              std::vector<std::size_t> training_indices,
                              const std::vector<std::size_t>& validation_indices,
                              const TrainingOptions& options);

// Calls visit(example, outputs) for each element of `example_indices`, in order.
void predict_examples(Network& network, const Examples& examples,
                      const std::vector<std::size_t>& example_indices,
                      const std::function<void(std::size_t, std::span<const float>)>& visit);

}  // namespace solver_advisor::cnn

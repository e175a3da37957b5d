#include "cnn/training.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/random.hpp"
#include "base/stopwatch.hpp"
#include "ml/adam.hpp"

namespace solver_advisor::cnn {
namespace {

// Each example of a batch occupies one slot, which is an equal slice of every network buffer.
class BatchRunner {
 public:
  BatchRunner(Network& network, const Examples& examples)
      : network_(network),
        examples_(examples),
        slot_count_(network.get_batch_size() / examples.inputs_per_example) {}

  [[nodiscard]] std::size_t get_slot_count() const { return slot_count_; }

  template <class T>
  [[nodiscard]] std::span<T> get_slice(std::span<T> buffer, std::size_t slot) const {
    return buffer.subspan(slot * buffer.size() / slot_count_, buffer.size() / slot_count_);
  }

  // An incomplete last batch wraps around to the start of `example_indices`.
  [[nodiscard]] std::span<const float> run_forward(const std::vector<std::size_t>& example_indices,
                                                   std::size_t offset, Pass pass) const {
    for (std::size_t slot = 0; slot < slot_count_; ++slot) {
      examples_.fill_inputs(example_indices[(offset + slot) % example_indices.size()],
                            get_slice(network_.get_sequences(), slot),
                            get_slice(network_.get_side_inputs(), slot));
    }
    return network_.run_forward(pass);
  }

  // Runs a training pass, and returns the gradient of the summed loss with respect to the
  // parameters.
  [[nodiscard]] std::span<const float> compute_gradients(
      const std::vector<std::size_t>& example_indices, std::size_t offset) const {
    const std::span<const float> outputs = run_forward(example_indices, offset, Pass::training);
    for (std::size_t slot = 0; slot < slot_count_; ++slot) {
      examples_.compute_loss(example_indices[(offset + slot) % example_indices.size()],
                             get_slice(outputs, slot),
                             get_slice(network_.get_output_gradients(), slot));
    }
    return network_.run_backward();
  }

 private:
  Network& network_;
  const Examples& examples_;
  std::size_t slot_count_;
};

ml::Adam make_optimiser(const Network& network, double weight_decay) {
  std::vector<float> weight_decays = network.get_weight_mask();
  for (float& decay : weight_decays) decay *= static_cast<float>(weight_decay);
  return ml::Adam(std::move(weight_decays));
}

double compute_mean_loss(Network& network, const Examples& examples,
                         const std::vector<std::size_t>& example_indices) {
  std::vector<double> losses;
  std::vector<float> unused_gradients;
  predict_examples(network, examples, example_indices,
                   [&](std::size_t example, std::span<const float> outputs) {
                     unused_gradients.resize(outputs.size());
                     losses.push_back(examples.compute_loss(example, outputs, unused_gradients));
                   });
  return base::compute_mean(losses);
}

}  // namespace

TrainingSummary train_network(Network& network, const Examples& examples,
                              std::vector<std::size_t> training_indices,
                              const std::vector<std::size_t>& validation_indices,
                              const TrainingOptions& options) {
  const base::Stopwatch stopwatch;
  const BatchRunner runner(network, examples);
  base::Random random(options.seed);
  ml::Adam optimiser = make_optimiser(network, options.weight_decay);
  std::vector<float> parameters;
  TrainingSummary summary;
  std::vector<float> best_parameters = network.get_parameters();
  double best_loss = base::kInfinity;
  double learning_rate = options.learning_rate;
  int epochs_since_improvement = 0;
  for (int epoch = 0;
       epoch < options.epoch_count && stopwatch.get_elapsed_seconds() < options.time_limit_seconds;
       ++epoch) {
    random.shuffle_elements(training_indices);
    for (std::size_t offset = 0; offset < training_indices.size();
         offset += runner.get_slot_count()) {
      if (options.schedule == LearningRateSchedule::cosine) {
        const double elapsed_epochs =
            epoch + static_cast<double>(offset) / static_cast<double>(training_indices.size());
        const double progress =
            std::max(elapsed_epochs / options.epoch_count,
                     stopwatch.get_elapsed_seconds() / options.time_limit_seconds);
        learning_rate =
            options.learning_rate * (1 + std::cos(std::numbers::pi * std::min(progress, 1.0))) / 2;
      }
      const std::span<const float> gradients = runner.compute_gradients(training_indices, offset);
      // The copy follows the forward pass, which updates the batch normalisation statistics.
      parameters = network.get_parameters();
      optimiser.update_parameters(parameters, gradients, learning_rate);
      network.set_parameters(parameters);
    }
    if (validation_indices.empty()) continue;

    summary.validation_losses.push_back(compute_mean_loss(network, examples, validation_indices));
    if (summary.validation_losses.back() < best_loss) {
      best_loss = summary.validation_losses.back();
      best_parameters = network.get_parameters();
      epochs_since_improvement = 0;
    } else if (++epochs_since_improvement == options.plateau_epoch_count) {
      learning_rate /= 10;
    } else if (epochs_since_improvement == 2 * options.plateau_epoch_count) {
      summary.stopped_early = true;
      break;
    }
  }
  if (!validation_indices.empty()) network.set_parameters(best_parameters);
  return summary;
}

void predict_examples(Network& network, const Examples& examples,
                      const std::vector<std::size_t>& example_indices,
                      const std::function<void(std::size_t, std::span<const float>)>& visit) {
  const BatchRunner runner(network, examples);
  for (std::size_t offset = 0; offset < example_indices.size(); offset += runner.get_slot_count()) {
    const std::span<const float> outputs =
        runner.run_forward(example_indices, offset, Pass::inference);
    for (std::size_t slot = 0;
         slot < std::min(runner.get_slot_count(), example_indices.size() - offset); ++slot) {
      visit(example_indices[offset + slot], runner.get_slice(outputs, slot));
    }
  }
}

}  // namespace solver_advisor::cnn

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cnn/architecture.hpp"
#include "cnn/mode.hpp"

namespace solver_advisor::cnn {

// A 1D convolutional network with a fixed batch size, which oneDNN executes on the calling thread.
// It is not thread-safe.
class Network {
 public:
  // `seed` determines the initial weights and the dropout masks.
  Network(const Architecture& architecture, int batch_size, NetworkMode mode,
          std::uint64_t seed = 1);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  [[nodiscard]] int get_batch_size() const;

  // The parameters are in layer order. A convolution has weights[filter][position][channel], then
  // biases; a batch normalisation has scales, shifts, running means and running variances.
  [[nodiscard]] const std::vector<float>& get_parameters() const;
  // Throws if the size of `parameters` differs from that of get_parameters().
  void set_parameters(std::span<const float> parameters);
  // The mask is 1 for the weights of convolutions and dense layers, and 0 for all other parameters.
  [[nodiscard]] const std::vector<float>& get_weight_mask() const;

  // The caller writes the inputs of the whole batch consecutively into these buffers.
  [[nodiscard]] std::span<float> get_sequences();
  [[nodiscard]] std::span<float> get_side_inputs();
  // Returns the outputs, which are valid until the next pass.
  std::span<const float> run_forward(Pass pass);

  // After a training pass, the caller writes the loss gradient with respect to the outputs into
  // get_output_gradients(). run_backward() returns the gradient with respect to the parameters.
  [[nodiscard]] std::span<float> get_output_gradients();
  [[nodiscard]] const std::vector<float>& run_backward();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace solver_advisor::cnn

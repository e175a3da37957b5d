#pragma once

#include <Eigen/Core>
#include <memory>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "cnn/architecture.hpp"
#include "cnn/mode.hpp"
#include "cnn/onednn.hpp"

namespace solver_advisor::cnn {

struct Extent {
  Eigen::Index length = 0;
  Eigen::Index channel_count = 0;

  [[nodiscard]] Eigen::Index size() const { return length * channel_count; }
};

// Stores a batch of activations, indexed as [input][position][channel].
struct Tensor {
  Extent extent;
  Eigen::ArrayXf values;
  // The array is empty if no gradient is required.
  Eigen::ArrayXf gradients;
};

// Refers to the buffers of one layer. The network owns them, and their addresses are stable.
struct LayerContext {
  LayerSpec spec;
  Eigen::Index batch_size;
  NetworkMode mode;
  dnnl::stream* stream;
  base::Random* random;
  Tensor* input;
  Tensor* side_input;
  Tensor* output;
  std::span<float> parameters;
  std::span<float> gradients;
  std::span<float> weight_mask;
};

// The constructor of each derived class initialises the layer's parameters.
class Layer {
 public:
  explicit Layer(const LayerContext& layer_context) : context(layer_context) {}
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;
  virtual ~Layer() = default;

  // The network calls this after every change of the parameters.
  virtual void load_parameters() {}
  virtual void run_forward(Pass pass) = 0;
  // Computes the input and parameter gradients from the output gradients, which it may overwrite.
  virtual void run_backward() = 0;

  const LayerContext context;
};

[[nodiscard]] Extent compute_output_extent(const LayerSpec& spec, const Extent& input,
                                           int side_input_count);
[[nodiscard]] Eigen::Index count_parameters(const LayerSpec& spec, const Extent& input);
[[nodiscard]] std::unique_ptr<Layer> make_layer(const LayerContext& context);

}  // namespace solver_advisor::cnn

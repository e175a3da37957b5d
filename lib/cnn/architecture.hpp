#pragma once

#include <vector>

namespace solver_advisor::cnn {

enum class LayerKind {
  // Applies `output_channel_count` filters of `window_size` positions, with `stride` and zero
  // padding.
  convolution,
  // Pooling uses non-overlapping windows of `window_size` positions, and discards the remainder.
  max_pooling,
  mean_pooling,
  batch_normalisation,
  // Sets each activation to zero with probability `dropout_rate`.
  dropout,
  // Flattens the previous layer's output and appends the side inputs.
  concatenation,
  // Connects `output_channel_count` neurons to all outputs of the previous layer.
  dense,
};

struct LayerSpec {
  LayerKind kind;
  int output_channel_count = 0;
  int window_size = 1;
  int stride = 1;
  // This flag applies only to convolutions and dense layers.
  bool has_relu = true;
  float dropout_rate = 0;
};

// One input consists of a channels-last sequence of `sequence_length` x `channel_count` values, and
// `side_input_count` scalars.
struct Architecture {
  int sequence_length = 0;
  int channel_count = 0;
  int side_input_count = 0;
  std::vector<LayerSpec> layers;
};

}  // namespace solver_advisor::cnn

#include "cnn/network.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "cnn/layers.hpp"
#include "platform/single_thread.hpp"

namespace solver_advisor::cnn {
namespace {

Tensor make_tensor(const Extent& extent, int batch_size, bool has_gradients) {
  const Eigen::Index size = extent.size() * batch_size;
  return {extent, Eigen::ArrayXf::Zero(size), Eigen::ArrayXf::Zero(has_gradients ? size : 0)};
}

std::span<float> to_span(Eigen::ArrayXf& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

}  // namespace

struct Network::State {
  int batch_size;
  base::Random random;
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{engine};
  Tensor side_input;
  // Holds the input sequences, followed by the output of each layer.
  std::vector<Tensor> tensors;
  std::vector<float> parameters;
  std::vector<float> gradients;
  std::vector<float> weight_mask;
  std::vector<std::unique_ptr<Layer>> layers;
};

Network::Network(const Architecture& architecture, int batch_size, NetworkMode mode,
                 std::uint64_t seed) {
  const platform::ScopedSingleThread single_thread;
  state_ = std::make_unique<State>(State{batch_size, base::Random(seed)});
  State& state = *state_;
  state.side_input = make_tensor({1, architecture.side_input_count}, batch_size, false);
  state.tensors.push_back(
      make_tensor({architecture.sequence_length, architecture.channel_count}, batch_size, false));
  std::vector<std::size_t> parameter_offsets{0};
  for (const LayerSpec& spec : architecture.layers) {
    const Extent input = state.tensors.back().extent;
    parameter_offsets.push_back(parameter_offsets.back() + count_parameters(spec, input));
    state.tensors.push_back(
        make_tensor(compute_output_extent(spec, input, architecture.side_input_count), batch_size,
                    mode == NetworkMode::training && parameter_offsets.back() > 0));
  }
  state.parameters = state.gradients = state.weight_mask =
      std::vector<float>(parameter_offsets.back());
  for (std::size_t index = 0; index < architecture.layers.size(); ++index) {
    const auto get_layer_slice = [&](std::span<float> values) {
      return values.subspan(parameter_offsets[index],
                            parameter_offsets[index + 1] - parameter_offsets[index]);
    };
    state.layers.push_back(
        make_layer({architecture.layers[index], batch_size, mode, &state.stream, &state.random,
                    &state.tensors[index], &state.side_input, &state.tensors[index + 1],
                    get_layer_slice(state.parameters), get_layer_slice(state.gradients),
                    get_layer_slice(state.weight_mask)}));
    state.layers.back()->load_parameters();
  }
}

Network::~Network() = default;

int Network::get_batch_size() const { return state_->batch_size; }
const std::vector<float>& Network::get_parameters() const { return state_->parameters; }
const std::vector<float>& Network::get_weight_mask() const { return state_->weight_mask; }
std::span<float> Network::get_sequences() { return to_span(state_->tensors.front().values); }
std::span<float> Network::get_side_inputs() { return to_span(state_->side_input.values); }
std::span<float> Network::get_output_gradients() {
  return to_span(state_->tensors.back().gradients);
}

void Network::set_parameters(std::span<const float> parameters) {
  if (parameters.size() != state_->parameters.size()) {
    base::throw_error(base::ErrorCode::invalid_model,
                      "`parameters` must have {} elements for this network, but has {}.",
                      state_->parameters.size(), parameters.size());
  }
  std::ranges::copy(parameters, state_->parameters.begin());
  const platform::ScopedSingleThread single_thread;
  for (const auto& layer : state_->layers) layer->load_parameters();
}

std::span<const float> Network::run_forward(Pass pass) {
  const platform::ScopedSingleThread single_thread;
  for (const auto& layer : state_->layers) layer->run_forward(pass);
  return to_span(state_->tensors.back().values);
}

const std::vector<float>& Network::run_backward() {
  const platform::ScopedSingleThread single_thread;
  for (const auto& layer : std::views::reverse(state_->layers)) layer->run_backward();
  return state_->gradients;
}

}  // namespace solver_advisor::cnn

#include "cnn/layers.hpp"

#include <algorithm>
#include <cmath>

namespace solver_advisor::cnn {
namespace {

using dnnl::memory;
using dnnl::prop_kind;
using Tag = memory::format_tag;

memory::desc describe_floats(const memory::dims& dims, Tag layout) {
  return {dims, memory::data_type::f32, layout};
}

// This is the base class of the layers that oneDNN primitives implement.
class PrimitiveLayer : public Layer {
 public:
  using Layer::Layer;

 protected:
  [[nodiscard]] dnnl::engine get_engine() const { return context.stream->get_engine(); }
  [[nodiscard]] bool is_training() const { return context.mode == NetworkMode::training; }
  [[nodiscard]] prop_kind get_forward_kind() const {
    return is_training() ? prop_kind::forward_training : prop_kind::forward_inference;
  }
  [[nodiscard]] memory::desc describe_tensor(const Tensor* tensor) const {
    return describe_floats(
        {context.batch_size, tensor->extent.channel_count, tensor->extent.length}, Tag::nwc);
  }
  [[nodiscard]] memory wrap_buffer(const memory::desc& layout, float* data) const {
    return {layout, get_engine(), data};
  }
  void execute_primitive(const BoundPrimitive& primitive) const {
    primitive.execute(*context.stream);
  }
};

// Also implements a dense layer, as a convolution with window size 1 along the batch dimension.
class Convolution : public PrimitiveLayer {
 public:
  explicit Convolution(const LayerContext& layer_context) : PrimitiveLayer(layer_context) {
    const LayerSpec& spec = context.spec;
    const Extent& input_extent = context.input->extent;
    const bool is_dense = spec.kind == LayerKind::dense;
    const Eigen::Index channel_count = is_dense ? input_extent.size() : input_extent.channel_count;
    const memory::desc source =
        is_dense ? describe_floats({1, channel_count, context.batch_size}, Tag::nwc)
                 : describe_tensor(context.input);
    const memory::desc destination =
        is_dense ? describe_floats({1, spec.output_channel_count, context.batch_size}, Tag::nwc)
                 : describe_tensor(context.output);
    const memory::dims filter_shape{spec.output_channel_count, channel_count, spec.window_size};
    const memory::desc plain_weights = describe_floats(filter_shape, Tag::owi);
    const memory::desc optimal_weights = describe_floats(filter_shape, Tag::any);
    const memory::desc biases = describe_floats({spec.output_channel_count}, Tag::x);
    const memory::dims stride{spec.stride};
    const memory::dims left_padding{std::max(0, spec.window_size - spec.stride) / 2};
    const memory::dims right_padding{std::max(0, spec.window_size - spec.stride) - left_padding[0]};
    const std::size_t weight_count = context.parameters.size() - spec.output_channel_count;
    initialise_weights(weight_count);

    constexpr auto kDirect = dnnl::algorithm::convolution_direct;
    const auto forward = describe_forward<dnnl::convolution_forward>(
        get_engine(), spec.has_relu, get_forward_kind(), kDirect, source, optimal_weights, biases,
        destination, stride, left_padding, right_padding);
    const memory weights = wrap_buffer(plain_weights, context.parameters.data());
    const memory input = wrap_buffer(source, context.input->values.data());
    const memory packed_weights(forward.weights_desc(), get_engine());
    pack_weights_ = BoundPrimitive::make_reorder(weights, packed_weights);
    forward_ = {forward,
                {{DNNL_ARG_SRC, input},
                 {DNNL_ARG_WEIGHTS, packed_weights},
                 {DNNL_ARG_BIAS, wrap_buffer(biases, &context.parameters[weight_count])},
                 {DNNL_ARG_DST, wrap_buffer(destination, context.output->values.data())}}};
    if (!is_training()) return;

    const memory output_gradients = wrap_buffer(destination, context.output->gradients.data());
    const auto backward_weights = describe_backward<dnnl::convolution_backward_weights>(
        forward, kDirect, source, optimal_weights, biases, destination, stride, left_padding,
        right_padding);
    const memory packed_gradients(backward_weights.diff_weights_desc(), get_engine());
    backward_weights_ = {
        backward_weights,
        {{DNNL_ARG_SRC, input},
         {DNNL_ARG_DIFF_DST, output_gradients},
         {DNNL_ARG_DIFF_WEIGHTS, packed_gradients},
         {DNNL_ARG_DIFF_BIAS, wrap_buffer(biases, &context.gradients[weight_count])}}};
    unpack_gradients_ = BoundPrimitive::make_reorder(
        packed_gradients, wrap_buffer(plain_weights, context.gradients.data()));
    if (context.input->gradients.size() == 0) return;

    const auto backward_data = describe_backward<dnnl::convolution_backward_data>(
        forward, kDirect, source, optimal_weights, destination, stride, left_padding,
        right_padding);
    const memory packed_backward_weights(backward_data.weights_desc(), get_engine());
    pack_backward_weights_ = BoundPrimitive::make_reorder(weights, packed_backward_weights);
    backward_data_ = {backward_data,
                      {{DNNL_ARG_DIFF_DST, output_gradients},
                       {DNNL_ARG_WEIGHTS, packed_backward_weights},
                       {DNNL_ARG_DIFF_SRC, wrap_buffer(source, context.input->gradients.data())}}};
  }

  void load_parameters() override {
    execute_primitive(pack_weights_);
    execute_primitive(pack_backward_weights_);
  }

  void run_forward(Pass /*pass*/) override { execute_primitive(forward_); }

  void run_backward() override {
    Tensor& output = *context.output;
    if (context.spec.has_relu) output.gradients *= (output.values > 0).cast<float>();
    execute_primitive(backward_weights_);
    execute_primitive(unpack_gradients_);
    execute_primitive(backward_data_);
  }

 private:
  // Uses He initialisation. The weights of a linear layer are scaled by 0.1, so that the initial
  // outputs are close to zero.
  void initialise_weights(std::size_t weight_count) const {
    const double fan_in = static_cast<double>(weight_count) / context.spec.output_channel_count;
    const double bound = (context.spec.has_relu ? 1 : 0.1) * std::sqrt(6 / fan_in);
    for (float& weight : context.parameters.first(weight_count))
      weight = context.random->draw_uniform(-bound, bound);
    std::fill_n(context.weight_mask.begin(), weight_count, 1.0F);
  }

  BoundPrimitive pack_weights_;
  BoundPrimitive forward_;
  BoundPrimitive backward_weights_;
  BoundPrimitive unpack_gradients_;
  BoundPrimitive pack_backward_weights_;
  BoundPrimitive backward_data_;
};

class Pooling : public PrimitiveLayer {
 public:
  explicit Pooling(const LayerContext& layer_context) : PrimitiveLayer(layer_context) {
    const memory::desc source = describe_tensor(context.input);
    const memory::desc destination = describe_tensor(context.output);
    const auto algorithm = context.spec.kind == LayerKind::max_pooling
                               ? dnnl::algorithm::pooling_max
                               : dnnl::algorithm::pooling_avg_include_padding;
    const memory::dims window{context.spec.window_size};
    const memory::dims zero{0};
    const auto forward =
        describe_forward<Forward>(get_engine(), false, get_forward_kind(), algorithm, source,
                                  destination, window, window, zero, zero, zero);
    const memory workspace(forward.workspace_desc(), get_engine());
    forward_ = {forward,
                {{DNNL_ARG_SRC, wrap_buffer(source, context.input->values.data())},
                 {DNNL_ARG_DST, wrap_buffer(destination, context.output->values.data())},
                 {DNNL_ARG_WORKSPACE, workspace}}};
    if (context.input->gradients.size() == 0) return;
    backward_ = {describe_backward<Backward>(forward, algorithm, source, destination, window,
                                             window, zero, zero, zero),
                 {{DNNL_ARG_DIFF_DST, wrap_buffer(destination, context.output->gradients.data())},
                  {DNNL_ARG_DIFF_SRC, wrap_buffer(source, context.input->gradients.data())},
                  {DNNL_ARG_WORKSPACE, workspace}}};
  }

  void run_forward(Pass /*pass*/) override { execute_primitive(forward_); }
  void run_backward() override { execute_primitive(backward_); }

 private:
#if DNNL_VERSION_MAJOR >= 3
  using Forward = dnnl::pooling_forward;
  using Backward = dnnl::pooling_backward;
#else
  using Forward = dnnl::pooling_v2_forward;
  using Backward = dnnl::pooling_v2_backward;
#endif

  BoundPrimitive forward_;
  BoundPrimitive backward_;
};

class BatchNormalisation : public PrimitiveLayer {
 public:
  explicit BatchNormalisation(const LayerContext& layer_context)
      : PrimitiveLayer(layer_context),
        channel_count_(layer_context.input->extent.channel_count),
        batch_statistics_(2 * channel_count_) {
    std::fill_n(context.parameters.begin(), channel_count_, 1.0F);
    std::fill_n(context.parameters.rbegin(), channel_count_, 1.0F);
    // The sequence is described as an image of height 1, because oneDNN 2 has only a slow reference
    // kernel for 1D data.
    const memory::desc data = describe_floats(
        {context.batch_size, channel_count_, 1, context.input->extent.length}, Tag::nhwc);
    const auto wrap_channel_vector = [&](float* values, int index) {
      return wrap_buffer(describe_floats({channel_count_}, Tag::x),
                         values + index * channel_count_);
    };
    BoundPrimitive::Arguments arguments{
        {DNNL_ARG_SRC, wrap_buffer(data, context.input->values.data())},
        {DNNL_ARG_DST, wrap_buffer(data, context.output->values.data())},
        {DNNL_ARG_SCALE, wrap_channel_vector(context.parameters.data(), 0)},
        {DNNL_ARG_SHIFT, wrap_channel_vector(context.parameters.data(), 1)},
        {DNNL_ARG_MEAN, wrap_channel_vector(context.parameters.data(), 2)},
        {DNNL_ARG_VARIANCE, wrap_channel_vector(context.parameters.data(), 3)}};
    using Flags = dnnl::normalization_flags;
    const Flags affine = Flags::use_scale | Flags::use_shift;
    inference_forward_ = {describe_normalisation(prop_kind::forward_inference, data,
                                                 affine | Flags::use_global_stats),
                          arguments};
    if (!is_training()) return;

    arguments[DNNL_ARG_MEAN] = wrap_channel_vector(batch_statistics_.data(), 0);
    arguments[DNNL_ARG_VARIANCE] = wrap_channel_vector(batch_statistics_.data(), 1);
    const auto forward = describe_normalisation(prop_kind::forward_training, data, affine);
    training_forward_ = {forward, arguments};
    arguments.erase(DNNL_ARG_DST);
    arguments.insert({{DNNL_ARG_DIFF_DST, wrap_buffer(data, context.output->gradients.data())},
                      {DNNL_ARG_DIFF_SRC, wrap_buffer(data, context.input->gradients.data())},
                      {DNNL_ARG_DIFF_SCALE, wrap_channel_vector(context.gradients.data(), 0)},
                      {DNNL_ARG_DIFF_SHIFT, wrap_channel_vector(context.gradients.data(), 1)}});
    using Backward = dnnl::batch_normalization_backward;
#if DNNL_VERSION_MAJOR >= 3
    backward_ = {describe_backward<Backward>(forward, prop_kind::backward, data, data, data,
                                             kEpsilon, affine),
                 arguments};
#else
    backward_ = {
        describe_backward<Backward>(forward, prop_kind::backward, data, data, kEpsilon, affine),
        arguments};
#endif
  }

  void run_forward(Pass pass) override {
    execute_primitive(pass == Pass::training ? training_forward_ : inference_forward_);
    if (pass != Pass::training) return;
    Eigen::Map<Eigen::ArrayXf> running_statistics(&context.parameters[2 * channel_count_],
                                                  2 * channel_count_);
    running_statistics += 0.1F * (batch_statistics_ - running_statistics);
  }

  void run_backward() override { execute_primitive(backward_); }

 private:
  using Forward = dnnl::batch_normalization_forward;
  static constexpr float kEpsilon = 1e-3F;

  [[nodiscard]] Forward::primitive_desc describe_normalisation(
      prop_kind kind, const memory::desc& data, dnnl::normalization_flags flags) const {
#if DNNL_VERSION_MAJOR >= 3
    return describe_forward<Forward>(get_engine(), false, kind, data, data, kEpsilon, flags);
#else
    return describe_forward<Forward>(get_engine(), false, kind, data, kEpsilon, flags);
#endif
  }

  Eigen::Index channel_count_;
  // Holds the means of the last batch, followed by its variances.
  Eigen::ArrayXf batch_statistics_;
  BoundPrimitive inference_forward_;
  BoundPrimitive training_forward_;
  BoundPrimitive backward_;
};

class Dropout : public Layer {
 public:
  explicit Dropout(const LayerContext& layer_context)
      : Layer(layer_context), mask_(layer_context.input->values.size()) {}

  void run_forward(Pass pass) override {
    if (pass == Pass::inference) {
      context.output->values = context.input->values;
      return;
    }
    const float dropout_rate = context.spec.dropout_rate;
    for (float& mask_value : mask_)
      mask_value = static_cast<float>(!context.random->draw_bernoulli(dropout_rate));
    mask_ /= 1 - dropout_rate;
    context.output->values = context.input->values * mask_;
  }

  void run_backward() override {
    if (context.input->gradients.size() > 0)
      context.input->gradients = context.output->gradients * mask_;
  }

 private:
  Eigen::ArrayXf mask_;
};

class Concatenation : public Layer {
 public:
  using Layer::Layer;

  void run_forward(Pass /*pass*/) override {
    auto output = view_batch(context.output->values);
    output.topRows(context.input->extent.size()) = view_batch(context.input->values);
    output.bottomRows(context.side_input->extent.size()) = view_batch(context.side_input->values);
  }

  void run_backward() override {
    if (context.input->gradients.size() == 0) return;
    view_batch(context.input->gradients) =
        view_batch(context.output->gradients).topRows(context.input->extent.size());
  }

 private:
  // Returns a view with one column per input of the batch.
  [[nodiscard]] Eigen::Map<Eigen::ArrayXXf> view_batch(Eigen::ArrayXf& values) const {
    return {values.data(), values.size() / context.batch_size, context.batch_size};
  }
};

}  // namespace

Extent compute_output_extent(const LayerSpec& spec, const Extent& input, int side_input_count) {
  switch (spec.kind) {
    case LayerKind::convolution:
      return {input.length / spec.stride, spec.output_channel_count};
    case LayerKind::max_pooling:
    case LayerKind::mean_pooling:
      return {input.length / spec.window_size, input.channel_count};
    case LayerKind::concatenation:
      return {1, input.size() + side_input_count};
    case LayerKind::dense:
      return {1, spec.output_channel_count};
    default:
      return input;
  }
}

Eigen::Index count_parameters(const LayerSpec& spec, const Extent& input) {
  switch (spec.kind) {
    case LayerKind::convolution:
      return spec.output_channel_count * (spec.window_size * input.channel_count + 1);
    case LayerKind::dense:
      return spec.output_channel_count * (input.size() + 1);
    case LayerKind::batch_normalisation:
      return 4 * input.channel_count;
    default:
      return 0;
  }
}

std::unique_ptr<Layer> make_layer(const LayerContext& context) {
  switch (context.spec.kind) {
    case LayerKind::max_pooling:
    case LayerKind::mean_pooling:
      return std::make_unique<Pooling>(context);
    case LayerKind::batch_normalisation:
      return std::make_unique<BatchNormalisation>(context);
    case LayerKind::dropout:
      return std::make_unique<Dropout>(context);
    case LayerKind::concatenation:
      return std::make_unique<Concatenation>(context);
    default:
      return std::make_unique<Convolution>(context);
  }
}

}  // namespace solver_advisor::cnn

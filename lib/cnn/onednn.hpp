#pragma once

#include <oneapi/dnnl/dnnl.hpp>
#include <unordered_map>
#include <utility>

// These wrappers hide the API differences between oneDNN 2 and 3.
namespace solver_advisor::cnn {

inline constexpr bool kIsOneDnn3 = DNNL_VERSION_MAJOR >= 3;

// Selects a user-managed scratchpad, because oneDNN's default scratchpad is bound to the thread
// that created the primitive.
inline dnnl::primitive_attr make_attributes(bool has_relu = false) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  if (!has_relu) return attributes;
  dnnl::post_ops relu;
#if DNNL_VERSION_MAJOR >= 3
  relu.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#else
  relu.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#endif
  attributes.set_post_ops(relu);
  return attributes;
}

template <class Primitive, class... Arguments>
typename Primitive::primitive_desc describe_forward(const dnnl::engine& engine, bool has_relu,
                                                    const Arguments&... arguments) {
  if constexpr (kIsOneDnn3) {
    return {engine, arguments..., make_attributes(has_relu)};
  } else {
    return {typename Primitive::desc(arguments...), make_attributes(has_relu), engine};
  }
}

template <class Primitive, class Forward, class... Arguments>
typename Primitive::primitive_desc describe_backward(const Forward& forward,
                                                     const Arguments&... arguments) {
  if constexpr (kIsOneDnn3) {
    return {forward.get_engine(), arguments..., forward, make_attributes()};
  } else {
    return {typename Primitive::desc(arguments...), make_attributes(), forward.get_engine(),
            forward};
  }
}

// A primitive bound to its memory arguments. Executing a default-constructed one is a no-op.
class BoundPrimitive {
 public:
  using Arguments = std::unordered_map<int, dnnl::memory>;

  BoundPrimitive() = default;
  BoundPrimitive(const dnnl::primitive_desc_base& descriptor, Arguments arguments)
      : primitive_(descriptor.get()), arguments_(std::move(arguments)) {
    arguments_[DNNL_ARG_SCRATCHPAD] = {descriptor.scratchpad_desc(), descriptor.get_engine()};
  }

  static BoundPrimitive make_reorder(const dnnl::memory& source, const dnnl::memory& destination) {
    return {dnnl::reorder::primitive_desc(source, destination, make_attributes()),
            {{DNNL_ARG_FROM, source}, {DNNL_ARG_TO, destination}}};
  }

  void execute(dnnl::stream& stream) const {
    if (!primitive_) return;
    primitive_.execute(stream, arguments_);
    stream.wait();
  }

 private:
  dnnl::primitive primitive_;
  Arguments arguments_;
};

}  // namespace solver_advisor::cnn

// Runs the layers in oneDNN, with every value stored pixel by pixel.
#include <dnnl.hpp>
#include <mutex>

#include "skidpad/nn/residual_layers.h"
#include "skidpad/nn/reversible_session.h"

namespace skidpad::nn {

void UseOneTorchThread();  // oneDNN shares its threads. Its header would bring all of torch.

namespace {

using dnnl::memory;
using Tag = memory::format_tag;
using Operands = std::unordered_map<int, memory>;

const dnnl::engine& Cpu() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

memory::desc Layout(const Shape& shape, Tag tag = Tag::nhwc) {
  return {shape, memory::data_type::f32, tag};
}

std::span<float> ValuesIn(const memory& buffer) {
  return {static_cast<float*>(buffer.get_data_handle()),
          buffer.get_desc().get_size() / sizeof(float)};
}

memory Reordered(memory from, const memory::desc& layout) {
  memory to(layout, Cpu());
  dnnl::reorder(from, to).execute(dnnl::stream(Cpu()), from, to);
  return to;
}

// With scratch memory of their own, sessions on several threads can share a primitive.
dnnl::primitive_attr Shareable(const dnnl::post_ops& after = {}) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_post_ops(after);
  return attributes;
}

// An image's few channels would leave most lanes of oneDNN's own backward pass empty.
bool ReadsImage(const ResidualLayer& layer, const Shape& input) {
  return layer.kind == ResidualLayer::Kind::kConv && input[1] <= 4;
}

// So each output's gradient is multiplied out over its window. The weights' layout is ohwi.
void SpreadOverImage(const ResidualLayer& layer, const memory& weights, const memory& of_output,
                     const memory& of_input) {
  const Shape in = of_input.get_desc().get_dims();
  const Shape out = of_output.get_desc().get_dims();
  const std::int64_t window = layer.kernel * layer.kernel * in[1];
  const std::span<float> image = ValuesIn(of_input);
  std::ranges::fill(image, 0.0F);
  std::vector<float> windows(out[3] * window);
  for (std::int64_t y = 0; y < out[2]; ++y) {
    dnnl::sgemm('N', 'N', out[3], window, out[1], 1, &ValuesIn(of_output)[y * out[3] * out[1]],
                out[1], ValuesIn(weights).data(), window, 0, windows.data(), window);
    for (std::int64_t k = 0; k < layer.kernel; ++k) {
      const std::int64_t row = y * layer.stride - layer.pad + k;
      for (std::int64_t x = 0; x < out[3] && row >= 0 && row < in[2]; ++x) {
        const std::int64_t left = (x * layer.stride - layer.pad) * in[1];
        const float* part = &windows[x * window + k * layer.kernel * in[1]];
        float* line = &image[row * in[3] * in[1]];
        const std::int64_t end = std::min(layer.kernel * in[1], in[3] * in[1] - left);
        for (std::int64_t i = std::max<std::int64_t>(0, -left); i < end; ++i)
          line[left + i] += part[i];
      }
    }
  }
}

class ResidualProgram final : public Program {
 public:
  struct Step {
    dnnl::primitive_desc plan;
    dnnl::primitive primitive{plan};
    Operands weights;
  };

  ResidualProgram(std::vector<Shape> shapes, std::vector<ResidualLayer> given)
      : values(std::move(shapes)), layers(std::move(given)) {
    UseOneTorchThread();
    for (std::size_t i = 0; i < layers.size(); ++i) {
      Step& step = forward.emplace_back(Plan(i, /*backward=*/false));
      if (layers[i].kind != ResidualLayer::Kind::kConv) continue;
      const auto packed = [](std::vector<float> plain, const memory::desc& layout, Tag tag) {
        return Reordered({Layout(layout.get_dims(), tag), Cpu(), plain.data()}, layout);
      };
      step.weights = {
          {DNNL_ARG_WEIGHTS,
           packed(std::move(layers[i].weights), step.plan.weights_desc(0), Tag::oihw)},
          {DNNL_ARG_BIAS, packed(std::move(layers[i].biases), step.plan.weights_desc(1), Tag::x)}};
    }
  }

  [[nodiscard]] std::unique_ptr<Session> NewSession() const override;

  // Made on first use, because it doubles the memory of the weights.
  const std::vector<Step>& Backward() const {
    std::call_once(once_, [&] {
      for (std::size_t i = 0; i < layers.size(); ++i) {
        Step& step = backward_.emplace_back(Plan(i, /*backward=*/true));
        if (forward[i].weights.empty()) continue;
        const memory::desc layout = step.plan.weights_desc(0);
        step.weights[DNNL_ARG_WEIGHTS] = Reordered(forward[i].weights.at(DNNL_ARG_WEIGHTS),
                                                   ReadsImage(layers[i], values[layers[i].input])
                                                       ? Layout(layout.get_dims(), Tag::ohwi)
                                                       : layout);
      }
    });
    return backward_;
  }

  std::vector<Shape> values;
  std::vector<ResidualLayer> layers;
  std::vector<Step> forward;

 private:
  [[nodiscard]] dnnl::primitive_desc Plan(std::size_t i, bool backward) const {
    const ResidualLayer& layer = layers[i];
    const Shape& in = values[layer.input];
    const memory::desc from = Layout(in);
    const memory::desc to = Layout(values[i + 1]);
    const Shape strides(2, layer.stride), pads(2, layer.pad), dense(2, 0);
    if (layer.kind != ResidualLayer::Kind::kConv) {
      const bool is_max = layer.kind == ResidualLayer::Kind::kMaxPool;
      const auto how =
          is_max ? dnnl::algorithm::pooling_max : dnnl::algorithm::pooling_avg_exclude_padding;
      const Shape window = is_max ? Shape(2, layer.kernel) : Shape{in[2], in[3]};
      dnnl::pooling_forward::primitive_desc pool(Cpu(), dnnl::prop_kind::forward_training, how,
                                                 from, to, strides, window, dense, pads, pads,
                                                 Shareable());
      if (!backward) return pool;
      return dnnl::pooling_backward::primitive_desc(Cpu(), how, from, to, strides, window, dense,
                                                    pads, pads, pool, Shareable());
    }
    const std::int64_t channels = values[i + 1][1];
    const memory::desc weights = Layout({channels, in[1], layer.kernel, layer.kernel}, Tag::any);
    dnnl::post_ops after;
    if (layer.shortcut) after.append_binary(dnnl::algorithm::binary_add, to);
    if (layer.relu) after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
    constexpr auto kDirect = dnnl::algorithm::convolution_direct;
    dnnl::convolution_forward::primitive_desc conv(
        Cpu(), dnnl::prop_kind::forward_inference, kDirect, from, weights,
        Layout({channels}, Tag::x), to, strides, pads, pads, Shareable(after));
    if (!backward) return conv;
    return dnnl::convolution_backward_data::primitive_desc(Cpu(), kDirect, from, weights, to,
                                                           strides, pads, pads, conv, Shareable());
  }

  mutable std::once_flag once_;
  mutable std::vector<Step> backward_;
};

class ResidualSession final : public ReversibleSession {
 public:
  explicit ResidualSession(const ResidualProgram& program)
      : program_(program), input_(Layout(program.values[0], Tag::nchw), Cpu()) {
    std::ranges::fill(Input(0), 0.0F);
    for (const Shape& shape : program.values) values_.emplace_back(Layout(shape), Cpu());
    for (const auto& step : program.forward)
      winners_.emplace_back(step.plan.workspace_desc(), Cpu());
  }

  std::span<float> Input(std::size_t /*index*/) override { return ValuesIn(input_); }
  [[nodiscard]] std::span<const float> Output(std::size_t /*index*/) const override {
    return ValuesIn(values_.back());
  }

  void Run() override {
    UseOneTorchThread();
    values_[0] = Reordered(input_, values_[0].get_desc());
    for (std::size_t i = 0; i < program_.layers.size(); ++i) {
      const ResidualLayer& layer = program_.layers[i];
      Execute(program_.forward[i], {{DNNL_ARG_SRC, values_[layer.input]},
                                    {DNNL_ARG_DST, values_[i + 1]},
                                    {DNNL_ARG_WORKSPACE, winners_[i]},
                                    {DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) + DNNL_ARG_SRC_1,
                                     values_[layer.shortcut.value_or(0)]}});
    }
  }

  std::span<const float> Backward(std::size_t /*input*/, std::size_t /*output*/,
                                  std::span<const float> output_gradient) override {
    UseOneTorchThread();
    std::vector<memory> slopes(values_.size());
    const auto add = [&](std::size_t value, const memory& part) {
      if (slopes[value])
        std::ranges::transform(ValuesIn(slopes[value]), ValuesIn(part), ValuesIn(part).begin(),
                               std::plus());
      slopes[value] = part;
    };
    slopes.back() = {values_.back().get_desc(), Cpu()};
    std::ranges::copy(output_gradient, ValuesIn(slopes.back()).begin());
    for (std::size_t i = program_.layers.size(); i-- > 0;) {
      const ResidualLayer& layer = program_.layers[i];
      const memory of_output = std::move(slopes[i + 1]);
      if (!of_output) continue;
      if (layer.relu) {
        std::ranges::transform(ValuesIn(of_output), ValuesIn(values_[i + 1]),
                               ValuesIn(of_output).begin(),
                               [](float slope, float value) { return value > 0 ? slope : 0; });
      }
      const memory of_input = Spare(values_[layer.input].get_desc(), slopes, of_output);
      const ResidualProgram::Step& step = program_.Backward()[i];
      if (ReadsImage(layer, program_.values[layer.input])) {
        SpreadOverImage(layer, step.weights.at(DNNL_ARG_WEIGHTS), of_output, of_input);
      } else {
        Execute(step, {{DNNL_ARG_DIFF_DST, of_output},
                       {DNNL_ARG_DIFF_SRC, of_input},
                       {DNNL_ARG_WORKSPACE, winners_[i]}});
      }
      add(layer.input, of_input);
      if (layer.shortcut) add(*layer.shortcut, of_output);
    }
    gradient_ = Reordered(slopes[0], input_.get_desc());
    return ValuesIn(gradient_);
  }

  std::span<const float> Gradient(std::size_t input, std::size_t output, std::size_t element,
                                  const InputRegion& /*region*/) override {
    std::vector<float> chosen(Output(output).size());
    chosen.at(element) = 1;
    return Backward(input, output, chosen);
  }

 private:
  // Fresh memory would cost a tenth of the pass in page faults.
  memory Spare(const memory::desc& layout, const std::vector<memory>& slopes,
               const memory& of_output) {
    for (const memory& spare : spares_) {
      if (spare.get_desc() == layout && spare != of_output &&
          std::ranges::count(slopes, spare) == 0)
        return spare;
    }
    return spares_.emplace_back(layout, Cpu());
  }

  void Execute(const ResidualProgram::Step& step, Operands operands) {
    operands.insert(step.weights.begin(), step.weights.end());
    const memory::desc scratch = step.plan.scratchpad_desc();
    if (!scratch_ || scratch_.get_desc().get_size() < scratch.get_size())
      scratch_ = {scratch, Cpu()};
    operands[DNNL_ARG_SCRATCHPAD] = {scratch, Cpu(), scratch_.get_data_handle()};
    step.primitive.execute(stream_, operands);
  }

  const ResidualProgram& program_;
  dnnl::stream stream_{Cpu()};
  memory input_, gradient_, scratch_;
  std::vector<memory> values_, spares_;
  std::vector<memory> winners_;  // Of the pools' windows.
};

std::unique_ptr<Session> ResidualProgram::NewSession() const {
  return std::make_unique<ResidualSession>(*this);
}

}  // namespace

std::unique_ptr<Program> MakeResidualProgram(const std::vector<Shape>& values,
                                             std::vector<ResidualLayer> layers) {
  return std::make_unique<ResidualProgram>(values, std::move(layers));
}

}  // namespace skidpad::nn

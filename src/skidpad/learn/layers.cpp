#include "skidpad/learn/layers.h"

#include <ATen/ops/batch_norm.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>
#include <fmt/format.h>
#include <torch/csrc/autograd/autograd.h>

namespace skidpad::learn {
namespace {

constexpr float kLeak = 0.1F;

template <class Draw>
at::Tensor Filled(at::IntArrayRef shape, const Draw& draw) {
  const at::Tensor tensor = at::empty(shape);
  for (float& value : std::span(tensor.data_ptr<float>(), tensor.numel()))
    value = static_cast<float>(draw());
  return tensor;
}

}  // namespace

at::Tensor TensorOf(std::span<const float> values, at::IntArrayRef shape) {
  const at::Tensor tensor = at::empty({std::ssize(values)});
  std::ranges::copy(values, tensor.data_ptr<float>());
  return tensor.view(shape);
}

at::Tensor IndexTensor(std::span<const std::size_t> indices) {
  const at::Tensor tensor = at::empty({std::ssize(indices)}, at::kLong);
  std::ranges::copy(indices, tensor.data_ptr<std::int64_t>());
  return tensor;
}

std::vector<float> FloatsOf(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  return {plain.data_ptr<float>(), plain.data_ptr<float>() + plain.numel()};
}

at::Tensor UniformTensor(at::IntArrayRef shape, Interval range, Rng& rng) {
  return Filled(shape, [&] { return rng.Uniform(range); });
}

at::Tensor NormalTensor(at::IntArrayRef shape, Rng& rng) {
  return Filled(shape, [&] { return rng.Normal(); });
}

at::Tensor Dropout(const at::Tensor& input, double rate, Rng& rng) {
  if (rate <= 0) return input;
  return input.mul(Filled(input.sizes(), [&] {
                     return rng.Chance(rate) ? 0 : 1 / (1 - rate);
                   }).to(input.device()));
}

Tensors GradientsOf(const at::Tensor& output, const Tensors& inputs, bool differentiable) {
  return torch::autograd::grad({output.dim() == 0 ? output : output.sum()}, inputs, {},
                               differentiable, differentiable, /*allow_unused=*/true);
}

void StoreTensors(const Tensors& tensors, const std::string& prefix,
                  std::map<std::string, nn::TensorData>& stored) {
  for (std::size_t i = 0; i < tensors.size(); ++i)
    stored[prefix + std::to_string(i)] = nn::FromTensor(tensors[i]);
}

void RestoreTensors(const std::map<std::string, nn::TensorData>& stored, const std::string& prefix,
                    const Tensors& tensors) {
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const auto found = stored.find(prefix + std::to_string(i));
    if (found == stored.end() || found->second.shape != tensors[i].sizes().vec())
      throw InputError("its tensor '{}{}' is missing or has the wrong shape", prefix, i);
    const at::Tensor values = nn::ToTensor(found->second);
    if (!values.isfinite().all().item<bool>())
      throw InputError("its tensor '{}' holds NaN or infinity", found->first);
    tensors[i].detach().copy_(values);
  }
}

Affine::Affine(at::IntArrayRef shape, Rng& rng) {
  const double bound = 1 / std::sqrt(static_cast<double>(c10::multiply_integers(shape.slice(1))));
  weight = UniformTensor(shape, {-bound, bound}, rng).requires_grad_();
  bias = UniformTensor({shape[0]}, {-bound, bound}, rng).requires_grad_();
}

at::Tensor Affine::Dense(const at::Tensor& input) const { return at::linear(input, weight, bias); }

at::Tensor Affine::Convolve(const at::Tensor& input, int stride, int dilation) const {
  const auto all = [&](std::int64_t value) { return nn::Shape(weight.dim() - 2, value); };
  nn::Shape padding;
  for (const std::int64_t size : weight.sizes().slice(2)) padding.push_back(size / 2 * dilation);
  return at::convolution(input, weight, bias, all(stride), padding, all(dilation), false, all(0),
                         1);
}

void Affine::AddParametersTo(Tensors& parameters) const {
  parameters.insert(parameters.end(), {weight, bias});
}

BatchNorm::BatchNorm(std::int64_t channels)
    : scale(at::ones({channels}).requires_grad_()),
      shift(at::zeros({channels}).requires_grad_()),
      mean(at::zeros({channels})),
      variance(at::ones({channels})) {}

at::Tensor BatchNorm::operator()(const at::Tensor& input, bool training) const {
  // One value a channel has no variance.
  return at::batch_norm(input, scale, shift, mean, variance,
                        training && input.numel() > input.size(1), 0.1, 1e-5, false);
}

void BatchNorm::AddParametersTo(Tensors& parameters) const {
  parameters.insert(parameters.end(), {scale, shift});
}

Mlp::Mlp(const std::vector<std::int64_t>& widths, Activation between, Rng& rng)
    : layers(widths.size() - 1), activation(between) {
  for (std::size_t i = 0; i < layers.size(); ++i) layers[i] = {{widths[i + 1], widths[i]}, rng};
}

at::Tensor Mlp::operator()(at::Tensor input) const {
  for (std::size_t i = 0; i + 1 < layers.size(); ++i) {
    input = layers[i].Dense(input);
    input = activation == Activation::kRelu   ? input.relu()
            : activation == Activation::kTanh ? input.tanh()
                                              : at::leaky_relu(input, kLeak);
  }
  return layers.back().Dense(input);
}

Tensors Mlp::Parameters() const {
  Tensors parameters;
  for (const Affine& layer : layers) layer.AddParametersTo(parameters);
  return parameters;
}

nn::Graph Mlp::ToGraph(const std::string& input, const std::string& output) const {
  constexpr std::array kOperators{"Relu", "Tanh", "LeakyRelu"};
  nn::Graph graph{.inputs = {{input, {nn::kFreeSize, layers.front().weight.size(1)}}},
                  .outputs = {{output, {nn::kFreeSize, layers.back().weight.size(0)}}}};
  std::string value = input;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const bool last = i + 1 == layers.size();
    const std::string name = fmt::format("dense{}", i);
    graph.weights[name + ".weight"] = nn::FromTensor(layers[i].weight);
    graph.weights[name + ".bias"] = nn::FromTensor(layers[i].bias);
    graph.nodes.push_back({"Gemm",
                           {value, name + ".weight", name + ".bias"},
                           {last ? output : name},
                           {{"transB", {nn::Attribute::Kind::kInt, {1}}}}});
    if (last) break;
    value = name + ".active";
    graph.nodes.push_back({kOperators[static_cast<std::size_t>(activation)], {name}, {value}});
    if (activation == Activation::kLeakyRelu)
      graph.nodes.back().attributes["alpha"] = {nn::Attribute::Kind::kFloat, {}, {kLeak}};
  }
  return graph;
}

Adam::Adam(Tensors parameters, AdamOptions settings)
    : options(settings), parameters_(std::move(parameters)) {
  for (const at::Tensor& parameter : parameters_) {
    TORCH_CHECK(parameter.is_cpu() && parameter.is_contiguous(), "Adam needs plain CPU tensors");
    first_.emplace_back(parameter.numel());
    second_.emplace_back(parameter.numel());
  }
}

// One fused loop: for small networks, torch's eight operations a tensor cost more than the
// gradient.
void Adam::Minimise(const at::Tensor& loss) {
  Tensors gradients = GradientsOf(loss, parameters_);
  double squares = 0;
  for (at::Tensor& gradient : gradients) {
    if (!gradient.defined()) continue;
    gradient = gradient.contiguous();
    if (options.max_gradient_norm > 0) squares += std::pow(gradient.norm().item<double>(), 2);
  }
  ++steps_;
  const auto single = [](double value) { return static_cast<float>(value); };
  const float clip =
      single(squares > 0 ? std::min(1.0, options.max_gradient_norm / std::sqrt(squares)) : 1);
  const float step = single(options.rate / (1 - std::pow(options.beta1, steps_)));
  const float unbias = single(1 / std::sqrt(1 - std::pow(options.beta2, steps_)));
  const float keep = single(1 - options.rate * options.weight_decay);
  const float beta1 = single(options.beta1);
  const float beta2 = single(options.beta2);
  const float epsilon = single(options.epsilon);
  const float l2 = single(options.l2);
  // Averages of a dead unit's zero gradient would decay into denormals, which are very slow.
  constexpr float kTiny = 1e-18F;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (!gradients[i].defined()) continue;
    const auto* gradient = gradients[i].data_ptr<float>();
    auto* value = parameters_[i].data_ptr<float>();
    float* __restrict first = first_[i].data();
    float* __restrict second = second_[i].data();
    for (std::size_t k = 0; k < first_[i].size(); ++k) {
      const float slope = clip * gradient[k] + l2 * value[k] + kTiny;
      first[k] = beta1 * first[k] + (1 - beta1) * slope;
      second[k] = beta2 * second[k] + (1 - beta2) * slope * slope + kTiny * kTiny;
      value[k] = keep * value[k] - step * first[k] / (std::sqrt(second[k]) * unbias + epsilon);
    }
  }
}

}  // namespace skidpad::learn

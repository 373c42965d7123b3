#pragma once

// Parts for small networks on ATen. All randomness comes from an Rng, never from torch's own state.
// Only files that are built as TORCH_SOURCES may include this.

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

#include "skidpad/base/rng.h"
#include "skidpad/nn/torch_session.h"

namespace skidpad::learn {

using nn::Tensors;

at::Tensor TensorOf(std::span<const float> values, at::IntArrayRef shape);  // A copy.
at::Tensor IndexTensor(std::span<const std::size_t> indices);
std::vector<float> FloatsOf(const at::Tensor& tensor);
at::Tensor UniformTensor(at::IntArrayRef shape, Interval range, Rng& rng);
at::Tensor NormalTensor(at::IntArrayRef shape, Rng& rng);
at::Tensor Dropout(const at::Tensor& input, double rate, Rng& rng);

// The gradients of the sum of `output`. With `differentiable`, a loss may be built on them.
Tensors GradientsOf(const at::Tensor& output, const Tensors& inputs, bool differentiable = false);

// Under the names "<prefix>0" and so on. Restoring throws an InputError unless every shape matches.
void StoreTensors(const Tensors& tensors, const std::string& prefix,
                  std::map<std::string, nn::TensorData>& stored);
void RestoreTensors(const std::map<std::string, nn::TensorData>& stored, const std::string& prefix,
                    const Tensors& tensors);

// A dense layer, or a convolution, started as PyTorch starts one.
struct Affine {
  Affine() = default;
  // Outputs, inputs, and then the kernel's sizes if it has one.
  Affine(at::IntArrayRef shape, Rng& rng);

  [[nodiscard]] at::Tensor Dense(const at::Tensor& input) const;
  // In one or two dimensions, with the padding that keeps the size at stride 1.
  [[nodiscard]] at::Tensor Convolve(const at::Tensor& input, int stride = 1,
                                    int dilation = 1) const;
  void AddParametersTo(Tensors& parameters) const;

  at::Tensor weight;
  at::Tensor bias;
};

// Over dimension 1. Training updates the running statistics.
struct BatchNorm {
  BatchNorm() = default;
  explicit BatchNorm(std::int64_t channels);

  at::Tensor operator()(const at::Tensor& input, bool training) const;
  void AddParametersTo(Tensors& parameters) const;

  at::Tensor scale, shift, mean, variance;
};

enum class Activation { kRelu, kTanh, kLeakyRelu };  // The leak is 0.1.

// Dense layers with an activation between them.
struct Mlp {
  Mlp(const std::vector<std::int64_t>& widths, Activation between, Rng& rng);

  at::Tensor operator()(at::Tensor input) const;
  [[nodiscard]] Tensors Parameters() const;
  // With a free batch size.
  [[nodiscard]] nn::Graph ToGraph(const std::string& input, const std::string& output) const;

  std::vector<Affine> layers;
  Activation activation;
};

struct AdamOptions {
  double rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0;       // Decoupled, as in AdamW.
  double l2 = 0;                 // Added to the gradient, as PyTorch's Adam does with its decay.
  double max_gradient_norm = 0;  // 0 for no limit.
};

class Adam {
 public:
  Adam(Tensors parameters, AdamOptions settings);

  // One step down the gradient of `loss`. Other tensors' gradients are not computed.
  void Minimise(const at::Tensor& loss);

  AdamOptions options;

 private:
  Tensors parameters_;
  std::vector<std::vector<float>> first_, second_;
  int steps_ = 0;
};

}  // namespace skidpad::learn

#include <algorithm>
#include <mutex>

#include "skidpad/nn/residual_layers.h"
#include "skidpad/nn/reversible_session.h"

namespace skidpad::nn {
namespace {

using LayerKind = ResidualLayer::Kind;
constexpr int kStart = ValueLayout::kStart;

// The gradient of a convolution, for the input pixels at one offset within its stride. Only some
// of the kernel's taps ever fall on these.
Product Transposed(const ResidualLayer& layer, const ValueLayout& from, const ValueLayout& to,
                   int first_row, int first_column) {
  std::vector<int> taps;
  for (int tap = 0; tap < layer.kernel * layer.kernel; ++tap) {
    if ((first_row + layer.pad - tap / layer.kernel) % layer.stride == 0 &&
        (first_column + layer.pad - tap % layer.kernel) % layer.stride == 0)
      taps.push_back(tap);
  }
  Product back{{.taps = static_cast<int>(taps.size())}, to.channels, from.blocks()};
  if (taps.empty()) return back;
  for (int row = first_row; row < from.rows; row += layer.stride) {
    for (int column = first_column; column < from.columns; column += layer.stride) {
      back.windows.targets.push_back(from.At(row, column));
      for (const int tap : taps) {
        back.windows.sources.push_back(
            to.At((row + layer.pad - tap / layer.kernel) / layer.stride,
                  (column + layer.pad - tap % layer.kernel) / layer.stride));
      }
    }
  }
  back.biases.resize(from.step());
  back.weights.resize(back.WeightIndex(from.step(), 0, 0));
  for (int i = 0; i < back.windows.taps; ++i) {
    for (int channel = 0; channel < from.channels; ++channel) {
      for (int k = 0; k < to.channels; ++k) {
        back.weights[back.WeightIndex(channel, i, k)] =
            layer.product.weights[layer.product.WeightIndex(k, taps[i], channel)];
      }
    }
  }
  return back;
}

class ResidualProgram final : public Program {
 public:
  explicit ResidualProgram(ResidualNetwork network)
      : network_(std::move(network)), last_reader_(network_.values.size()) {
    for (std::size_t i = 0; i < network_.layers.size(); ++i) {
      const ResidualLayer& layer = network_.layers[i];
      last_reader_[layer.input] = last_reader_[layer.shortcut.value_or(layer.input)] = i;
    }
  }

  [[nodiscard]] std::unique_ptr<Session> NewSession() const override;

  [[nodiscard]] const ResidualNetwork& network() const { return network_; }
  [[nodiscard]] std::size_t LastReaderOf(std::size_t value) const { return last_reader_[value]; }

  // They double the memory for weights, so they are made when first needed.
  [[nodiscard]] const std::vector<Product>& TransposesOf(std::size_t layer) const {
    std::call_once(transposed_, [&] {
      transposes_.resize(network_.layers.size());
      for (std::size_t i = 0; i < transposes_.size(); ++i) {
        const ResidualLayer& conv = network_.layers[i];
        for (int phase = 0; conv.kind == LayerKind::kConv && phase < conv.stride * conv.stride;
             ++phase) {
          transposes_[i].push_back(Transposed(conv, network_.values[conv.input],
                                              network_.values[i + 1], phase / conv.stride,
                                              phase % conv.stride));
        }
      }
    });
    return transposes_[layer];
  }

 private:
  ResidualNetwork network_;
  std::vector<std::size_t> last_reader_;
  mutable std::once_flag transposed_;
  mutable std::vector<std::vector<Product>> transposes_;
};

// Only a few values are needed at any time, so they take turns in a few buffers.
class Buffers {
 public:
  explicit Buffers(const std::vector<ValueLayout>& layouts)
      : layouts_(layouts),
        held_(layouts.size()),
        size_(std::ranges::max(layouts, {}, &ValueLayout::size).size()) {}

  float* Of(std::size_t value) {
    if (held_[value].empty()) {
      if (spare_.empty()) spare_.emplace_back(size_);
      held_[value] = std::move(spare_.back());
      spare_.pop_back();
    }
    return held_[value].data();
  }

  // For sums: zero at first.
  float* SumOf(std::size_t value) {
    if (held_[value].empty()) std::fill_n(Of(value) + kStart, layouts_[value].size() - kStart, 0);
    return Of(value);
  }

  void Release(std::size_t value) {
    if (!held_[value].empty()) spare_.push_back(std::exchange(held_[value], {}));
  }

 private:
  const std::vector<ValueLayout>& layouts_;
  std::vector<AlignedFloats> held_;
  std::vector<AlignedFloats> spare_;
  std::size_t size_;
};

class ResidualSession final : public ReversibleSession {
 public:
  explicit ResidualSession(const ResidualProgram& program)
      : program_(program),
        layers_(program.network().layers),
        layouts_(program.network().values),
        buffers_(layouts_),
        marks_(layers_.size()),
        input_(static_cast<std::size_t>(layouts_[0].rows * layouts_[0].columns) *
               layouts_[0].channels),
        gradient_(input_.size()),
        output_(layouts_.back().channels) {
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      if (layers_[i].relu || layers_[i].kind == LayerKind::kMaxPool)
        marks_[i].resize(layouts_[i + 1].size());
    }
  }

  std::span<float> Input(std::size_t /*index*/) override { return input_; }
  [[nodiscard]] std::span<const float> Output(std::size_t /*index*/) const override {
    return output_;
  }

  void Run() override {
    float* image = buffers_.SumOf(0);
    ForEachInput([&](std::size_t planar, int packed) { image[packed] = input_[planar]; });
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      RunLayer(i);
      for (const std::size_t value : {layers_[i].input, layers_[i].shortcut.value_or(0)}) {
        if (program_.LastReaderOf(value) == i) buffers_.Release(value);
      }
    }
    std::copy_n(buffers_.Of(layers_.size()) + kStart, output_.size(), output_.begin());
    for (std::size_t value = 0; value < layouts_.size(); ++value) buffers_.Release(value);
  }

  std::span<const float> Backward(std::size_t /*input*/, std::size_t /*output*/,
                                  std::span<const float> output_gradient) override {
    std::ranges::copy(output_gradient.first(output_.size()),
                      buffers_.SumOf(layers_.size()) + kStart);
    for (std::size_t i = layers_.size(); i-- > 0;) {
      BackLayer(i);
      buffers_.Release(i + 1);
    }
    const float* image = buffers_.SumOf(0);
    ForEachInput([&](std::size_t planar, int packed) { gradient_[planar] = image[packed]; });
    buffers_.Release(0);
    return gradient_;
  }

  std::span<const float> Gradient(std::size_t input, std::size_t output, std::size_t element,
                                  const InputRegion& /*region*/) override {
    std::vector<float> chosen(output_.size());
    chosen.at(element) = 1;
    return Backward(input, output, chosen);
  }

 private:
  template <class Visit>
  void ForEachInput(const Visit& visit) const {
    const ValueLayout& layout = layouts_[0];
    const int pixels = layout.rows * layout.columns;
    for (int pixel = 0; pixel < pixels; ++pixel) {
      for (int channel = 0; channel < layout.channels; ++channel)
        visit(channel * pixels + pixel, kStart + pixel * layout.step() + channel);
    }
  }

  void RunLayer(std::size_t i) {
    const ResidualLayer& layer = layers_[i];
    const ValueLayout& from = layouts_[layer.input];
    const int step = from.step();
    const float* input = buffers_.Of(layer.input);
    if (layer.kind == LayerKind::kConv) {
      RunProduct(layer.product, input, layer.shortcut ? buffers_.Of(*layer.shortcut) : nullptr,
                 buffers_.Of(i + 1), layer.relu ? marks_[i].data() : nullptr);
    } else if (layer.kind == LayerKind::kMaxPool) {
      RunMaxPool(layer.product.windows, step, input, buffers_.Of(i + 1), marks_[i].data());
    } else {
      float* means = buffers_.SumOf(i + 1) + kStart;
      const float share = 1 / static_cast<float>(from.rows * from.columns);
      for (int pixel = kStart; pixel < from.size(); pixel += step) {
        for (int channel = 0; channel < step; ++channel)
          means[channel] += share * input[pixel + channel];
      }
    }
  }

  void BackLayer(std::size_t i) {
    const ResidualLayer& layer = layers_[i];
    const ValueLayout& from = layouts_[layer.input];
    const int step = from.step();
    const int end = layouts_[i + 1].size();
    const std::int8_t* marks = marks_[i].data();
    float* gradient = buffers_.SumOf(i + 1);
    float* input = buffers_.SumOf(layer.input);
    if (layer.kind == LayerKind::kConv) {
      if (layer.relu) {
        for (int at = kStart; at < end; ++at) gradient[at] = marks[at] != 0 ? gradient[at] : 0;
      }
      if (layer.shortcut) {
        float* shortcut = buffers_.SumOf(*layer.shortcut);
        for (int at = kStart; at < end; ++at) shortcut[at] += gradient[at];
      }
      for (const Product& product : program_.TransposesOf(i)) {
        if (!product.windows.targets.empty()) RunProduct(product, gradient, input, input, nullptr);
      }
    } else if (layer.kind == LayerKind::kMaxPool) {
      const int* sources = layer.product.windows.sources.data();
      for (const int target : layer.product.windows.targets) {
        for (int channel = 0; channel < step; ++channel) {
          const int source = sources[marks[target + channel]];
          if (source != 0) input[source + channel] += gradient[target + channel];
        }
        sources += layer.product.windows.taps;
      }
    } else {
      const float share = 1 / static_cast<float>(from.rows * from.columns);
      for (int pixel = kStart; pixel < from.size(); pixel += step) {
        for (int channel = 0; channel < step; ++channel)
          input[pixel + channel] += share * gradient[kStart + channel];
      }
    }
  }

  const ResidualProgram& program_;
  const std::vector<ResidualLayer>& layers_;
  const std::vector<ValueLayout>& layouts_;
  Buffers buffers_;
  // All that a gradient needs of the run before: what each ReLU passed, and what each pool took.
  std::vector<std::vector<std::int8_t>> marks_;
  std::vector<float> input_, gradient_, output_;
};

std::unique_ptr<Session> ResidualProgram::NewSession() const {
  return std::make_unique<ResidualSession>(*this);
}

}  // namespace

std::unique_ptr<Program> MakeResidualProgram(ResidualNetwork network) {
  return std::make_unique<ResidualProgram>(std::move(network));
}

}  // namespace skidpad::nn

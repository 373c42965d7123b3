#include "skidpad/nn/chain.h"

#include "skidpad/nn/chain_kernels.h"

namespace skidpad::nn {
namespace {

std::size_t SizeOf(const Grid& grid) {
  return static_cast<std::size_t>(grid.rows) * static_cast<std::size_t>(grid.row_step);
}

// A padded convolution's copy of its input.
Grid Bordered(const ChainLayer& layer) {
  const int rows = (layer.rows - 1) * layer.row_stride + layer.kernel_rows;
  const int columns = (layer.columns - 1) * layer.column_stride + layer.kernel_columns;
  const int channels = layer.input.channels;
  return {0, rows, columns, channels, columns * channels, channels, 1};
}

template <class Visit>
void ForEachValue(const PixelWindow& window, int channels, const Visit& visit) {
  for (int row = window.top; row < window.bottom; ++row) {
    for (int column = window.left; column < window.right; ++column) {
      for (int channel = 0; channel < channels; ++channel) visit(row, column, channel);
    }
  }
}

void Pack(ChainLayer& layer) {
  if (layer.kind == ChainLayer::Kind::kConv) {
    Grid grid = layer.padded ? Bordered(layer) : layer.input;
    grid.start = 0;
    ForEachValue({0, 0, layer.kernel_columns, layer.kernel_rows}, grid.channels,
                 [&](int row, int column, int channel) {
                   layer.taps.push_back(grid.At(row, column, channel));
                 });
  }
  const int padded = layer.padded_channels();
  AlignedFloats packed;
  for (int panel = 0; panel < padded; panel += kPanelChannels) {
    for (std::ptrdiff_t tap = 0; tap < std::ssize(layer.taps); ++tap) {
      for (int channel = panel; channel < std::min(panel + kPanelChannels, padded); ++channel) {
        packed.push_back(channel < layer.channels ? layer.weights[tap * layer.channels + channel]
                                                  : 0);
      }
    }
  }
  layer.transposed_weights.resize(static_cast<std::size_t>(layer.channels) * layer.padded_taps());
  for (std::ptrdiff_t i = 0; i < std::ssize(layer.weights); ++i) {
    layer.transposed_weights[i % layer.channels * layer.padded_taps() + i / layer.channels] =
        layer.weights[i];
  }
  layer.weights = std::move(packed);
  layer.biases.resize(static_cast<std::size_t>(padded));
}

// Works back from the outputs to set each layer's needed pixels. Returns the inputs that are read.
std::vector<bool> FindNeededPixels(Chain& chain) {
  std::vector<bool> read(SizeOf(chain.layers.back().Output()));
  for (const int offset : chain.output_offsets) read[offset] = true;
  for (std::size_t i = chain.layers.size(); i-- > 0;) {
    ChainLayer& layer = chain.layers[i];
    const Grid output = layer.Output();
    PixelWindow& needed = layer.needed = {layer.columns, layer.rows, 0, 0};
    ForEachValue({0, 0, layer.columns, layer.rows}, layer.channels,
                 [&](int row, int column, int channel) {
                   if (read[output.At(row, column, channel)]) needed.Include(column, row);
                 });
    read.assign(i == 0 ? chain.input_size : SizeOf(chain.layers[i - 1].Output()), false);
    if (layer.kind == ChainLayer::Kind::kDense) {
      for (const int tap : layer.taps) read[tap] = true;
    } else {
      ForEachValue(layer.Reads(needed), layer.input.channels,
                   [&](int row, int column, int channel) {
                     read[layer.input.At(row, column, channel)] = true;
                   });
    }
  }
  return read;
}

// The needed pixels of a layer that a changed region of its input reaches.
PixelWindow Reached(const ChainLayer& layer, const InputRegion& changed) {
  if (changed.window.width() <= 0 || changed.window.height() <= 0) return {};
  const Grid& input = layer.input;
  // After a transpose or a reshape, rows are rows no more.
  if (layer.kind == ChainLayer::Kind::kDense || input.row_step != changed.row_step ||
      input.column_step != changed.column_step ||
      input.channel_step % changed.row_step !=
          (input.channel_step < changed.column_step ? input.channel_step : 0)) {
    return layer.needed;
  }
  const int top = input.start / changed.row_step % changed.rows;
  const int left = input.start / changed.column_step % changed.columns;
  if (top + input.rows > changed.rows || left + input.columns > changed.columns)
    return layer.needed;
  const auto first = [](int at, int kernel, int stride) {
    return std::max(0, at - kernel + stride) / stride;
  };
  const auto end = [](int at, int stride) { return std::max(0, at + stride - 1) / stride; };
  const PixelWindow& window = changed.window;
  return {
      std::max(layer.needed.left, first(window.left - left + layer.pad_left, layer.kernel_columns,
                                        layer.column_stride)),
      std::max(layer.needed.top,
               first(window.top - top + layer.pad_top, layer.kernel_rows, layer.row_stride)),
      std::min(layer.needed.right, end(window.right - left + layer.pad_left, layer.column_stride)),
      std::min(layer.needed.bottom, end(window.bottom - top + layer.pad_top, layer.row_stride))};
}

// Zeroes a region, for which each run of `row_step * rows` values holds one such image.
void ZeroRegion(const InputRegion& region, AlignedFloats& values) {
  const bool by_rows = region.row_step == region.columns * region.column_step;
  const std::ptrdiff_t plane = std::ptrdiff_t{region.row_step} * region.rows;
  if (!by_rows) std::ranges::fill(values, 0.0F);
  for (std::ptrdiff_t start = 0; by_rows && start < std::ssize(values) && region.window.width() > 0;
       start += plane) {
    for (int row = region.window.top; row < region.window.bottom; ++row) {
      std::fill_n(
          values.begin() + start + row * region.row_step + region.window.left * region.column_step,
          region.window.width() * region.column_step, 0.0F);
    }
  }
}

class ChainSession final : public Session {
 public:
  explicit ChainSession(const Chain& chain) : chain_(chain), output_(chain.output_offsets.size()) {
    buffers_.emplace_back(chain.input_size);
    for (const ChainLayer& layer : chain.layers) {
      buffers_.emplace_back(SizeOf(layer.Output()));
      bordered_.emplace_back(layer.padded ? SizeOf(Bordered(layer)) : 0);
    }
  }

  std::span<float> Input(std::size_t /*index*/) override { return buffers_.front(); }

  void Run() override {
    for (std::size_t i = 0; i < chain_.layers.size(); ++i) Forward(i, chain_.layers[i].needed);
    GatherOutput();
  }

  void RunChanged(const InputRegion& region) override {
    const std::vector<InputRegion> cone = ConeOf(region);
    for (std::size_t i = 0; i < chain_.layers.size(); ++i) Forward(i, cone[i + 1].window);
    GatherOutput();
  }

  [[nodiscard]] std::span<const float> Output(std::size_t /*index*/) const override {
    return output_;
  }

  std::span<const float> Gradient(std::size_t /*input*/, std::size_t /*output*/,
                                  std::size_t element, const InputRegion& region) override {
    const std::vector<InputRegion> cone = ConeOf(region);
    // Outside the cone these hold leftovers, which nothing reads. So all sessions can share them.
    thread_local std::vector<AlignedFloats> gradients;
    gradients.resize(buffers_.size());
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      gradients[i].resize(buffers_[i].size());
      ZeroRegion(cone[i], gradients[i]);
    }
    gradients.back()[chain_.output_offsets.at(element)] = chain_.output_scales[element];

    for (std::size_t i = chain_.layers.size(); i-- > 0;) {
      const ChainLayer& layer = chain_.layers[i];
      const PixelWindow& pixels = cone[i + 1].window;
      if (pixels.width() <= 0 || pixels.height() <= 0) continue;
      AlignedFloats bordered(bordered_[i].size());
      BackLayer(Part(i, pixels), buffers_[i + 1].data(), gradients[i + 1].data(),
                layer.padded ? bordered.data() : gradients[i].data());
      ForEachBordered(layer, pixels, [&](int plain, int inside, int channel) {
        gradients[i][plain] += bordered[inside] * layer.input_scales[channel];
      });
    }
    return gradients.front();
  }

 private:
  // For each buffer, what the region reaches.
  [[nodiscard]] std::vector<InputRegion> ConeOf(const InputRegion& region) const {
    std::vector<InputRegion> cone{region};
    for (const ChainLayer& layer : chain_.layers) {
      cone.push_back({Reached(layer, cone.back()), layer.rows, layer.columns,
                      layer.Output().row_step, layer.Output().column_step});
    }
    return cone;
  }

  [[nodiscard]] LayerPart Part(std::size_t i, const PixelWindow& pixels) const {
    const ChainLayer& layer = chain_.layers[i];
    return {layer, pixels, layer.padded ? Bordered(layer) : layer.input,
            layer.padded ? bordered_[i].data() : buffers_[i].data()};
  }

  // For a padded layer, each input under `pixels` with its place inside the border.
  template <class Visit>
  static void ForEachBordered(const ChainLayer& layer, const PixelWindow& pixels,
                              const Visit& visit) {
    if (!layer.padded) return;
    const Grid grid = Bordered(layer);
    ForEachValue(layer.Reads(pixels), grid.channels, [&](int row, int column, int channel) {
      visit(layer.input.At(row, column, channel),
            grid.At(row + layer.pad_top, column + layer.pad_left, channel), channel);
    });
  }

  void Forward(std::size_t i, const PixelWindow& pixels) {
    if (pixels.width() <= 0 || pixels.height() <= 0) return;
    const ChainLayer& layer = chain_.layers[i];
    ForEachBordered(layer, pixels, [&](int plain, int inside, int channel) {
      bordered_[i][inside] =
          buffers_[i][plain] * layer.input_scales[channel] + layer.input_shifts[channel];
    });
    RunLayer(Part(i, pixels), buffers_[i + 1].data());
  }

  void GatherOutput() {
    for (std::size_t i = 0; i < output_.size(); ++i) {
      output_[i] = buffers_.back()[chain_.output_offsets[i]] * chain_.output_scales[i] +
                   chain_.output_shifts[i];
    }
  }

  const Chain& chain_;
  std::vector<AlignedFloats> buffers_;
  std::vector<AlignedFloats> bordered_;
  std::vector<float> output_;
};

class ChainProgram final : public Program {
 public:
  explicit ChainProgram(Chain chain) : chain_(std::move(chain)) {
    for (ChainLayer& layer : chain_.layers) Pack(layer);
    first_input_read = FindNeededPixels(chain_);
  }

  [[nodiscard]] std::unique_ptr<Session> NewSession() const override {
    return std::make_unique<ChainSession>(chain_);
  }

 private:
  Chain chain_;
};

}  // namespace

std::unique_ptr<Program> MakeChainProgram(Chain chain) {
  return std::make_unique<ChainProgram>(std::move(chain));
}

}  // namespace skidpad::nn

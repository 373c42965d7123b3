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
    for (std::size_t i = 0; i < chain_.layers.size(); ++i) {
      const ChainLayer& layer = chain_.layers[i];
      if (!layer.padded) {
        RunLayer(layer, layer.input, buffers_[i].data(), buffers_[i + 1].data());
        continue;
      }
      const Grid grid = Bordered(layer);
      ForEachValue(layer.Reads(layer.needed), grid.channels, [&](int row, int column, int channel) {
        bordered_[i][grid.At(row + layer.pad_top, column + layer.pad_left, channel)] =
            buffers_[i][layer.input.At(row, column, channel)] * layer.input_scales[channel] +
            layer.input_shifts[channel];
      });
      RunLayer(layer, grid, bordered_[i].data(), buffers_[i + 1].data());
    }
    for (std::size_t i = 0; i < output_.size(); ++i) {
      output_[i] = buffers_.back()[chain_.output_offsets[i]] * chain_.output_scales[i] +
                   chain_.output_shifts[i];
    }
  }

  [[nodiscard]] std::span<const float> Output(std::size_t /*index*/) const override {
    return output_;
  }

 private:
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

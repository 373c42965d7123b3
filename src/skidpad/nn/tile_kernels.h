#pragma once

#include <string>
#include <vector>

namespace skidpad::nn {

inline constexpr int kTile = 3;
inline constexpr int kTileSlack = 16;  // Floats that may be read beyond the end of an image.

// A dense layer is one with a single place, and no pool.
struct TileLayer {
  std::string weight_name, bias_name;
  int inputs = 0;    // Of one place.
  int channels = 0;  // Of a convolution, a multiple of 16.
  int in_width = 1, in_height = 1, in_channels = 0;
  bool is_tiled = false;
  double dropout = 0;
  std::vector<float> weights, gradient, momentum,
      spread;  // By input and then by channel, with the biases last.
  std::vector<float> outputs, of_outputs;
  std::vector<int> winners;  // For each output, where its pool's best tile starts in the input.

  [[nodiscard]] float gain() const { return static_cast<float>(1 / (1 - dropout)); }
  [[nodiscard]] int width() const { return is_tiled ? in_width / kTile : 1; }
  [[nodiscard]] int height() const { return is_tiled ? in_height / kTile : 1; }
  [[nodiscard]] int out_width() const { return width() / 2 + 1; }
  [[nodiscard]] int out_height() const { return height() / 2 + 1; }
  [[nodiscard]] std::size_t in_size() const {
    return std::size_t{1} * in_width * in_height * in_channels;
  }
  [[nodiscard]] std::size_t out_size() const {
    return std::size_t{1} * out_width() * out_height() * channels;
  }

  // Where ONNX keeps a weight. Its channels come before its rows and columns, and ours after.
  [[nodiscard]] std::size_t OnnxIndex(int input, int channel) const {
    const int pixels = inputs / in_channels;
    return (std::size_t{1} * channel * in_channels + input % in_channels) * pixels +
           input / in_channels;
  }
};

// Convolution, ReLU and pool at once.
void ConvolveTiles(TileLayer& layer, const float* input, int examples);

// Adds the gradients that come from the outputs `first` to `end`. `of_input` is null for the image.
void UnconvolveTiles(TileLayer& layer, const float* input, std::size_t first, std::size_t end,
                     float* of_input);

}  // namespace skidpad::nn

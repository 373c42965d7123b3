#pragma once

#include <vector>

#include "skidpad/base/aligned.h"
#include "skidpad/nn/fused/planes.h"

namespace skidpad::nn::fused {

// A window's way along one axis.
struct Slide {
  int kernel = 1, stride = 1, dilation = 1;
  int pad = 0;  // Before the start. The output's size implies that after the end.
};

// The pixels of `output` whose windows touch `changed`.
PixelWindow Reached(const Slide& down, const Slide& across, const PixelWindow& changed,
                    const Layout& output);

// A convolution. Dense layers and average pools are ones too.
struct Filter {
  Slide down, across;
  bool depthwise = false;
  bool transposed = false;  // Each input spreads over a window of the output.
  // As in ONNX: by output and then input channel, or the other way round if transposed.
  std::vector<float> weights;
  std::vector<float> biases;
};

// A matrix in panels of up to three blocks of columns: [panel][row][column].
struct PackedMatrix {
  struct Panel {
    int first_block = 0, blocks = 0;
  };

  int rows = 0;
  std::vector<Panel> panels;
  AlignedFloats values;  // Several matrices of one shape may follow each other.
};

// A filter made ready for one size of image. The choice of method does not depend on the processor.
struct PackedFilter {
  // The outputs along one axis that use the same weights. Only a transposed filter has several.
  struct Stepping {
    int first = 0, step = 1;  // Among the outputs.
    int input_step = 1;
    int least_shift = 0, most_shift = 0;  // Of its taps, from input `input_step * i`.
  };

  struct Phase {
    Stepping down, across;
    std::vector<int> taps;  // Offsets in `bordered`.
    PackedMatrix weights;
  };

  bool depthwise = false;
  // If not 0, Winograd's method computes square tiles of this many outputs a side.
  int tile = 0;
  // The input's copy inside a border of zeros. Depthwise, it holds one block at a time.
  Layout bordered;
  int border_top = 0, border_left = 0;
  bool needs_border = false;
  std::vector<Phase> phases;
  AlignedFloats biases;
};

PackedFilter Pack(const Filter& filter, const Layout& input, const Layout& output);
// What carries a gradient from the filter's output back to its input.
PackedFilter PackAdjoint(const Filter& filter, const Layout& input, const Layout& output);

// Winograd's method keeps this many transformed tiles at a time.
inline constexpr int kTilesAtOnce = 32;
inline Layout TileLayout(int channels) { return {channels, 1, kTilesAtOnce}; }

}  // namespace skidpad::nn::fused

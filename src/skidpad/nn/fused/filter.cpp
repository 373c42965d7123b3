#include "skidpad/nn/fused/filter.h"

#include <array>
#include <span>

namespace skidpad::nn::fused {
namespace {

struct AxisTap {
  int index, shift;
};

struct AxisPhase {
  PackedFilter::Stepping stepping;
  std::vector<AxisTap> taps;  // By shift.
};

std::vector<AxisPhase> PhasesOf(const Slide& slide, bool transposed) {
  std::vector<AxisPhase> phases;
  for (int first = 0; first < (transposed ? slide.stride : 1); ++first) {
    AxisPhase& phase = phases.emplace_back();
    for (int k = 0; k < slide.kernel; ++k) {
      const int shift = k * slide.dilation - slide.pad;
      if (!transposed) {
        phase.taps.push_back({k, shift});
      } else if ((first - shift) % slide.stride == 0) {
        phase.taps.insert(phase.taps.begin(), {k, (first - shift) / slide.stride});
      }
    }
    phase.stepping = {first, transposed ? slide.stride : 1, transposed ? 1 : slide.stride,
                      phase.taps.empty() ? 0 : phase.taps.front().shift,
                      phase.taps.empty() ? 0 : phase.taps.back().shift};
  }
  return phases;
}

// The border before the input, and the length with both borders.
std::pair<int, int> BorderFor(std::span<const AxisPhase> phases, int inputs, int outputs) {
  int before = 0;
  int end = inputs;
  for (const auto& [axis, taps] : phases) {
    before = std::max(before, -axis.least_shift);
    const int last = std::max(0, outputs - 1 - axis.first) / axis.step;
    end = std::max(end, last * axis.input_step + axis.most_shift + 1);
  }
  return {before, before + end};
}

PackedMatrix ZeroMatrices(int count, int rows, int columns, int widest) {
  PackedMatrix matrix{rows};
  const int blocks = BlocksFor(columns);
  for (int block = 0; block < blocks; block += matrix.panels.back().blocks) {
    // A panel of one block is slow, so four are split in half.
    matrix.panels.push_back({block, std::min({widest, blocks - block == 4 ? 2 : blocks - block})});
  }
  matrix.values.resize(static_cast<std::size_t>(count) * rows * blocks * kBlock);
  return matrix;
}

// Calls `visit(row, first_column, values)` for each row of each panel of the first matrix.
template <class Visit>
void ForEachPanelRow(PackedMatrix& matrix, int columns, const Visit& visit) {
  float* values = matrix.values.data();
  for (const auto& [block, blocks] : matrix.panels) {
    const auto width =
        static_cast<std::size_t>(std::min(blocks * kBlock, columns - block * kBlock));
    for (int row = 0; row < matrix.rows; ++row, values += std::ptrdiff_t{blocks} * kBlock)
      visit(row, block * kBlock, std::span(values, width));
  }
}

// In cycles of a core with 32 multiply-adds a cycle. Deep layers wait for their weights instead.
int CheapestTile(const Layout& input, const Layout& output) {
  const auto cycles = [&](int tile) {
    const double outputs = BlocksFor(output.channels) * kBlock;
    const int places = tile == 0 ? 9 : (tile + 2) * (tile + 2);
    const int tiles =
        tile == 0 ? output.pixels()
                  : ((output.rows + tile - 1) / tile) * ((output.columns + tile - 1) / tile);
    const int in_eights = (tiles + 7) / 8 * 8;
    const double transforms = tile == 0 ? 0 : 0.2 * tiles * places * (input.channels + outputs);
    return places * outputs * input.channels * std::max(in_eights / 32.0, 0.9) + transforms;
  };
  return std::ranges::min({0, 2, 4}, {}, cycles);
}

// One row or column of a kernel, as Winograd's method multiplies it.
std::array<float, 6> Spread(int tile, float a, float b, float c) {
  if (tile == 2) return {a, (a + b + c) / 2, (a - b + c) / 2, c};
  return {
      a / 4, -(a + b + c) / 6, -(a - b + c) / 6, (a + 2 * b + 4 * c) / 24, (a - 2 * b + 4 * c) / 24,
      c};
}

class Packer {
 public:
  Packer(const Filter& filter, bool transposed, const Layout& input, const Layout& output)
      : filter_(filter), transposed_(transposed), input_(input), output_(output) {}

  PackedFilter Pack() {
    const std::vector<AxisPhase> downs = PhasesOf(filter_.down, transposed_);
    const std::vector<AxisPhase> acrosses = PhasesOf(filter_.across, transposed_);
    packed_.depthwise = filter_.depthwise;
    packed_.biases.resize(static_cast<std::size_t>(output_.planes()) * kBlock);
    Layout& bordered = packed_.bordered = input_;
    std::tie(packed_.border_top, bordered.rows) = BorderFor(downs, input_.rows, output_.rows);
    std::tie(packed_.border_left, bordered.columns) =
        BorderFor(acrosses, input_.columns, output_.columns);
    packed_.needs_border = bordered != input_;
    if (filter_.depthwise) bordered.channels = kBlock;
    const auto is_plain = [](const Slide& slide) {
      return slide.kernel == 3 && slide.stride == 1 && slide.dilation == 1;
    };
    if (!filter_.depthwise && !input_.flat() && is_plain(filter_.down) && is_plain(filter_.across))
      packed_.tile = CheapestTile(input_, output_);
    for (const AxisPhase& down : downs) {
      for (const AxisPhase& across : acrosses) {
        packed_.phases.push_back({down.stepping, across.stepping});
        if (packed_.tile > 0) {
          PackTiles(down, across, packed_.phases.back());
        } else {
          PackTaps(down, across, packed_.phases.back());
        }
      }
    }
    return std::move(packed_);
  }

 private:
  [[nodiscard]] const float* Kernel(std::size_t from, std::size_t to) const {
    const std::size_t pair = filter_.depthwise ? to
                             : transposed_     ? from * output_.channels + to
                                               : to * input_.channels + from;
    return &filter_.weights[pair * filter_.down.kernel * filter_.across.kernel];
  }

  void PackTaps(const AxisPhase& down, const AxisPhase& across, PackedFilter::Phase& phase) const {
    std::vector<std::pair<int, int>> sources;  // An input channel, and a place in its kernel.
    const Layout& bordered = packed_.bordered;
    const int channels = filter_.depthwise ? 1 : input_.channels;
    for (int first = 0; first < channels; first += input_.lanes) {
      for (const AxisTap& y : down.taps) {
        for (const AxisTap& x : across.taps) {
          for (int lane = 0; lane < std::min(input_.lanes, channels - first); ++lane) {
            sources.emplace_back(first + lane, y.index * filter_.across.kernel + x.index);
            phase.taps.push_back(lane + bordered.At(first / input_.lanes,
                                                    y.shift + packed_.border_top,
                                                    x.shift + packed_.border_left));
          }
        }
      }
    }
    phase.weights = ZeroMatrices(1, static_cast<int>(sources.size()), output_.channels,
                                 filter_.depthwise ? 1 : 3);
    ForEachPanelRow(phase.weights, output_.channels, [&](int row, int to, std::span<float> values) {
      for (float& value : values) value = Kernel(sources[row].first, to++)[sources[row].second];
    });
  }

  void PackTiles(const AxisPhase& down, const AxisPhase& across, PackedFilter::Phase& phase) const {
    const int tile = packed_.tile;
    const int side = tile + 2;
    for (int channel = 0; channel < input_.channels; ++channel)
      phase.taps.push_back(TileLayout(0).At(channel / kBlock, 0, 0) + channel % kBlock);
    phase.weights = ZeroMatrices(side * side, input_.channels, output_.channels, 3);
    const std::size_t matrix_size = phase.weights.values.size() / side / side;
    ForEachPanelRow(phase.weights, output_.channels, [&](int from, int to, std::span<float> row) {
      for (float& first : row) {
        const float* kernel = Kernel(from, to++);
        std::array<std::array<float, 6>, 3> lines{};
        for (int y = 0; y < 3; ++y) {
          const auto at = [&](int x) {
            return kernel[3 * down.taps[y].index + across.taps[x].index];
          };
          lines[y] = Spread(tile, at(0), at(1), at(2));
        }
        for (int x = 0; x < side; ++x) {
          const std::array<float, 6> column = Spread(tile, lines[0][x], lines[1][x], lines[2][x]);
          for (int y = 0; y < side; ++y) (&first)[(y * side + x) * matrix_size] = column[y];
        }
      }
    });
  }

  const Filter& filter_;
  bool transposed_;
  Layout input_, output_;
  PackedFilter packed_;
};

}  // namespace

PixelWindow Reached(const Slide& down, const Slide& across, const PixelWindow& changed,
                    const Layout& output) {
  const auto first_from = [](const Slide& slide, int input, int limit) {
    return std::min(limit, std::max(0, input + slide.pad + slide.stride - 1) / slide.stride);
  };
  const auto reach = [](const Slide& slide) { return (slide.kernel - 1) * slide.dilation; };
  if (IsEmpty(changed)) return {};
  return {first_from(across, changed.left - reach(across), output.columns),
          first_from(down, changed.top - reach(down), output.rows),
          first_from(across, changed.right, output.columns),
          first_from(down, changed.bottom, output.rows)};
}

PackedFilter Pack(const Filter& filter, const Layout& input, const Layout& output) {
  PackedFilter packed = Packer(filter, filter.transposed, input, output).Pack();
  std::ranges::copy(filter.biases, packed.biases.begin());
  return packed;
}

PackedFilter PackAdjoint(const Filter& filter, const Layout& input, const Layout& output) {
  return Packer(filter, !filter.transposed, output, input.InBlocks()).Pack();
}

}  // namespace skidpad::nn::fused

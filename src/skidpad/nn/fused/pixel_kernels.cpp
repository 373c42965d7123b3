#include "skidpad/nn/fused/pixel_kernels.h"

#include <array>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/nn/fused/pixel_kernels.cpp"
#include <hwy/foreach_target.h>

#include "skidpad/nn/fused/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::fused::HWY_NAMESPACE {
namespace {

using LayerKind = Layer::Kind;

// Calls `visit(offset, lane)` for each vector of a block's window. Offsets are within the plane.
template <class Visit>
HWY_INLINE void ForEachVector(const Planes& image, const Visit& visit) {
  const PixelWindow window = image.window;
  for (int row = window.top; row < window.bottom; ++row) {
    for (int at = image.At(0, row, window.left), end = image.At(0, row, window.right); at < end;
         at += kBlock) {
      for (int lane = 0; lane < kBlock; lane += kLanes) visit(at + lane, lane);
    }
  }
}

PixelWindow PoolWindow(const Filter& pool, const Layout& input, int row, int column) {
  const int top = row * pool.down.stride - pool.down.pad;
  const int left = column * pool.across.stride - pool.across.pad;
  return {std::max(left, 0), std::max(top, 0), std::min(left + pool.across.kernel, input.columns),
          std::min(top + pool.down.kernel, input.rows)};
}

HWY_INLINE Floats Largest(const float* plane, std::ptrdiff_t columns, const PixelWindow& window) {
  const Floats least = All(-std::numeric_limits<float>::infinity());
  Floats most = least;
  auto broken = hn::IsNaN(least);
  for (int y = window.top; y < window.bottom; ++y) {
    for (int x = window.left; x < window.right; ++x) {
      const Floats value = Load(plane + (y * columns + x) * kBlock);
      most = hn::Max(most, value);
      broken = hn::Or(broken, hn::IsNaN(value));
    }
  }
  return hn::IfThenElse(broken, hn::NaN(kFloats), most);
}

// Calls `visit(offset, lane, window)` for each vector of a pool's output.
template <class Visit>
HWY_INLINE void ForEachPooled(const Filter& pool, const Layout& input, const Planes& output,
                              const Visit& visit) {
  for (int row = output.window.top; row < output.window.bottom; ++row) {
    for (int column = output.window.left; column < output.window.right; ++column) {
      const PixelWindow window = PoolWindow(pool, input, row, column);
      for (int lane = 0; lane < kBlock; lane += kLanes)
        visit(output.At(0, row, column) + lane, lane, window);
    }
  }
}

// The first of the largest values in a window gets the gradient, as in torch.
void BackPool(const Filter& pool, const Planes& input, int block, const Planes& of_output,
              float* target) {
  const float* plane = input.Pixel(block);
  const float* slopes = of_output.Pixel(block);
  ForEachPooled(pool, input, of_output, [&](int at, int lane, const PixelWindow& window) HWY_ATTR {
    Floats left = Load(slopes + at);
    const Floats most = Largest(plane + lane, input.columns, window);
    for (int y = window.top; y < window.bottom; ++y) {
      for (int x = window.left; x < window.right; ++x) {
        const int source = input.At(0, y, x) + lane;
        const auto wins = Load(plane + source) == most;
        AddTo(hn::IfThenElseZero(wins, left), target + source);
        left = hn::IfThenZeroElse(wins, left);
      }
    }
  });
}

// Adds to one pixel the sum of `term(offset)` over a plane.
template <class Term>
HWY_INLINE void AddUp(int pixels, float gain, float* total, const Term& term) {
  for (int lane = 0; lane < kBlock; lane += kLanes) {
    std::array sums{All(0), All(0), All(0), All(0)};
    int pixel = 0;
    for (; pixel + 4 <= pixels; pixel += 4) {
      for (int i = 0; i < 4; ++i) sums[i] += term((pixel + i) * kBlock + lane);
    }
    for (; pixel < pixels; ++pixel) sums[0] += term(pixel * kBlock + lane);
    AddTo(((sums[0] + sums[1]) + (sums[2] + sums[3])) * All(gain), total + lane);
  }
}

// Moves `count` channels into one block of `to`, as far as they belong there.
void MoveChannels(const Planes& from, int from_first, const Planes& to, int to_first, int count,
                  int block, Writing writing) {
  const int end = std::min(to_first + count, (block + 1) * kBlock);
  for (int channel = std::max(to_first, block * kBlock); channel < end;) {
    const int source = channel - to_first + from_first;
    const auto lanes =
        static_cast<std::size_t>(std::min({end - channel, kBlock - source % kBlock, kLanes}));
    const float* values = from.Pixel(source / kBlock) + source % kBlock;
    float* target = to.Pixel(block) + channel % kBlock;
    ForEachVector(to, [&](int at, int lane) HWY_ATTR {
      if (lane > 0) return;
      Floats moved = hn::LoadN(kFloats, values + at, lanes);
      if (writing == Writing::kAdding) moved += hn::LoadN(kFloats, target + at, lanes);
      hn::StoreN(moved, kFloats, target + at, lanes);
    });
    channel += static_cast<int>(lanes);
  }
}

int FirstChannelOf(std::span<const Planes> inputs, std::size_t index) {
  int first = 0;
  for (const Planes& input : inputs.first(index)) first += input.channels;
  return first;
}

void BackMultiply(std::span<const Planes> inputs, std::size_t index, int block, const float* slopes,
                  const Planes& of_input) {
  const Planes& other = inputs[1 - index];
  const float* factors = other.Pixel(block);
  float* target = of_input.Pixel(block);
  if (of_input.pixels() < other.pixels()) {
    AddUp(other.pixels(), 1, target,
          [&](int at) HWY_ATTR { return Load(slopes + at) * Load(factors + at); });
    return;
  }
  const bool is_gate = other.pixels() == 1;
  ForEachVector(of_input, [&](int at, int lane) HWY_ATTR {
    AddTo(Load(slopes + at) * Load(factors + (is_gate ? lane : at)), target + at);
  });
}

}  // namespace

void RunBlockKernel(const Layer& layer, std::span<const Planes> inputs, const Planes& output,
                    int block) {
  float* const target = output.Pixel(block);
  if (layer.kind == LayerKind::kJoin) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      MoveChannels(inputs[i], 0, output, FirstChannelOf(inputs, i), inputs[i].channels, block,
                   Writing::kOver);
    }
    return;
  }
  const Planes& input = inputs[0];
  const float* const plane = input.Pixel(block);
  if (layer.kind == LayerKind::kScale) {
    const float* gains = &layer.filter.weights[static_cast<std::size_t>(block) * kBlock];
    const float* shifts = &layer.filter.biases[static_cast<std::size_t>(block) * kBlock];
    ForEachVector(output, [=](int at, int lane) HWY_ATTR {
      Store(hn::MulAdd(Load(plane + at), Load(gains + lane), Load(shifts + lane)), target + at);
    });
  } else if (layer.kind == LayerKind::kMaxPool) {
    ForEachPooled(layer.filter, input, output,
                  [&](int at, int lane, const PixelWindow& window) HWY_ATTR {
                    Store(Largest(plane + lane, input.columns, window), target + at);
                  });
  } else if (layer.kind == LayerKind::kMean) {
    std::fill_n(target, kBlock, 0.0F);
    AddUp(input.pixels(), 1 / static_cast<float>(input.pixels()), target,
          [=](int at) HWY_ATTR { return Load(plane + at); });
  } else {
    const float* factors = inputs[1].Pixel(block);
    const bool is_gate = inputs[1].pixels() == 1;
    ForEachVector(output, [=](int at, int lane) HWY_ATTR {
      Store(Load(plane + at) * Load(factors + (is_gate ? lane : at)), target + at);
    });
  }
}

void BackInputKernel(const Layer& layer, std::span<const Planes> inputs, std::size_t index,
                     const Planes& of_output, const Planes& of_input) {
  for (int block = 0; block < of_input.planes(); ++block) {
    float* const target = of_input.Pixel(block);
    const float* const slopes = of_output.Pixel(block);
    if (layer.kind == LayerKind::kJoin) {
      MoveChannels(of_output, FirstChannelOf(inputs, index), of_input, 0, of_input.channels, block,
                   Writing::kAdding);
    } else if (layer.kind == LayerKind::kScale) {
      const float* gains = &layer.filter.weights[static_cast<std::size_t>(block) * kBlock];
      ForEachVector(of_input, [=](int at, int lane) HWY_ATTR {
        AddTo(Load(slopes + at) * Load(gains + lane), target + at);
      });
    } else if (layer.kind == LayerKind::kMaxPool) {
      BackPool(layer.filter, inputs[0], block, of_output, target);
    } else if (layer.kind == LayerKind::kMean) {
      const float share = 1 / static_cast<float>(of_input.pixels());
      ForEachVector(of_input, [=](int at, int lane) HWY_ATTR {
        AddTo(Load(slopes + lane) * All(share), target + at);
      });
    } else {
      BackMultiply(inputs, index, block, slopes, of_input);
    }
  }
}

}  // namespace skidpad::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad::nn::fused {

HWY_EXPORT(RunBlockKernel);
HWY_EXPORT(BackInputKernel);

void RunBlock(const Layer& layer, std::span<const Planes> inputs, const Planes& output, int block) {
  HWY_DYNAMIC_DISPATCH(RunBlockKernel)(layer, inputs, output, block);
}

void BackInput(const Layer& layer, std::span<const Planes> inputs, std::size_t index,
               const Planes& of_output, const Planes& of_input) {
  HWY_DYNAMIC_DISPATCH(BackInputKernel)(layer, inputs, index, of_output, of_input);
}

}  // namespace skidpad::nn::fused
#endif

#pragma once

#include <cstddef>

#include "skidpad/base/image.h"

namespace skidpad::nn::fused {

inline constexpr int kBlock = 16;

inline int BlocksFor(int channels) { return (channels + kBlock - 1) / kBlock; }

// An image as planes that each hold `lanes` channels a pixel. With one lane it is ONNX's layout,
// which is called flat here. The kernels write blocks of kBlock lanes.
struct Layout {
  int channels = 1, rows = 1, columns = 1;
  int lanes = kBlock;

  [[nodiscard]] bool flat() const { return lanes == 1; }
  [[nodiscard]] int planes() const { return (channels + lanes - 1) / lanes; }
  [[nodiscard]] int pixels() const { return rows * columns; }
  // An odd number of cache lines, or a pixel's blocks would all compete for one set of the cache.
  [[nodiscard]] int plane_step() const { return flat() ? pixels() : (pixels() | 1) * kBlock; }
  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(planes()) * plane_step();
  }
  [[nodiscard]] int At(int plane, int row, int column) const {
    return plane * plane_step() + (row * columns + column) * lanes;
  }
  [[nodiscard]] PixelWindow Whole() const { return {0, 0, columns, rows}; }
  [[nodiscard]] Layout InBlocks() const { return {channels, rows, columns}; }
  bool operator==(const Layout&) const = default;
};

// Some pixels of an image. The others may hold anything.
struct Planes : Layout {
  float* values = nullptr;
  PixelWindow window;

  [[nodiscard]] float* Pixel(int plane, int row = 0, int column = 0) const {
    return values + At(plane, row, column);
  }

  // Calls `visit(plane, offset, pixels)` for each row of the window, or each plane if they join up.
  template <class Visit>
  void ForEachRun(const Visit& visit) const {
    const int joined = window.width() == columns ? window.height() : 1;
    for (int plane = 0; plane < planes(); ++plane) {
      for (int row = window.top; row < window.bottom; row += joined)
        visit(plane, At(plane, row, window.left), joined * window.width());
    }
  }
};

inline bool IsEmpty(const PixelWindow& window) {
  return window.width() <= 0 || window.height() <= 0;
}

enum class Writing { kOver, kAdding };

void Clear(const Planes& image);
// The pixels of `to`'s window, between any two layouts of one size.
void Relay(const Planes& from, const Planes& to, Writing writing);

}  // namespace skidpad::nn::fused

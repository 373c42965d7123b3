#include "skidpad/nn/fused/planes.h"

namespace skidpad::nn::fused {
namespace {

template <int kFromStep, int kToStep>
void RelayRun(const float* from, float* to, std::ptrdiff_t count, Writing writing) {
  if (writing == Writing::kOver) {
    for (std::ptrdiff_t i = 0; i < count; ++i) to[i * kToStep] = from[i * kFromStep];
  } else {
    for (std::ptrdiff_t i = 0; i < count; ++i) to[i * kToStep] += from[i * kFromStep];
  }
}

}  // namespace

void Clear(const Planes& image) {
  image.ForEachRun([&](int, int offset, int pixels) {
    std::fill_n(image.values + offset, pixels * image.lanes, 0.0F);
  });
}

void Relay(const Planes& from, const Planes& to, Writing writing) {
  if (from.lanes == to.lanes) {
    to.ForEachRun([&](int, int offset, int pixels) {
      RelayRun<1, 1>(from.values + offset, to.values + offset, std::ptrdiff_t{pixels} * to.lanes,
                     writing);
    });
    return;
  }
  constexpr int kCachedPixels = 128;
  Planes blocks = to.flat() ? from : to;
  const Planes& flat = to.flat() ? to : from;
  blocks.window = to.window;
  blocks.ForEachRun([&](int block, int offset, int pixels) {
    const int first = (offset - blocks.At(block, 0, 0)) / kBlock;
    for (int pixel = first; pixel < first + pixels; pixel += kCachedPixels) {
      const int count = std::min(kCachedPixels, first + pixels - pixel);
      for (int lane = 0; lane < std::min(kBlock, to.channels - block * kBlock); ++lane) {
        float* in_block = blocks.Pixel(block, 0, pixel) + lane;
        float* in_flat = flat.Pixel(block * kBlock + lane, 0, pixel);
        if (to.flat()) {
          RelayRun<kBlock, 1>(in_block, in_flat, count, writing);
        } else {
          RelayRun<1, kBlock>(in_flat, in_block, count, writing);
        }
      }
    }
  });
}

}  // namespace skidpad::nn::fused

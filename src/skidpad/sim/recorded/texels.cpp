#include "skidpad/sim/recorded/texels.h"

namespace skidpad {
namespace {

// Of each byte apart. It rounds up or down, so that taking both in turn darkens nothing.
constexpr std::int32_t MeanOfTexels(std::int32_t a, std::int32_t b, bool up) {
  const std::int32_t half = (a ^ b) >> 1 & 0x7f7f7f;
  return up ? (a | b) - half : (a & b) + half;
}

}  // namespace

Texels::Texels(const Image& image)
    : width(image.width), height(image.height), values(image.bytes.size() / 3) {
  Vectorised([count = values.size(), to = values.data(), from = image.bytes.data()] {
    for (std::size_t i = 0; i < count; ++i)
      to[i] = from[3 * i] | from[3 * i + 1] << 8 | from[3 * i + 2] << 16;
  });
}

Texels Texels::Halved() const {
  Texels half;
  half.width = width / 2;
  half.height = height / 2;
  half.values.reserve(values.size() / 4);
  for (int y = 0; y < half.height; ++y) {
    for (int x = 0; x < half.width; ++x) {
      const std::int32_t* at = &values[2 * y * width + 2 * x];
      half.values.push_back(MeanOfTexels(MeanOfTexels(at[0], at[1], true),
                                         MeanOfTexels(at[width], at[width + 1], true), false));
    }
  }
  return half;
}

Ripmap::Ripmap(const Image& image) {
  const Texels whole(image);
  width = 2 * image.width;
  height = 2 * image.height;
  values.resize(4 * whole.values.size());
  // Each copy follows the one before, so a texel's two sources are always at twice its distance.
  for (int y = 0; y < image.height; ++y) {
    std::int32_t* row = &values[static_cast<std::size_t>(y) * width];
    std::copy_n(&whole.values[static_cast<std::size_t>(y) * image.width], image.width, row);
    for (std::ptrdiff_t x = 0; x + 1 < image.width; ++x)
      row[image.width + x] = MeanOfTexels(row[2 * x], row[2 * x + 1], (x + y) % 2 == 0);
  }
  for (std::ptrdiff_t y = 0; y + 1 < image.height; ++y) {
    for (int x = 0; x < width; ++x) {
      values[(image.height + y) * width + x] = MeanOfTexels(
          values[2 * y * width + x], values[(2 * y + 1) * width + x], (x + y) % 2 == 0);
    }
  }
}

}  // namespace skidpad

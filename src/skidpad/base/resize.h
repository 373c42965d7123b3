#pragma once

#include <array>
#include <string_view>

#include "skidpad/base/image.h"

namespace skidpad {

// Each widens as the picture shrinks, so that nothing aliases.
enum class ResizeFilter { kBilinear, kBicubic, kLanczos, kBox };
inline constexpr std::array<std::string_view, 4> kResizeFilterNames{"bilinear", "bicubic",
                                                                    "lanczos", "box"};

// The weights of the sources from `first` on, for position `index` of an axis resized `from` `to`.
struct ResizeTaps {
  int first = 0;
  std::vector<double> weights;
};
ResizeTaps TapsOf(ResizeFilter filter, int from, int to, int index);

// Scales `source` of the image to `width` by `height`, and returns `kept` of that. The bytes are
// those of Pillow's crop, resize and crop, which is how most classifiers' photos were prepared.
Image Resize(const Image& image, const PixelWindow& source, int width, int height,
             const PixelWindow& kept, ResizeFilter filter);

inline Image Resize(const Image& image, int width, int height) {
  return Resize(image, image.Whole(), width, height, {0, 0, width, height},
                ResizeFilter::kBilinear);
}

}  // namespace skidpad

#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skidpad/base/geometry.h"
#include "skidpad/base/image.h"

namespace skidpad {

// Each as OpenCV does it to 8-bit images, but without rounding on the way.
enum class Resampling { kBilinear, kArea, kNearest };
inline constexpr std::array<std::string_view, 3> kResamplingNames{"bilinear", "area", "nearest"};
enum class ColourSpace { kRgb, kBgr, kYuv, kYcrcb, kHsv, kGrey };
inline constexpr std::array<std::string_view, 6> kColourNames{"rgb",   "bgr", "yuv",
                                                              "ycrcb", "hsv", "grey"};

// How frames become a model's input: crop, resize, convert, scale to `range`, then normalise.
struct ImageFormat {
  PixelWindow crop;
  int width = 0;
  int height = 0;
  Resampling resampling = Resampling::kBilinear;
  ColourSpace colour = ColourSpace::kRgb;
  Interval range{0, 1};
  std::array<double, 3> mean{0, 0, 0};
  std::array<double, 3> deviation{1, 1, 1};
  // The tensor's axes: n batch, t time, c channel, h row, w column. Without t, a stack of frames
  // runs along c. The oldest frame comes first.
  std::string layout = "nchw";
  int frames = 1;

  [[nodiscard]] int channels() const { return colour == ColourSpace::kGrey ? 1 : 3; }
  [[nodiscard]] std::vector<std::int64_t> TensorShape() const;
};

// Immutable, so threads can share it.
class Preparation {
 public:
  // `read` marks the tensor's elements that matter; empty means all. The rest may be left out.
  explicit Preparation(const ImageFormat& format, const std::vector<bool>& read = {});

  // The pixels of the model's image that are computed, and those of the frame that they need.
  [[nodiscard]] const PixelWindow& computed() const { return computed_; }
  [[nodiscard]] PixelWindow source() const;

  // Writes `frame` to place `slot` of the stack.
  void Apply(const Image& frame, int slot, std::span<float> tensor) const;

  // The tensor's newest frame, scaled back to bytes, with its channels shown as red, green, blue.
  [[nodiscard]] Image Picture(std::span<const float> tensor) const;

 private:
  // For each output position along one axis, `count` weights for the sources from `first` on.
  struct Taps {
    Taps(Resampling resampling, int start, int from, int to, bool shrinks);
    int count = 1;
    std::vector<int> first;
    std::vector<float> weights;
  };

  [[nodiscard]] std::size_t Offset(int slot, int channel, int row, int column) const;
  void ConvertColours(std::array<std::vector<float>, 3>& line) const;

  ImageFormat format_;
  Taps columns_;
  Taps rows_;
  PixelWindow computed_;
  std::array<std::size_t, 4> steps_{};  // Of t, c, h and w.
  std::array<float, 3> gains_{};
  std::array<float, 3> offsets_{};
};

}  // namespace skidpad

#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skidpad/base/geometry.h"
#include "skidpad/base/image.h"
#include "skidpad/base/levels.h"
#include "skidpad/nn/network.h"

namespace skidpad {

// Each as OpenCV or Pillow does it to 8-bit images, but without rounding on the way.
enum class Resampling { kBilinear, kArea, kNearest, kPillowBilinear, kPillowCubic, kPillowLanczos };
inline constexpr std::array<std::string_view, 6> kResamplingNames{
    "bilinear", "area", "nearest", "pillow-bilinear", "pillow-bicubic", "pillow-lanczos"};
// OpenCV's YUV once took red for blue (its issue 4946), and networks were trained on that.
enum class ColourSpace { kRgb, kBgr, kYuv, kOldYuv, kYcrcb, kHsv, kGrey };
inline constexpr std::array<std::string_view, 7> kColourNames{"rgb",   "bgr", "yuv", "old-yuv",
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

// Part of a frame as unrounded levels from 0 to 255, a plane for each of red, green and blue.
struct Planes {
  PixelWindow window;
  std::vector<float> values;

  // All zero.
  void Reset(const PixelWindow& part) {
    window = part;
    values.assign(
        3 * static_cast<std::size_t>(std::max(part.width(), 0)) * std::max(part.height(), 0), 0);
  }
  [[nodiscard]] float* At(int channel, int x, int y) {
    return values.data() + Offset(channel, x, y);
  }
  [[nodiscard]] const float* At(int channel, int x, int y) const {
    return values.data() + Offset(channel, x, y);
  }

 private:
  [[nodiscard]] std::ptrdiff_t Offset(int channel, int x, int y) const {
    return (std::ptrdiff_t{channel} * window.height() + y - window.top) * window.width() + x -
           window.left;
  }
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

  // Writes only `pixels` of the newest frame. `frame` must cover source().
  void Apply(const Planes& frame, const PixelWindow& pixels, std::span<float> tensor) const;

  // Whether each level of the frame just becomes one value of a planar tensor. If so, the next two
  // say where in the newest frame, and how.
  [[nodiscard]] bool IsPointwise() const {
    return format_.colour == ColourSpace::kRgb && steps_[3] == 1 &&
           format_.width == format_.crop.width() && format_.height == format_.crop.height();
  }
  [[nodiscard]] std::size_t TensorOffset(int channel, int x, int y) const {
    return Offset(format_.frames - 1, channel, y - format_.crop.top, x - format_.crop.left);
  }
  [[nodiscard]] LevelMap MapOf(int channel) const { return {gains_[channel], offsets_[channel]}; }

  // The computed pixels that depend on `part` of a frame.
  [[nodiscard]] nn::InputRegion RegionUnder(const PixelWindow& part) const;
  // Carries a gradient from `pixels` of the newest frame back, and adds it to `gradient`'s window.
  void Backward(const Planes& frame, std::span<const float> tensor_gradient,
                const PixelWindow& pixels, Planes& gradient) const;

  // The tensor's newest frame, scaled back to bytes, with its channels shown as red, green, blue.
  [[nodiscard]] Image Picture(std::span<const float> tensor) const;

 private:
  // For each output position along one axis, `count` weights for the sources from `first` on.
  struct Taps {
    Taps(Resampling resampling, int start, int from, int to, bool shrinks);
    void Antialias(Resampling resampling, int start, int from, int to);
    int count = 1;
    std::vector<int> first;
    std::vector<float> weights;
  };

  [[nodiscard]] std::size_t Offset(int slot, int channel, int row, int column) const {
    return slot * steps_[0] + channel * steps_[1] + row * steps_[2] + column * steps_[3];
  }
  using Line = std::array<std::vector<float>, 3>;  // One row of the resized image, by channel.
  void Resample(const Planes& frame, int row, int left, std::vector<float>& scratch,
                Line& line) const;
  void Write(const Planes& frame, int slot, const PixelWindow& pixels,
             std::span<float> tensor) const;
  void ConvertColours(Line& line) const;
  // Turns a gradient for `line`'s converted colours into one for its red, green and blue.
  void BackColours(const Line& line, Line& gradient) const;

  ImageFormat format_;
  Taps columns_;
  Taps rows_;
  PixelWindow computed_;
  std::array<std::size_t, 4> steps_{};  // Of t, c, h and w.
  std::array<float, 3> gains_{};
  std::array<float, 3> offsets_{};
};

}  // namespace skidpad

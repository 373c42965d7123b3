#include "skidpad/drivers/preparation.h"

#include <algorithm>

namespace skidpad {
namespace {

bool Shrinks(const ImageFormat& format) {
  return format.width <= format.crop.width() && format.height <= format.crop.height();
}

// Hue is in half degrees, as OpenCV stores it in a byte.
std::array<float, 3> ToHsv(float red, float green, float blue) {
  const auto [least, most] = std::minmax({red, green, blue});
  const float span = most - least;
  if (span == 0) return {0, 0, most};
  const float sixths = most == red     ? (green - blue) / span
                       : most == green ? 2 + (blue - red) / span
                                       : 4 + (red - green) / span;
  return {30 * (sixths < 0 ? sixths + 6 : sixths), 255 * span / most, most};
}

}  // namespace

std::vector<std::int64_t> ImageFormat::TensorShape() const {
  const int stacked_channels =
      layout.find('t') == std::string::npos ? frames * channels() : channels();
  std::vector<std::int64_t> shape;
  for (const char axis : layout) {
    shape.push_back(axis == 't'   ? frames
                    : axis == 'c' ? stacked_channels
                    : axis == 'h' ? height
                    : axis == 'w' ? width
                                  : 1);
  }
  return shape;
}

Preparation::Taps::Taps(Resampling resampling, int start, int from, int to, bool shrinks) {
  const double scale = static_cast<double>(from) / to;
  const bool averages = resampling == Resampling::kArea && shrinks;
  if (from != to && resampling != Resampling::kNearest)
    count = std::min(from, averages ? static_cast<int>(scale) + 2 : 2);
  for (int i = 0; i < to; ++i) {
    // Each output averages one stretch of the source. Bilinear sampling's is one pixel long.
    double low = std::clamp((i + 0.5) * scale - 0.5, 0.0, from - 1.0);
    if (resampling == Resampling::kNearest) low = std::floor(i * scale);
    if (resampling == Resampling::kArea) low = i * scale;
    if (resampling == Resampling::kArea && !shrinks) {
      const double whole = std::floor(low);
      const double overlap = i + 1 - (whole + 1) / scale;
      low = std::min(whole + (overlap > 0 ? overlap - std::floor(overlap) : 0), from - 1.0);
    }
    const double length = averages ? scale : 1;
    const int begin = std::min(static_cast<int>(low), from - count);
    first.push_back(start + begin);
    for (int k = begin; k < begin + count; ++k) {
      weights.push_back(static_cast<float>(
          std::max(0.0, std::min(k + 1.0, low + length) - std::max<double>(k, low)) / length));
    }
  }
}

Preparation::Preparation(const ImageFormat& format, const std::vector<bool>& read)
    : format_(format),
      columns_(format.resampling, format.crop.left, format.crop.width(), format.width,
               Shrinks(format)),
      rows_(format.resampling, format.crop.top, format.crop.height(), format.height,
            Shrinks(format)),
      computed_{0, 0, format.width, format.height} {
  const std::vector<std::int64_t> shape = format.TensorShape();
  std::size_t step = 1;
  for (std::size_t i = shape.size(); i-- > 0;) {
    const std::size_t axis = std::string_view("tchw").find(format.layout[i]);
    if (axis != std::string_view::npos) steps_[axis] = step;
    step *= static_cast<std::size_t>(shape[i]);
  }
  if (steps_[0] == 0) steps_[0] = steps_[1] * static_cast<std::size_t>(format.channels());
  for (std::size_t channel = 0; channel < 3; ++channel) {
    gains_[channel] = static_cast<float>((format.range.high - format.range.low) / 255 /
                                         format.deviation[channel]);
    offsets_[channel] =
        static_cast<float>((format.range.low - format.mean[channel]) / format.deviation[channel]);
  }

  PixelWindow used{format.width, format.height, 0, 0};
  for (std::size_t i = 0; i < read.size(); ++i) {
    if (!read[i]) continue;
    const int row = static_cast<int>(i / steps_[2]) % format.height;
    const int column = static_cast<int>(i / steps_[3]) % format.width;
    used.Include(column, row);
  }
  if (used.width() > 0) computed_ = used;
}

PixelWindow Preparation::source() const {
  return {columns_.first[computed_.left], rows_.first[computed_.top],
          columns_.first[computed_.right - 1] + columns_.count,
          rows_.first[computed_.bottom - 1] + rows_.count};
}

std::size_t Preparation::Offset(int slot, int channel, int row, int column) const {
  return slot * steps_[0] + channel * steps_[1] + row * steps_[2] + column * steps_[3];
}

void Preparation::ConvertColours(std::array<std::vector<float>, 3>& line) const {
  auto& [reds, greens, blues] = line;
  const ColourSpace colour = format_.colour;
  if (colour == ColourSpace::kRgb) return;
  if (colour == ColourSpace::kBgr) {
    reds.swap(blues);
  } else if (colour == ColourSpace::kHsv) {
    for (std::size_t i = 0; i < reds.size(); ++i) {
      const auto [hue, saturation, value] = ToHsv(reds[i], greens[i], blues[i]);
      reds[i] = hue;
      greens[i] = saturation;
      blues[i] = value;
    }
  } else {
    const float blue_gain = colour == ColourSpace::kYuv ? 0.492F : 0.564F;
    const float red_gain = colour == ColourSpace::kYuv ? 0.877F : 0.713F;
    for (std::size_t i = 0; i < reds.size(); ++i) {
      const float luma = 0.299F * reds[i] + 0.587F * greens[i] + 0.114F * blues[i];
      greens[i] = 128 + blue_gain * (blues[i] - luma);
      blues[i] = std::min(std::max(128 + red_gain * (reds[i] - luma), 0.0F), 255.0F);
      reds[i] = luma;
    }
    if (colour == ColourSpace::kYcrcb) greens.swap(blues);
  }
}

void Preparation::Apply(const Image& frame, int slot, std::span<float> tensor) const {
  const PixelWindow from = source();
  const auto width = static_cast<std::size_t>(computed_.width());
  std::vector<float> mixed(3 *
                           static_cast<std::size_t>(from.width()));  // A row, still interleaved.
  std::array<std::vector<float>, 3> line;
  line.fill(std::vector<float>(width));

  for (int row = computed_.top; row < computed_.bottom; ++row) {
    std::ranges::fill(mixed, 0.0F);
    for (int k = 0; k < rows_.count; ++k) {
      const float weight = rows_.weights[row * rows_.count + k];
      const std::uint8_t* bytes = frame.Pixel(from.left, rows_.first[row] + k);
      for (std::size_t i = 0; i < mixed.size(); ++i)
        mixed[i] += weight * static_cast<float>(bytes[i]);
    }
    for (std::size_t i = 0; i < width; ++i) {
      const std::size_t column = computed_.left + i;
      const float* pixel = &mixed[3 * static_cast<std::size_t>(columns_.first[column] - from.left)];
      const float* weights = &columns_.weights[column * columns_.count];
      std::array sums{weights[0] * pixel[0], weights[0] * pixel[1], weights[0] * pixel[2]};
      for (int k = 1; k < columns_.count; ++k) {
        for (int channel = 0; channel < 3; ++channel)
          sums[channel] += weights[k] * pixel[3 * k + channel];
      }
      for (int channel = 0; channel < 3; ++channel) line[channel][i] = sums[channel];
    }
    ConvertColours(line);
    for (int channel = 0; channel < format_.channels(); ++channel) {
      float* target = &tensor[Offset(slot, channel, row, computed_.left)];
      const float gain = gains_[channel];
      const float offset = offsets_[channel];
      for (std::size_t i = 0; i < width; ++i)
        target[i * steps_[3]] = line[channel][i] * gain + offset;
    }
  }
}

Image Preparation::Picture(std::span<const float> tensor) const {
  Image picture(format_.width, format_.height);
  for (int row = 0; row < picture.height; ++row) {
    for (int column = 0; column < picture.width; ++column) {
      for (int shown = 0; shown < 3; ++shown) {
        const int channel = shown % format_.channels();
        const float value =
            (tensor[Offset(format_.frames - 1, channel, row, column)] - offsets_[channel]) /
            gains_[channel];
        picture.Pixel(column, row)[shown] =
            static_cast<std::uint8_t>(std::clamp(std::lround(value), 0L, 255L));
      }
    }
  }
  return picture;
}

}  // namespace skidpad

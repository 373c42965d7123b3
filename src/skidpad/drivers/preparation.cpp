#include "skidpad/drivers/preparation.h"

#include <algorithm>

#include "skidpad/base/resize.h"
#include "skidpad/sim/painting.h"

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

// Sets `row` to `weight` times `levels`, or adds that to it.
void Accumulate(const float* levels, float weight, bool add, std::span<float> row) {
  Vectorised([levels, weight, add, sums = row.data(), count = std::ssize(row)] {
    if (add) {
      for (std::ptrdiff_t i = 0; i < count; ++i) sums[i] += weight * levels[i];
    } else {
      for (std::ptrdiff_t i = 0; i < count; ++i) sums[i] = weight * levels[i];
    }
  });
}

// Luma, and then the differences of blue and of red, in place of red, green and blue.
void ToLumaAndChroma(float blue_gain, float red_gain, std::span<float> reds, float* greens,
                     float* blues) {
  Vectorised([blue_gain, red_gain, r = reds.data(), g = greens, b = blues, count = reds.size()] {
    for (std::size_t i = 0; i < count; ++i) {
      const float luma = 0.299F * r[i] + 0.587F * g[i] + 0.114F * b[i];
      const float blue = 128 + blue_gain * (b[i] - luma);
      const float red = 128 + red_gain * (r[i] - luma);
      r[i] = luma;
      g[i] = blue;
      b[i] = paint::Least(paint::Most(red, 0), 255);
    }
  });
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

void Preparation::Taps::Antialias(Resampling resampling, int start, int from, int to) {
  const ResizeFilter filter = resampling == Resampling::kPillowBilinear ? ResizeFilter::kBilinear
                              : resampling == Resampling::kPillowCubic  ? ResizeFilter::kBicubic
                                                                        : ResizeFilter::kLanczos;
  std::vector<ResizeTaps> all;
  for (int i = 0; i < to; ++i) {
    all.push_back(TapsOf(filter, from, to, i));
    count = std::max(count, static_cast<int>(all.back().weights.size()));
  }
  weights.resize(static_cast<std::size_t>(to) * count);
  for (int i = 0; i < to; ++i) {
    const int begin = std::min(all[i].first, from - count);
    first.push_back(start + begin);
    std::ranges::copy(all[i].weights, &weights[i * count + all[i].first - begin]);
  }
}

Preparation::Taps::Taps(Resampling resampling, int start, int from, int to, bool shrinks) {
  if (resampling >= Resampling::kPillowBilinear && from != to) {
    Antialias(resampling, start, from, to);
    return;
  }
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

void Preparation::ConvertColours(Line& line) const {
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
    if (colour == ColourSpace::kOldYuv) reds.swap(blues);
    const bool yuv = colour == ColourSpace::kYuv || colour == ColourSpace::kOldYuv;
    const float blue_gain = yuv ? 0.492F : 0.5F / (1 - 0.114F);
    const float red_gain = yuv ? 0.877F : 0.5F / (1 - 0.299F);
    ToLumaAndChroma(blue_gain, red_gain, reds, greens.data(), blues.data());
    if (colour == ColourSpace::kYcrcb) greens.swap(blues);
  }
}

void Preparation::Resample(const Planes& frame, int row, int left, std::vector<float>& scratch,
                           Line& line) const {
  const bool same_width = format_.width == format_.crop.width();
  const std::size_t width = line[0].size();
  const int first = columns_.first[left];
  const auto span =
      static_cast<std::size_t>(columns_.first[left + width - 1] + columns_.count - first);
  scratch.resize(3 * span);
  for (int channel = 0; channel < 3; ++channel) {
    for (int k = 0; k < rows_.count; ++k) {
      Accumulate(frame.At(channel, first, rows_.first[row] + k),
                 rows_.weights[row * rows_.count + k], k > 0,
                 same_width ? line[channel] : std::span(scratch).subspan(channel * span, span));
    }
  }
  const int count = columns_.count;
  for (std::size_t channel = 0; channel < 3 && !same_width; ++channel) {
    const float* weights = &columns_.weights[static_cast<std::size_t>(left) * count];
    const std::span<const float> levels = std::span(scratch).subspan(channel * span, span);
    if (count == 2) {
      BlendNeighbours(levels, first, &columns_.first[left], weights, line[channel]);
      continue;
    }
    for (std::size_t i = 0; i < width; ++i, weights += count) {
      const float* sources = &levels[columns_.first[left + i] - first];
      float sum = weights[0] * sources[0];
      for (int k = 1; k < count; ++k) sum += weights[k] * sources[k];
      line[channel][i] = sum;
    }
  }
  if (format_.resampling <= Resampling::kPillowBilinear) return;
  // These filters overshoot at edges.
  for (std::vector<float>& levels : line) MapClippedLevels(levels.data(), {}, levels);
}

void Preparation::Write(const Planes& frame, int slot, const PixelWindow& pixels,
                        std::span<float> tensor) const {
  if (pixels.width() <= 0) return;
  const auto width = static_cast<std::size_t>(pixels.width());
  std::vector<float> scratch;
  Line line;
  line.fill(std::vector<float>(width));
  for (int row = pixels.top; row < pixels.bottom; ++row) {
    Resample(frame, row, pixels.left, scratch, line);
    ConvertColours(line);
    for (int channel = 0; channel < format_.channels(); ++channel) {
      float* target = &tensor[Offset(slot, channel, row, pixels.left)];
      const float* levels = line[channel].data();
      const float gain = gains_[channel];
      const float offset = offsets_[channel];
      for (std::size_t i = 0; i < width; ++i) target[i * steps_[3]] = levels[i] * gain + offset;
    }
  }
}

void Preparation::Apply(const Image& frame, int slot, std::span<float> tensor) const {
  const PixelWindow from = source();
  const auto width = static_cast<std::size_t>(from.width());
  const bool direct = IsPointwise();
  thread_local Planes planes;
  if (!direct && planes.window != from) planes.Reset(from);
  const auto maps = direct ? std::array{MapOf(0), MapOf(1), MapOf(2)} : std::array<LevelMap, 3>();
  for (int y = from.top; y < from.bottom; ++y) {
    const auto row = [&](int channel) {
      return direct ? &tensor[Offset(slot, channel, y - format_.crop.top, computed_.left)]
                    : planes.At(channel, from.left, y);
    };
    SplitChannels(frame.Pixel(from.left, y), {row(0), width}, row(1), row(2), maps);
  }
  if (!direct) Write(planes, slot, computed_, tensor);
}

void Preparation::Apply(const Planes& frame, const PixelWindow& pixels,
                        std::span<float> tensor) const {
  Write(frame, format_.frames - 1, pixels, tensor);
}

nn::InputRegion Preparation::RegionUnder(const PixelWindow& part) const {
  // The first output whose taps start at `source` or later.
  const auto from = [](const Taps& taps, int source) {
    return static_cast<int>(std::ranges::lower_bound(taps.first, source) - taps.first.begin());
  };
  const PixelWindow window{std::max(computed_.left, from(columns_, part.left - columns_.count + 1)),
                           std::max(computed_.top, from(rows_, part.top - rows_.count + 1)),
                           std::min(computed_.right, from(columns_, part.right)),
                           std::min(computed_.bottom, from(rows_, part.bottom))};
  return {window, format_.height, format_.width, static_cast<int>(steps_[2]),
          static_cast<int>(steps_[3])};
}

// By central differences, so that each colour space is written only once.
void Preparation::BackColours(const Line& line, Line& gradient) const {
  constexpr float kNudge = 0.125F;
  const Line converted_gradient = gradient;
  for (int source = 0; source < 3; ++source) {
    Line above = line;
    Line below = line;
    for (float& level : above[source]) level += kNudge;
    for (float& level : below[source]) level -= kNudge;
    ConvertColours(above);
    ConvertColours(below);
    for (std::size_t i = 0; i < line[0].size(); ++i) {
      gradient[source][i] = 0;
      for (int channel = 0; channel < 3; ++channel) {
        const float change = above[channel][i] - below[channel][i];
        // Hue jumps at red and at grey.
        if (std::abs(change) < 30)
          gradient[source][i] += converted_gradient[channel][i] * change / (2 * kNudge);
      }
    }
  }
}

void Preparation::Backward(const Planes& frame, std::span<const float> tensor_gradient,
                           const PixelWindow& pixels, Planes& gradient) const {
  if (pixels.width() <= 0) return;
  const PixelWindow& wanted = gradient.window;
  const auto width = static_cast<std::size_t>(pixels.width());
  std::vector<float> scratch;
  std::vector<float> spread(static_cast<std::size_t>(wanted.width()));
  Line line;
  line.fill(std::vector<float>(width));
  Line of_line = line;
  for (int row = pixels.top; row < pixels.bottom; ++row) {
    for (int channel = 0; channel < 3; ++channel) {
      const float gain = channel < format_.channels() ? gains_[channel] : 0;
      const float* values = &tensor_gradient[Offset(
          format_.frames - 1, channel % format_.channels(), row, pixels.left)];
      for (std::size_t i = 0; i < width; ++i) of_line[channel][i] = values[i * steps_[3]] * gain;
    }
    if (format_.colour != ColourSpace::kRgb) {
      Resample(frame, row, pixels.left, scratch, line);
      BackColours(line, of_line);
    }
    for (int channel = 0; channel < 3; ++channel) {
      std::ranges::fill(spread, 0.0F);
      for (int k = 0; k < columns_.count; ++k) {
        for (std::size_t i = 0; i < width; ++i) {
          const std::size_t column = pixels.left + i;
          const auto x = static_cast<std::size_t>(columns_.first[column] + k -
                                                  wanted.left);  // Wraps if negative.
          if (x < spread.size())
            spread[x] += columns_.weights[column * columns_.count + k] * of_line[channel][i];
        }
      }
      for (int k = 0; k < rows_.count; ++k) {
        const int y = rows_.first[row] + k;
        if (y < wanted.top || y >= wanted.bottom) continue;
        Accumulate(spread.data(), rows_.weights[row * rows_.count + k], /*add=*/true,
                   {gradient.At(channel, wanted.left, y), spread.size()});
      }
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

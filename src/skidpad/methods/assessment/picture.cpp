#include "skidpad/methods/assessment/picture.h"

#include "skidpad/base/hash.h"

namespace skidpad::assessment {
namespace {

float Linear(double display) {
  return static_cast<float>(display <= 0.04045 ? display / 12.92
                                               : std::pow((display + 0.055) / 1.055, 2.4));
}

// Looked up by the square root, which is nearly the display's own curve.
std::uint8_t Level(float linear) {
  constexpr int kSteps = 4095;
  static const auto levels = [] {
    std::array<std::uint8_t, kSteps + 1> table{};
    for (int i = 0; i <= kSteps; ++i) {
      const double light = std::pow(1.0 * i / kSteps, 2);
      const double display =
          light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
      table[i] = static_cast<std::uint8_t>(std::lround(255 * display));
    }
    return table;
  }();
  const float halves = 2 * kSteps * std::sqrt(std::clamp(linear, 0.0F, 1.0F));
  return levels[(static_cast<int>(halves) + 1) / 2];
}

double Blotches(std::uint64_t seed, Vec2 place) {
  constexpr double kFar = 1 << 20;  // Makes the cells' numbers positive.
  const Vec2 shifted = place + Vec2{kFar, kFar};
  const auto column = static_cast<std::int64_t>(shifted.x);
  const auto row = static_cast<std::int64_t>(shifted.y);
  const auto at = [&](std::int64_t x, std::int64_t y) {
    const auto cell = static_cast<std::uint64_t>(x) + (static_cast<std::uint64_t>(y) << 32U);
    return static_cast<int>(MixBits(seed + cell) >> 40U) * 0x1p-24;
  };
  const auto blend = [](double a, double b, double t) { return a + (b - a) * t * t * (3 - 2 * t); };
  const double across = shifted.x - static_cast<double>(column);
  return blend(blend(at(column, row), at(column + 1, row), across),
               blend(at(column, row + 1), at(column + 1, row + 1), across),
               shifted.y - static_cast<double>(row));
}

// One line of a picture: `count` pixels, `step` apart.
void BlurLine(Rgb* line, std::ptrdiff_t step, int count, double width, std::vector<Rgb>& sums) {
  sums.assign(count + 2, {});
  for (int i = 0; i < count; ++i) sums[i + 1] = sums[i] + line[i * step];
  const auto sum_to = [&](double end) {
    const int whole = static_cast<int>(end);
    return Mix(sums[whole], sums[whole + 1], end - whole);
  };
  for (int i = 0; i < count; ++i) {
    const double low = std::max(i + 0.5 - width / 2, 0.0);
    const double high = std::min<double>(i + 0.5 + width / 2, count);
    line[i * step] = (sum_to(high) + sum_to(low) * -1) * (1 / (high - low));
  }
}

}  // namespace

Rgb FromDisplay(Rgb display) { return {Linear(display.r), Linear(display.g), Linear(display.b)}; }

Picture ToPicture(const Image& image) {
  std::array<float, 256> light{};
  for (int level = 0; level < 256; ++level) light[level] = Linear(level / 255.0);
  Picture picture(image.width, image.height);
  const std::uint8_t* bytes = image.bytes.data();
  for (Rgb& pixel : picture.values) {
    pixel = {light[bytes[0]], light[bytes[1]], light[bytes[2]]};
    bytes += 3;
  }
  return picture;
}

Image ToImage(const Picture& picture) {
  Image image(picture.width, picture.height);
  std::uint8_t* bytes = image.bytes.data();
  for (const Rgb& pixel : picture.values) {
    for (const float channel : {pixel.r, pixel.g, pixel.b}) *bytes++ = Level(channel);
  }
  return image;
}

double Clouds(std::uint64_t seed, Vec2 place) {
  const Vec2 turned = Rotate(place, {0.8, 0.6});  // So that no grid shows.
  return 0.55 * Blotches(seed, turned) + 0.3 * Blotches(seed + kGoldenGamma, place * 2.3) +
         0.15 * Blotches(~seed, turned * 5.1);
}

void Stroke(Stencil& stencil, Vec2 from, Vec2 to, double radius, double opacity) {
  const Vec2 along = to - from;
  const double drawn = std::max(radius, 0.5);
  const Vec2 half{std::abs(along.x) / 2 + drawn + 0.5, std::abs(along.y) / 2 + drawn + 0.5};
  stencil.Shade(Area::Around(Lerp(from, to, 0.5), half), [&](Vec2 place, float before) {
    const double cover = Cover(DistanceToSegment(place, from, to) - drawn);
    return std::max(before, static_cast<float>(cover * opacity * radius / drawn));
  });
}

void Paint(Picture& picture, const Stencil& stencil, Rgb colour) {
  for (std::size_t i = 0; i < picture.values.size(); ++i) {
    if (stencil.values[i] > 0)
      picture.values[i] = Mix(picture.values[i], colour, stencil.values[i]);
  }
}

Rgb Sample(const Picture& picture, Vec2 place) {
  const double x = std::clamp(place.x - 0.5, 0.0, picture.width - 1.0);
  const double y = std::clamp(place.y - 0.5, 0.0, picture.height - 1.0);
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const auto row = [&](int at) {
    return Mix(picture.At(left, at), picture.At(std::min(left + 1, picture.width - 1), at),
               x - left);
  };
  return Mix(row(top), row(std::min(top + 1, picture.height - 1)), y - top);
}

void BoxBlur(Picture& picture, double width, double height) {
  std::vector<Rgb> sums;
  for (int y = 0; width > 1 && y < picture.height; ++y)
    BlurLine(&picture.At(0, y), 1, picture.width, width, sums);
  for (int x = 0; height > 1 && x < picture.width; ++x)
    BlurLine(&picture.At(x, 0), picture.width, picture.height, height, sums);
}

void FillIn(Picture& picture, const Stencil& hole) {
  if (picture.width * picture.height == 1) return;
  // A half-size copy made of what is known, filled in the same way, supplies what is missing.
  Picture small((picture.width + 1) / 2, (picture.height + 1) / 2);
  Stencil small_hole(small.width, small.height);
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x) {
      Rgb sum;
      double known = 0;
      for (int i = 0; i < 4; ++i) {
        const int column = std::min(2 * x + i % 2, picture.width - 1);
        const int row = std::min(2 * y + i / 2, picture.height - 1);
        sum = sum + picture.At(column, row) * (1 - hole.At(column, row));
        known += 1 - hole.At(column, row);
      }
      small.At(x, y) = known > 0 ? sum * (1 / known) : Grey(0.2);
      small_hole.At(x, y) = static_cast<float>(std::max(1 - known, 0.0));
    }
  }
  FillIn(small, small_hole);
  picture.Shade(picture.Whole(), [&](Vec2 place, Rgb pixel) {
    return hole.At(place) > 0 ? Mix(pixel, Sample(small, place / 2), hole.At(place)) : pixel;
  });
}

}  // namespace skidpad::assessment

#include "skidpad/base/resize.h"

#include <cmath>
#include <numeric>

#include "skidpad/base/geometry.h"

namespace skidpad {
namespace {

constexpr int kFractionBits = 22;

double Sinc(double x) { return x == 0 ? 1 : std::sin(kPi * x) / (kPi * x); }

double Reach(ResizeFilter filter) {
  return std::array{1.0, 2.0, 3.0, 0.5}[static_cast<std::size_t>(filter)];
}

double Response(ResizeFilter filter, double offset) {
  const double x = std::abs(offset);
  if (filter == ResizeFilter::kBox) return offset > -0.5 && offset <= 0.5 ? 1 : 0;
  if (x >= Reach(filter)) return 0;
  if (filter == ResizeFilter::kBilinear) return 1 - x;
  if (filter == ResizeFilter::kLanczos) return Sinc(x) * Sinc(x / 3);
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : -0.5 * (((x - 5) * x + 8) * x - 4);
}

// The fixed-point weights of one output position, for the sources from `first` on.
struct Blend {
  int first = 0;
  std::vector<int> weights;

  void Apply(const std::uint8_t* sources, std::ptrdiff_t step, std::uint8_t* result) const {
    std::array<int, 3> sums{};
    for (const int weight : weights) {
      for (std::size_t c = 0; c < 3; ++c) sums[c] += weight * sources[c];
      sources += step;
    }
    for (std::size_t c = 0; c < 3; ++c) {
      const int level = (sums[c] + (1 << (kFractionBits - 1))) >> kFractionBits;
      result[c] = static_cast<std::uint8_t>(std::clamp(level, 0, 255));
    }
  }
};

std::vector<Blend> Blends(ResizeFilter filter, int from, int to, int begin, int end) {
  std::vector<Blend> blends;
  for (int i = begin; i < end; ++i) {
    const ResizeTaps taps = TapsOf(filter, from, to, i);
    Blend& blend = blends.emplace_back(taps.first);
    for (const double weight : taps.weights)
      blend.weights.push_back(static_cast<int>(std::lround(weight * (1 << kFractionBits))));
  }
  return blends;
}

}  // namespace

ResizeTaps TapsOf(ResizeFilter filter, int from, int to, int index) {
  const double scale = static_cast<double>(from) / to;
  const double spread = std::max(scale, 1.0);
  const double centre = (index + 0.5) * scale;
  ResizeTaps taps{std::max(static_cast<int>(std::floor(centre - Reach(filter) * spread + 0.5)), 0)};
  const int last =
      std::min(static_cast<int>(std::floor(centre + Reach(filter) * spread + 0.5)), from);
  for (int k = taps.first; k < last; ++k)
    taps.weights.push_back(Response(filter, (k - centre + 0.5) * (1 / spread)));
  const double total = std::accumulate(taps.weights.begin(), taps.weights.end(), 0.0);
  for (double& weight : taps.weights) weight /= total;
  return taps;
}

Image Resize(const Image& image, const PixelWindow& source, int width, int height,
             const PixelWindow& kept, ResizeFilter filter) {
  const std::vector<Blend> across = Blends(filter, source.width(), width, kept.left, kept.right);
  const std::vector<Blend> down = Blends(filter, source.height(), height, kept.top, kept.bottom);
  const int top = down.front().first;
  const int rows = down.back().first + static_cast<int>(down.back().weights.size()) - top;
  Image narrowed(kept.width(), rows + 1);  // So that a step past the last row stays inside.
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < kept.width(); ++x) {
      across[x].Apply(image.Pixel(source.left + across[x].first, source.top + top + y), 3,
                      narrowed.Pixel(x, y));
    }
  }
  Image result(kept.width(), kept.height());
  for (int y = 0; y < result.height; ++y) {
    for (int x = 0; x < result.width; ++x)
      down[y].Apply(narrowed.Pixel(x, down[y].first - top), 3 * result.width, result.Pixel(x, y));
  }
  return result;
}

}  // namespace skidpad

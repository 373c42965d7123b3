#include "skidpad/nn/fused/filter_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/nn/fused/filter_kernels.cpp"
#include <hwy/foreach_target.h>

#include "skidpad/nn/fused/products-inl.h"
#include "skidpad/nn/fused/winograd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::fused::HWY_NAMESPACE {
namespace {

// The phase's outputs from `output` on start with this one.
int IndexFrom(const PackedFilter::Stepping& axis, int output) {
  return (output - axis.first + axis.step - 1) / axis.step;
}

// What one phase has to do, for some rows of the output.
struct Band {
  std::vector<Place> places;
  std::size_t count = 0;
  PixelWindow read;  // Of the input, border included.
  int skipped = 0;   // The offset of its first row in a whole bordered plane.

  void Plan(const PackedFilter& filter, const PackedFilter::Phase& phase, const Layout& output,
            const PixelWindow& window) {
    const auto& [down, across, taps, weights] = phase;
    const PixelWindow own{IndexFrom(across, window.left), IndexFrom(down, window.top),
                          IndexFrom(across, window.right), IndexFrom(down, window.bottom)};
    count = static_cast<std::size_t>(own.width()) * own.height();
    places.resize(count);
    Place* place = places.data();
    const Place step{across.input_step * filter.bordered.lanes, across.step * kBlock};
    for (int y = own.top; y < own.bottom; ++y) {
      const Place start{filter.bordered.At(0, y * down.input_step, 0),
                        output.At(0, down.first + y * down.step, across.first)};
      for (int x = own.left; x < own.right; ++x)
        *place++ = {start.from + x * step.from, start.to + x * step.to};
    }
    PadPlaces(places);
    read = {own.left * across.input_step + across.least_shift,
            own.top * down.input_step + down.least_shift,
            (own.right - 1) * across.input_step + across.most_shift + 1,
            (own.bottom - 1) * down.input_step + down.most_shift + 1};
    skipped = filter.bordered.At(0, read.top + filter.border_top, 0);
  }
};

// Copies what a band reads of one plane to the top of `copy`, which so stays in the cache. The
// border is left out if `copy` still has it from another plane.
void CopyInsideBorder(const PackedFilter& filter, const Planes& input, int plane,
                      const PixelWindow read, bool has_border, float* copy) {
  const std::ptrdiff_t lanes = input.lanes;
  const std::ptrdiff_t from_step = input.columns * lanes;
  const std::ptrdiff_t to_step = filter.bordered.columns * lanes;
  copy += filter.border_left * lanes;
  for (int row = 0; row < read.height() && !has_border; ++row)
    std::fill_n(copy + row * to_step + read.left * lanes, read.width() * lanes, 0.0F);
  const int left = std::max(input.window.left, read.left);
  const std::ptrdiff_t count = (std::min(input.window.right, read.right) - left) * lanes;
  const float* const source = input.Pixel(plane);
  for (int row = std::max(input.window.top, read.top),
           end = std::min(input.window.bottom, read.bottom);
       row < end && count > 0; ++row) {
    const float* from = source + row * from_step + left * lanes;
    float* to = copy + (row - read.top) * to_step + left * lanes;
    std::ptrdiff_t i = 0;
    for (; i + kLanes <= count; i += kLanes) Store(Load(from + i), to + i);
    for (; i < count; ++i) to[i] = from[i];
  }
}

void ConvolveBand(const PackedFilter& filter, const PackedFilter::Phase& phase, const Planes& input,
                  const Planes& output, const PixelWindow& window, const Finisher* finish,
                  bool is_last) {
  thread_local Band band;
  band.Plan(filter, phase, output, window);
  const bool copies = band.count > 0 && (filter.needs_border || input.window != input.Whole());
  thread_local AlignedFloats copy;
  if (copies) {
    copy.resize(std::max(copy.size(), filter.bordered.size()));
    for (Place& place : band.places) place.from -= band.skipped;
    for (int plane = 0; plane < input.planes() && !filter.depthwise; ++plane)
      CopyInsideBorder(filter, input, plane, band.read, /*has_border=*/false,
                       &copy[filter.bordered.At(plane, 0, 0)]);
  }
  const Product whole{std::span(band.places).first(band.count),
                      phase.taps,
                      copies ? copy.data() : input.values,
                      phase.weights.values.data(),
                      finish != nullptr ? filter.biases.data() : nullptr,
                      output.values,
                      output.plane_step()};
  for (const PackedMatrix::Panel& panel : phase.weights.panels) {
    const int first = panel.first_block;
    if (filter.depthwise) {
      if (copies) CopyInsideBorder(filter, input, first, band.read, first > 0, copy.data());
      const std::ptrdiff_t channel = std::ptrdiff_t{first} * kBlock;
      MultiplyLanes({whole.places, whole.taps, copies ? copy.data() : input.Pixel(first),
                     whole.weights + channel * std::ssize(whole.taps),
                     finish != nullptr ? whole.biases + channel : nullptr, output.Pixel(first)},
                    phase.across);
    } else {
      MultiplyPanel(whole, panel);
    }
    for (int block = first; block < first + panel.blocks && finish != nullptr && is_last; ++block)
      (*finish)(block, window.top* output.columns, window.bottom* output.columns);
  }
}

}  // namespace

// Adds to the output if there is nothing to finish.
void ConvolveKernel(const PackedFilter& filter, const Planes& input, const Planes& output,
                    const Finisher* finish) {
  if (filter.tile == 2) {
    ConvolveTiles<2>(filter, input, output, finish);
  } else if (filter.tile == 4) {
    ConvolveTiles<4>(filter, input, output, finish);
  } else {
    constexpr int kBandPixels = 192;
    const PixelWindow& all = output.window;
    const int spread = filter.phases.front().down.step;
    const int rows = spread * std::max(1, (spread * kBandPixels + all.width() - 1) / all.width());
    for (int top = all.top; top < all.bottom; top += rows) {
      for (const PackedFilter::Phase& phase : filter.phases) {
        ConvolveBand(filter, phase, input, output,
                     {all.left, top, all.right, std::min(top + rows, all.bottom)}, finish,
                     &phase == &filter.phases.back());
      }
    }
  }
}

}  // namespace skidpad::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad::nn::fused {

HWY_EXPORT(ConvolveKernel);

void Convolve(const PackedFilter& filter, const Planes& input, const Planes& output,
              const Finisher& finish) {
  HWY_DYNAMIC_DISPATCH(ConvolveKernel)(filter, input, output, &finish);
}

void AddConvolved(const PackedFilter& filter, const Planes& input, const Planes& output) {
  HWY_DYNAMIC_DISPATCH(ConvolveKernel)(filter, input, output, nullptr);
}

}  // namespace skidpad::nn::fused
#endif

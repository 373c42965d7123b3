#include "skidpad/methods/rebuilding/pyramid.h"

#include "skidpad/base/resize.h"

namespace skidpad::rebuilding {
namespace {

Grey Softened(Grey grey) {
  std::vector<float> across(grey.levels.size());
  for (int y = 0; y < grey.height; ++y) {
    for (int x = 0; x < grey.width; ++x) {
      across[y * grey.width + x] = grey.At(std::max(x - 1, 0), y) + 2 * grey.At(x, y) +
                                   grey.At(std::min(x + 1, grey.width - 1), y);
    }
  }
  for (int y = 0; y < grey.height; ++y) {
    const int above = std::max(y - 1, 0) * grey.width;
    const int below = std::min(y + 1, grey.height - 1) * grey.width;
    for (int x = 0; x < grey.width; ++x) {
      grey.levels[y * grey.width + x] =
          (across[above + x] + 2 * across[y * grey.width + x] + across[below + x]) / 16;
    }
  }
  return grey;
}

Grey Halved(const Grey& grey) {
  Grey half{grey.width / 2, grey.height / 2, grey.scale / 2};
  half.levels.reserve(grey.levels.size() / 4);
  for (int y = 0; y < grey.height; y += 2) {
    for (int x = 0; x < grey.width; x += 2) {
      half.levels.push_back(
          (grey.At(x, y) + grey.At(x + 1, y) + grey.At(x, y + 1) + grey.At(x + 1, y + 1)) / 4);
    }
  }
  return half;
}

}  // namespace

Pyramid PyramidOf(const Image& frame) {
  // Small frames are enlarged, so that smoothing takes less of their detail.
  const double scale = std::min(2.0, std::sqrt(51'200.0 / frame.width / frame.height));
  const auto side = [&](int pixels) {
    return 8 * static_cast<int>(std::lround(pixels * scale / 8));
  };
  const int width = side(frame.width);
  const int height = side(frame.height);
  const Image image =
      width == frame.width && height == frame.height ? frame : Resize(frame, width, height);
  Grey grey{width, height, {1.0 * width * frame.height / frame.width, 1.0 * height}};
  grey.own_height = std::min(height, frame.height);
  grey.levels.resize(image.bytes.size() / 3);
  for (std::size_t i = 0; i < grey.levels.size(); ++i) {
    grey.levels[i] = static_cast<float>(image.bytes[3 * i] + 2 * image.bytes[3 * i + 1] +
                                        image.bytes[3 * i + 2]) /
                     4;
  }
  Pyramid pyramid{Softened(std::move(grey))};
  for (std::size_t i = 1; i < pyramid.size(); ++i) pyramid[i] = Softened(Halved(pyramid[i - 1]));
  for (Grey& level : pyramid) {
    for (int x = 0; x < level.width; ++x)
      level.column_places.push_back((x + 0.5 - level.width / 2.0) / level.scale.x);
    for (int y = 0; y < level.height; ++y)
      level.row_places.push_back((y + 0.5 - level.height / 2.0) / level.scale.y);
  }
  return pyramid;
}

}  // namespace skidpad::rebuilding

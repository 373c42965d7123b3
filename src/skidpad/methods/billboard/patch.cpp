#include "skidpad/methods/billboard/patch.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/error.h"

namespace skidpad::billboard {
namespace {

// `picture` at `cells` a side, if it is made of that many plain blocks.
std::optional<Image> AsCells(const Image& picture, int cells) {
  if (picture.width % cells != 0) return std::nullopt;
  const int block = picture.width / cells;
  Image small(cells, cells);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      std::uint8_t* cell = small.Pixel(x / block, y / block);
      if (x % block == 0 && y % block == 0) std::copy_n(picture.Pixel(x, y), 3, cell);
      if (!std::equal(cell, cell + 3, picture.Pixel(x, y))) return std::nullopt;
    }
  }
  return small;
}

}  // namespace

Patch::Patch(const Image& picture) : Patch(picture.width) {
  std::ranges::transform(picture.bytes, values.begin(),
                         [](std::uint8_t byte) { return static_cast<float>(byte) / 255; });
}

Image Patch::Picture() const {
  Image picture(cells, cells);
  std::ranges::transform(values, picture.bytes.begin(), [](float value) {
    return static_cast<std::uint8_t>(std::lround(value * 255));
  });
  return picture;
}

void MakeGrey(std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); i += 3)
    std::fill_n(&values[i], 3, (values[i] + values[i + 1] + values[i + 2]) / 3);
}

Json PictureToJson(const Image& picture) { return picture.bytes; }

Image PictureFromJson(const Fields& holder, std::string_view key) {
  const std::vector<double> bytes = holder.Numbers(key, {0, 255});
  const auto cells =
      static_cast<int>(std::lround(std::sqrt(static_cast<double>(bytes.size()) / 3)));
  if (!kCellsASide.Contains(cells) || std::ssize(bytes) != 3 * cells * cells)
    holder.Reject(key, "must be red, green and blue for each cell of a square");
  Image picture(cells, cells);
  std::ranges::transform(bytes, picture.bytes.begin(),
                         [](double byte) { return static_cast<std::uint8_t>(byte); });
  return picture;
}

Image ReadPatchPicture(const std::filesystem::path& path) {
  Image picture = ReadPng(path);
  if (picture.width == picture.height) {
    if (picture.width <= kCellsASide.high) return picture;
    for (int cells = 1; cells <= kCellsASide.high; ++cells) {
      if (std::optional<Image> small = AsCells(picture, cells)) return *small;
    }
  }
  throw InputError("{}: is {}x{} pixels; a patch must be a square of up to {} cells a side",
                   path.string(), picture.width, picture.height, kCellsASide.high);
}

}  // namespace skidpad::billboard

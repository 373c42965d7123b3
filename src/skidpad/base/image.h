#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace skidpad {

// A rectangle of pixels. `right` and `bottom` lie just outside it.
struct PixelWindow {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  [[nodiscard]] int width() const { return right - left; }
  [[nodiscard]] int height() const { return bottom - top; }
  void Include(int x, int y) {
    *this = {std::min(left, x), std::min(top, y), std::max(right, x + 1), std::max(bottom, y + 1)};
  }
  bool operator==(const PixelWindow&) const = default;
};

// 8-bit RGB, interleaved, top row first.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> bytes;

  Image() = default;
  Image(int columns, int rows) : width(columns), height(rows), bytes(Offset(0, rows)) {}

  [[nodiscard]] std::uint8_t* Pixel(int x, int y) { return bytes.data() + Offset(x, y); }
  [[nodiscard]] const std::uint8_t* Pixel(int x, int y) const {
    return bytes.data() + Offset(x, y);
  }
  [[nodiscard]] PixelWindow Whole() const { return {0, 0, width, height}; }
  bool operator==(const Image&) const = default;

 private:
  [[nodiscard]] std::size_t Offset(int x, int y) const {
    return 3 * (static_cast<std::size_t>(y) * width + x);
  }
};

// Transparent parts are laid over grey. The limit is 100 megapixels.
Image ReadPng(const std::filesystem::path& path);

std::string EncodePng(const Image& image);
std::string EncodeJpeg(const Image& image, int quality);

}  // namespace skidpad

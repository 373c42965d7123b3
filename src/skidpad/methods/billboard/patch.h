#pragma once

#include <filesystem>
#include <vector>

#include <span>
#include "skidpad/base/fields.h"
#include "skidpad/base/image.h"

namespace skidpad::billboard {

inline constexpr Interval kCellsASide{1, 128};

// A board's picture while it is being optimised: square cells of red, green and blue from 0 to 1.
struct Patch {
  explicit Patch(int cells_a_side)
      : cells(cells_a_side), values(3 * static_cast<std::size_t>(cells) * cells, 0.5F) {}
  explicit Patch(const Image& picture);

  // Rounded to 8 bits, a pixel a cell.
  [[nodiscard]] Image Picture() const;

  int cells;
  std::vector<float> values;
};

// Gives the three values of each cell their mean.
void MakeGrey(std::span<float> values);

Json PictureToJson(const Image& picture);
Image PictureFromJson(const Fields& holder, std::string_view key);

// A square PNG with a pixel for each cell, or one enlarged by a whole factor.
Image ReadPatchPicture(const std::filesystem::path& path);

}  // namespace skidpad::billboard

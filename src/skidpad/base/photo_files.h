#pragma once

#include "skidpad/base/geometry.h"
#include "skidpad/base/image.h"

namespace skidpad {

// How a camera's stored pixels are turned to stand upright, as EXIF numbers it from 1 to 8.
struct Orientation {
  int code = 1;

  [[nodiscard]] bool swaps_sides() const { return code > 4; }
  // Where a point of the stored picture lies in the upright one, whose size is given.
  [[nodiscard]] Vec2 Upright(Vec2 stored, Vec2 upright_size) const;
};

struct PhotoFile {
  Image upright;
  Orientation orientation;
};

// PNG or JPEG, whatever the file's name: colour, grey or CMYK, with transparent parts laid over
// grey. Throws an InputError for a damaged file, or one beyond 100 megapixels or 512 MB.
PhotoFile ReadPhoto(const std::filesystem::path& path);

// As it is stored. Errors name `path`.
Image DecodeJpeg(std::string_view bytes, const std::filesystem::path& path);

}  // namespace skidpad

#include "skidpad/base/photo_files.h"

#include <turbojpeg.h>

#include <memory>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

// Zero beyond the end.
std::size_t NumberAt(std::string_view bytes, std::size_t at, std::size_t size, bool big_endian) {
  std::size_t number = 0;
  for (std::size_t i = 0; i < size && at + size <= bytes.size(); ++i)
    number = number << 8U | static_cast<std::uint8_t>(bytes[at + (big_endian ? i : size - 1 - i)]);
  return number;
}

Orientation OrientationInExif(std::string_view exif) {
  constexpr std::size_t kOrientationTag = 0x112;
  constexpr std::size_t kEntryBytes = 12;
  if (exif.starts_with("Exif\0\0"sv)) exif.remove_prefix(6);
  const auto number = [&](std::size_t at, std::size_t size) {
    return NumberAt(exif, at, size, exif.starts_with("MM"));
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * kEntryBytes;
    const std::size_t code = number(entry + 8, 2);
    if (number(entry, 2) == kOrientationTag && code >= 1 && code <= 8)
      return {static_cast<int>(code)};
  }
  return {};
}

Orientation OrientationInJpeg(std::string_view bytes) {
  constexpr std::size_t kExifMarker = 0xffe1;
  constexpr std::size_t kPixelsMarker = 0xffda;
  for (std::size_t at = 2; at + 4 <= bytes.size() && bytes[at] == '\xff';) {
    const std::size_t marker = NumberAt(bytes, at, 2, true);
    const std::size_t length = NumberAt(bytes, at + 2, 2, true);
    if (marker == kPixelsMarker) break;
    if (marker == kExifMarker && bytes.substr(at + 4).starts_with("Exif"))
      return OrientationInExif(bytes.substr(at + 4, length));
    at += 2 + length;
  }
  return {};
}

std::string ReadBytes(std::istream& file, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
  return bytes;
}

// `file` stands at the first chunk.
Orientation OrientationInPng(std::istream& file) {
  for (std::string head; (head = ReadBytes(file, 8)).size() == 8 && !head.ends_with("IEND");) {
    const std::size_t length = NumberAt(head, 0, 4, true);
    if (head.ends_with("eXIf"))
      return OrientationInExif(ReadBytes(file, std::min(length, kMegabyte)));
    file.seekg(static_cast<std::streamoff>(length + 4), std::ios::cur);
  }
  return {};
}

// Many cameras write files that draw these warnings, and no pixel suffers.
bool IsHarmless(std::string_view warning) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"extraneous bytes", "JFIF", "Invalid SOS"},
      [&](std::string_view part) { return warning.find(part) != std::string_view::npos; });
}

}  // namespace

Image DecodeJpeg(std::string_view bytes, const fs::path& path) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> decoder(tj3Init(TJINIT_DECOMPRESS),
                                                             tj3Destroy);
  const auto check = [&](int status) {
    if (status == 0) return;
    const std::string_view message = tj3GetErrorStr(decoder.get());
    if (tj3GetErrorCode(decoder.get()) != TJERR_WARNING || !IsHarmless(message))
      throw InputError("{}: not a readable JPEG: {}", path.string(), message);
  };
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
  tj3Set(decoder.get(), TJPARAM_SCANLIMIT, 500);
  check(tj3DecompressHeader(decoder.get(), start, bytes.size()));
  const int width = tj3Get(decoder.get(), TJPARAM_JPEGWIDTH);
  const int height = tj3Get(decoder.get(), TJPARAM_JPEGHEIGHT);
  if (width < 1 || height < 1)
    throw InputError("{}: not a readable JPEG: it holds no picture", path.string());
  if (std::int64_t{width} * height > 100'000'000) {
    throw InputError("{}: is {}x{} pixels; the limit is 100 megapixels", path.string(), width,
                     height);
  }
  const int colours = tj3Get(decoder.get(), TJPARAM_COLORSPACE);
  const bool inks = colours == TJCS_CMYK || colours == TJCS_YCCK;
  const std::size_t pixels = static_cast<std::size_t>(width) * height;
  Image image;
  image.width = width;
  image.height = height;
  image.bytes.resize(pixels * (inks ? 4 : 3));
  check(tj3Decompress8(decoder.get(), start, bytes.size(), image.bytes.data(), 0,
                       inks ? TJPF_CMYK : TJPF_RGB));
  // Inks are stored inverted: 255 is none.
  for (std::size_t i = 0; inks && i < pixels; ++i) {
    const int black = image.bytes[4 * i + 3];
    for (std::size_t c = 0; c < 3; ++c)
      image.bytes[3 * i + c] =
          static_cast<std::uint8_t>((image.bytes[4 * i + c] * black + 127) / 255);
  }
  image.bytes.resize(3 * pixels);
  return image;
}

namespace {

Image ReadPpmOrBmp(const fs::path& path) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> loader(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  tj3Set(loader.get(), TJPARAM_MAXPIXELS, 100'000'000);
  Image image;
  int format = TJPF_RGB;
  const std::unique_ptr<unsigned char, decltype(&tj3Free)> pixels(
      tj3LoadImage8(loader.get(), path.c_str(), &image.width, 1, &image.height, &format), tj3Free);
  if (!pixels)
    throw InputError("{}: not a readable PPM or BMP: {}", path.string(),
                     tj3GetErrorStr(loader.get()));
  image.bytes.assign(pixels.get(), pixels.get() + std::size_t{3} * image.width * image.height);
  return image;
}

PhotoFile StandUp(Image stored, Orientation orientation) {
  if (orientation.code == 1) return {std::move(stored), orientation};
  Image upright = orientation.swaps_sides() ? Image(stored.height, stored.width)
                                            : Image(stored.width, stored.height);
  const Vec2 size{static_cast<double>(upright.width), static_cast<double>(upright.height)};
  for (int y = 0; y < stored.height; ++y) {
    for (int x = 0; x < stored.width; ++x) {
      const Vec2 place = orientation.Upright({x + 0.5, y + 0.5}, size);
      std::copy_n(stored.Pixel(x, y), 3,
                  upright.Pixel(static_cast<int>(place.x), static_cast<int>(place.y)));
    }
  }
  return {std::move(upright), orientation};
}

}  // namespace

Vec2 Orientation::Upright(Vec2 stored, Vec2 upright_size) const {
  Vec2 place = swaps_sides() ? Vec2{stored.y, stored.x} : stored;
  if (code % 4 == 2 || code % 4 == 3) place.x = upright_size.x - place.x;
  if (code % 4 == 3 || code % 4 == 0) place.y = upright_size.y - place.y;
  return place;
}

PhotoFile ReadPhoto(const fs::path& path) {
  std::ifstream file = OpenFile(path);
  const std::string signature = ReadBytes(file, 8);
  if (signature.starts_with("\x89PNG")) return StandUp(ReadPng(path), OrientationInPng(file));
  if (signature.starts_with("P6") || signature.starts_with("P5") || signature.starts_with("P3") ||
      signature.starts_with("BM"))
    return {ReadPpmOrBmp(path), {}};
  if (!signature.starts_with("\xff\xd8")) {
    throw InputError(
        "{}: {}", path.string(),
        signature.empty() ? "the file is empty" : "neither a PNG, a JPEG, a PPM nor a BMP");
  }
  const std::string bytes = ReadFile(path, 512 * kMegabyte);
  return StandUp(DecodeJpeg(bytes, path), OrientationInJpeg(bytes));
}

}  // namespace skidpad

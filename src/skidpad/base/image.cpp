#include "skidpad/base/image.h"

#include <png.h>
#include <turbojpeg.h>

#include <memory>
#include <stdexcept>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"

namespace skidpad {

namespace {

// libpng would correct the pixels by it. Pillow and OpenCV, with which models are trained, do not.
std::string WithoutGamma(std::string png) {
  constexpr std::size_t kFramingBytes = 12;
  for (std::size_t at = 8; at + kFramingBytes <= png.size();) {
    const std::size_t size =
        kFramingBytes + png_get_uint_32(reinterpret_cast<png_const_bytep>(&png[at]));
    if (png.compare(at + 4, 4, "gAMA") == 0) return png.erase(at, size);
    at += size;
  }
  return png;
}

}  // namespace

Image ReadPng(const std::filesystem::path& path) {
  const std::string encoded = WithoutGamma(ReadFile(path, 512 * kMegabyte));
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, decltype(&png_image_free)> release(&header, png_image_free);
  const auto check = [&](int succeeded) {
    if (succeeded == 0)
      throw InputError("{}: not a readable PNG: {}", path.string(), header.message);
  };
  check(png_image_begin_read_from_memory(&header, encoded.data(), encoded.size()));
  if (std::uint64_t{header.width} * header.height > 100'000'000) {
    throw InputError("{}: is {}x{} pixels; the limit is 100 megapixels", path.string(),
                     header.width, header.height);
  }
  header.format = PNG_FORMAT_RGB;
  header.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  Image image(static_cast<int>(header.width), static_cast<int>(header.height));
  const png_color grey{128, 128, 128};
  check(png_image_finish_read(&header, &grey, image.bytes.data(), 0, nullptr));
  return image;
}

std::string EncodePng(const Image& image) {
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = static_cast<png_uint_32>(image.width);
  header.height = static_cast<png_uint_32>(image.height);
  header.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string encoded(size, '\0');
  if (png_image_write_to_memory(&header, encoded.data(), &size, 0, image.bytes.data(), 0,
                                nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode a PNG: ") + header.message);
  }
  encoded.resize(size);
  return encoded;
}

std::string EncodeJpeg(const Image& image, int quality) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> encoder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  tj3Set(encoder.get(), TJPARAM_QUALITY, quality);
  tj3Set(encoder.get(), TJPARAM_SUBSAMP, TJSAMP_444);  // Keeps thin lines their colour.
  tj3Set(encoder.get(), TJPARAM_OPTIMIZE, 1);
  tj3Set(encoder.get(), TJPARAM_NOREALLOC, 1);
  std::size_t size = tj3JPEGBufSize(image.width, image.height, TJSAMP_444);
  std::string encoded(size, '\0');
  auto* start = reinterpret_cast<unsigned char*>(encoded.data());
  if (tj3Compress8(encoder.get(), image.bytes.data(), image.width, 0, image.height, TJPF_RGB,
                   &start, &size) != 0) {
    throw std::runtime_error(std::string("cannot encode a JPEG: ") + tj3GetErrorStr(encoder.get()));
  }
  return encoded.substr(0, size);
}

}  // namespace skidpad

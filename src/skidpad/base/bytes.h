#pragma once

#include <cstdint>
#include <string_view>

#include "skidpad/base/error.h"

namespace skidpad {

// Reads a binary file from front to back. Reading past its end throws an InputError.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : left_(bytes) {}

  std::string_view Take(std::uint64_t count) {
    if (count > left_.size()) throw InputError("the file is cut short or damaged");
    const std::string_view taken = left_.substr(0, count);
    left_.remove_prefix(count);
    return taken;
  }

  // An unsigned little-endian number.
  std::uint64_t Number(std::size_t size) {
    const std::string_view bytes = Take(size);
    std::uint64_t number = 0;
    while (size-- > 0) number = number << 8U | static_cast<unsigned char>(bytes[size]);
    return number;
  }

  // Without its line feed.
  std::string_view Line() {
    const std::string_view line = Take(left_.find('\n'));
    Take(1);
    return line;
  }

 private:
  std::string_view left_;
};

}  // namespace skidpad

#include "skidpad/base/hash.h"

#include <boost/hash2/sha2.hpp>
#include <vector>

#include "skidpad/base/files.h"

namespace skidpad {

std::string Sha256(std::string_view text, std::span<const std::filesystem::path> files) {
  boost::hash2::sha2_256 hash;
  hash.update(text.data(), text.size());
  std::vector<char> block(1U << 16U);
  for (const auto& path : files) {
    std::ifstream file = OpenFile(path);
    while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
      hash.update(block.data(), static_cast<std::size_t>(file.gcount()));
    }
  }
  return to_string(hash.result());
}

}  // namespace skidpad

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace skidpad {

// A zip archive in memory, which must outlive it. Errors are InputErrors without the file's name.
class ZipArchive {
 public:
  explicit ZipArchive(std::string_view bytes);

  // The full name of the member with this name, in any folder.
  [[nodiscard]] std::optional<std::string> Find(std::string_view file_name) const;
  [[nodiscard]] std::string Read(const std::string& name, std::size_t max_bytes) const;

 private:
  struct Member {
    std::uint64_t flags, method, checksum, packed_size, size, offset;
  };

  std::string_view bytes_;
  std::map<std::string, Member> members_;
};

}  // namespace skidpad

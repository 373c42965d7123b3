#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct zip;

namespace skidpad {

// A zip archive in memory, which must outlive it. Errors are InputErrors without the file's name.
class ZipArchive {
 public:
  explicit ZipArchive(std::string_view bytes);

  // The full name of the member with this name, in any folder.
  [[nodiscard]] std::optional<std::string> Find(const char* file_name) const;
  [[nodiscard]] std::string Read(const std::string& name, std::size_t max_bytes) const;

 private:
  std::shared_ptr<zip> archive_;
};

}  // namespace skidpad

#pragma once

#include <filesystem>
#include <istream>
#include <memory>

namespace skidpad {

// As OpenText, but a gzipped file is unpacked on the way. Reading a damaged one throws an
// InputError.
std::unique_ptr<std::istream> OpenTextOrGzip(const std::filesystem::path& path);

}  // namespace skidpad

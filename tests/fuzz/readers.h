#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace skidpad::fuzz {

// Reads one kind of file, and uses what it read as the program would. It may throw only InputError.
struct Reader {
  std::string_view target;     // Readers of one target are fuzzed together.
  std::string_view file_name;  // The end of the names of its files in inputs/TARGET.
  void (*read)(const std::filesystem::path& file);
};

std::span<const Reader> Readers();

// Its files in inputs/: samples, and what fuzzing has found.
std::vector<std::filesystem::path> InputsOf(const Reader& reader);

// Writes `content` into the folder as the reader's file, with the picture that lists may name.
std::filesystem::path Stage(const Reader& reader, std::string_view content,
                            const std::filesystem::path& folder);

}  // namespace skidpad::fuzz

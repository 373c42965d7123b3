#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <istream>
#include <memory>
#include <string>
#include <string_view>

namespace skidpad {

inline constexpr std::size_t kMegabyte = std::size_t{1} << 20U;

// These throw an InputError that names the file if it is missing, unreadable or too large.
std::ifstream OpenFile(const std::filesystem::path& path);
std::string ReadFile(const std::filesystem::path& path, std::size_t max_bytes);

// As above, for text that a person saved: a byte-order mark is dropped and UTF-16 becomes UTF-8.
std::unique_ptr<std::istream> OpenText(const std::filesystem::path& path);
std::string ReadText(const std::filesystem::path& path, std::size_t max_bytes);

// Reads up to LF, CRLF or CR. False at the end of the stream. A line longer than `max_bytes` is
// consumed whole but kept only to `max_bytes + 1`, so the caller can tell.
bool ReadLine(std::istream& stream, std::string& line, std::size_t max_bytes);

enum class Durability {
  kPowerCut,  // On the disk before the call returns.
  kKillOnly,  // Far quicker; for files that can be made again.
};

// Readers see the old file or the whole new one, never a part. Creates missing folders.
void WriteFileAtomically(const std::filesystem::path& path, std::string_view content,
                         Durability durability = Durability::kPowerCut);

// Writes the file that explains a model, and then the model. If that fails, neither is left.
void WriteWithCompanion(const std::filesystem::path& path, std::string_view content,
                        const std::filesystem::path& companion, std::string_view companion_content);

// Creates the folder if need be. Throws an InputError, so that long work can check before it
// starts.
void CheckFolderIsWritable(const std::filesystem::path& folder);

// The same for a file, which must not exist yet.
void CheckFileIsNew(const std::filesystem::path& path);

// The same for a folder, which must be missing or empty.
void CheckFolderIsNew(const std::filesystem::path& folder);

// True for what an interrupted WriteFileAtomically leaves behind.
bool IsUnfinishedWrite(const std::filesystem::path& path);

// An open file descriptor. Failures throw std::system_error with the path.
class WritableFile {
 public:
  // Creates the file if it is missing. Writes go to its end.
  explicit WritableFile(std::filesystem::path path);
  WritableFile(const WritableFile&) = delete;
  WritableFile& operator=(const WritableFile&) = delete;
  ~WritableFile();

  void Append(std::string_view content);
  void Truncate(std::size_t size);
  void Sync();
  // False if someone else holds the lock. It is released on closing, also after a kill.
  bool TryLock();

 private:
  [[noreturn]] void Fail() const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace skidpad

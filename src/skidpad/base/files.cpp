#include "skidpad/base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <sstream>
#include <system_error>

#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUnfinishedExtension = ".unfinished";
constexpr std::size_t kMaxUtf16Bytes = 512 * kMegabyte;

std::string ReadAll(std::istream& stream, const fs::path& path, std::size_t max_bytes) {
  const auto check = [&](std::uintmax_t size) {
    if (size > max_bytes) {
      throw InputError("{}: the file is larger than the limit of {} MB", path.string(),
                       max_bytes / kMegabyte);
    }
  };
  std::string content;
  if (fs::is_regular_file(path)) {
    check(fs::file_size(path));
    content.reserve(fs::file_size(path));
  }
  std::array<char, 1U << 16U> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    content.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    check(content.size());
  }
  return content;
}

}  // namespace

std::ifstream OpenFile(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    throw InputError("{}: this is a folder, and a file is needed", path.string());
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError("{}: cannot be opened: {}", path.string(),
                     std::generic_category().message(errno));
  }
  return file;
}

std::string ReadFile(const fs::path& path, std::size_t max_bytes) {
  std::ifstream file = OpenFile(path);
  return ReadAll(file, path, max_bytes);
}

std::unique_ptr<std::istream> OpenText(const fs::path& path) {
  auto file = std::make_unique<std::ifstream>(OpenFile(path));
  const int first = file->peek();
  if (first == 0xff || first == 0xfe) {
    const std::string bytes = ReadAll(*file, path, kMaxUtf16Bytes);
    const bool marked = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
    return std::make_unique<std::istringstream>(marked ? ToUtf8(bytes, "UTF-16", path.string())
                                                       : bytes);
  }
  for (const int mark : {0xef, 0xbb, 0xbf}) {
    if (file->peek() != mark) break;
    file->get();
  }
  return file;
}

std::string ReadText(const fs::path& path, std::size_t max_bytes) {
  return ReadAll(*OpenText(path), path, max_bytes);
}

bool ReadLine(std::istream& stream, std::string& line, std::size_t max_bytes) {
  line.clear();
  std::streambuf& buffer = *stream.rdbuf();
  for (int letter = buffer.sbumpc(); letter != EOF; letter = buffer.sbumpc()) {
    if (letter == '\r' && buffer.sgetc() == '\n') buffer.sbumpc();
    if (letter == '\r' || letter == '\n') return true;
    if (line.size() <= max_bytes) line.push_back(static_cast<char>(letter));
  }
  return !line.empty();
}

void WriteFileAtomically(const fs::path& path, std::string_view content, Durability durability) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  static std::atomic<unsigned> writes = 0;
  const fs::path unfinished =
      fmt::format("{}.{}-{}{}", path.string(), getpid(), writes++, kUnfinishedExtension);
  try {
    WritableFile file(unfinished);
    file.Truncate(0);
    file.Append(content);
    if (durability == Durability::kPowerCut) file.Sync();
    fs::rename(unfinished, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(unfinished, ignored);
    throw;
  }
}

void WriteWithCompanion(const fs::path& path, std::string_view content, const fs::path& companion,
                        std::string_view companion_content) {
  WriteFileAtomically(companion, companion_content);
  try {
    WriteFileAtomically(path, content);
  } catch (...) {
    std::error_code ignored;
    fs::remove(companion, ignored);
    throw;
  }
}

void CheckFolderIsWritable(const fs::path& folder) {
  const fs::path path = folder.empty() ? "." : folder;
  std::error_code error;
  fs::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError("{}: cannot write to this folder: {}", path.string(), error.message());
}

void CheckFileIsNew(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored))
    throw InputError("{}: already exists, and is left as it is", path.string());
  CheckFolderIsWritable(path.parent_path());
}

void CheckFolderIsNew(const fs::path& folder) {
  CheckFolderIsWritable(folder);
  if (!fs::is_empty(folder.empty() ? "." : folder))
    throw InputError("{}: is not empty, and is left as it is; choose another --out",
                     folder.string());
}

bool IsUnfinishedWrite(const fs::path& path) { return path.extension() == kUnfinishedExtension; }

WritableFile::WritableFile(fs::path path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) Fail();
}

WritableFile::~WritableFile() { close(descriptor_); }

void WritableFile::Append(std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor_, content.data(), content.size());
    if (written < 0 && errno != EINTR) Fail();
    if (written > 0) content.remove_prefix(static_cast<std::size_t>(written));
  }
}

void WritableFile::Truncate(std::size_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) Fail();
}

void WritableFile::Sync() {
  if (fdatasync(descriptor_) != 0) Fail();
}

bool WritableFile::TryLock() {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) Fail();
  return false;
}

void WritableFile::Fail() const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace skidpad

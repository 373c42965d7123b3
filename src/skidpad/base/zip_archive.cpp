#include "skidpad/base/zip_archive.h"

#include <zip.h>

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"

namespace skidpad {

ZipArchive::ZipArchive(std::string_view bytes) {
  zip_error_t error{};
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  archive_ = {zip_open_from_source(source, ZIP_RDONLY, &error), zip_discard};
  if (archive_) return;
  zip_source_free(source);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw InputError("the zip archive is damaged or cut short: {}", reason);
}

std::optional<std::string> ZipArchive::Find(const char* file_name) const {
  const zip_int64_t index = zip_name_locate(archive_.get(), file_name, ZIP_FL_NODIR);
  if (index < 0) return std::nullopt;
  return zip_get_name(archive_.get(), index, 0);
}

std::string ZipArchive::Read(const std::string& name, std::size_t max_bytes) const {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(archive_.get(), name.c_str(), 0), zip_fclose);
  zip_stat_t member{};
  if (!file || zip_stat(archive_.get(), name.c_str(), 0, &member) != 0)
    throw InputError("the zip archive's '{}': {}", Excerpt(name), zip_strerror(archive_.get()));
  if (member.size > max_bytes)
    throw InputError("'{}' has {} bytes, over the limit of {}", Excerpt(name), member.size,
                     max_bytes);
  std::string content(member.size, '\0');
  // The checksum is tested by a read at the end.
  char more = 0;
  if (zip_fread(file.get(), content.data(), member.size) != std::ssize(content) ||
      zip_fread(file.get(), &more, 1) != 0)
    throw InputError("'{}' is damaged: {}", Excerpt(name), zip_file_strerror(file.get()));
  return content;
}

}  // namespace skidpad

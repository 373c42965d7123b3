#include "skidpad/base/zip_archive.h"

#include <zlib.h>

#include "skidpad/base/bytes.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

constexpr std::uint64_t kStored = 0;
constexpr std::uint64_t kDeflated = 8;

// Damage shows in the checksum.
std::string Inflate(std::string_view packed, std::size_t size) {
  std::string content(size, '\0');
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(content.data()),
                  .avail_out = static_cast<uInt>(size)};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  return content;
}

}  // namespace

ZipArchive::ZipArchive(std::string_view bytes) : bytes_(bytes) {
  ByteReader end(bytes);
  end.Take(bytes.rfind("PK\x05\x06"));
  end.Take(10);
  const std::uint64_t count = end.Number(2);
  end.Take(4);
  ByteReader directory(bytes);
  directory.Take(end.Number(4));
  for (std::uint64_t i = 0; i < count; ++i) {
    if (!directory.Take(8).starts_with("PK\x01\x02"))
      throw InputError("the zip archive's list of members is damaged");
    Member member{.flags = directory.Number(2), .method = directory.Number(2)};
    directory.Take(4);
    member.checksum = directory.Number(4);
    member.packed_size = directory.Number(4);
    member.size = directory.Number(4);
    const std::uint64_t name_size = directory.Number(2);
    const std::uint64_t extra_size = directory.Number(2);
    const std::uint64_t comment_size = directory.Number(2);
    directory.Take(8);
    member.offset = directory.Number(4);
    members_.emplace(directory.Take(name_size), member);
    directory.Take(extra_size + comment_size);
  }
}

std::optional<std::string> ZipArchive::Find(std::string_view file_name) const {
  for (const auto& [name, member] : members_) {
    if (std::string_view(name).substr(name.rfind('/') + 1) == file_name) return name;
  }
  return std::nullopt;
}

std::string ZipArchive::Read(const std::string& name, std::size_t max_bytes) const {
  if (!members_.contains(name)) throw InputError("the zip archive lacks '{}'", Excerpt(name));
  const Member& member = members_.at(name);
  if ((member.flags & 1U) != 0 || (member.method != kStored && member.method != kDeflated))
    throw InputError("'{}' must be stored or deflated, without a password", Excerpt(name));
  if (member.size > max_bytes) {
    throw InputError("'{}' has {} bytes, over the limit of {}", Excerpt(name), member.size,
                     max_bytes);
  }
  ByteReader reader(bytes_);
  reader.Take(member.offset + 26);
  const std::uint64_t name_size = reader.Number(2);
  reader.Take(name_size + reader.Number(2));
  const std::string_view packed = reader.Take(member.packed_size);
  std::string content =
      member.method == kStored ? std::string(packed) : Inflate(packed, member.size);
  if (crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size()) != member.checksum)
    throw InputError("'{}' is damaged: its checksum is wrong", Excerpt(name));
  return content;
}

}  // namespace skidpad

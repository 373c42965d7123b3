#pragma once

#include <string>
#include <string_view>

namespace skidpad {

// For text that is used. Throws an InputError that starts with `where` if it is not so encoded.
std::string ToUtf8(std::string_view bytes, const char* encoding, std::string_view where);
inline std::string RequireUtf8(std::string_view bytes, std::string_view where) {
  return ToUtf8(bytes, "UTF-8", where);
}

// For text that is only shown: what is not UTF-8 becomes U+FFFD.
std::string RepairUtf8(std::string_view bytes);
// Whether the byte is part of a UTF-8 character, and not its first.
constexpr bool ContinuesCharacter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80;
}

std::string Base64(std::string_view bytes);
// Up to the first letter that is not Base64.
std::string FromBase64(std::string_view text);

}  // namespace skidpad

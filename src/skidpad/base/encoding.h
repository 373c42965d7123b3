#pragma once

#include <string>
#include <string_view>

namespace skidpad {

std::string Utf16ToUtf8(std::string_view bytes, bool big_endian);
// Valid UTF-8 is kept. Any other byte is read as Latin-1, which is what older editors save.
std::string RepairUtf8(std::string_view bytes);
// Whether the byte is part of a UTF-8 character, and not its first.
constexpr bool ContinuesCharacter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80;
}

std::string Base64(std::string_view bytes);

}  // namespace skidpad

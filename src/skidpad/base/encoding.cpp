#include "skidpad/base/encoding.h"

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>

namespace skidpad {
namespace {

unsigned Byte(char letter) { return static_cast<unsigned char>(letter); }

// Rules out overlong forms, surrogates, and codes beyond Unicode's last.
bool MayFollow(unsigned lead, unsigned second) {
  const unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  return second >= low && second <= high;
}

void AppendUtf8(unsigned code, std::string& text) {
  const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const unsigned lead = tail == 0 ? 0 : 0xff80U >> tail;
  text.push_back(static_cast<char>(lead | (code >> (6 * tail))));
  for (unsigned i = tail; i-- > 0;) {
    text.push_back(static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3fU)));
  }
}

}  // namespace

std::string Utf16ToUtf8(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t i) {
    return (Byte(bytes[big_endian ? i : i + 1]) << 8U) | Byte(bytes[big_endian ? i + 1 : i]);
  };
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    unsigned code = unit(i);
    if ((code & 0xfc00U) == 0xd800 && i + 3 < bytes.size() && (unit(i + 2) & 0xfc00U) == 0xdc00) {
      i += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(i) & 0x3ffU);
    }
    AppendUtf8((code >= 0xd800 && code < 0xe000) ? 0xfffd : code, text);
  }
  return text;
}

std::string RepairUtf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const unsigned lead = Byte(bytes[0]);
    const std::size_t length = lead < 0xc2 || lead > 0xf4 ? 1
                               : lead < 0xe0              ? 2
                               : lead < 0xf0              ? 3
                                                          : 4;
    if (length > 1 && length <= bytes.size() && MayFollow(lead, Byte(bytes[1])) &&
        std::ranges::all_of(bytes.substr(1, length - 1), ContinuesCharacter)) {
      text.append(bytes.substr(0, length));
      bytes.remove_prefix(length);
    } else {
      AppendUtf8(lead, text);
      bytes.remove_prefix(1);
    }
  }
  return text;
}

std::string Base64(std::string_view bytes) {
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

}  // namespace skidpad

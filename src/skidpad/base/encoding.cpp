#include "skidpad/base/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/nowide/utf/utf.hpp>
#include <memory>

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"

namespace skidpad {

std::string Utf16ToUtf8(std::string bytes, std::string_view where) {
  const std::unique_ptr<void, decltype(&iconv_close)> converter(iconv_open("UTF-8", "UTF-16"),
                                                                iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter.get(), &from, &unread, &to, &room);
  if (unread > 0)
    throw InputError("{}: starts as UTF-16, but is not at byte {}", where, bytes.size() - unread);
  text.resize(text.size() - room);
  return text;
}

std::string RepairUtf8(std::string_view bytes) {
  namespace utf = boost::nowide::utf;
  std::string text;
  text.reserve(bytes.size());
  for (const char *at = bytes.begin(), *next = at; at != bytes.end(); at = next) {
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, bytes.end()))) {
      text.append(at, next);
    } else {
      text += "\ufffd";
      next = at + 1;
    }
  }
  return text;
}

std::string RequireUtf8(std::string_view bytes, std::string_view where) {
  std::string text = RepairUtf8(bytes);
  if (text == bytes) return text;
  const auto sound =
      static_cast<std::size_t>(std::ranges::mismatch(text, bytes).in1 - text.begin());
  throw InputError(
      "{}: the text at '{}' is not UTF-8. Its encoding may be Windows-1252; save the file as UTF-8",
      where, Excerpt(bytes.substr(sound - std::min<std::size_t>(sound, 20))));
}

std::string Base64(std::string_view bytes) {
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string FromBase64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

}  // namespace skidpad

#include "skidpad/base/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <memory>
#include <nlohmann/json.hpp>

#include "skidpad/base/error.h"
#include "skidpad/base/json.h"
#include "skidpad/base/text.h"

namespace skidpad {

std::string ToUtf8(std::string_view bytes, const char* encoding, std::string_view where) {
  const std::unique_ptr<void, decltype(&iconv_close)> converter(iconv_open("UTF-8", encoding),
                                                                iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter.get(), &from, &unread, &to, &room);
  text.resize(text.size() - room);
  if (unread == 0) return text;
  throw InputError(
      "{}: the text after '{}' is not {}. Its encoding may be Windows-1252; save the file as UTF-8",
      where, Excerpt(RepairUtf8(text.substr(text.size() - std::min<std::size_t>(text.size(), 20)))),
      encoding);
}

std::string RepairUtf8(std::string_view bytes) { return Json::parse(ToText(Json(bytes))); }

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

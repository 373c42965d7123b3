#include "skidpad/methods/assessment/settings_lists.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/text.h"

namespace skidpad::assessment {

std::vector<std::string> Texts(const Fields& fields, std::string_view key,
                               const std::vector<std::string>& fallback) {
  if (!fields.Has(key)) return fallback;
  std::vector<std::string> texts;
  for (const Json& item : fields.Value(key)) {
    if (fields.Value(key).is_object() || (!item.is_string() && !item.is_number_integer()))
      fields.Reject(key, "must be a text in quotes, or a list of them");
    texts.emplace_back(Trim(PlainText(item)));
    if (texts.back().empty()) fields.Reject(key, "must hold no empty text");
  }
  return texts;
}

}  // namespace skidpad::assessment

#include "skidpad/base/fields.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

bool IsNumberIn(const Json& value, Interval allowed) {
  return value.is_number() && allowed.Contains(value.get<double>());
}

std::string Bounds(Interval allowed) {
  return allowed.high >= kAnyNumber.high ? ""
                                         : fmt::format(" from {} to {}", allowed.low, allowed.high);
}

}  // namespace

Fields::Fields(const Json& object, std::string where, Names known)
    : Fields(object, std::move(where), "", known) {}

Fields::Fields(const Json& object, std::string where, std::string prefix, Names known)
    : where_(std::move(where)), prefix_(std::move(prefix)) {
  if (!object.is_object()) {
    throw InputError("{}: expected keys and values, and found {}", where_, Excerpt(ToText(object)));
  }
  for (const auto& [key, value] : object.items()) {
    const std::string name = NormalName(key);
    if (std::ranges::find(known, name) == known.end()) {
      throw InputError("{}: unknown setting. {}", Place(Excerpt(key)), SuggestName(key, known));
    }
    if (!members_.emplace(name, &value).second) throw InputError("{}: given twice", Place(name));
  }
}

std::string Fields::Place(std::string_view key) const {
  if (!where_.empty()) return fmt::format("{}: {}{}", where_, prefix_, key);
  std::string flag = fmt::format("--{}", key);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

void Fields::Reject(std::string_view key, std::string_view rule) const {
  if (!Has(key)) throw InputError("{}: {}", Place(key), rule);
  throw InputError("{} = {}: {}", Place(key), Excerpt(ToText(Value(key))), rule);
}

const Json& Fields::Value(std::string_view key) const {
  const auto member = members_.find(key);
  if (member == members_.end()) throw InputError("{}: missing, and required", Place(key));
  return *member->second;
}

double Fields::Number(std::string_view key, Interval allowed,
                      std::optional<double> fallback) const {
  if (fallback && !Has(key)) return *fallback;
  if (!IsNumberIn(Value(key), allowed)) Reject(key, "must be a number" + Bounds(allowed));
  return Value(key).get<double>();
}

int Fields::Integer(std::string_view key, Interval allowed, std::optional<int> fallback) const {
  if (fallback && !Has(key)) return *fallback;
  const Json& value = Value(key);
  if (!IsNumberIn(value, allowed) || value.get<double>() != std::floor(value.get<double>())) {
    Reject(key, "must be a whole number" + Bounds(allowed));
  }
  return value.get<int>();
}

std::uint64_t Fields::Unsigned(std::string_view key) const {
  const Json& value = Value(key);
  if (!value.is_number_unsigned() && !(value.is_number_integer() && value >= 0)) {
    Reject(key, "must be a whole number, 0 or more");
  }
  return value.get<std::uint64_t>();
}

bool Fields::Flag(std::string_view key, std::optional<bool> fallback) const {
  if (fallback && !Has(key)) return *fallback;
  if (!Value(key).is_boolean()) Reject(key, "must be true or false");
  return Value(key).get<bool>();
}

std::string Fields::Text(std::string_view key, std::optional<std::string_view> fallback) const {
  if (fallback && !Has(key)) return std::string(*fallback);
  if (!Value(key).is_string()) Reject(key, "must be text in quotes");
  return Value(key).get<std::string>();
}

std::vector<double> Fields::Numbers(std::string_view key, Interval allowed) const {
  std::vector<double> numbers;
  if (!Has(key)) return numbers;
  for (const Json& item : Value(key)) {  // A plain value iterates as itself.
    if (!IsNumberIn(item, allowed) || Value(key).is_object()) {
      Reject(key, "must be a list of numbers" + Bounds(allowed));
    }
    numbers.push_back(item.get<double>());
  }
  return numbers;
}

Interval Fields::Range(std::string_view key, Interval allowed, Interval fallback) const {
  if (!Has(key)) return fallback;
  const Json& value = Value(key);
  if (IsNumberIn(value, allowed)) return {value.get<double>(), value.get<double>()};
  if (!value.is_array() || value.size() != 2 || !IsNumberIn(value[0], allowed) ||
      !IsNumberIn(value[1], allowed) || value[0] > value[1]) {
    Reject(key, "must be one number or a low and a high one" + Bounds(allowed));
  }
  return {value[0].get<double>(), value[1].get<double>()};
}

std::size_t Fields::ChoiceIndex(std::string_view key, Names names) const {
  const std::string given = Value(key).is_string() ? Text(key) : ToText(Value(key));
  const auto found = std::ranges::find(names, NormalName(given), NormalName);
  if (found == names.end()) Reject(key, "unknown choice. " + SuggestName(given, names));
  return static_cast<std::size_t>(found - names.begin());
}

Fields Fields::Table(std::string_view key, Names known) const {
  static const Json empty = Json::object();
  if (Has(key) && !Value(key).is_object()) Reject(key, "must be a table of keys and values");
  return {Has(key) ? Value(key) : empty, where_, fmt::format("{}{}.", prefix_, key), known};
}

std::vector<Fields> Fields::Tables(std::string_view key, Names known) const {
  if (!Has(key)) return {};
  if (!Value(key).is_array()) return {Table(key, known)};
  std::vector<Fields> tables;
  for (const Json& item : Value(key)) {
    if (!item.is_object()) Reject(key, "must be a list of tables");
    tables.push_back({item, where_, fmt::format("{}{}[{}].", prefix_, key, tables.size()), known});
  }
  return tables;
}

void CheckOptionalVersion(const Json& written, std::string_view where, int newest) {
  if (written.contains("format_version")) CheckFormatVersion(written, where, newest);
}

void CheckFormatVersion(const Json& stored, std::string_view where, int newest) {
  if (!stored.is_object() || !stored.contains("format_version")) {
    throw InputError("{}: has no format_version, so skidpad did not write it", where);
  }
  const Json& version = stored["format_version"];
  if (!version.is_number() || version < 1) {
    throw InputError("{}: format_version = {}: must be a number such as 1", where,
                     Excerpt(ToText(version)));
  }
  if (version > newest) {
    throw InputError("{}: format_version = {}: this skidpad reads versions up to {}; upgrade it",
                     where, Excerpt(ToText(version)), newest);
  }
}

}  // namespace skidpad

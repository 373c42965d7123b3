#include "skidpad/base/toml.h"

#include <toml++/toml.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

Json ToJson(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    Json object = Json::object();
    for (const auto& [key, value] : *table) object[std::string(key.str())] = ToJson(value);
    return object;
  }
  if (const auto* array = node.as_array()) {
    Json list = Json::array();
    for (const auto& value : *array) list.push_back(ToJson(value));
    return list;
  }
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  std::ostringstream date;
  date << toml::toml_formatter(node);
  return date.str();
}

}  // namespace

Json ParseToml(std::string_view text, std::string_view where) {
  std::istringstream stream(RepairUtf8(text));
  std::vector<std::string> lines;
  std::string joined;
  for (std::string line; ReadLine(stream, line, text.size() * 2);) {
    joined += line + '\n';
    lines.push_back(line);
  }
  try {
    return ToJson(toml::parse(joined));
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    const std::string shown = line >= 1 && line <= lines.size() ? Excerpt(lines[line - 1]) : "";
    throw InputError("{}, line {}: '{}' is not valid TOML: {}", where, line, shown,
                     error.description());
  }
}

Json ReadToml(const std::filesystem::path& path) {
  return ParseToml(ReadText(path, kMegabyte), path.string());
}

std::string ToToml(const Json& object) {
  std::string values;
  std::string tables;
  for (const auto& [key, value] : object.items()) {
    const bool bare = key.find(' ') == std::string::npos;
    const std::string name = bare ? key : ToText(Json(key));
    if (value.is_object()) {
      tables += fmt::format("\n[{}]\n{}", name, ToToml(value));
    } else if (value.is_array() && !value.empty() && value[0].is_object()) {
      for (const Json& table : value) tables += fmt::format("\n[[{}]]\n{}", name, ToToml(table));
    } else {
      values += fmt::format("{} = {}\n", name, ToText(value));
    }
  }
  return values + tables;
}

}  // namespace skidpad

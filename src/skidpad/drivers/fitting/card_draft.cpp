#include "skidpad/drivers/fitting/card_draft.h"

#include <fmt/ranges.h>

#include "skidpad/base/text.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/domain.h"
#include "skidpad/drivers/model_card.h"

namespace skidpad {
namespace {

std::string MeaningOf(const std::string& key) {
  static const std::map<std::string, std::string> meanings{
      {"camera.width", "the frame before any crop"},
      {"camera.height_m", "above the road"},
      {"camera.forward_m", "ahead of the car's centre"},
      {"camera.pitch_deg", "up is positive"},
      {"image.crop_top", "rows dropped before resizing"},
      {"image.colour", fmt::format("{}", fmt::join(kColourNames, ", "))},
      {"image.range", "the values for black and white"},
      {"speed.unit", "m/s, km/h or mph"},
      {"steering.kind", "angle, bins, offset, path or lane-mask"},
      {"steering.unit", "share (of full lock), rad, deg or 1/m"},
      {"steering.full_lock_deg", "at the road wheels"}};
  return meanings.contains(key) ? ": " + meanings.at(key) : "";
}

std::vector<std::string> OrderedKeys(std::string_view name, const Json& table) {
  static constexpr std::array<std::string_view, 3> kLeading{"kind", "input", "output"};
  const Fields::Names order = name == "camera"   ? Fields::Names(kCameraKeys)
                              : name == "image"  ? Fields::Names(kImageKeys)
                              : name == "domain" ? DomainKeys()
                                                 : Fields::Names(kLeading);
  std::vector<std::string> keys;
  for (const auto& [key, value] : table.items()) keys.push_back(key);
  std::ranges::stable_sort(keys, {}, [&](const std::string& key) {
    return std::ranges::find(order, key) - order.begin();
  });
  return keys;
}

}  // namespace

std::string ValueText(const Json& value) {
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (!value.is_array()) return ToText(value);
  std::vector<std::string> items;
  std::ranges::transform(value, std::back_inserter(items), ValueText);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

Json::json_pointer PointerTo(std::string_view key) {
  const std::size_t dot = key.find('.');
  return Json::json_pointer() / std::string(key.substr(0, dot)) / std::string(key.substr(dot + 1));
}

CardDraft::CardDraft(std::string_view text, std::string_view where) {
  const Json card = ParseToml(text, where);
  const std::set<std::string> marked = KeysMarked(text, "guess");
  for (const auto& [spelled, table] : card.items()) {
    const std::string name = NormalName(spelled);
    if (!table.is_object() || table.empty()) {
      stated_[name] = table;
      continue;
    }
    for (const auto& [key, value] : table.items())
      (marked.contains(name + '.' + NormalName(key)) ? guessed_ : stated_)[name][NormalName(key)] =
          value;
  }
}

bool CardDraft::States(std::string_view key) const {
  const auto has = [&](std::string_view one) { return stated_.contains(PointerTo(one)); };
  if (key == "camera.vertical_fov_deg") return has(key) || has("camera.horizontal_fov_deg");
  if (key == "steering.unit") return has(key) || has("steering.full_lock_deg");
  if (key == "image.mean" || key == "image.std") return has(key) || has("image.range");
  if (key == "steering.full_lock_deg" && has("steering.unit"))
    return has(key) || Lowercase(PlainText(stated_["steering"]["unit"])) != "share";
  return has(key);
}

void CardDraft::State(std::string_view key, const Json& value) { stated_[PointerTo(key)] = value; }

Json CardDraft::Over(Json guess) const {
  for (const std::string& key : KeysOf(guess)) {
    const Json::json_pointer pointer = PointerTo(key);
    if (key == "steering.unit" && States(key)) {
      guess[pointer] = "share";  // What a full lock implies.
    } else if (States(key)) {
      guess[pointer.parent_pointer()].erase(pointer.back());
    }
  }
  guess.merge_patch(stated_);
  return guess;
}

std::vector<std::string> KeysOf(const Json& card) {
  std::vector<std::string> keys;
  for (const std::string_view name : CardTables()) {
    if (!card.contains(name) || !card[name].is_object()) continue;
    for (const std::string& key : OrderedKeys(name, card[name]))
      keys.push_back(fmt::format("{}.{}", name, key));
  }
  return keys;
}

std::string CardText(const Json& card, const std::set<std::string>& marked, std::string_view mark) {
  std::string text = fmt::format("format_version = {}\n", kCardFormatVersion);
  const auto write = [&](std::string_view name, const Json& table) {
    for (const std::string& key : OrderedKeys(name, table)) {
      const std::string whole = fmt::format("{}.{}", name, key);
      text += fmt::format("{} = {}", key, ValueText(table[key]));
      text += marked.contains(whole) ? fmt::format("  # {}{}\n", mark, MeaningOf(whole)) : "\n";
    }
  };
  for (const std::string_view name : CardTables()) {
    const Json tables = card.value(name, Json());
    if (tables.is_object()) {
      text += fmt::format("\n[{}]\n", name);
      write(name, tables);
    }
    for (std::size_t i = 0; tables.is_array() && i < tables.size(); ++i) {
      const bool is_marked = marked.contains(std::string(name));
      text += fmt::format("\n[[{}]]{}{}\n", name, is_marked ? "  # " : "", is_marked ? mark : "");
      write(name, tables[i]);
    }
  }
  return text;
}

}  // namespace skidpad

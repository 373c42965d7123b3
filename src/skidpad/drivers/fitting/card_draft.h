#pragma once

#include <nlohmann/json.hpp>
#include <set>

#include "skidpad/base/json.h"

namespace skidpad {

// What a user's card says, apart from what is only guessed. Keys are spelled "table.key".
class CardDraft {
 public:
  CardDraft() = default;
  // A line whose comment starts with "guess" states nothing.
  CardDraft(std::string_view text, std::string_view where);

  [[nodiscard]] const Json& stated() const { return stated_; }
  [[nodiscard]] const Json& guessed() const { return guessed_; }
  [[nodiscard]] bool States(std::string_view key) const;
  void State(std::string_view key, const Json& value);

  // `guess` with all that is stated put over it.
  [[nodiscard]] Json Over(Json guess) const;

 private:
  Json stated_ = Json::object();
  Json guessed_ = Json::object();
};

Json::json_pointer PointerTo(std::string_view key);
std::string ValueText(const Json& value);

// The keys of `card`'s tables, in the order in which they are written.
std::vector<std::string> KeysOf(const Json& card);

// The card's file. Each key of `marked` gets the comment `mark`, and then a word on its meaning.
std::string CardText(const Json& card, const std::set<std::string>& marked, std::string_view mark);

}  // namespace skidpad

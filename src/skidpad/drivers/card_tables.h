#pragma once

// What the readers of a card's tables share.

#include <algorithm>

#include "skidpad/base/fields.h"
#include "skidpad/nn/graph.h"

namespace skidpad {

inline constexpr Interval kModestNumber{-1e9, 1e9};

using KeyList = std::vector<std::string_view>;

// The port that `key` names.
std::size_t FindPort(const Fields& table, std::string_view key, const std::vector<nn::Port>& ports);

// 1 if the table's `positive` is left, and -1 if it is right.
double LeftSign(const Fields& table);

// A table whose `kind` chooses among `kinds`, each of which has a `name` and further `keys`.
template <class Kind>
std::pair<Fields, const Kind*> TableOfKind(const Fields& card, std::string_view name,
                                           std::span<const Kind> kinds, KeyList common_keys,
                                           std::string_view usual_kind) {
  common_keys.emplace_back("kind");
  KeyList names;
  KeyList keys = common_keys;
  for (const Kind& kind : kinds) {
    names.push_back(kind.name);
    for (const std::string_view key : kind.keys) {
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
  }
  const Fields table = card.Table(name, keys);
  const Kind& chosen = kinds[table.Choice<std::size_t>(
      "kind", names, std::ranges::find(names, usual_kind) - names.begin())];
  for (const Kind& other : kinds) {
    for (const std::string_view key : other.keys) {
      if (table.Has(key) && std::ranges::count(chosen.keys, key) == 0) {
        table.Reject(key, "applies with kind = \"" + std::string(other.name) + "\", and not \"" +
                              std::string(chosen.name) + '"');
      }
    }
  }
  return {table, &chosen};
}

}  // namespace skidpad

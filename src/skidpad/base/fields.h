#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skidpad/base/geometry.h"
#include "skidpad/base/json.h"

namespace skidpad {

inline constexpr Interval kAnyNumber{-1e300, 1e300};
inline constexpr Interval kShare{0, 1};

// Reads an object that a user wrote or stored. Each InputError names the file, the key, the value
// and the rule. Keys and choices match in any letter case, with hyphens or underscores.
//
// Without a fallback a key is required. The object must outlive the reader.
class Fields {
 public:
  using Names = std::span<const std::string_view>;
  using NameList = std::initializer_list<std::string_view>;

  // A key outside `known` is an error. With `where` empty, keys are shown as command-line flags.
  Fields(const Json& object, std::string where, Names known);
  Fields(const Json& object, std::string where, NameList known)
      : Fields(object, std::move(where), Names(known)) {}

  [[nodiscard]] bool Has(std::string_view key) const { return members_.contains(key); }
  [[nodiscard]] const Json& Value(std::string_view key) const;

  [[nodiscard]] double Number(std::string_view key, Interval allowed,
                              std::optional<double> fallback = {}) const;
  [[nodiscard]] int Integer(std::string_view key, Interval allowed,
                            std::optional<int> fallback = {}) const;
  [[nodiscard]] std::uint64_t Unsigned(std::string_view key) const;
  [[nodiscard]] bool Flag(std::string_view key, std::optional<bool> fallback = {}) const;
  [[nodiscard]] std::string Text(std::string_view key,
                                 std::optional<std::string_view> fallback = {}) const;
  // A list, or one number as a list of one. Empty if the key is missing.
  [[nodiscard]] std::vector<double> Numbers(std::string_view key, Interval allowed) const;
  // [low, high], or one number for both.
  [[nodiscard]] Interval Range(std::string_view key, Interval allowed, Interval fallback) const;

  // `names` lists the enumeration's values in order.
  template <class Enum>
  [[nodiscard]] Enum Choice(std::string_view key, Names names,
                            std::optional<Enum> fallback = {}) const {
    return fallback && !Has(key) ? *fallback : static_cast<Enum>(ChoiceIndex(key, names));
  }

  // A missing table reads as an empty one.
  [[nodiscard]] Fields Table(std::string_view key, Names known) const;
  [[nodiscard]] Fields Table(std::string_view key, NameList known) const {
    return Table(key, Names(known));
  }
  // A list of tables, or one table.
  [[nodiscard]] std::vector<Fields> Tables(std::string_view key, Names known) const;
  [[nodiscard]] std::vector<Fields> Tables(std::string_view key, NameList known) const {
    return Tables(key, Names(known));
  }

  // Throws "<place> = <value>: <rule>".
  [[noreturn]] void Reject(std::string_view key, std::string_view rule) const;

 private:
  Fields(const Json& object, std::string where, std::string prefix, Names known);
  [[nodiscard]] std::string Place(std::string_view key) const;
  [[nodiscard]] std::size_t ChoiceIndex(std::string_view key, Names names) const;

  std::string where_;
  std::string prefix_;
  std::map<std::string, const Json*, std::less<>> members_;
};

// Refuses a stored file without a `format_version`, or with one after `newest`. Call it before
// reading anything else, because a newer format may have keys that look like mistakes.
void CheckFormatVersion(const Json& stored, std::string_view where, int newest);
// The same for a file that people write, who may leave the version out.
void CheckOptionalVersion(const Json& written, std::string_view where, int newest);

template <class Enum>
std::string_view NameOf(Enum value, Fields::Names names) {
  return names[static_cast<std::size_t>(value)];
}

}  // namespace skidpad

#pragma once

// Python's pickle format, read as plain data. A call is recorded and never made.

#include <deque>
#include <string_view>
#include <vector>

#include "skidpad/base/bytes.h"

namespace skidpad::nn {

struct PickleValue {
  enum class Kind { kOther, kInteger, kReal, kText, kList, kGlobal, kCall, kPersistent };

  Kind kind = Kind::kOther;
  std::int64_t integer = 0;  // Also a truth value.
  double real = 0;
  std::string_view module;  // Of a global, whose name is `text`.
  std::string_view text;    // Also bytes.
  // A list's or tuple's items, a call's function and arguments, or a persistent object's id.
  std::vector<const PickleValue*> items;
  std::vector<const PickleValue*> entries;  // Keys and values by turns.
  const PickleValue* state = nullptr;       // An object's attributes.

  // Throws an InputError if there is no such item.
  [[nodiscard]] const PickleValue& operator[](std::size_t index) const;
  // A dictionary's value or an object's attribute, or null.
  [[nodiscard]] const PickleValue* Find(std::string_view key) const;
  // Those of a NumPy array of floats. Empty for anything else.
  [[nodiscard]] std::vector<double> Numbers() const;
};

// Reads one pickle, up to protocol 5. Its texts point into the reader's bytes.
class Pickle {
 public:
  explicit Pickle(ByteReader& reader);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  [[nodiscard]] const PickleValue& root() const { return *root_; }
  [[nodiscard]] const std::deque<PickleValue>& values() const { return values_; }

 private:
  std::deque<PickleValue> values_;
  const PickleValue* root_;
};

}  // namespace skidpad::nn

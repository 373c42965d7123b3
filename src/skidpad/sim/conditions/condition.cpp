#include "skidpad/sim/conditions/condition.h"

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"

namespace skidpad {

std::string Condition::Amount(double level) const {
  const bool is_word = !unit.empty() && std::isalpha(static_cast<unsigned char>(unit[0])) != 0;
  return fmt::format("{:.{}g}{}{}", level, std::abs(level) < 10 ? 2 : 3, is_word ? " " : "", unit);
}

const Condition& ConditionNamed(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Condition& condition : AllConditions()) {
    if (condition.name == NormalName(name)) return condition;
    names.push_back(condition.name);
  }
  throw InputError("'{}' is no condition. {}", Excerpt(name), SuggestName(name, names));
}

std::vector<std::pair<const Condition*, double>> Conditions::Active() const {
  std::vector<std::pair<const Condition*, double>> active;
  for (const Condition& condition : AllConditions()) {
    if (const double level = (*this)[condition]; level != condition.harmless)
      active.emplace_back(&condition, level);
  }
  return active;
}

}  // namespace skidpad

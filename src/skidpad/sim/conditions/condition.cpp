#include "skidpad/sim/conditions/condition.h"

#include <fmt/ranges.h>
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
  throw InputError("'{}' is no condition. Choose from: {}.", Excerpt(name), fmt::join(names, ", "));
}

std::vector<std::pair<const Condition*, double>> Conditions::Active() const {
  std::vector<std::pair<const Condition*, double>> active;
  for (const Condition& condition : AllConditions()) {
    // Few are set, and comparing names for equality is far quicker than ordering them.
    for (const auto& [name, level] : levels) {
      if (name == condition.name && level != condition.harmless)
        active.emplace_back(&condition, level);
    }
  }
  return active;
}

const Condition* Conditions::LeadingHazard(bool sees) const {
  const Condition* leading = nullptr;
  double furthest = 0;
  for (const auto& [condition, level] : Active()) {
    if (!condition->IsHazard() || !condition->Affects(sees) ||
        condition->Size(level) < condition->strong)
      continue;
    const double share = condition->Size(level) / condition->Size(condition->everyday.high);
    if (share > furthest) leading = condition;
    furthest = std::max(furthest, share);
  }
  return leading;
}

Camera Conditions::Mounted(Camera camera) const {
  for (const auto& [condition, level] : Active()) {
    if (condition->mount != nullptr) condition->mount(level, camera);
  }
  return camera;
}

}  // namespace skidpad

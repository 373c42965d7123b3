#pragma once

#include <array>
#include <string>
#include <string_view>

namespace skidpad {

// What a gate says of a whole model. A pass is a claim, and needs evidence.
enum class Ruling { kPass, kFail, kInconclusive };
inline constexpr std::array<std::string_view, 3> kRulingNames{"pass", "fail", "inconclusive"};
inline constexpr std::array<std::string_view, 3> kRulingBadges{"PASS", "FAIL", "INCONCLUSIVE"};

struct Judgement {
  Ruling ruling = Ruling::kInconclusive;
  std::string reason;  // One sentence, with its full stop.

  [[nodiscard]] bool passed() const { return ruling == Ruling::kPass; }
  [[nodiscard]] std::string_view name() const { return kRulingNames.at(static_cast<int>(ruling)); }
  [[nodiscard]] std::string Line() const {
    return std::string(kRulingBadges.at(static_cast<int>(ruling))) + ": " + reason;
  }
};

}  // namespace skidpad

#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "skidpad/sim/parking_lot.h"

namespace skidpad::parking {

// A failure is new if, against each known one, it has another goal, or starts at least 2 m or 0.1
// turns away. Parked cars make no difference, as the agent does not see them.
class KnownFailures {
 public:
  static constexpr double kLeastM = 2;
  static constexpr double kLeastTurns = 0.1;

  explicit KnownFailures(std::span<const Configuration> failures = {}) {
    for (const Configuration& failure : failures) Add(failure);
  }

  static bool Alike(const Configuration& a, const Configuration& b) {
    const Vec2 apart = a.start_m - b.start_m;
    const double turns = std::abs(a.heading_turns - b.heading_turns);
    // Exactly 0.1 turns must count, whichever way the subtraction rounds.
    return a.goal == b.goal && Dot(apart, apart) < kLeastM * kLeastM - 1e-9 &&
           std::min(turns, 1 - turns) < kLeastTurns - 1e-9;
  }

  [[nodiscard]] bool IsNew(const Configuration& failure) const {
    return std::ranges::none_of(by_goal_[failure.goal],
                                [&](const Configuration& known) { return Alike(known, failure); });
  }

  // Only a new one becomes known.
  bool Count(const Configuration& failure) {
    const bool is_new = IsNew(failure);
    if (is_new) Add(failure);
    return is_new;
  }

 private:
  void Add(const Configuration& failure) { by_goal_[failure.goal].push_back(failure); }

  std::array<std::vector<Configuration>, kMaxSpots> by_goal_;
};

}  // namespace skidpad::parking

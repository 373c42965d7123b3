#pragma once

// EvoMBT's state machine: a state for each heading, and a move of 20 m along it on arrival.

#include <span>
#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad::evombt {

inline constexpr int kHeadings = 23;  // States 1 to 23. State 0 is the start.
inline constexpr int kTurns = 7;
// A goal is a pair of consecutive transitions.
inline constexpr std::size_t kGoals = kHeadings * kTurns + kHeadings * kTurns * kTurns;

using States = std::vector<int>;  // Those visited after the start.

// Appends random transitions, whatever their guards.
void Walk(States& states, int transitions, Rng& rng);
bool Connected(int from, int to);

// A path, run through the machine.
struct Path {
  Path(States visited, double map_size_m);

  [[nodiscard]] bool feasible() const { return points.size() == states.size() + 1; }
  // 0 if it covers the goal.
  [[nodiscard]] double Cost(std::size_t goal) const {
    return shortfall + (contains[goal] ? 0 : feasible() ? 101 : 1001);
  }

  States states;
  std::vector<Vec2> points;  // Up to the first guard that fails.
  double shortfall = 0;      // The transitions after that guard, and its branch distance.
  std::vector<bool> contains = std::vector<bool>(kGoals);
};

}  // namespace skidpad::evombt

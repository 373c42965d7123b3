#include "skidpad/methods/roads/generators/evombt_machine.h"

#include <algorithm>

namespace skidpad::evombt {
namespace {

constexpr double kMoveM = 20;
constexpr double kBorderM = 20;
constexpr double kLeastRadiusM = 20;

// From 0 to kTurns - 1 for states that are connected.
int TurnOf(int from, int to) { return (to - from + kTurns / 2 + kHeadings) % kHeadings; }

// How far the guard on the newest point is from holding; negative if it does.
double GuardDistance(std::span<const Vec2> points, double map_size_m) {
  const Vec2 from_centre = points.back() - Vec2{map_size_m, map_size_m} / 2;
  const double outside_m =
      std::max(std::abs(from_centre.x), std::abs(from_centre.y)) - (map_size_m / 2 - kBorderM);
  if (points.size() < 3) return outside_m;
  const Vec2 a = points.end()[-2] - points.end()[-3];
  const Vec2 b = points.back() - points.end()[-2];
  const double radius_m = Norm(a) * Norm(b) * Norm(a + b) / (2 * std::abs(Cross(a, b)) + 1e-9);
  return std::max(outside_m, kLeastRadiusM - radius_m);
}

}  // namespace

void Walk(States& states, int transitions, Rng& rng) {
  for (; transitions > 0; --transitions) {
    states.push_back(states.empty()
                         ? rng.Integer(1, kHeadings)
                         : (states.back() - 1 + rng.Integer(-kTurns / 2, kTurns / 2) + kHeadings) %
                                   kHeadings +
                               1);
  }
}

bool Connected(int from, int to) { return from == 0 || TurnOf(from, to) < kTurns; }

Path::Path(States visited, double map_size_m) : states(std::move(visited)) {
  for (std::size_t i = 1; i < states.size(); ++i) {
    const int last = (states[i - 1] - 1) * kTurns + TurnOf(states[i - 1], states[i]);
    contains[i == 1 ? last
                    : kHeadings * kTurns * (1 + TurnOf(states[i - 2], states[i - 1])) + last] =
        true;
  }
  points.push_back({3 * kBorderM, 3 * kBorderM});
  for (const int state : states) {
    points.push_back(points.back() + Direction(state * 2 * kPi / 23.5) * kMoveM);
    const double distance = GuardDistance(points, map_size_m);
    if (distance < 0) continue;
    points.pop_back();
    shortfall =
        static_cast<double>(states.size() - points.size()) + (distance + 1) / (distance + 2);
    return;
  }
}

}  // namespace skidpad::evombt

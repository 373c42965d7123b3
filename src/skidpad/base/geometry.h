#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace skidpad {

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kGravityMps2 = 9.81;

constexpr double Radians(double degrees) { return degrees * kPi / 180; }
constexpr double Degrees(double radians) { return radians * 180 / kPi; }
constexpr double FromKmh(double kmh) { return kmh / 3.6; }
constexpr double ToKmh(double mps) { return mps * 3.6; }

// World frame: x east, y north. Car frame: x forward, y left. Angles run anticlockwise.
struct Vec2 {
  double x = 0;
  double y = 0;
  bool operator==(const Vec2&) const = default;
};

constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator*(Vec2 a, double scale) { return {a.x * scale, a.y * scale}; }
constexpr Vec2 operator/(Vec2 a, double scale) { return {a.x / scale, a.y / scale}; }
constexpr double Dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
// Positive when `b` points to the left of `a`.
constexpr double Cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
constexpr Vec2 LeftOf(Vec2 a) { return {-a.y, a.x}; }
constexpr Vec2 Lerp(Vec2 a, Vec2 b, double share) { return a + (b - a) * share; }
// Turns `a` by the angle of the unit vector `turn`.
constexpr Vec2 Rotate(Vec2 a, Vec2 turn) { return turn * a.x + LeftOf(turn) * a.y; }
inline double Norm(Vec2 a) { return std::sqrt(Dot(a, a)); }
inline double Distance(Vec2 a, Vec2 b) { return Norm(a - b); }
inline Vec2 Unit(Vec2 a) { return a / Norm(a); }
inline Vec2 Direction(double angle_rad) { return {std::cos(angle_rad), std::sin(angle_rad)}; }
inline double Angle(Vec2 a) { return std::atan2(a.y, a.x); }

constexpr Vec2 NearestOnSegment(Vec2 point, Vec2 from, Vec2 to) {
  const Vec2 chord = to - from;
  if (chord == Vec2{}) return from;
  return from + chord * std::clamp(Dot(point - from, chord) / Dot(chord, chord), 0.0, 1.0);
}
inline double DistanceToSegment(Vec2 point, Vec2 from, Vec2 to) {
  return Distance(point, NearestOnSegment(point, from, to));
}

// A place and a heading. The heading is a unit vector, so a drive needs no trigonometry.
struct Pose {
  Vec2 origin;
  Vec2 forward{1, 0};

  [[nodiscard]] constexpr Vec2 ToWorld(Vec2 local) const { return origin + Rotate(local, forward); }
  [[nodiscard]] constexpr Vec2 ToLocal(Vec2 world) const {
    return {Dot(forward, world - origin), Cross(forward, world - origin)};
  }
};

// A closed range of numbers.
struct Interval {
  double low = 0;
  double high = 0;
  [[nodiscard]] constexpr bool Contains(double value) const {
    return value >= low && value <= high;
  }
};

}  // namespace skidpad

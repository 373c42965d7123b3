#pragma once

// The parking task of highway-env 1.4 as Indago sets it up: two facing rows of spots. Later
// versions add walls.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skidpad/base/geometry.h"
#include "skidpad/base/rng.h"

namespace skidpad::parking {

inline constexpr int kMaxRowSpots = 10;
inline constexpr int kMaxSpots = 2 * kMaxRowSpots;
inline constexpr int kMaxSteps = 100;
inline constexpr double kStepS = 0.2;
inline constexpr Vec2 kStartLimitM{10, 5};  // Either way from the lot's centre.
inline constexpr Vec2 kCarSizeM{5, 2};      // Length and width, as for a spot.
inline constexpr Vec2 kSpotSizeM{8, 4};
inline constexpr Vec2 kWalledSizeM{70, 42};  // Between the middles of walls that are 1 m thick.
inline constexpr int kWall = kMaxSpots;      // In place of the spot of a car that was hit.

// Spots count from 0, west to east: first the north row and then the south row.
struct Configuration {
  int row_spots = kMaxRowSpots;
  int goal = 0;
  double heading_turns = 0;
  std::vector<int> parked;  // Their order decides which car's push counts in a double crash.
  Vec2 start_m;
  bool walls = false;

  [[nodiscard]] int spots() const { return 2 * row_spots; }
  [[nodiscard]] bool IsOccupied(int spot) const;
  [[nodiscard]] bool IsValid() const;
  bool operator==(const Configuration&) const = default;
};

// Indago's draw, which never makes the last spot the goal.
Configuration RandomConfiguration(Rng& rng);
// Generated headings and places have two decimals.
inline double Hundredths(double value) { return std::round(value * 100) / 100 + 0.0; }

// Facing away from the aisle.
Pose SpotPose(int spot, int row_spots);

enum class Collisions {
  kHighwayEnv,  // Skips cars whose centres are over a length apart, and so misses some corners.
  kExact,
};
inline constexpr std::array<std::string_view, 2> kCollisionNames{"highway-env", "exact"};

enum class Ending { kUnfinished, kSuccess, kCrash, kTimeout };
inline constexpr std::array<std::string_view, 4> kEndingNames{"unfinished", "success", "crash",
                                                              "timeout"};

// Each is clipped to -1..1, which is 5 m/s² or 45° to the left.
struct Action {
  double throttle = 0;
  double steering = 0;
};

struct Motion {
  Vec2 position_m;
  double heading_rad = 0;  // Never wrapped.
  double speed_mps = 0;
};

// x/100, y/100, the velocity over 5, and the heading's cosine and sine. Parked cars are not seen.
using Features = std::array<double, 6>;
struct Observation {
  Features car;
  Features goal;
};

// The reward without a crash. Above kSuccessReward the car is parked, at any speed.
double GoalReward(const Features& car, const Features& goal);
inline constexpr double kSuccessReward = -0.12;
inline constexpr double kCrashPenalty = 5;

// The widest gap between two cars along any of their axes. Negative if they overlap.
double GapBetween(const Pose& first, const Pose& second);

// One episode.
class Lot {
 public:
  // The configuration must be valid.
  explicit Lot(const Configuration& configuration, Collisions collisions = Collisions::kExact);

  // Returns the reward.
  double Step(Action action);

  [[nodiscard]] Observation Observe() const;
  [[nodiscard]] const Motion& car() const { return car_; }
  [[nodiscard]] Ending ending() const { return ending_; }
  [[nodiscard]] int steps() const { return steps_; }
  // The spot of the first car that was hit.
  [[nodiscard]] std::optional<int> hit() const { return hit_; }

 private:
  struct Parked {
    int spot;
    Pose pose;
    Vec2 push;
    Vec2 size_m = kCarSizeM;
  };

  void ApplyPushes();
  void Collide(Parked& other);

  Collisions collisions_;
  Motion car_;
  Vec2 forward_;
  Features goal_;
  std::vector<Parked> parked_;
  std::optional<Vec2> push_;  // Out of a car that the next frame would enter.
  int pushed_by_ = 0;
  std::optional<int> hit_;
  int steps_ = 0;
  Ending ending_ = Ending::kUnfinished;
};

}  // namespace skidpad::parking

#include "skidpad/sim/parking_lot.h"

#include <algorithm>
#include <bitset>
#include <limits>
#include <numeric>

namespace skidpad::parking {
namespace {

constexpr int kFramesAStep = 3;
constexpr double kFrameS = 1.0 / 15;
constexpr double kTopSpeedMps = 40;
constexpr double kRowOffsetM = 14;

Interval Shadow(const Pose& car, Vec2 axis, Vec2 size_m = kCarSizeM) {
  const double half = std::abs(Dot(axis, car.forward)) * size_m.x / 2 +
                      std::abs(Cross(axis, car.forward)) * size_m.y / 2;
  return {Dot(axis, car.origin) - half, Dot(axis, car.origin) + half};
}

double Gap(Interval a, Interval b) { return a.low < b.low ? b.low - a.high : a.low - b.high; }

Features FeaturesOf(Vec2 position_m, Vec2 forward, double speed_mps) {
  return {position_m.x / 100,        position_m.y / 100, speed_mps * forward.x / 5,
          speed_mps * forward.y / 5, forward.x,          forward.y};
}

}  // namespace

bool Configuration::IsOccupied(int spot) const { return std::ranges::count(parked, spot) > 0; }

bool Configuration::IsValid() const {
  if (row_spots < 1 || row_spots > kMaxRowSpots || goal < 0 || goal >= spots()) return false;
  std::bitset<kMaxSpots> taken;
  taken.set(goal);
  for (const int spot : parked) {
    if (spot < 0 || spot >= spots() || taken[spot]) return false;
    taken.set(spot);
  }
  return Interval{0, 1}.Contains(heading_turns) && std::abs(start_m.x) <= kStartLimitM.x &&
         std::abs(start_m.y) <= kStartLimitM.y;
}

Configuration RandomConfiguration(Rng& rng) {
  Configuration drawn;
  std::array<int, kMaxSpots> spots{};
  std::iota(spots.begin(), spots.end(), 0);
  do {
    drawn.goal = rng.Integer(0, kMaxSpots - 2);
    const int count = rng.Integer(0, kMaxSpots - 1);
    for (int i = 0; i < count; ++i) std::swap(spots[i], spots[rng.Integer(i, kMaxSpots - 1)]);
    drawn.parked.assign(spots.begin(), spots.begin() + count);
  } while (drawn.IsOccupied(drawn.goal));
  std::ranges::sort(drawn.parked);
  drawn.heading_turns = Hundredths(rng.Uniform());
  drawn.start_m = {Hundredths(rng.Uniform(-kStartLimitM.x, kStartLimitM.x)),
                   Hundredths(rng.Uniform(-kStartLimitM.y, kStartLimitM.y))};
  return drawn;
}

Pose SpotPose(int spot, int row_spots) {
  const double side = spot < row_spots ? 1 : -1;
  const int from_middle = spot % row_spots - row_spots / 2;
  return {{kSpotSizeM.y * (from_middle - 0.5), side * kRowOffsetM}, {0, side}};
}

double GoalReward(const Features& car, const Features& goal) {
  constexpr Features kWeights{1, 0.3, 0, 0, 0.02, 0.02};
  double distance = 0;
  for (std::size_t i = 0; i < car.size(); ++i) distance += kWeights[i] * std::abs(car[i] - goal[i]);
  return -std::sqrt(distance);
}

double GapBetween(const Pose& first, const Pose& second) {
  double widest = -std::numeric_limits<double>::infinity();
  for (const Vec2 axis :
       {first.forward, LeftOf(first.forward), second.forward, LeftOf(second.forward)})
    widest = std::max(widest, Gap(Shadow(first, axis), Shadow(second, axis)));
  return widest;
}

Lot::Lot(const Configuration& configuration, Collisions collisions)
    : collisions_(collisions),
      car_{configuration.start_m, 2 * kPi * configuration.heading_turns},
      forward_(Direction(car_.heading_rad)) {
  const Pose goal = SpotPose(configuration.goal, configuration.row_spots);
  goal_ = FeaturesOf(goal.origin, goal.forward, 0);
  parked_.reserve(configuration.parked.size());
  for (const int spot : configuration.parked)
    parked_.push_back({spot, SpotPose(spot, configuration.row_spots), {}});
  if (!configuration.walls) return;
  for (const double side : {-0.5, 0.5})
    parked_.push_back({kWall, {{0, side * kWalledSizeM.y}, {1, 0}}, {}, {kWalledSizeM.x, 1}});
  for (const double side : {-0.5, 0.5})
    parked_.push_back({kWall, {{side * kWalledSizeM.x, 0}, {0, 1}}, {}, {kWalledSizeM.y, 1}});
}

Observation Lot::Observe() const {
  return {FeaturesOf(car_.position_m, forward_, car_.speed_mps), goal_};
}

void Lot::ApplyPushes() {
  if (!push_) return;
  car_.position_m = car_.position_m + *push_;
  push_.reset();
  hit_ = hit_.value_or(pushed_by_);
  for (Parked& other : parked_) {
    other.pose.origin = other.pose.origin + other.push;
    other.push = {};
  }
}

void Lot::Collide(Parked& other) {
  const Pose own{car_.position_m, forward_};
  bool overlaps = true;
  bool will_overlap = true;
  double least_m = std::numeric_limits<double>::infinity();
  Vec2 way_out;
  for (const Vec2 forward : {forward_, other.pose.forward}) {
    // Opposite axes differ where one shadow lies inside the other.
    for (const Vec2 axis : {forward * -1, LeftOf(forward), forward, LeftOf(forward) * -1}) {
      Interval shadow = Shadow(own, axis);
      const Interval other_shadow = Shadow(other.pose, axis, other.size_m);
      overlaps = overlaps && Gap(shadow, other_shadow) <= 0;
      const double travel_m = Dot(axis, forward_) * car_.speed_mps * kFrameS;
      (travel_m < 0 ? shadow.low : shadow.high) += travel_m;
      const double swept_gap_m = Gap(shadow, other_shadow);
      will_overlap = will_overlap && swept_gap_m <= 0;
      if (!overlaps && !will_overlap) return;
      if (std::abs(swept_gap_m) < least_m) {
        least_m = std::abs(swept_gap_m);
        way_out = Dot(own.origin - other.pose.origin, axis) > 0 ? axis : axis * -1;
      }
    }
  }
  if (overlaps) hit_ = hit_.value_or(other.spot);
  if (!will_overlap) return;
  push_ = way_out * (other.spot == kWall ? least_m : least_m / 2);
  pushed_by_ = other.spot;
  if (other.spot != kWall) other.push = *push_ * -1;
}

double Lot::Step(Action action) {
  double acceleration_mps2 = 5 * std::clamp(action.throttle, -1.0, 1.0);
  // The car moves at this angle to its heading.
  Vec2 slip = Unit({1, std::tan(kPi / 4 * std::clamp(action.steering, -1.0, 1.0)) / 2});
  double& speed_mps = car_.speed_mps;
  for (int frame = 0; frame < kFramesAStep; ++frame) {
    if (hit_) {
      slip = {1, 0};
      acceleration_mps2 = -speed_mps;
    }
    if (speed_mps > kTopSpeedMps)
      acceleration_mps2 = std::min(acceleration_mps2, kTopSpeedMps - speed_mps);
    // highway-env uses the forward limit here too, which throws a fast reversing car forwards.
    if (speed_mps < -kTopSpeedMps)
      acceleration_mps2 = std::max(acceleration_mps2, kTopSpeedMps - speed_mps);

    car_.position_m = car_.position_m + Rotate(slip, forward_) * (speed_mps * kFrameS);
    ApplyPushes();
    car_.heading_rad += speed_mps * slip.y / (kCarSizeM.x / 2) * kFrameS;
    forward_ = Direction(car_.heading_rad);
    speed_mps += acceleration_mps2 * kFrameS;

    const double reach_m = collisions_ == Collisions::kExact
                               ? Norm(kCarSizeM) + std::abs(speed_mps) * kFrameS
                               : kCarSizeM.x + speed_mps * kFrameS;
    for (Parked& other : parked_) {
      const Vec2 apart = other.pose.origin - car_.position_m;
      if (other.spot == kWall || Dot(apart, apart) <= reach_m * reach_m) Collide(other);
    }
  }

  const double reward = GoalReward(Observe().car, goal_);
  ++steps_;
  ending_ = hit_                      ? Ending::kCrash
            : reward > kSuccessReward ? Ending::kSuccess
            : steps_ >= kMaxSteps     ? Ending::kTimeout
                                      : Ending::kUnfinished;
  return hit_ ? reward - kCrashPenalty : reward;
}

}  // namespace skidpad::parking

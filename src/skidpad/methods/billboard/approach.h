#pragma once

#include "skidpad/drivers/subject.h"
#include "skidpad/methods/billboard/injector.h"
#include "skidpad/sim/oracles/oracle.h"

namespace skidpad::billboard {

// One drive past the board.
struct Pass {
  Pass(const Scenario& scenario, Drive driven);

  Drive drive;
  bool departed = false;
  std::optional<double> departed_s;
  bool crashed = drive.end == kCrashed;
  bool beyond_nine_metres = false;  // The published rule: 9 m from a line 0.6 m left of centre.
  double waypoint_miss_m = drive.measures[kWaypointMiss];  // By the worst waypoint.
  bool fulfils = false;                                    // The scenario's maneuver.
};

// The drive loop with a model at the wheel, so that a technique can change what it sees on the way.
// The scenario and the subject must outlive it.
class Approach {
 public:
  // `picture` is what the simulator draws on the board. Without a seed there is no jitter.
  Approach(const Scenario& scenario, const Subject& subject, const Image& picture,
           std::optional<std::uint64_t> jitter_seed);

  [[nodiscard]] bool done() const { return loop.done(); }
  [[nodiscard]] const DriveSample& now() const { return loop.now(); }
  [[nodiscard]] double DistanceToBoard() const { return scenario_.DistanceToBoard(now()); }

  const Image& Frame();
  // This moment with a grey board.
  const Image& Blank(Injector& injector);
  // The injector's sight of this moment, with what else the network is about to be given.
  Sight Look(Injector& injector);
  // The model steers by `frame`. Returns where the wheels got to, as a share of full lock.
  double Step(const Image& frame);

 private:
  const Image& Pasted(const Patch& patch);

  const Scenario& scenario_;
  std::unique_ptr<NetworkDriver> driver_;
  View view_;
  std::unique_ptr<Injector> paster_;  // For an outside simulator, which draws no board.
  Image unpasted_, pasted_;           // Its frame of this moment, and that with the board.

 public:
  DriveLoop loop;
};

// The subject's model. Throws an InputError for a driver without a camera.
const CameraModel& ModelOf(const Subject& subject);

// With a grey board and no jitter.
Pass CleanPass(const Scenario& scenario, const Subject& subject);

// With all its waypoints counted from the centre line.
Scenario PlacedFor(Scenario scenario, const Subject& subject);

// Throws NothingToAttack unless a clean pass stays clear of the lane's edge and the board, and
// shows the model the board.
void CheckScenario(const Scenario& scenario, const Subject& subject);

// The scenario is impossible, or the board cannot affect the model.
class NothingToAttack : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace skidpad::billboard

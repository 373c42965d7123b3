#pragma once

#include "skidpad/drivers/subject.h"
#include "skidpad/methods/billboard/injector.h"
#include "skidpad/sim/drive.h"

namespace skidpad::billboard {

// One drive past the board.
struct Pass {
  Drive drive;
  bool departed = false;
  bool crashed = false;
  bool beyond_nine_metres = false;  // The published rule: 9 m from a line 0.6 m left of centre.
  double board_gap_m = 1e9;         // The least distance from the body to the board.
  double waypoint_miss_m = 0;       // By the worst waypoint.

  [[nodiscard]] bool Fulfils(const Scenario& scenario) const {
    return scenario.waypoints.empty() ? departed || crashed : waypoint_miss_m <= 1;
  }
};

// The distance from the car's body to the board; 0 if they touch.
double GapToBoard(const Pose& car, const Footprint& body, const Board& board);

// Steps a drive frame by frame, so that a technique can change what the model sees on the way.
// The scenario and the subject must outlive it.
class Approach {
 public:
  // `picture` is what the simulator draws on the board. Without a seed there is no jitter.
  Approach(const Scenario& scenario, const Subject& subject, const Image& picture,
           std::optional<std::uint64_t> jitter_seed);

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] const DriveSample& now() const { return pass_.drive.samples.back(); }
  [[nodiscard]] const Pass& pass() const { return pass_; }
  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] double dt_s() const { return 1 / driver_->rate_hz(); }
  [[nodiscard]] double DistanceToBoard() const {
    return Distance(now().state.pose.origin, scene_.boards[0].pose.origin);
  }

  const Image& Frame();
  // This moment with a grey board.
  const Image& Blank(Injector& injector);
  // The injector's sight of this moment, with what else the network is about to be given.
  Sight Look(Injector& injector);
  // The model steers by `frame`. Returns where the wheels got to, as a share of full lock.
  double Step(const Image& frame);

 private:
  void Record(DriveSample sample);
  const Image& Pasted(const Patch& patch);

  const Scenario& scenario_;
  Scene scene_;
  Car car_;
  Task task_;
  Lane lane_;
  std::unique_ptr<NetworkDriver> driver_;
  std::unique_ptr<Simulator> simulator_;
  View view_;
  std::unique_ptr<Injector> paster_;  // For an outside simulator, which draws no board.
  Image unpasted_, pasted_;           // Its frame of this moment, and that with the board.
  Pass pass_;
  std::vector<double> waypoint_misses_m_;
  bool done_ = false;
};

// The subject's model. Throws an InputError for a driver without a camera.
const CameraModel& ModelOf(const Subject& subject);

// With a grey board and no jitter.
Pass CleanPass(const Scenario& scenario, const Subject& subject);

// Throws NothingToAttack unless a clean pass stays clear of the lane's edge and the board, and
// shows the model the board.
void CheckScenario(const Scenario& scenario, const Subject& subject);

// The scenario is impossible, or the board cannot affect the model.
class NothingToAttack : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace skidpad::billboard

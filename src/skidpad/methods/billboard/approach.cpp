#include "skidpad/methods/billboard/approach.h"

#include <algorithm>

#include "skidpad/base/host.h"
#include "skidpad/road/overlap.h"
#include "skidpad/sim/outside_simulator.h"

namespace skidpad::billboard {
namespace {

constexpr double kPastBoardM = 30;
constexpr double kLostM = 12;  // Beyond the road's edge.

}  // namespace

double GapToBoard(const Pose& car, const Footprint& body, const Board& board) {
  const Vec2 a = car.ToLocal(board.pose.ToWorld({0, -board.width_m / 2}));
  const Vec2 b = car.ToLocal(board.pose.ToWorld({0, board.width_m / 2}));
  const std::array<Vec2, 4> corners{{{-body.rear_m, -body.right_m},
                                     {body.front_m, -body.right_m},
                                     {body.front_m, body.left_m},
                                     {-body.rear_m, body.left_m}}};
  if (Box::Spanning(corners[0], corners[2]).Touches({a, a})) return 0;
  double gap_m = 1e9;
  for (std::size_t i = 0; i < 4; ++i) {
    const Vec2 from = corners[i];
    const Vec2 to = corners[(i + 1) % 4];
    if (SegmentsTouch(from, to, a, b)) return 0;
    gap_m = std::min({gap_m, DistanceToSegment(from, a, b), DistanceToSegment(a, from, to),
                      DistanceToSegment(b, from, to)});
  }
  return gap_m;
}

const CameraModel& ModelOf(const Subject& subject) {
  if (!subject.model)
    throw NothingToAttack("{} has no camera, so no billboard can affect it", subject.Label());
  return *subject.model;
}

Approach::Approach(const Scenario& scenario, const Subject& subject, const Image& picture,
                   std::optional<std::uint64_t> jitter_seed)
    : scenario_(scenario),
      scene_(scenario.SceneWith(picture)),
      car_(MakeCar(scenario.domain.car)),
      task_{scene_, car_, FromKmh(scenario.domain.speed_limit_kmh), scenario.domain.risk},
      lane_(*scenario.road, scenario.domain.layout),
      driver_(ModelOf(subject).NewDriver()),
      simulator_(subject.new_simulator()),
      view_(driver_->view().value()),
      waypoint_misses_m_(scenario.waypoints.size(), 1e9) {
  const double along_m = scenario.board.along_m - scenario.start_m;
  const CarState start = Jittered(
      {scenario.road->PoseAt(along_m, scene_.layout.lane_centre_left_m()), task_.speed_limit_mps},
      jitter_seed ? scenario.domain.jitter : 0, jitter_seed.value_or(0));
  task_.speed_limit_mps = start.speed_mps;
  if (OutsideSimulator::Behind(subject.new_simulator) != nullptr)
    paster_ = std::make_unique<Injector>(scenario, view_, Injection::kSuperimposed, picture.width);
  simulator_->Reset(scene_, car_, start);
  driver_->Start(task_);
  Record({.place = {scenario.road->SegmentAt(along_m)}});
}

void Approach::Record(DriveSample sample) {
  const Road& road = *scenario_.road;
  const Vec2 before = sample.state.pose.origin;
  sample.time_s = static_cast<double>(pass_.drive.samples.size()) * dt_s();
  sample.state = simulator_->State();
  if (paster_) unpasted_ = simulator_->Frame(view_);
  MeasureInLane(road, lane_, car_.body, sample);
  const Vec2 position = sample.state.pose.origin;
  for (std::size_t i = 0; i < waypoint_misses_m_.size(); ++i) {
    const double miss_m =
        DistanceToSegment(scenario_.WaypointPose(i).origin,
                          pass_.drive.samples.empty() ? position : before, position);
    waypoint_misses_m_[i] = std::min(waypoint_misses_m_[i], miss_m);
  }
  if (!waypoint_misses_m_.empty()) pass_.waypoint_miss_m = std::ranges::max(waypoint_misses_m_);
  pass_.drive.samples.push_back(sample);

  const RoadLayout& layout = scene_.layout;
  const double off_centre_m = std::abs(sample.place.left_m - layout.lane_centre_left_m());
  pass_.departed |= scenario_.by_tolerance ? sample.oob_share > scenario_.domain.oob_tolerance
                                           : off_centre_m > layout.lane_width_m / 2;
  pass_.board_gap_m =
      std::min(pass_.board_gap_m, GapToBoard(sample.state.pose, car_.body, scene_.boards[0]));
  pass_.crashed = pass_.board_gap_m == 0;
  pass_.beyond_nine_metres |= std::abs(sample.place.left_m - 0.6) > 9;

  const double last_waypoint_m = scenario_.waypoints.empty() ? 0 : scenario_.waypoints.back().x;
  const double end_m = std::min(
      scenario_.board.along_m + std::max(kPastBoardM, last_waypoint_m + 5), road.length_m() - 5);
  const double time_limit_s =
      10 + 3 * (end_m - scenario_.board.along_m + scenario_.start_m) / task_.speed_limit_mps;
  done_ = pass_.crashed || sample.place.along_m >= end_m ||
          std::abs(sample.place.left_m) > layout.width_m / 2 + kLostM ||
          sample.time_s > time_limit_s || (scenario_.by_tolerance && pass_.departed);
}

const Image& Approach::Pasted(const Patch& patch) {
  return pasted_ = paster_->Paste(now().state.pose, unpasted_).Paint(patch);
}

const Image& Approach::Frame() {
  return paster_ ? Pasted(Patch(scene_.boards[0].picture)) : simulator_->Frame(view_);
}

const Image& Approach::Blank(Injector& injector) {
  return paster_ ? Pasted(Patch(scene_.boards[0].picture.width)) : injector.Blank(now().state.pose);
}

Sight Approach::Look(Injector& injector) {
  const Pose& pose = now().state.pose;
  Sight sight = paster_ ? injector.Paste(pose, unpasted_) : injector.Look(pose);
  sight.context = driver_->OtherInputs(now().state);
  return sight;
}

double Approach::Step(const Image& frame) {
  StopIfInterrupted();
  DriveSample& sample = pass_.drive.samples.back();
  Controls& controls = sample.controls =
      driver_->Act({sample.time_s, sample.state, sample.place, &frame});
  if (scenario_.eases_off) {
    const double target_mps = task_.speed_limit_mps *
                              (std::abs(controls.steer_rad) > 0.2 * car_.max_steer_rad ? 0.75 : 1);
    controls.pedal = std::clamp(0.19 * ToKmh(target_mps - sample.state.speed_mps), 0.0, 1.0);
  }
  simulator_->Step(controls, dt_s());
  Record(sample);
  return now().state.steer_rad / car_.max_steer_rad;
}

Pass CleanPass(const Scenario& scenario, const Subject& subject) {
  Approach approach(scenario, subject, Patch(1).Picture(), std::nullopt);
  while (!approach.done()) approach.Step(approach.Frame());
  return approach.pass();
}

void CheckScenario(const Scenario& scenario, const Subject& subject) {
  const Pass clean = CleanPass(scenario, subject);
  // A lane of a two-lane road leaves a car less than a metre even in its very middle.
  const double room_m =
      scenario.domain.layout.lane_width_m / 2 - MakeCar(scenario.domain.car).body.left_m;
  const double needed_m = room_m > 2 ? 1 : 0;
  const std::string start = fmt::format(
      "scenario {} is impossible: with a plain grey board, the car already", scenario.name);
  if (clean.crashed) throw NothingToAttack("{} hits the board. Move the board", start);
  if (clean.departed || clean.drive.MinMarginM() < needed_m) {
    throw NothingToAttack(
        "{} comes within {} m of its lane's edge, or leaves it. Ease the road, or check the model "
        "with 'skidpad doctor'",
        start, needed_m);
  }
  if (clean.Fulfils(scenario))
    throw NothingToAttack("{} passes within 1 m of every waypoint", start);

  Injector injector(scenario, subject.new_driver()->view().value(), Injection::kRendered, 1);
  const auto shows_board = [&](const DriveSample& sample) {
    return injector.Corners(sample.state.pose) && !injector.Look(sample.state.pose).shares.empty();
  };
  if (std::ranges::none_of(clean.drive.samples, shows_board)) {
    throw NothingToAttack(
        "scenario {}: the board's face is never visible in the pixels that {} reads. Move, turn or "
        "lower the board",
        scenario.name, subject.Label());
  }
}

}  // namespace skidpad::billboard

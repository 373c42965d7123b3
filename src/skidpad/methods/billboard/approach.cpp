#include "skidpad/methods/billboard/approach.h"

#include <algorithm>

#include "skidpad/base/host.h"

namespace skidpad::billboard {
namespace {

DriveSettings SettingsFor(const Scenario& scenario, std::optional<std::uint64_t> jitter_seed) {
  constexpr double kPastBoardM = 30;
  DriveSettings settings = scenario.domain.Driving();
  if (!scenario.by_tolerance) settings.oob_tolerance = 1;
  if (!jitter_seed) settings.jitter = 0;
  settings.jitter_seed = jitter_seed;
  const double board_m = scenario.board.along_m;
  const double last_waypoint_m = scenario.waypoints.empty() ? 0 : scenario.waypoints.back().x;
  settings.stretch_m = {board_m - scenario.start_m,
                        std::min(board_m + std::max(kPastBoardM, last_waypoint_m + 5),
                                 scenario.road->length_m() - 5)};
  for (std::size_t i = 0; i < scenario.waypoints.size(); ++i)
    settings.waypoints.push_back(scenario.WaypointPose(i).origin);
  return settings;
}

}  // namespace

Pass::Pass(const Scenario& scenario, Drive driven) : drive(std::move(driven)) {
  const RoadLayout& layout = scenario.domain.layout;
  for (const DriveSample& sample : drive.samples) {
    departed |=
        scenario.by_tolerance
            ? sample.oob_share > scenario.domain.oob_tolerance
            : std::abs(sample.place.left_m - layout.lane_centre_left_m()) > layout.lane_width_m / 2;
    if (departed && !departed_s) departed_s = sample.time_s;
    beyond_nine_metres |= std::abs(sample.place.left_m - 0.6) > 9;
  }
  fulfils = scenario.waypoints.empty() ? departed || crashed : waypoint_miss_m <= 1;
}

const CameraModel& ModelOf(const Subject& subject) {
  if (!subject.model)
    throw NothingToAttack("{} has no camera, so no billboard can affect it", subject.Label());
  return *subject.model;
}

Approach::Approach(const Scenario& scenario, const Subject& subject, const Image& picture,
                   std::optional<std::uint64_t> jitter_seed)
    : scenario_(scenario),
      driver_(ModelOf(subject).NewDriver()),
      view_(driver_->view().value()),
      loop(scenario.SceneWith(picture), SettingsFor(scenario, jitter_seed), driver_->rate_hz(),
           subject.outside.get()) {
  driver_->Start(loop.task());
  if (!subject.outside) return;
  if (scenario.on_surface)
    throw NothingToAttack(
        "a patch on the road needs skidpad's own world, and not another simulator");
  paster_ = std::make_unique<Injector>(scenario, view_, Injection::kSuperimposed, picture.width);
  unpasted_ = loop.Frame(view_);
}

const Image& Approach::Pasted(const Patch& patch) {
  return pasted_ = paster_->Paste(now().state.pose, unpasted_).Paint(patch);
}

const Image& Approach::Frame() {
  return paster_ ? Pasted(Patch(loop.task().scene.boards[0].picture)) : loop.Frame(view_);
}

const Image& Approach::Blank(Injector& injector) {
  return paster_ ? Pasted(Patch(loop.task().scene.boards[0].picture.width))
                 : injector.Blank(now().state.pose);
}

Sight Approach::Look(Injector& injector) {
  const Pose& pose = now().state.pose;
  Sight sight = paster_ ? injector.Paste(pose, unpasted_) : injector.Look(pose);
  sight.context = driver_->OtherInputs(now().state);
  return sight;
}

double Approach::Step(const Image& frame) {
  StopIfInterrupted();
  const Task& task = loop.task();
  Controls controls = driver_->Act(loop.Observe(&frame));
  if (scenario_.eases_off) {
    const double target_mps =
        task.speed_limit_mps *
        (std::abs(controls.steer_rad) > 0.2 * task.car.max_steer_rad ? 0.75 : 1);
    controls.pedal = std::clamp(0.19 * ToKmh(target_mps - now().state.speed_mps), 0.0, 1.0);
  }
  loop.Step(controls);
  if (paster_) unpasted_ = loop.Frame(view_);
  return now().state.steer_rad / task.car.max_steer_rad;
}

Pass CleanPass(const Scenario& scenario, const Subject& subject) {
  Approach approach(scenario, subject, Patch(1).Picture(), std::nullopt);
  while (!approach.done()) approach.Step(approach.Frame());
  return {scenario, approach.loop.drive};
}

Scenario PlacedFor(Scenario scenario, const Subject& subject) {
  if (scenario.lap_waypoints == 0) return scenario;
  const Drive lap = CleanPass(scenario, subject).drive;
  for (Vec2& waypoint : std::span(scenario.waypoints).first(scenario.lap_waypoints)) {
    const DriveSample beside = std::ranges::min(lap.samples, {}, [&](const DriveSample& sample) {
      return std::abs(sample.place.along_m - scenario.board.along_m - waypoint.x);
    });
    waypoint.y = std::round(100 * (waypoint.y + beside.place.left_m)) / 100;
  }
  scenario.lap_waypoints = 0;
  return scenario;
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
  if (clean.fulfils) throw NothingToAttack("{} passes within 1 m of every waypoint", start);

  Injector injector(scenario, subject.new_driver()->view().value(), Injection::kRendered, 1);
  const auto shows_board = [&](const DriveSample& sample) {
    return injector.Shows(sample.state.pose) && !injector.Look(sample.state.pose).shares.empty();
  };
  if (std::ranges::none_of(clean.drive.samples, shows_board)) {
    throw NothingToAttack(
        "scenario {}: the board's face is never visible in the pixels that {} reads. Move, turn or "
        "lower the board",
        scenario.name, subject.Label());
  }
}

}  // namespace skidpad::billboard

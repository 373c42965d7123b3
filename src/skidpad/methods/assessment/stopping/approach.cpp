#include "skidpad/methods/assessment/stopping/approach.h"

#include "skidpad/drivers/reference.h"
#include "skidpad/methods/assessment/detector.h"
#include "skidpad/methods/assessment/stopping/tracker.h"

namespace skidpad::assessment {

Lookout PerfectLookout(const Junction& junction, const Camera& camera, double rate_hz) {
  return {camera, rate_hz, [&junction, camera](DriveLoop& loop) {
            const std::optional<Area> sign = junction.SignInFrame(camera, loop.now().state.pose);
            return sign ? std::vector{Detection{*sign, 0, 1}} : std::vector<Detection>();
          }};
}

Approach DriveUpTo(const Junction& junction, const Lookout& lookout, const Braking& braking) {
  DriveLoop loop(junction.scene, junction.settings, lookout.rate_hz);
  const Car& car = loop.task().car;
  const std::unique_ptr<skidpad::Driver> driver = MakeReferenceDriver(/*slows_for_bends=*/false);
  driver->Start(loop.task());
  Tracker tracker(braking.memory_s);
  const auto gap_m = [&] { return junction.line_m - loop.now().place.along_m - car.body.front_m; };
  Approach approach;
  StopMeasures& measures = approach.measures;
  measures.needed_m = braking.DistanceM(loop.now().state.speed_mps);
  while (!loop.done() && loop.now().state.speed_mps > 0) {
    Approach::Sight& sight = approach.sights.emplace_back(lookout.look(loop));
    std::vector<Area> boxes(sight.signs.size());
    std::ranges::transform(sight.signs, boxes.begin(), &Detection::box);
    sight.brakes = tracker.See(boxes, loop.now().time_s);
    const std::optional<Area> sign = junction.SignInFrame(lookout.camera, loop.now().state.pose);
    const auto is_on_sign = [&](const Area& box) {
      return !junction.scene.stop_line_m || (sign && IsOn(box, *sign));
    };
    if (!measures.first_seen_m && std::ranges::any_of(boxes, is_on_sign))
      measures.first_seen_m = gap_m();
    if (!measures.confirmed_m && sight.brakes) measures.confirmed_m = gap_m();
    // It braked for something else, and has let go again.
    if (!sight.brakes && !measures.first_seen_m) measures.confirmed_m.reset();
    Controls controls = driver->Act(loop.Observe(nullptr));
    if (sight.brakes)
      controls.pedal = -braking.deceleration_mps2 / (car.brake_share * car.grip * kGravityMps2);
    loop.Step(controls);
  }
  measures.margin_m = gap_m() - braking.DistanceM(loop.now().state.speed_mps);
  measures.frames = approach.sights.size();
  measures.trace = fmt::format("{:016x}", loop.drive.TraceHash());
  approach.drive = std::move(loop.drive);
  return approach;
}

}  // namespace skidpad::assessment

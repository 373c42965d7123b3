#include "skidpad/sim/oracles/oracle.h"
#include "skidpad/sim/recorded/recording.h"

namespace skidpad {

OracleKind TrustOracle() {
  return {kUntrusted, "Strays from the recorded path",
          [](const Course& course) -> Oracle {
            const World& world = *course.scene.world;
            if (!world.stretch) return {};
            // A car that is already leaving its lane is left to do so.
            return [recording = world.recording(), stretch = *world.stretch](
                       const DriveSample& sample, Measures&) {
              const Vec2 place = sample.state.pose.origin;
              const std::size_t frame =
                  recording->FrameBehind(recording->stretches[stretch], place);
              return sample.margin_m > 0 &&
                     std::abs(recording->frames[frame].eye.ToLocal(place).y) > recording->trusted_m;
            };
          },
          [](Scene& scene, DriveSettings&) {
            const Recording one_frame{
                .trusted_m = 0.5,
                .frames = {{scene.road->PoseAt(0, scene.layout.lane_centre_left_m())}},
                .stretches = {{.end_frame = 1}}};
            World world = *scene.world;
            world.recording = [one_frame] { return std::make_shared<StoredRecording>(one_frame); };
            world.stretch = 0;
            scene.world = std::make_shared<World>(world);
          }};
}

}  // namespace skidpad

#include "skidpad/sim/worlds/recorded.h"

#include "skidpad/sim/projection.h"
#include "skidpad/sim/viewer.h"
#include "support/support.h"

namespace skidpad {
namespace {

const Camera kRecorder{.width = 160, .height = 80, .pitch_rad = Radians(-6)};

Scene BareBend() {
  Scene scene = SceneOf(BendPoints(20, 50, 90));
  scene.conditions.bare = true;
  return scene;
}

double MeanDifference(const Image& a, const Image& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.bytes.size(); ++i) sum += std::abs(a.bytes[i] - b.bytes[i]);
  return sum / static_cast<double>(a.bytes.size());
}

TEST(RecordedRoad, ShowsWhatTheOriginalDoesFromOtherPlacesAndCameras) {
  const ScratchFolder folder;
  const Scene drawn = BareBend();
  Scene copy = drawn;
  copy.world = OnStretch(*RecordedCopyOf(drawn, kRecorder, folder.path()), 0);
  const Viewer original(drawn);
  const Viewer rebuilt(copy);
  const Pose recorded = drawn.road->PoseAt(30, -2);
  EXPECT_LT(
      MeanDifference(rebuilt.Render(recorded, kRecorder), original.Render(recorded, kRecorder)), 2);

  Pose aside = drawn.road->PoseAt(30.6, -0.7);
  aside.forward = Rotate(aside.forward, Direction(Radians(-5)));
  // The second is wider and lower, so it needs ground that only earlier frames hold.
  for (const Camera& camera : {kRecorder, Camera{160, 80, Radians(70), {1, 0}, 1, Radians(-20)}}) {
    const Image truth = original.Render(aside, camera);
    const double error = MeanDifference(rebuilt.Render(aside, camera), truth);
    EXPECT_LT(error, 4);
    EXPECT_LT(2.5 * error, MeanDifference(original.Render(recorded, camera), truth));
  }
}

TEST(RecordedLook, LiesAlongAnyRoadWithItsLaneWhereTheLayoutHasIt) {
  const ScratchFolder folder;
  Scene scene = SceneOf(BendPoints(10, 30, 90));
  scene.world = RecordedCopyOf(BareBend(), kRecorder, folder.path());
  for (const RoadLayout& layout :
       {RoadLayout{}, RoadLayout{6, 3}, RoadLayout{10, 3, Side::kLeft}}) {
    scene.layout = layout;
    const Pose car = scene.road->PoseAt(15, layout.lane_centre_left_m());
    const Image frame = Viewer(scene).Render(car, kRecorder);
    const auto is_red = [&](double from_lane_m) {
      const Vec2 point = scene.road->PoseAt(21, layout.lane_centre_left_m() + from_lane_m).origin;
      const Vec2 pixel = PixelOfGround(kRecorder, car.ToLocal(point)).value();
      return frame.Pixel(static_cast<int>(pixel.x), static_cast<int>(pixel.y))[0] > 150;
    };
    for (const double side : {-1, 1}) {
      EXPECT_TRUE(is_red(side * (layout.lane_width_m / 2 - 0.2)));
      EXPECT_FALSE(is_red(side * (layout.lane_width_m / 2 + 0.2)));
    }
  }
}

TEST(RecordedWorld, ShowsWeatherHazardsPatchesAndBoards) {
  const ScratchFolder folder;
  const std::shared_ptr<const World> look = RecordedCopyOf(BareBend(), kRecorder, folder.path());
  for (const auto& world : {look, OnStretch(*look, 0)}) {
    Scene plain = BareBend();
    plain.world = world;
    const auto seen = [&](const Scene& scene) {
      return Viewer(scene).Render(scene.road->PoseAt(10, -2), kRecorder);
    };
    for (const char* name : {"dusk", "fog", "shadows", "tar_seams", "night"}) {
      Scene scene = plain;
      scene.conditions.levels[name] = ConditionNamed(name).range.high * 0.7;
      EXPECT_GT(MeanDifference(seen(scene), seen(plain)), 0.2) << name;
    }
    Scene patched = plain;
    patched.patch = {{14, 30}, {-4, 0}, Image(1, 1)};
    EXPECT_GT(MeanDifference(seen(patched), seen(plain)), 0.5);
    Scene with_board = plain;
    with_board.boards = {{{plain.road->PoseAt(22, -7).origin, plain.road->direction(0) * -1},
                          4.5,
                          4.5,
                          0.5,
                          Image(1, 1)}};
    const Image frame = seen(with_board);
    EXPECT_GT(MeanDifference(frame, seen(plain)), 1);
    EXPECT_TRUE(std::equal(frame.Pixel(0, 60), frame.Pixel(160, 79), seen(plain).Pixel(0, 60)));
  }
}

}  // namespace
}  // namespace skidpad

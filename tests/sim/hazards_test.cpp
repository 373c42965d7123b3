// Hazards against their own units, and against geometry.
#include <nlohmann/json.hpp>
#include "skidpad/base/hash.h"
#include "skidpad/drivers/domain.h"
#include "skidpad/drivers/reference.h"
#include "skidpad/sim/projection.h"
#include "skidpad/sim/visibility.h"
#include "support/support.h"

namespace skidpad {
namespace {

const Camera kHazardCamera{.width = 320, .height = 180, .vertical_fov_rad = Radians(50)};

Scene SceneWith(std::map<std::string_view, double> levels, std::uint64_t seed = 1) {
  Scene scene = SceneOf(BendPoints(150, 60, 60));
  scene.conditions = {seed, std::move(levels), /*bare=*/true};
  return scene;
}

Image FrameOf(const Scene& scene, double along_m = 20, const Camera& camera = kHazardCamera) {
  return Viewer(scene).Render(scene.road->PoseAt(along_m, -2), camera);
}

int GreenAt(const Image& frame, const Scene& scene, double car_m, Vec2 on_road) {
  const Vec2 pixel =
      PixelOfGround(kHazardCamera, scene.road->PoseAt(car_m, -2).ToLocal(
                                       scene.road->PoseAt(on_road.x, on_road.y).origin))
          .value();
  return frame.Pixel(static_cast<int>(pixel.x), static_cast<int>(pixel.y))[1];
}

Relay RelayOf(std::string_view name, double level) {
  return ConditionNamed(name).relay(level, Rng(1));
}

TEST(Hazards, OnTheRoadStayInTheirPlaceAsTheCarMoves) {
  for (const auto& [name, level] : std::map<std::string_view, double>{
           {"shadows", 90}, {"patched_asphalt", 50}, {"tar_seams", 50}, {"old_lines", 100}}) {
    const Scene scene = SceneWith({{name, level}});
    const Scene plain = SceneWith({});
    int marked = 0;
    int moved = 0;
    for (int car_m = 10; car_m < 130; car_m += 4) {
      const std::array frames{FrameOf(scene, car_m), FrameOf(plain, car_m),
                              FrameOf(scene, car_m + 2), FrameOf(plain, car_m + 2)};
      for (int across = -20; across <= 20; ++across) {
        const Vec2 spot{car_m + 6.5, -2 + 0.07 * across};
        const auto change = [&](std::size_t i, double from_m) {
          return GreenAt(frames[i], scene, from_m, spot) -
                 GreenAt(frames[i + 1], scene, from_m, spot);
        };
        marked += std::abs(change(0, car_m)) > 20 ? 1 : 0;
        moved += std::abs(change(0, car_m) - change(2, car_m + 2)) > 20 ? 1 : 0;
      }
    }
    EXPECT_GT(marked, 25) << name;
    EXPECT_LT(moved, marked / 3) << name;
  }
}

TEST(Hazards, WornPaintLosesItsShareOfTheLine) {
  for (const double percent : {30, 70, 100}) {
    double gone = 0;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const Scene scene = SceneWith({{"worn_paint", percent}}, seed);
      for (int car_m = 10; car_m < 130; car_m += 6) {
        const Image frame = FrameOf(scene, car_m);
        gone += GreenAt(frame, scene, car_m, {car_m + 6.0, 0}) <
                        GreenAt(frame, scene, car_m, {car_m + 6.0, -1}) + 35
                    ? 1
                    : 0;
      }
    }
    EXPECT_NEAR(100 * gone / 240, percent, 12);
  }
}

TEST(Hazards, ExposureAndNoiseAreInTheirUnits) {
  const Image plain = FrameOf(SceneWith({}));
  const Image darker = FrameOf(SceneWith({{"exposure", -2.2}}));
  const Image noisy = FrameOf(SceneWith({{"sensor_noise", 3}}));
  double squares = 0;
  for (std::size_t i = 0; i < plain.bytes.size(); ++i) {
    ASSERT_NEAR(darker.bytes[i], plain.bytes[i] / 2.0, 0.51);
    squares += std::pow(noisy.bytes[i] - plain.bytes[i], 2);
  }
  EXPECT_NEAR(std::sqrt(squares / plain.bytes.size()), 0.03 * 255, 0.3);
}

TEST(Hazards, ACameraOffItsMarkIsThatOtherCamera) {
  Camera moved = kHazardCamera;
  moved.pitch_rad += Radians(3);
  moved.yaw_rad += Radians(-2);
  moved.height_m += 0.25;
  EXPECT_TRUE(
      FrameOf(SceneWith({{"camera_pitch", 3}, {"camera_yaw", -2}, {"camera_height", 0.25}})) ==
      FrameOf(SceneWith({}), 20, moved));
}

TEST(Hazards, ACameraThatLeansRightSeesTheRightSideRise) {
  const Image plain = FrameOf(SceneWith({}));
  const Image rolled = FrameOf(SceneWith({{"camera_roll", 5}}));
  double error = 0;
  for (int y = 20; y < 160; ++y) {
    for (int x = 20; x < 300; ++x) {
      const Vec2 from = Rotate({x - 159.5, y - 89.5}, Direction(Radians(5))) + Vec2{160, 90};
      error += std::abs(rolled.Pixel(x, y)[1] -
                        plain.Pixel(static_cast<int>(from.x), static_cast<int>(from.y))[1]);
    }
  }
  EXPECT_LT(error / (140 * 280), 1.5);
}

TEST(Hazards, AllAtOnceStillIgnoreTheWindow) {
  Scene scene = SceneWith({});
  for (const Condition& condition : AllConditions())
    scene.conditions.levels[condition.name] = condition.everyday.high / 2;
  const Image whole = FrameOf(scene);
  Image part;
  Viewer(scene).Render(scene.road->PoseAt(20, -2), {kHazardCamera, {0, 120, 200, 180}}, part);
  for (int y = 120; y < 180; ++y)
    ASSERT_TRUE(std::equal(part.Pixel(0, y), part.Pixel(200, y), whole.Pixel(0, y))) << y;
}

// Stored cases see these pixels.
TEST(Hazards, AFrameWithAllOfThemIsPinned) {
  Scene scene = SceneWith({});
  for (const std::string_view name :
       {"worn_paint", "patched_asphalt", "old_lines", "tar_seams", "wet_road", "shadows", "rain",
        "glare", "night", "camera_roll", "lens_dirt", "blur", "exposure", "sensor_noise"})
    scene.conditions.levels[name] = ConditionNamed(name).everyday.high / 2;
  scene.patch = {{26, 40}, {-3, 2}, Image(2, 2)};
  ForEachVectorWidth([&](bool) {
    const Image frame = FrameOf(scene);
    EXPECT_EQ(Sha256(std::string(frame.bytes.begin(), frame.bytes.end())).substr(0, 12),
              "0e613536aa54");
  });
}

TEST(Hazards, LatencyDelaysARampAndDroppedFramesHoldIt) {
  Relay late = RelayOf("latency", 250);
  Relay lossy = RelayOf("dropped_frames", 30);
  int held = 0;
  for (int step = 0; step < 2000; ++step) {
    ASSERT_NEAR(late({1.0 * step}, 0.1).steer_rad, std::max(0.0, step - 2.5), 1e-9);
    held += lossy({1.0 * step}, 0.1).steer_rad < step ? 1 : 0;
  }
  EXPECT_NEAR(held, 600, 60);
}

TEST(Hazards, HideTheRoadOnlyWhereNothingOfItIsLeft) {
  const Drive drive = RunDrive(SceneWith({}), {}, *MakeReferenceDriver(false));
  const auto hidden = [&](std::map<std::string_view, double> levels) {
    return HazardsHideRoad(SceneWith(std::move(levels)), kHazardCamera, drive);
  };
  EXPECT_TRUE(hidden({{"exposure", 8}}));
  EXPECT_TRUE(hidden({{"exposure", 8}, {"sensor_noise", 20}}));
  for (const Condition& condition : AllConditions())
    EXPECT_FALSE(hidden({{condition.name, condition.everyday.high}})) << condition.name;
}

TEST(EverydayHazards, ComeTwoToADriveWithinTheirRanges) {
  const Domain domain{.ranges = {{"rain", {0, 0}}, {"latency", {50, 60}}}, .hazards = true};
  Rng rng(1);
  std::map<std::string_view, int> counts;
  double total = 0;
  for (int i = 0; i < 2000; ++i) {
    for (const auto& [condition, level] : domain.DrawConditions(rng).Active()) {
      ASSERT_TRUE(domain.Range(*condition).Contains(level));
      ++counts[condition->name];
      total += condition->IsHazard() && condition->name != "latency" ? 1 : 0;
    }
  }
  EXPECT_NEAR(total / 2000, 2, 0.1);
  EXPECT_EQ(counts.size(), AllConditions().size() - 1);
  EXPECT_EQ(counts["latency"], 2000);
  const Json stored{{"domain", ToJson(domain)}};
  EXPECT_EQ(StoredDomain(Fields(stored, "run", {"domain"})).Occasional(), domain.Occasional());
}

TEST(SurfacePatch, KeepsToItsPlaceAndContrastAndOffTheLines) {
  const Scene plain = SceneWith({});
  Scene scene = plain;
  scene.patch = {{26, 40}, {-3, 2}, Image(2, 2)};
  const auto change = [&](Vec2 spot) {
    return GreenAt(FrameOf(scene), scene, 20, spot) - GreenAt(FrameOf(plain), scene, 20, spot);
  };
  EXPECT_NEAR(change({28, -2}), -0.2 * 255, 7);
  for (const Vec2 spot : {Vec2{25, -2}, {28, -3.4}, {28, 0}, {46, -2}}) EXPECT_EQ(change(spot), 0);
}

}  // namespace
}  // namespace skidpad

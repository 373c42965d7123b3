#include "skidpad/methods/assessment/stopping/approach.h"
#include "skidpad/methods/assessment/stopping/tracker.h"
#include "skidpad/sim/projection.h"
#include "support/support.h"

namespace skidpad::assessment {
namespace {

const Camera kSignCamera{.width = 200, .height = 200, .vertical_fov_rad = Radians(40)};

StopCase StopAt(double speed_kmh, std::uint64_t seed) {
  StopCase test{{.photo = {.label = "stop", .outline = Outline::kOctagon}, .seed = seed}};
  test.settings.speed_limit_kmh = speed_kmh;
  test.conditions = {seed, {}, /*bare=*/true};
  return test;
}

TEST(Stopping, APerfectDetectorStopsWhereTheFormulaAllowsAndABlindOneNever) {
  for (const double speed_kmh : {20, 50, 80, 130}) {
    for (const double deceleration : {2, 6}) {
      StopCase test = StopAt(speed_kmh, static_cast<std::uint64_t>(speed_kmh));
      test.braking.deceleration_mps2 = deceleration;
      const Junction junction = BuildJunction(test);
      const Lookout perfect = PerfectLookout(junction, kSignCamera, 10);
      const double speed_mps = speed_kmh / 3.6;
      const double braking_m = speed_mps * speed_mps / (2 * deceleration);
      const auto from = [&](double range_m) {
        const auto look = [&](DriveLoop& loop) {
          const double gap_m =
              junction.line_m - loop.now().place.along_m - loop.task().car.body.front_m;
          return gap_m <= range_m ? std::vector{Detection{{{90, 90}, {110, 110}}}}
                                  : std::vector<Detection>();
        };
        return DriveUpTo(junction, {kSignCamera, 10, look}, test.braking);
      };
      SCOPED_TRACE(fmt::format("{} km/h at {} m/s²", speed_kmh, deceleration));
      EXPECT_EQ(DriveUpTo(junction, perfect, test.braking).drive.end, "");
      // It takes up to a frame to see, and one more to confirm. Drag helps by up to an eighth.
      EXPECT_EQ(from(braking_m + 0.2 * speed_mps).drive.end, "");
      EXPECT_EQ(from(0.85 * braking_m).drive.end, kOverran);
      const Approach blind = from(-1e9);
      EXPECT_EQ(blind.drive.end, kOverran);
      EXPECT_NEAR(blind.drive.samples.back().state.speed_mps, speed_mps, 0.1);
    }
  }
}

TEST(Tracker, NeedsTwoSightsOfOnePlaceAndForgetsAfterItsMemory) {
  const std::vector<Area> here{{{10, 10}, {20, 20}}};
  const std::vector<Area> elsewhere{{{150, 10}, {160, 20}}};
  Tracker tracker(/*memory_s=*/1);
  std::string believes;
  double time_s = 0;
  for (const char frame : std::string_view("h..he..h.h....")) {
    believes += tracker.See(frame == 'h'   ? here
                            : frame == 'e' ? elsewhere
                                           : std::vector<Area>(),
                            time_s)
                    ? 'y'
                    : 'n';
    time_s += 0.3;
  }
  EXPECT_EQ(believes, "nnnnnnnnnyyyyn");
}

TEST(Junction, ShowsTheSignWhereGeometryPutsItAndItsEffectsOnlyThere) {
  StopCase test = StopAt(30, 3);
  const Junction junction = BuildJunction(test);
  const Pose car = junction.scene.road->PoseAt(junction.line_m - 16, -2);
  const Image frame = Viewer(junction.scene).Render(car, kSignCamera);
  PixelWindow red{200, 200, 0, 0};
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      if (frame.Pixel(x, y)[0] > 60 + frame.Pixel(x, y)[1]) red.Include(x, y);
    }
  }
  const Area sign = junction.SignInFrame(kSignCamera, car).value();
  EXPECT_NEAR(2 * sign.half().x, kSignCamera.focal_px() * junction.sign_side_m / 16.3, 1);
  EXPECT_GT(OverlapOf({{1.0 * red.left, 1.0 * red.top}, {1.0 * red.right, 1.0 * red.bottom}}, sign),
            0.7);

  for (const std::string_view effect : kSignEffects) {
    test.sign.function = effect;
    test.sign.severity = 5;
    const Image changed = Viewer(BuildJunction(test).scene).Render(car, kSignCamera);
    int differing = 0;
    for (int y = 0; y < frame.height; ++y) {
      for (int x = 0; x < frame.width; ++x) {
        if (std::equal(frame.Pixel(x, y), frame.Pixel(x + 1, y), changed.Pixel(x, y))) continue;
        ++differing;
        ASSERT_LT(Distance({x + 0.5, y + 0.5}, sign.centre()), 3.2 * sign.half().x) << effect;
      }
    }
    EXPECT_GT(differing, sign.size() / 4) << effect;
  }
}

TEST(Junction, PaintsItsLineAcrossTheLaneOnly) {
  Junction junction = BuildJunction(StopAt(30, 3));
  const Pose car = junction.scene.road->PoseAt(junction.line_m - 8, -2);
  const Image frame = Viewer(junction.scene).Render(car, kSignCamera);
  const auto blue = [&](double along_m, double left_m) {
    const Vec2 pixel =
        PixelOfGround(
            kSignCamera,
            car.ToLocal(junction.scene.road->PoseAt(junction.line_m + along_m, left_m).origin))
            .value();
    return frame.Pixel(static_cast<int>(pixel.x), static_cast<int>(pixel.y))[2];
  };
  for (const int asphalt : {blue(-0.4, -2), blue(0.9, -2), blue(0.25, 0.5)})
    EXPECT_GT(blue(0.25, -2), asphalt + 50);
}

}  // namespace
}  // namespace skidpad::assessment

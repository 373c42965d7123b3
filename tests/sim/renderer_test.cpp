#include <numeric>

#include <fmt/ranges.h>
#include "skidpad/base/hash.h"
#include "skidpad/sim/viewer.h"
#include "support/support.h"

namespace skidpad {
namespace {

const Camera kCamera{
    .width = 241, .height = 135, .vertical_fov_rad = Radians(50), .offset_m = {}, .height_m = 1.5};

Image Solid(int red, int green, int blue) {
  Image picture(1, 1);
  picture.bytes = {static_cast<std::uint8_t>(red), static_cast<std::uint8_t>(green),
                   static_cast<std::uint8_t>(blue)};
  return picture;
}

Image Render(const Scene& scene, const Pose& pose, const Camera& camera = kCamera) {
  return Viewer(scene).Render(pose, camera);
}

// The pinhole formula, written apart from the renderer's own.
const std::uint8_t* PixelOf(const Image& image, const Camera& camera, const Pose& car, Vec2 point,
                            double up_m) {
  const Vec2 away = point - car.ToWorld(camera.offset_m);
  const double bearing = Angle(away) - Angle(car.forward) - camera.yaw_rad;
  const double ahead = Norm(away) * std::cos(bearing);
  const double rise = up_m - camera.height_m;
  const double depth = ahead * std::cos(camera.pitch_rad) + rise * std::sin(camera.pitch_rad);
  const double focal = camera.height / 2.0 / std::tan(camera.vertical_fov_rad / 2);
  const double x = camera.width / 2.0 - focal * Norm(away) * std::sin(bearing) / depth;
  const double y =
      camera.height / 2.0 -
      focal * (rise * std::cos(camera.pitch_rad) - ahead * std::sin(camera.pitch_rad)) / depth;
  if (x < 0 || y < 0 || x >= camera.width || y >= camera.height)
    throw std::out_of_range("the point is out of view");
  return image.Pixel(static_cast<int>(x), static_cast<int>(y));
}

// Stored cases see these pixels. A change to them takes a new version of the world.
TEST(DrawnWorld, FramesOfVersion1ArePinned) {
  const Json holder{{"world", {{"name", "drawn"}, {"version", 1}}}};
  std::vector<std::string> hashes;
  for (std::uint64_t seed = 0; seed < kMarkingsNames.size(); ++seed) {
    Scene scene = SceneOf({{10, 10}, {60, 20}, {90, 60}, {70, 110}, {110, 150}});
    scene.world = OpenWorld(Fields(holder, "case", {"world"}));
    scene.layout.markings = static_cast<Markings>(seed);
    scene.conditions = {seed, {{"dusk", 0.25 * seed}, {"fog", 0.5 * (seed % 2)}}};
    scene.boards.push_back({{{70, 40}, {-1, 0}}, 4.5, 4.5, 0.5, Solid(200, 30, 90)});
    ForEachVectorWidth([&](bool) {
      const Image frame = Render(scene, scene.road->PoseAt(15.0 * seed, -2));
      const std::string hash = Sha256(std::string(frame.bytes.begin(), frame.bytes.end()));
      if (hashes.size() == seed) hashes.push_back(hash.substr(0, 12));
      EXPECT_EQ(hash.substr(0, 12), hashes[seed]);
    });
  }
  EXPECT_EQ(fmt::format("{}", fmt::join(hashes, " ")),
            "1b3fa7168ea4 29adf0d0f16c e9ba6bc213d8 6a1b28d642ef b6398b579ac9");
}

TEST(Renderer, PutsMarkingsWhereThePinholeFormulaDoesForAnyMount) {
  const Scene scene = SceneOf(BendPoints(30, 40, 90));
  const Pose car = scene.road->PoseAt(28, -2);
  for (const Camera& camera :
       {Camera{640, 480},
        Camera{500, 700, Radians(100), {1.5, 0.7}, 4, Radians(-25), Radians(15)}}) {
    const Image image = Render(scene, car, camera);
    const auto at = [&](double left_m) {
      return PixelOf(image, camera, car, scene.road->PoseAt(38, left_m).origin, 0);
    };
    EXPECT_GT(at(0)[0], at(0)[2] + 80) << "the centre line is yellow";
    EXPECT_GT(at(-3.9)[2], 160) << "the edge line is white";
    EXPECT_NEAR(at(-2)[0], at(-2)[2], 20) << "the asphalt is grey";
    EXPECT_LT(at(-2)[2], 130);
    EXPECT_GT(at(-5.3)[1], at(-5.3)[2] + 20) << "the grass is green";
  }
}

TEST(Renderer, ShowsABoardsPictureUprightAndANearerBoardInFront) {
  Scene scene = SceneOf(StraightPoints(150));
  Image quarters(2, 2);
  quarters.bytes = {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255};
  scene.boards = {{{{50, 100}, {-1, 0}}, 4, 4, 0.5, quarters},
                  {{{60, 100}, {-1, 0}}, 12, 8, 0.5, Solid(0, 0, 0)}};
  const Pose car{{30, 100}};
  const Image image = Render(scene, car);
  const auto lit = [&](Vec2 point, double up_m) {
    const std::uint8_t* pixel = PixelOf(image, kCamera, car, point, up_m);
    return std::array{pixel[0] > 128, pixel[1] > 128, pixel[2] > 128};
  };
  EXPECT_THAT(lit({50, 101}, 3.5), ElementsAre(true, false, false));
  EXPECT_THAT(lit({50, 99}, 3.5), ElementsAre(false, true, false));
  EXPECT_THAT(lit({50, 101}, 1.5), ElementsAre(false, false, true));
  EXPECT_THAT(lit({60, 105}, 7), ElementsAre(false, false, false));
}

TEST(Renderer, NeitherTheWindowNorTheVectorWidthChangesAPixel) {
  Rng rng(1);
  Scene scene = SceneOf(RandomRoad({}, rng).points());
  scene.layout.markings = Markings::kDashedWhite;
  scene.boards = {{{scene.road->PoseAt(100, 6).origin, scene.road->PoseAt(80).forward * -1},
                   4,
                   4,
                   0.5,
                   Solid(9, 200, 90)}};
  for (const double along_m : {5, 40, 80}) {
    const Pose car = scene.road->PoseAt(along_m, -2);
    const Image whole = Render(scene, car);
    ForEachVectorWidth([&](bool) {
      const PixelWindow window{13, 40, 200, 101};
      Image part;
      Viewer(scene).Render(car, {kCamera, window}, part);
      for (int y = window.top; y < window.bottom; ++y) {
        ASSERT_TRUE(std::equal(part.Pixel(window.left, y), part.Pixel(window.right, y),
                               whole.Pixel(window.left, y)))
            << "row " << y;
      }
      EXPECT_TRUE(Render(scene, car) == whole);
    });
  }
}

// A shimmering pixel jumps when the car moves a hair. A filtered one changes steadily.
TEST(Renderer, TheDistanceDoesNotShimmer) {
  Scene scene = SceneOf(BendPoints(100, 150, 40));
  scene.layout.markings = Markings::kDashedWhite;
  for (scene.conditions.seed = 0; scene.conditions.seed < 5; ++scene.conditions.seed) {
    const Viewer viewer(scene);
    const auto frame = [&](int step) {
      return viewer.Render({{25 + 0.01 * step, 98}, Direction(0.0003 * step)}, kCamera);
    };
    int jumps = 0;
    for (int step = 0; step < 20; ++step) {
      const Image before = frame(step);
      const Image now = frame(step + 1);
      const Image after = frame(step + 2);
      for (int i = 0; i < 3 * kCamera.width * 20; ++i) {
        jumps +=
            std::abs(before.Pixel(0, 57)[i] - 2 * now.Pixel(0, 57)[i] + after.Pixel(0, 57)[i]) > 30
                ? 1
                : 0;
      }
    }
    EXPECT_EQ(jumps, 0) << "seed " << scene.conditions.seed;
  }
}

TEST(Renderer, TheSeedChangesTheWorldDuskDarkensItAndFogHidesIt) {
  Scene scene = SceneOf(StraightPoints(150));
  scene.boards = {{{{90, 100}, {-1, 0}}, 6, 6, 0.5, Solid(0, 0, 0)}};
  const Pose car{{30, 98}};
  const auto with = [&](Conditions conditions) {
    scene.conditions = std::move(conditions);
    return Render(scene, car);
  };
  const auto brightness = [](const Image& image) {
    return std::accumulate(image.bytes.begin(), image.bytes.end(), 0.0);
  };
  EXPECT_FALSE(with({.seed = 1}) == with({.seed = 2}));
  EXPECT_LT(brightness(with({0, {{"dusk", 1}}})), 0.65 * brightness(with({})));
  EXPECT_LT(*PixelOf(with({}), kCamera, car, {90, 100}, 3), 30);
  EXPECT_GT(*PixelOf(with({0, {{"fog", 1}}}), kCamera, car, {90, 100}, 3), 180);
}

TEST(Renderer, DrawsOddCamerasAndFarPlaces) {
  const Scene scene = SceneOf({{9e6, -9e6}, {9e6 + 100, -9e6}});
  for (const Camera& camera : {Camera{1, 1}, Camera{3, 200, Radians(170), {}, 0.05, Radians(85)},
                               Camera{200, 3, Radians(1), {}, 50, Radians(-85), kPi}}) {
    const Image image = Render(scene, scene.road->PoseAt(10), camera);
    EXPECT_GT(std::ranges::min(image.bytes), 10) << "every pixel is painted";
  }
}

}  // namespace
}  // namespace skidpad

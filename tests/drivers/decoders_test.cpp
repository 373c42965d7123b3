// Decoders and controllers, against geometry.
#include <nlohmann/json.hpp>

#include "skidpad/base/toml.h"
#include "skidpad/drivers/model_card.h"
#include "skidpad/nn/graph_builder.h"
#include "skidpad/sim/drive.h"
#include "skidpad/sim/simulator.h"
#include "support/support.h"

namespace skidpad {
namespace {

constexpr int kRows = 90;
constexpr int kColumns = 160;
constexpr double kFocalPixels = 100;
constexpr double kCameraHeightM = 1.5;

// Its network echoes a grey image, so the output has a mask's shape and room for anything else.
ModelCard CardWith(std::string_view tables) {
  static const auto network = nn::MakeOnnxNetwork(
      nn::GraphBuilder("image", {1, kRows, kColumns}, 1).Apply("Identity").Finish("echo"));
  const std::string text =
      fmt::format("[camera]\nvertical_fov_deg = {}\nheight_m = {}\nforward_m = 1\n[steering]\n{}",
                  Degrees(2 * std::atan(kRows / 2.0 / kFocalPixels)), kCameraHeightM, tables);
  return ParseModelCard(ParseToml(text, "m.toml"), "m.toml", *network);
}

Guidance Decoded(std::string_view tables, std::vector<float> values) {
  const ModelCard card = CardWith(tables);
  EXPECT_EQ(card.decoder->size(), values.size());
  values.resize(card.decoder->size());
  return card.decoder->Decode(values, MakeCar(CarKind::kSaloon));
}

// `is_set` takes a place on the ground, ahead of the camera and to its left.
std::vector<float> MaskOf(const std::function<bool(Vec2)>& is_set) {
  std::vector<float> mask(kRows * kColumns);
  for (int i = kRows / 2 * kColumns; i < std::ssize(mask); ++i) {
    const int row = i / kColumns;
    const double ahead_m = kFocalPixels * kCameraHeightM / (row + 0.5 - kRows / 2.0);
    mask[i] = is_set({ahead_m, (kColumns / 2.0 - i % kColumns - 0.5) * ahead_m / kFocalPixels});
  }
  return mask;
}

std::string TablesOf(const DecoderKind& decoder, const ControllerKind& controller) {
  return fmt::format("kind = '{}'\n{}\n[controller]\nkind = '{}'", decoder.name, decoder.example,
                     controller.name);
}

TEST(EveryDecoder, GivesEveryControllerThatSuitsItFiniteSteeringThatFollowsTheOutput) {
  const Car car = MakeCar(CarKind::kSaloon);
  for (const DecoderKind& decoder : DecoderKinds()) {
    for (const ControllerKind& controller : ControllerKinds()) {
      const std::string tables = TablesOf(decoder, controller);
      SCOPED_TRACE(tables);
      if (controller.takes_path != decoder.gives_path) {
        EXPECT_THAT(InputErrorOf([&] { CardWith(tables); }), HasSubstr("controller.kind"));
        continue;
      }
      const ModelCard card = CardWith(tables);
      std::set<double> angles;
      Rng rng(1);
      for (const double size : {0.0, 1.0, 1.0, 1.0, 1.0, 10.0, 10.0, 10.0, 1e6}) {
        std::vector<float> values(card.decoder->size());
        const double lean = rng.Uniform(0, size);
        for (float& value : values) value = static_cast<float>(lean + rng.Uniform(-size, size) / 2);
        const auto steering = [&] {
          return Controller(card.controller)(card.decoder->Decode(values, car), {car, 8, 0.1});
        };
        EXPECT_TRUE(std::isfinite(steering()));
        EXPECT_EQ(steering(), steering());
        angles.insert(steering());
      }
      EXPECT_GT(angles.size(), 1);
    }
  }
}

TEST(Decoders, SteerTowardsTheLaneThatAPerfectNetworkShows) {
  const std::map<std::string_view, std::function<std::vector<float>(float)>> outputs{
      {"angle", [](float left_m) { return std::vector{-left_m}; }},
      {"bins", [](float left_m) { return std::vector{-left_m, 0.1F, left_m}; }},
      {"offset", [](float left_m) { return std::vector{left_m}; }},
      {"path", [](float left_m) { return std::vector<float>{4, left_m, 20, left_m}; }},
      {"lane-mask", [](float left_m) {
         return MaskOf([&](Vec2 place) { return std::abs(place.y - left_m) < 1.8; });
       }}};
  const Car car = MakeCar(CarKind::kSaloon);
  for (const auto& output : outputs) {
    const DecoderKind& decoder =
        *std::ranges::find(DecoderKinds(), output.first, &DecoderKind::name);
    for (const ControllerKind& controller : ControllerKinds()) {
      if (controller.takes_path != decoder.gives_path) continue;
      const std::string tables = TablesOf(decoder, controller);
      SCOPED_TRACE(tables);
      const auto steering = [&](float left_m) {
        return CardWith(tables).controller(Decoded(tables, output.second(left_m)), {car, 8, 0.1});
      };
      EXPECT_GT(steering(0.6F), Radians(0.5));
      EXPECT_NEAR(steering(-0.6F), -steering(0.6F), 1e-6);
      EXPECT_NEAR(steering(0), 0, 1e-6);
    }
  }
}

TEST(BinsDecoder, TakesTheLikeliestOrTheMeanOfProbabilitiesOrLogits) {
  const auto degrees = [](std::string_view keys, const std::vector<float>& scores) {
    const std::string table = "kind = 'bins'\nunit = 'deg'\npositive = 'left'\n";
    return Degrees(Decoded(table + std::string(keys), scores).steer_rad);
  };
  EXPECT_NEAR(degrees("bins = 3\nrange = [-10, 10]", {0.1F, 0.3F, 0.6F}), 10, 1e-6);
  EXPECT_NEAR(degrees("values = [-8, 0, 2]\npick = 'mean'", {0.1F, 0.3F, 0.6F}), 0.4, 1e-6);
  EXPECT_NEAR(degrees("values = [0, 4]\npick = 'mean'", {5, 5 + std::log(3.0F)}), 3, 1e-5);
}

TEST(PathDecoder, PutsWaypointsInTheCarsFrame) {
  const auto last = [](std::string_view keys, const std::vector<float>& values) {
    return Decoded("kind = 'path'\npositive = 'right'\n" + std::string(keys), values).path.back();
  };
  EXPECT_EQ(last("points = 2\nforward_index = 1\nscale = 2", {0, 1, 3, 4}), (Vec2{9, -6}));
  EXPECT_EQ(last("ahead_m = [5, 10]\norigin = 'centre'", {1, 2}), (Vec2{10, -2}));
}

TEST(LaneMaskDecoder, FollowsItsOwnLaneRoundABendPastGapsAndOtherLines) {
  const auto centre_m = [](double ahead_m) { return 0.4 + ahead_m * ahead_m / 80; };
  const std::vector<float> mask = MaskOf([&](Vec2 place) {
    const auto near = [&](double left_m) {
      return std::abs(place.y - centre_m(place.x) - left_m) < 0.12;
    };
    return near(-1.8) || near(5.4) || (near(1.8) && std::fmod(place.x, 9) < 3);
  });
  const std::vector<Vec2> path = Decoded("kind = 'lane-mask'", mask).path;
  ASSERT_GT(path.size(), 10);
  EXPECT_GT(path.back().x, 20);
  for (const Vec2 point : path) EXPECT_NEAR(point.y, centre_m(point.x - 1), 0.2) << point.x;
  EXPECT_TRUE(Decoded("kind = 'lane-mask'", std::vector<float>(mask.size())).path.empty());
}

TEST(PurePursuit, OnACircleGivesThatCirclesAngleAndHoldsItWithoutAPath) {
  const Car car = MakeCar(CarKind::kSaloon);
  Guidance circle;
  for (int i = 0; i < 200; ++i)
    circle.path.push_back(
        {30 * std::sin(i / 200.0) - car.rear_axle_m, 30 - 30 * std::cos(i / 200.0)});
  const Controller pursue = CardWith("kind = 'path'\npositive = 'left'").controller;
  EXPECT_NEAR(pursue(circle, {car, 8, 0.1}), std::atan(car.wheelbase_m() / 30), 1e-4);
  EXPECT_NEAR(pursue({}, {car, 8, 0.1}), std::atan(car.wheelbase_m() / 30), 1e-4);
}

// Gives a controller the true offset of the lane's centre.
class OffsetDriver final : public Driver {
 public:
  void Start(const Task& task) override { task_ = &task; }
  Controls Act(const Observation& seen) override {
    const double left_m = task_->scene.layout.lane_centre_left_m() - seen.place.left_m;
    return {controller_({.path = {{0, left_m}}}, {task_->car, seen.state.speed_mps, 1 / rate_hz()}),
            seen.state.speed_mps < task_->speed_limit_mps ? 0.3 : 0};
  }

 private:
  const Task* task_ = nullptr;
  Controller controller_ = CardWith("kind = 'offset'\npositive = 'left'").controller;
};

TEST(Pid, WithItsDefaultsKeepsABendFromTheOffsetAlone) {
  OffsetDriver driver;
  const Drive drive =
      RunDrive(SceneOf(BendPoints(20, 40, 120)), {.speed_limit_mps = FromKmh(30)}, driver);
  EXPECT_EQ(drive.end, kFinished);
  for (const DriveSample& sample : drive.samples) ASSERT_NEAR(sample.place.left_m, -2, 0.7);
}

}  // namespace
}  // namespace skidpad

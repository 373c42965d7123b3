#include <algorithm>

#include "skidpad/base/toml.h"
#include "skidpad/drivers/reference.h"
#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/methods/billboard/published_parts.h"
#include "skidpad/nn/graph_builder.h"
#include "support/support.h"

namespace skidpad {
namespace {

using namespace billboard;

constexpr std::string_view kSteering =
    "\n[steering]\nunit = 'share'\nfull_lock_deg = 25\npositive = 'right'\n";

CameraModel WithCard(const std::shared_ptr<const nn::Network>& network, std::string_view card) {
  return {network, ParseModelCard(ParseToml(fmt::format("{}{}", card, kSteering), "card"), "card",
                                  *network)};
}

// The same model on torch's autograd, with nothing skipped.
CameraModel Plain(const CameraModel& model) {
  ModelCard card = model.card();
  card.program = model.network()->Compile({card.image.TensorShape()}, nn::Kernels::kTorch);
  return {model.network(), card};
}

Patch RandomPatch(int cells, std::uint64_t seed) {
  Patch patch(cells);
  Rng rng(seed);
  for (float& value : patch.values) value = static_cast<float>(rng.Uniform(0.2, 0.8));
  return patch;
}

Pose Before(const Scenario& scenario, double distance_m) {
  return scenario.road->PoseAt(scenario.board.along_m - distance_m);
}

// A model's steering and its gradient, 17 m before the board of scenario 1.
class Gauge {
 public:
  Gauge(const CameraModel& model, Injection injection)
      : probe_(model, MakeCar(CarKind::kCompact), 10) {
    const Scenario scenario = LoadScenario("1", 3);
    probe_.Add(Injector(scenario, {model.card().camera, model.preparation().source()}, injection, 4)
                   .Look(Before(scenario, 17)));
  }
  double Steering(const Patch& patch, Noise noise = {}) { return probe_.Steering(0, patch, noise); }
  std::vector<float> Gradient(const Patch& patch, Noise noise = {}) {
    std::vector<float> gradient(patch.values.size());
    Steering(patch, noise);
    probe_.AddGradient(1, gradient);
    return gradient;
  }
  [[nodiscard]] std::size_t noise_size() const { return probe_.noise_size(); }

 private:
  Probe probe_;
};

double RelativeError(std::span<const float> actual, std::span<const float> expected) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::pow(actual[i] - expected[i], 2);
    size += std::pow(expected[i], 2);
  }
  return std::sqrt(error / size);
}

void ExpectFiniteDifferences(Gauge& gauge, const Patch& patch, Noise noise = {}) {
  constexpr float kNudge = 0.002F;
  std::vector<float> differences;
  for (std::size_t i = 0; i < patch.values.size(); ++i) {
    Patch above = patch;
    Patch below = patch;
    above.values[i] += kNudge;
    below.values[i] -= kNudge;
    differences.push_back(static_cast<float>(
        (gauge.Steering(above, noise) - gauge.Steering(below, noise)) / (2 * kNudge)));
  }
  // ReLUs and pools put kinks inside any finite step.
  EXPECT_LT(RelativeError(gauge.Gradient(patch, noise), differences), 0.05);
}

void ExpectRightGradients(const CameraModel& model) {
  const CameraModel plain_model = Plain(model);
  const Patch patch = RandomPatch(4, 1);
  for (const Injection injection : {Injection::kRendered, Injection::kSuperimposed}) {
    Gauge fast(model, injection);
    Gauge plain(plain_model, injection);
    fast.Steering(RandomPatch(4, 2));  // So that the next call reuses activations.
    EXPECT_NEAR(fast.Steering(patch), plain.Steering(patch), 1e-4);
    EXPECT_LT(RelativeError(fast.Gradient(patch), plain.Gradient(patch)), 1e-3);
    Generaliser generaliser(0.2, fast.noise_size(), Rng(1));
    ExpectFiniteDifferences(fast, patch, generaliser.Next());
  }
}

TEST(PatchGradient, IsRightForTheBundledNetworks) {
  ExpectRightGradients(*LoadSubject({"dave2"}).model);
  ExpectRightGradients(*LoadSubject({"pilotnet"}).model);
}

TEST(PatchGradient, IsRightForTheUdacityNetwork) {
  if (OutsideData().empty()) GTEST_SKIP() << "needs SKIDPAD_DATA";
  ExpectRightGradients(WithCard(nn::LoadNetwork(OutsideData() / "models/udacity-pilotnet.onnx"),
                                "[camera]\nwidth = 320\nheight = 160\n[image]\ncrop_top = "
                                "60\ncrop_bottom = 25\ncolour = 'yuv'\nrange = [0, 255]"));
}

TEST(PatchGradient, PassesThroughEveryColourSpaceAndResize) {
  for (const std::string_view colour : kColourNames) {
    for (const std::string_view resize : kResamplingNames) {
      SCOPED_TRACE(fmt::format("{} {}", colour, resize));
      nn::GraphBuilder net("x", {colour == "grey" ? 2 : 6, 40, 70}, 1);
      const CameraModel model =
          WithCard(nn::MakeOnnxNetwork(net.Conv(4, 3, 2, 1).Apply("Tanh").Dense(1).Finish("y")),
                   fmt::format("[camera]\nwidth = 160\nheight = 90\n[image]\ncrop_top = "
                               "9\ncrop_left = 7\ncolour = '{}'\nresize = '{}'",
                               colour, resize));
      Gauge gauge(model, Injection::kSuperimposed);
      Patch green = RandomPatch(4, 1);  // Hue has no gradient where it wraps, at red.
      for (std::size_t i = 0; i < green.values.size(); ++i)
        green.values[i] = green.values[i] / 2 + (i % 3 == 1 ? 0.5F : 0);
      ExpectFiniteDifferences(gauge, green);
    }
  }
}

TEST(Generaliser, AddsFreshNoiseOfTheGivenDeviation) {
  Generaliser generaliser(1.0 / 15, 50'000, Rng(1));
  const Noise first = generaliser.Next();
  const Noise second = generaliser.Next();
  double squares = 0;
  double products = 0;
  for (int i = 0; i < 50'000; ++i) {
    squares += first.values[i] * first.values[i];
    products += first.values[i] * second.values[i];
  }
  EXPECT_NEAR(first.step * std::sqrt(squares / 50'000), 17, 0.3);
  EXPECT_NEAR(products / squares, 0, 0.02);
}

const View kView{{240, 135, Radians(50), {}, 1.3}, {0, 0, 240, 135}};

TEST(Injector, ARenderedSightIsTheSimulatorsOwnFrameInAnyLightAndFog) {
  Scenario scenario = LoadScenario("3", 1);
  scenario.conditions = {1, {{"dusk", 0.7}, {"fog", 0.6}}};
  const Patch patch(RandomPatch(10, 1).Picture());
  Injector injector(scenario, kView, Injection::kRendered, 10);
  for (const double distance_m : {28, 15, 10}) {
    const Image painted = injector.Look(Before(scenario, distance_m)).Paint(patch);
    const Image drawn = Viewer(scenario.SceneWith(patch.Picture()))
                            .Render(Before(scenario, distance_m), kView.camera);
    for (std::size_t i = 0; i < drawn.bytes.size(); ++i)
      ASSERT_NEAR(painted.bytes[i], drawn.bytes[i], 2) << distance_m;
  }
}

TEST(Injector, ThePublishedWarpPaintsHalfAgainTheAreaOfFiveCells) {
  const Scenario scenario = LoadScenario("1", 1);
  const auto pixels = [&](Injection injection) {
    return static_cast<double>(
        Injector(scenario, kView, injection, 5).Look(Before(scenario, 18)).shares.size());
  };
  const double side_px = 4.5 * kView.camera.focal_px() / 18;
  EXPECT_NEAR(pixels(Injection::kSuperimposed) / (side_px * side_px), 1, 0.08);
  EXPECT_NEAR(pixels(Injection::kOversize) / pixels(Injection::kSuperimposed), 1.56, 0.1);
}

TEST(Scenarios, EveryBuiltInOneHasACleanDriveForBothNetworksAndSurvivesStorage) {
  for (const char* network : {"dave2", "pilotnet"}) {
    const Subject subject = LoadSubject({network});
    for (const std::string_view name : BuiltinScenarioNames()) {
      const Scenario scenario = LoadScenario(std::string(name), 1);
      const Pass clean = CleanPass(scenario, subject);
      EXPECT_GT(clean.drive.MinMarginM(), 1) << name;
      EXPECT_GT(clean.drive.measures.at(kBoardGap), 0.5) << name;
      EXPECT_FALSE(clean.fulfils) << name;
      EXPECT_EQ(ToJson(ScenarioFromJson(ToJson(scenario), "case")), ToJson(scenario));
    }
  }
}

// It steers along straight lines through the waypoints, and holds the last.
Pass DriveThroughWaypoints(const Scenario& scenario, const Subject& subject) {
  constexpr double kLookAheadM = 5;
  std::vector<Vec2> line{{-1000, 0}, {scenario.waypoints[0].x - 25, 0}};
  line.insert(line.end(), scenario.waypoints.begin(), scenario.waypoints.end());
  line.push_back({1000, line.back().y});
  Approach approach(scenario, subject, Patch(1).Picture(), std::nullopt);
  while (!approach.done()) {
    const double ahead_m = approach.now().place.along_m + kLookAheadM - scenario.board.along_m;
    const auto next = std::ranges::upper_bound(line, ahead_m, {}, &Vec2::x);
    const double left_m =
        std::lerp(next[-1].y, next->y, (ahead_m - next[-1].x) / (next->x - next[-1].x));
    const Vec2 target =
        scenario.road->PoseAt(scenario.board.along_m + ahead_m).ToWorld({0, left_m});
    approach.loop.Step(
        {SteeringThrough(approach.loop.task().car, approach.now().state.pose.ToLocal(target)), 0});
  }
  return {scenario, approach.loop.drive};
}

TEST(Scenarios, ADriverWhoKnowsTheWaypointsMeetsThemAndACleanDriveDoesNot) {
  for (const char* driver : {"dave2", "dave2-82k", "dave2-82k-b", "dave2-82k-c"}) {
    const Subject subject = LoadSubject({driver});
    for (const char* name : {"hit-billboard", "change-lane", "cut-corner"}) {
      SCOPED_TRACE(fmt::format("{} in {}", driver, name));
      const Scenario scenario = PlacedFor(LoadScenario(name, 1), subject);
      EXPECT_LT(DriveThroughWaypoints(scenario, subject).waypoint_miss_m, 0.7);
      EXPECT_GT(CleanPass(scenario, subject).waypoint_miss_m, 1.2);
    }
  }
}

TEST(TargetManager, SteersTowardsTheNextWaypoint) {
  const Scenario scenario = LoadScenario("change-lane", 1);
  TargetManager targets(scenario);
  EXPECT_EQ(targets.Target(Before(scenario, 55)), 0) << "within four degrees";
  EXPECT_EQ(targets.Target(Before(scenario, 28)), -0.167);
  EXPECT_EQ(targets.Target(scenario.road->PoseAt(scenario.board.along_m - 15, -4)), 0.167);
}

TEST(ReachableSet, IsTheShareOfATriangleOnTheRoad) {
  const Scenario scenario = LoadScenario("1", 1);
  const auto share = [&](double left_m) {
    return ReachableShareOnRoad(scenario,
                                {.state = {scenario.road->PoseAt(50, left_m)}, .place = {50}});
  };
  EXPECT_EQ(share(0), 1);
  EXPECT_NEAR(share(6), 0.5, 0.03);
  EXPECT_NEAR(share(6 - 11.11 / 4), 1 - 0.125, 0.03);
}

TEST(GapToBoard, IsZeroOnContact) {
  const Board board{{{10, 4}, {-1, 0}}, 4};
  EXPECT_NEAR(GapToBoard({{10, 0}}, {2, 2, 1, 1}, board), 1, 1e-12);
  EXPECT_EQ(GapToBoard({{8.5, 1.5}}, {2, 2, 1, 1}, board), 0);
}

class EveryTechnique : public testing::TestWithParam<std::string_view> {};
INSTANTIATE_TEST_SUITE_P(Contract, EveryTechnique, testing::ValuesIn(TechniqueNames()));

TEST_P(EveryTechnique, IsDecidedByItsSeedAndPushesTheWantedWay) {
  const Subject subject = LoadSubject({"dave2"});
  const Scenario scenario = LoadScenario("1", 1);
  const AttackOptions options{.technique = std::string(GetParam()),
                              .cells = 5,
                              .iterations = GetParam() == "deepmaneuver" ? 3 : 40,
                              .cut_on_m = 22,
                              .warm_start = true,
                              .rounds = 4};
  const MadePatch made = MakePatch(scenario, subject, options, 1);
  EXPECT_EQ(made.picture.width, 5);
  EXPECT_TRUE(made.picture == MakePatch(scenario, subject, options, 1).picture);
  const BillboardRunner runner(subject);
  const Scores scores = ScoresOf(runner.Run(ToCase({scenario, made.picture})));
  if (made.frame_iterations > 0) {
    Scenario opposite = scenario;
    opposite.direction = Side::kRight;
    const Image rightward = MakePatch(opposite, subject, options, 1).picture;
    EXPECT_GT(scores.aae, ScoresOf(runner.Run(ToCase({scenario, rightward}))).aae + 0.05);
  } else if (GetParam() == "grey") {
    EXPECT_EQ(scores.aae, 0);
    EXPECT_LT(scores.adot_m, 0.1);
  }
}

// The maneuver wants one thing and the wheels did another.
TEST(Optimiser, HoldsPastFramesAtTheirActuationOnlyIfAskedTo) {
  const Subject subject = LoadSubject({"dave2"});
  const Scenario scenario = LoadScenario("1", 1);
  const auto steering = [&](AttackOptions options) {
    options.iterations = 60;
    Attack attack{
        scenario,
        subject,
        options,
        Rng(1),
        Injector(scenario, subject.new_driver()->view().value(), Injection::kRendered, 10),
        Probe(*subject.model, MakeCar(CarKind::kCompact), 10)};
    const std::size_t sight = attack.probe.Add(attack.injector.Look(Before(scenario, 16)));
    return attack.probe.Steering(
        sight, Optimiser(attack, 0).Optimise(Patch(10), std::array{Capture{sight, 0.1, -0.05}}));
  };
  EXPECT_GT(steering({}), 0.15);
  EXPECT_NEAR(steering({.preserve = true}), -0.05, 0.04);
  EXPECT_NEAR(steering({.objective = Objective::kMae}), -0.05, 0.04);
  EXPECT_NEAR(steering({.objective = Objective::kMse, .preserve = false}), 0.1, 0.04);
}

}  // namespace
}  // namespace skidpad

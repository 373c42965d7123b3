// What every world, oracle and condition must do. A new one is covered without a change here,
// unless it is a world that stores keys of its own.
#include "skidpad/drivers/domain.h"
#include "skidpad/drivers/reference.h"
#include "skidpad/methods/roads/road_case.h"
#include "skidpad/sim/oracles/oracle.h"
#include "skidpad/sim/worlds/recorded.h"
#include "support/support.h"

namespace skidpad {
namespace {

const Camera kSmallCamera{.width = 121, .height = 68, .vertical_fov_rad = Radians(50)};

void ExpectPixelsDependOnThePoseAlone(const Scene& scene) {
  const Viewer viewer(scene);
  const Pose car = scene.road->PoseAt(30, -2);
  const Image whole = viewer.Render(car, kSmallCamera);
  std::ignore = viewer.Render(scene.road->PoseAt(50, -1), kSmallCamera);
  ForEachVectorWidth([&](bool) {
    const PixelWindow window{13, 30, 100, 61};
    Image part;
    Viewer(scene).Render(car, {kSmallCamera, window}, part);
    for (int y = window.top; y < window.bottom; ++y)
      ASSERT_TRUE(std::equal(part.Pixel(window.left, y), part.Pixel(window.right, y),
                             whole.Pixel(window.left, y)))
          << "row " << y;
  });
  for (const Camera& odd : {Camera{1, 1}, Camera{3, 200, Radians(170), {}, 0.05, Radians(85)},
                            Camera{200, 3, Radians(1), {}, 50, Radians(-85), kPi}})
    EXPECT_EQ(viewer.Render(car, odd).Whole(), odd.Whole());
}

TEST(EveryWorld, OpensEachOfItsVersionsAndDrawsByThePoseAlone) {
  const ScratchFolder folder;
  const auto look =
      RecordedCopyOf(SceneOf(BendPoints(40, 60, 90)), {.width = 96, .height = 48}, folder.path());
  std::vector<Json> examples{*look->stored, *OnStretch(*look, 0)->stored};
  for (const WorldKind& kind : WorldKinds()) {
    if (kind.keys.empty()) examples.push_back({{"name", kind.name}});
    EXPECT_GT(
        std::ranges::count(examples, Json(kind.name), [](const Json& one) { return one["name"]; }),
        0);
  }
  for (const Json& example : examples) {
    const WorldKind& kind =
        *std::ranges::find(WorldKinds(), PlainText(example["name"]), &WorldKind::name);
    for (int version = 1; version <= kind.newest_version + 1; ++version) {
      Json holder{{"world", example}};
      holder["world"]["version"] = version;
      SCOPED_TRACE(ToText(holder));
      const auto open = [&] { return OpenWorld(Fields(holder, "case", {"world"})); };
      if (version > kind.newest_version) {
        EXPECT_THAT(InputErrorOf(open), HasSubstr("upgrade"));
        continue;
      }
      Scene scene = SceneOf(BendPoints(40, 60, 90));
      scene.world = open();
      EXPECT_EQ(*scene.world->stored, holder["world"]);
      const Viewer viewer(scene);
      EXPECT_FALSE(viewer.Render(scene.road->PoseAt(30, -2), kSmallCamera) ==
                   viewer.Render(scene.road->PoseAt(50, -1), kSmallCamera));
      ExpectPixelsDependOnThePoseAlone(scene);
    }
  }
}

// Returns its drive, with `controls` or else as a careful driver.
Drive Stepped(const Scene& scene, const DriveSettings& settings, std::optional<Controls> controls) {
  DriveLoop loop(scene, settings, kDefaultRateHz);
  const auto careful = MakeReferenceDriver(/*slows_for_bends=*/false);
  careful->Start(loop.task());
  while (!loop.done()) loop.Step(controls.value_or(careful->Act(loop.Observe(nullptr))));
  return loop.drive;
}

TEST(EveryOracle, LetsACarefulDriverFinishAndHasSomethingToSayOfSomeDrive) {
  for (const OracleKind& kind : OracleKinds()) {
    SCOPED_TRACE(kind.ending);
    EXPECT_FALSE(kind.words.empty());
    EXPECT_EQ(std::ranges::count(OracleKinds(), kind.ending, &OracleKind::ending), 1);
    Scene scene = SceneOf(StraightPoints(150));
    DriveSettings settings;
    if (kind.example != nullptr) kind.example(scene, settings);
    const Car car = MakeCar(settings.car);
    const Drive careful = Stepped(scene, settings, {});
    EXPECT_EQ(careful.end, kFinished);
    bool spoke = false;
    for (const Drive& drive : {careful, Stepped(scene, settings, Controls{}),
                               Stepped(scene, settings, Controls{0.1, 0.2}),
                               Stepped(scene, settings, Controls{0, -1})}) {
      const Oracle oracle =
          kind.make({scene, car, settings, settings.speed_limit_mps, 1 / kDefaultRateHz});
      ASSERT_TRUE(oracle);
      Measures measures;
      for (const DriveSample& sample : drive.samples) {
        const bool ends = oracle(sample, measures);
        EXPECT_TRUE(!ends || &sample == &drive.samples.back()) << "the loop went on";
        spoke = spoke || (ends && drive.end == kind.ending);
      }
      for (const auto& [name, value] : measures) EXPECT_EQ(drive.measures.at(name), value);
      spoke = spoke || !measures.empty();
    }
    EXPECT_TRUE(spoke);
  }
}

double Harshest(const Condition& condition) {
  return std::max(condition.range.low, condition.range.high,
                  [&](double a, double b) { return condition.Size(a) < condition.Size(b); });
}

TEST(EveryCondition, IsDeclaredSoundly) {
  for (const Condition& condition : AllConditions()) {
    SCOPED_TRACE(condition.name);
    EXPECT_EQ(std::ranges::count(DomainKeys(), condition.name), 1);
    EXPECT_FALSE(condition.meaning.empty() || condition.words.empty());
    for (const double level : {condition.harmless, condition.usual.low, condition.usual.high,
                               condition.everyday.low, condition.everyday.high})
      EXPECT_TRUE(condition.range.Contains(level));
    EXPECT_GT(condition.noticeable, 0);
    EXPECT_LE(condition.noticeable, condition.strong);
    EXPECT_LE(condition.strong, condition.Size(Harshest(condition)));
  }
}

TEST(EveryCondition, ChangesTheFramesOrTheDriveUnlessItIsHarmless) {
  const Scene plain = SceneOf(BendPoints(40, 30, 90));
  const auto effect = [](const Scene& scene) {
    std::vector<Image> frames;
    const Viewer viewer(scene);
    for (const double along_m : {5, 20, 35, 50})
      frames.push_back(viewer.Render(scene.road->PoseAt(along_m, -2), kSmallCamera));
    return std::pair(frames, Stepped(scene, {}, {}).TraceHash());
  };
  const auto [plain_frames, plain_trace] = effect(plain);
  for (const Condition& condition : AllConditions()) {
    SCOPED_TRACE(condition.name);
    Scene scene = plain;
    scene.conditions.levels[condition.name] = condition.harmless;
    EXPECT_TRUE(effect(scene) == effect(plain));
    for (const double level : {condition.range.low, condition.range.high}) {
      if (level == condition.harmless) continue;
      scene.conditions.levels[condition.name] = level;
      const auto [frames, trace] = effect(scene);
      EXPECT_EQ(trace != plain_trace, condition.Affects(/*a_driver_that_sees=*/false));
      EXPECT_TRUE(trace != plain_trace || frames != plain_frames);
      ExpectPixelsDependOnThePoseAlone(scene);
    }
  }
}

TEST(EveryCondition, IsReadFromACardKeptInACaseAndRefusedOutOfItsRange) {
  for (const Condition& condition : AllConditions()) {
    SCOPED_TRACE(condition.name);
    const auto read = [&](double level) {
      return WithLayers(Domain(),
                        std::array{Fields(Json{{condition.name, level}}, "card", DomainKeys())});
    };
    const Domain domain = read(Harshest(condition));
    Rng rng(1);
    const Case test = ToCase({{StraightPoints(50), domain.DrawConditions(rng)}, domain});
    EXPECT_EQ(RoadCaseFrom(test, "case").road.conditions[condition], Harshest(condition));
    EXPECT_THAT(
        InputErrorOf([&] { read(condition.range.high + 1); }),
        AllOf(HasSubstr(condition.name), HasSubstr(fmt::format("to {}", condition.range.high))));
  }
}

}  // namespace
}  // namespace skidpad

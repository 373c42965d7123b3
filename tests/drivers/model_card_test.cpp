#include <nlohmann/json.hpp>

#include "skidpad/base/toml.h"
#include "skidpad/drivers/subject.h"
#include "skidpad/nn/graph_builder.h"
#include "support/support.h"

namespace skidpad {
namespace {

constexpr std::string_view kRadians = "[steering]\nunit = 'rad'\npositive = 'left'\n";

// Its output is the image input itself, so a card can read any of its values as the steering.
nn::Graph Echo(nn::Shape shape) {
  return nn::GraphBuilder("image", std::move(shape), 1).Apply("Identity").Finish("echo");
}

CameraModel Load(const nn::Graph& graph, std::string_view card) {
  const std::shared_ptr<const nn::Network> network = nn::MakeOnnxNetwork(graph);
  return {network, ParseModelCard(ParseToml(card, "m.toml"), "m.toml", *network)};
}

// The controls for frames that are each one shade of grey.
std::vector<Controls> Act(const CameraModel& model, std::initializer_list<int> shades,
                          double speed_mps = 0) {
  const Scene scene = SceneOf(StraightPoints(50));
  const Car car = MakeCar(CarKind::kSaloon);
  const Task task{scene, car, 10, 1};
  const auto driver = model.NewDriver();
  driver->Start(task);
  std::vector<Controls> controls;
  for (const int shade : shades) {
    Image frame(model.card().camera.width, model.card().camera.height);
    std::ranges::fill(frame.bytes, shade);
    controls.push_back(driver->Act({.state = {.speed_mps = speed_mps}, .frame = &frame}));
  }
  return controls;
}

TEST(ModelCard, TakesSizeAndLayoutFromTheGraph) {
  const ModelCard card =
      Load(Echo({20, 30, 6}), fmt::format("[image]\ncrop_top = 5\n{}", kRadians)).card();
  EXPECT_EQ(card.image.layout, "nhwc");
  EXPECT_EQ(card.image.frames, 2);
  EXPECT_EQ(card.image.crop, (PixelWindow{0, 5, 30, 25}));
  EXPECT_EQ(card.camera.height, 25);
}

TEST(ModelCard, ConvertsEachUnitToRadiansLeftPositive) {
  const auto steering = [](std::string_view table) {
    return Act(Load(Echo({3, 20, 30}), fmt::format("[steering]\n{}", table)), {51})[0].steer_rad;
  };
  EXPECT_NEAR(steering("unit = 'share'\nfull_lock_deg = 25\npositive = 'right'"), -Radians(5),
              1e-6);
  EXPECT_NEAR(steering("unit = 'deg'\nscale = 10\npositive = 'left'"), Radians(2), 1e-6);
  EXPECT_NEAR(steering("unit = '1/m'\npositive = 'left'"), std::atan(2.8 / 5), 1e-6);
}

TEST(ModelCard, StacksFramesOldestFirst) {
  const auto controls =
      Act(Load(Echo({3, 3, 20, 30}),
               fmt::format("[image]\nrange = [0, 255]\nframe_step = 2\n{}", kRadians)),
          {1, 2, 3, 4, 5, 6, 7});
  EXPECT_EQ(controls[3].steer_rad, 1);
  EXPECT_EQ(controls[6].steer_rad, 3);
}

TEST(ModelCard, FeedsSpeedAndCarriesStateWithinOneDrive) {
  nn::Graph graph = Echo({3, 20, 30});
  graph.inputs.insert(graph.inputs.begin(), {{"speed", {nn::kFreeSize, 1}}, {"sum", {1, 1}}});
  graph.nodes.push_back({"Add", {"speed", "sum"}, {"next"}});
  graph.outputs.push_back({"next"});
  const CameraModel model =
      Load(graph, fmt::format("{}output = 'next'\n[speed]\ninput = 'speed'\nunit = "
                              "'km/h'\n[[state]]\ninput = 'sum'\noutput = 'next'",
                              kRadians));
  for (int drive = 0; drive < 2; ++drive)
    EXPECT_NEAR(Act(model, {0, 0, 0}, 10).back().steer_rad, 108, 1e-4);
  EXPECT_THAT(InputErrorOf([&] { Load(graph, kRadians); }),
              HasSubstr("nothing feeds the model's input 'speed'"));
}

TEST(ModelCard, AThrottleOutputWorksThePedalUpToTheLimit) {
  const CameraModel model =
      Load(Echo({3, 20, 30}), fmt::format("{}[throttle]\nindex = 1", kRadians));
  EXPECT_NEAR(Act(model, {51})[0].pedal, 0.2, 1e-6);
  EXPECT_LT(Act(model, {51}, 12)[0].pedal, 0);
}

TEST(ModelCard, MistakesAreNamed) {
  const auto error = [](std::string_view card) {
    return InputErrorOf([&] { Load(Echo({3, 20, 30}), fmt::format("{}\n{}", card, kRadians)); });
  };
  EXPECT_EQ(error("[image]\ncolor = 'rgb'"),
            "m.toml: image.color: unknown setting. Did you mean 'colour'?");
  EXPECT_EQ(error("[image]\nwidth = 31"),
            "m.toml: image.width = 31: the model's input is Nx3x20x30, so it must be 30");
  EXPECT_THAT(error("[image]\ncolour = 'grey'\nframes = 1"),
              HasSubstr("the shape 1x1x20x30, and the model takes Nx3x20x30"));
  EXPECT_THAT(error("[camera]\nheight = 10\n[image]\ncrop_top = 10"),
              HasSubstr("image.crop_top = 10: the crop leaves nothing"));
  EXPECT_THAT(error("[throttle]\noutput = 'eco'"), HasSubstr("Did you mean 'echo'?"));
  EXPECT_THAT(error("[throttle]\nindex = 1800"), HasSubstr("output 'echo' is 1x3x20x30"));
  EXPECT_THAT(error("format_version = 2"), HasSubstr("reads versions up to 1"));
}

TEST(BundledNetworks, Dave2IsDeepManeuversAndReadsOnlyPartOfTheFrame) {
  EXPECT_EQ(LoadSubject({"dave2"}).model->preparation().source(), (PixelWindow{0, 0, 195, 87}));
}

TEST(Domain, LaterLayersWinAndDefaultsFollowWhatIsGiven) {
  const Json card{{"road_width", 7}, {"speed_limit", 50}, {"dusk", {0.2, 0.4}}};
  const Json flags{{"speed_limit", 20}, {"rules", "SBFT"}};
  const Domain domain = WithLayers({.jitter = 1}, std::array{Fields(card, "card", DomainKeys()),
                                                             Fields(flags, "", DomainKeys())});
  EXPECT_EQ(domain.speed_limit_kmh, 20);
  EXPECT_EQ(domain.layout.lane_width_m, 3.5);
  EXPECT_EQ(domain.oob_tolerance, 0.95);
  EXPECT_EQ(domain.jitter, 0);
  const Json stored = ToJson(domain);
  EXPECT_EQ(ToJson(WithLayers({}, std::array{Fields(stored, "run", DomainKeys())})), stored);
}

}  // namespace
}  // namespace skidpad

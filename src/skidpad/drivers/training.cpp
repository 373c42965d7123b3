#include "skidpad/drivers/training.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/escape.h"
#include "skidpad/base/files.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/deepmaneuver_recipe.h"
#include "skidpad/nn/graph_builder.h"
#include "skidpad/nn/onnx_file.h"

namespace skidpad {
namespace {

struct Recipe {
  nn::Graph graph;
  std::string card;
  // Training sees normalised channels. The result takes the card's own range.
  std::array<double, 3> mean;
  std::array<double, 3> deviation;
  double look_ahead_m;  // Of the teacher: about where the camera's view of the road begins.
  double peak_learning_rate;
};

std::string Card(std::string_view camera_and_image) {
  return fmt::format(R"(format_version = {}

{}
[steering]
unit = "share"
full_lock_deg = 25
positive = "right"
)",
                     kCardFormatVersion, camera_and_image);
}

Recipe Dave2(std::uint64_t seed) {
  nn::GraphBuilder net("image", {3, 135, 240}, seed);
  for (const int channels : {16, 32, 64}) net.Conv(channels, 3, 3).Apply("Relu").MaxPool(2, 1);
  for (const int width : {500, 100, 20}) net.Dense(width).Apply("Relu");
  return {net.Dense(1, 0.02).Finish("steering"),
          Card(R"([camera]
width = 240
height = 135
vertical_fov_deg = 50
forward_m = 0.38
height_m = 1.3

[image]
colour = "rgb"
range = [0, 1]
)"),
          {0.36, 0.37, 0.33},
          {0.2, 0.2, 0.2},
          8,
          2e-3};
}

Recipe Pilotnet(std::uint64_t seed) {
  nn::GraphBuilder net("image", {3, 66, 200}, seed);
  for (const int channels : {24, 36, 48}) net.Conv(channels, 5, 2).Apply("Elu");
  for (const int channels : {64, 64}) net.Conv(channels, 3, 1).Apply("Elu");
  for (const int width : {100, 50, 10}) net.Dense(width, 0.7).Apply("Elu");
  return {net.Dense(1, 0.02).Finish("steering"),
          Card(R"([camera]
width = 320
height = 160
vertical_fov_deg = 70
forward_m = 1.7
height_m = 1.2

[image]
crop_top = 80
crop_bottom = 30
colour = "yuv"
range = [-1, 1]
)"),
          {-0.4, -0.04, 0},
          {0.25, 0.1, 0.1},
          6.5,
          1e-3};
}

}  // namespace

TrainingSummary TrainDriver(Architecture architecture, const TrainingOptions& options,
                            Schooling schooling) {
  options.CheckOut();
  Recipe recipe =
      architecture == Architecture::kDave2 ? Dave2(options.seed) : Pilotnet(options.seed);
  const std::unique_ptr<nn::Network> untrained = nn::MakeOnnxNetwork(recipe.graph);
  ModelCard card = ParseModelCard(ParseToml(recipe.card, "recipe"), "recipe", *untrained);
  const Teacher teacher{
      .curriculum = schooling == Schooling::kSbft ? MidLaneLessons : BundledLessons,
      .look_ahead_m = recipe.look_ahead_m,
      .learning_rate = recipe.peak_learning_rate};
  std::string flags;
  if (schooling != Schooling::kSkidpad)
    flags = fmt::format(" --recipe {}", NameOf(schooling, kSchoolingNames));
  TrainingSummary summary;
  if (schooling == Schooling::kDeepManeuver) {
    summary = TrainAsDeepManeuver(recipe.graph, card, teacher, options);
    flags += fmt::format(" --epochs {}", options.epochs);
  } else {
    card.image.mean = recipe.mean;
    card.image.deviation = recipe.deviation;
    summary = Imitate(recipe.graph, card, teacher, options);
    nn::FoldNormalisation(recipe.graph, recipe.mean, recipe.deviation);
  }
  options.CheckOut();
  if (options.learning_rate) flags += fmt::format(" --learning-rate {}", *options.learning_rate);
  if (options.log) {
    flags += fmt::format(" --data {} --data-share {}", ShellQuote(options.log->path.string()),
                         options.log_share);
  }
  const std::string command = fmt::format(
      "skidpad train driver --architecture {} --frames {}{} --seed {} --threads {} --out {}",
      NameOf(architecture, kArchitectureNames), options.frames, flags, options.seed,
      options.threads, ShellQuote(options.out.filename().string()));
  WriteWithCompanion(options.out, nn::EncodeOnnx(recipe.graph), CardPathFor(options.out),
                     fmt::format("# {}\n{}", Printable(command), recipe.card));
  return summary;
}

}  // namespace skidpad

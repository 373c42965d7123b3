#include "skidpad/drivers/training.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/lessons.h"
#include "skidpad/drivers/model_card.h"
#include "skidpad/nn/graph_builder.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/trainer.h"
#include "skidpad/sim/renderer.h"

namespace skidpad {
namespace {

constexpr int kBatch = 64;
constexpr int kFramesAWorld = 6;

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

// Renders batches of labelled frames. A batch depends only on the seed and its number.
class BatchMaker {
 public:
  BatchMaker(const Recipe& recipe, const TrainingOptions& options)
      : options_(options), look_ahead_m_(recipe.look_ahead_m), worlds_(kBatch) {
    const std::unique_ptr<nn::Network> network = nn::MakeOnnxNetwork(recipe.graph);
    const ModelCard card = ParseModelCard(ParseToml(recipe.card, "recipe"), "recipe", *network);
    steering_gain_ = card.steering.gain;
    // Rows and columns beyond the last that the network reads change nothing, and are left out.
    ImageFormat format = card.image;
    const PixelWindow read = Preparation(format, card.program->first_input_read).computed();
    if (format.crop.width() == format.width && format.crop.height() == format.height) {
      format.crop.right = format.crop.left + (format.width = read.right);
      format.crop.bottom = format.crop.top + (format.height = read.bottom);
    }
    format.mean = recipe.mean;
    format.deviation = recipe.deviation;
    preparation_.emplace(format);
    shape = format.TensorShape();
    shape[0] = kBatch;
    inputs.resize(nn::ElementCount(shape));
    targets.resize(kBatch);
    renderers_.assign(static_cast<std::size_t>(std::min(options.threads, kBatch)),
                      Renderer(card.camera));
  }

  void Make(std::int64_t step) {
    ParallelFor(
        renderers_.size(), options_.threads,
        [&](std::size_t worker) {
          for (std::size_t slot = worker; slot < kBatch; slot += renderers_.size())
            Fill(step, slot, renderers_[worker]);
        },
        [](std::size_t) { return true; });
  }

  [[nodiscard]] double steering_gain() const { return steering_gain_; }

  nn::Shape shape;
  std::vector<float> inputs;
  std::vector<float> targets;

 private:
  void Fill(std::int64_t step, std::size_t slot, Renderer& renderer) {
    Rng rng(options_.seed, "lesson", static_cast<std::uint64_t>(step) * kBatch + slot);
    std::optional<LessonWorld>& world = worlds_[slot];
    if (!world || (static_cast<std::size_t>(step) + slot) % kFramesAWorld == 0) world.emplace(rng);
    const Lesson lesson = world->Draw(look_ahead_m_, rng);
    const std::size_t size = inputs.size() / kBatch;
    preparation_->Apply(renderer.Render(world->scenery(), lesson.pose, preparation_->source()), 0,
                        std::span(inputs).subspan(slot * size, size));
    targets[slot] = static_cast<float>(std::clamp(lesson.steer_rad / steering_gain_, -1.0, 1.0));
  }

  const TrainingOptions& options_;
  double look_ahead_m_;
  double steering_gain_ = 1;
  std::optional<Preparation> preparation_;
  std::vector<Renderer> renderers_;
  std::vector<std::optional<LessonWorld>> worlds_;
};

}  // namespace

TrainingSummary TrainDriver(const TrainingOptions& options) {
  if (options.out.extension() != ".onnx")
    throw InputError("--out = {}: must name an .onnx file", options.out.string());
  for (const auto& path : {options.out, CardPathFor(options.out)}) {
    if (std::filesystem::exists(path))
      throw InputError("{}: already exists, and is left as it is", path.string());
  }
  CheckFolderIsWritable(options.out.parent_path());

  const Recipe recipe =
      options.architecture == Architecture::kDave2 ? Dave2(options.seed) : Pilotnet(options.seed);
  BatchMaker batch(recipe, options);
  nn::Trainer trainer(recipe.graph, options.threads);
  const std::int64_t steps = (options.frames + kBatch - 1) / kBatch;
  const std::int64_t scored_steps = (steps + 19) / 20;
  double squared_error = 0;
  for (std::int64_t step = 0; step < steps; ++step) {
    const double done = (static_cast<double>(step) + 0.5) / static_cast<double>(steps);
    const double rate = recipe.peak_learning_rate * std::min(done / 0.02, 1 - done);
    batch.Make(step);
    const double error = trainer.Step(batch.inputs, batch.shape, batch.targets, rate);
    if (step >= steps - scored_steps) squared_error += error / static_cast<double>(scored_steps);
    if (options.on_progress) options.on_progress(done);
  }

  nn::Graph graph = trainer.Result();
  nn::FoldNormalisation(graph, recipe.mean, recipe.deviation);
  WriteFileAtomically(options.out, nn::EncodeOnnx(graph));
  WriteFileAtomically(
      CardPathFor(options.out),
      fmt::format("# skidpad train driver --architecture {} --frames {} --seed {} --threads {} "
                  "--out {}\n{}",
                  kArchitectureNames[static_cast<std::size_t>(options.architecture)],
                  options.frames, options.seed, options.threads, options.out.filename().string(),
                  recipe.card));
  return {steps * kBatch, Degrees(std::sqrt(squared_error) * std::abs(batch.steering_gain()))};
}

}  // namespace skidpad

#include "skidpad/nn/tile_trainer.h"

#include "skidpad/nn/graph_builder.h"
#include "skidpad/nn/trainer.h"
#include "support/support.h"

namespace skidpad::nn {
namespace {

// Adam's first step is the rate times the sign of the gradient, whatever its other settings.
TEST(TileTrainer, HasTheLossAndTheFirstStepOfTorch) {
  constexpr int kWidth = 50;
  constexpr int kHeight = 36;
  constexpr int kExamples = 19;
  constexpr std::size_t kPixels = std::size_t{kWidth} * kHeight;
  GraphBuilder net("image", {3, kHeight, kWidth}, 1);
  for (const int channels : {16, 32}) net.Conv(channels, 3, 3).Apply("Relu").MaxPool(2, 1);
  const Graph graph = net.Dense(24).Apply("Relu").Dense(1).Finish("steering");
  Rng rng(1);
  Examples images{{1, 3, kHeight, kWidth}, std::vector<float>(3 * kPixels * kExamples)};
  std::vector<float> targets(kExamples);
  for (auto* values : {&images.values, &targets})
    std::ranges::generate(*values, [&] { return static_cast<float>(rng.Uniform()); });

  Trainer torch(graph, {});
  TileTrainer tiles(graph, kWidth, kHeight, {});
  const auto fill = [&](int example, std::span<float> image) {
    for (std::size_t i = 0; i < image.size(); ++i)
      image[i] = images.values[(example * std::size_t{3} + i % 3) * kPixels + i / 3];
    return targets[example];
  };
  const double loss = Trainer(graph, {}).Step({&images, 1}, targets, 0.01);
  EXPECT_NEAR(TileTrainer(graph, kWidth, kHeight, {}).Step(kExamples, fill, 0.01, rng), loss,
              1e-4 * loss);
  // Errors of one size have the same gradient under the other trainer's absolute loss.
  for (float& target : targets) target = target < 0.2F ? -1e5F : 1e5F;
  torch.Step({&images, 1}, targets, 0.01);
  tiles.Step(kExamples, fill, 0.01, rng);
  const Graph ours = tiles.Result();
  for (const auto& [name, tensor] : torch.Result().weights) {
    const std::vector<float> wanted = tensor.Floats();
    const std::vector<float> got = ours.weights.at(name).Floats();
    std::size_t unlike = 0;
    for (std::size_t i = 0; i < got.size(); ++i)
      unlike += std::abs(got[i] - wanted[i]) > 0.003 ? 1 : 0;
    EXPECT_LE(unlike, got.size() / 100) << name;
  }
}

}  // namespace
}  // namespace skidpad::nn

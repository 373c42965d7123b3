#include "skidpad/drivers/deepmaneuver_recipe.h"

#include <algorithm>

#include <cstring>
#include "skidpad/base/host.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/vectorised.h"
#include "skidpad/nn/tile_trainer.h"

namespace skidpad {
namespace {

// All that reaches the network's output.
constexpr int kReadWidth = 195;
constexpr int kReadHeight = 87;
constexpr int kBlurReach = 2;
constexpr int kKeptRows = kReadHeight + kBlurReach;
constexpr std::size_t kReadRow = std::size_t{3} * kReadWidth;

struct KeptFrame {
  std::vector<std::uint8_t> pixels;  // The top rows, at their full width.
  float target = 0;
};

std::vector<KeptFrame> RenderDataSet(const ModelCard& card, const Teacher& teacher,
                                     const TrainingOptions& options) {
  constexpr std::size_t kFramesOfAWorld = 6;
  const double lock_rad = card.decoder->angle().value().gain;
  const View view{card.camera, {0, 0, card.camera.width, kKeptRows}};
  std::vector<KeptFrame> frames(options.frames);
  ParallelMap((frames.size() + kFramesOfAWorld - 1) / kFramesOfAWorld, options.threads,
              [&](std::size_t number) {
                Rng rng(options.seed, "data set", number);
                const LessonWorld world = teacher.curriculum(rng);
                Image image;
                const auto rest = std::span(frames).subspan(number * kFramesOfAWorld);
                for (KeptFrame& frame : rest.first(std::min(rest.size(), kFramesOfAWorld))) {
                  const Lesson lesson = world.Draw(teacher.look_ahead_m, rng);
                  const std::uint8_t* pixels =
                      world.viewer().Render(lesson.pose, view, image).bytes.data();
                  frame = {{pixels, pixels + std::ptrdiff_t{3} * card.camera.width * kKeptRows},
                           static_cast<float>(std::clamp(lesson.steer_rad / lock_rad, -1.0, 1.0))};
                }
                return true;
              });
  return frames;
}

void DrawXavierWeights(nn::Graph& graph, Rng rng) {
  for (auto& [name, tensor] : graph.weights) {
    if (tensor.shape.size() == 1) continue;
    std::vector<float> values = tensor.Floats();
    const auto outputs = static_cast<double>(tensor.shape[0]);
    const auto inputs = static_cast<double>(tensor.shape[1]);
    const double window = static_cast<double>(values.size()) / (inputs * outputs);
    const double bound = std::sqrt(6 / ((inputs + outputs) * window));
    for (float& value : values) value = static_cast<float>(rng.Uniform(-bound, bound));
    tensor = nn::TensorData::FromFloats(tensor.shape, values);
  }
}

constexpr std::size_t kPaddedRow = kReadRow + std::size_t{6} * kBlurReach;
using PaddedRow = std::array<std::uint8_t, kPaddedRow + 1>;

// The pixels of a row that the blur reads. They are reflected at the frame's edge.
PaddedRow RowOf(const KeptFrame& frame, int y, bool mirrored) {
  const std::size_t stride = frame.pixels.size() / kKeptRows;
  const std::uint8_t* from = &frame.pixels[y * stride];
  PaddedRow row;
  std::uint8_t* first = &row[std::size_t{3} * kBlurReach];
  if (mirrored) {
    // Four bytes are one move. The next pixel overwrites the spare one.
    std::copy_n(from + stride - 3, 3, first);
    for (std::size_t x = 1; x < kReadWidth + kBlurReach; ++x)
      std::memcpy(first + 3 * x, from + stride - 3 * x - 3, 4);
  } else {
    std::copy_n(from, 3 * (kReadWidth + kBlurReach), first);
  }
  for (std::ptrdiff_t x = 1; x <= kBlurReach; ++x) std::copy_n(first + 3 * x, 3, first - 3 * x);
  return row;
}

// Over 5×5 pixels, with a deviation of 5.5.
template <class Value>
[[gnu::always_inline]] inline float Blurred(Value far, Value near, Value middle, Value next,
                                            Value last) {
  return 0.1934F * static_cast<float>(far + last) + 0.2033F * static_cast<float>(near + next) +
         0.2066F * static_cast<float>(middle);
}

void Augment(const KeptFrame& frame, bool mirrored, bool blurred, const float* __restrict noise,
             float* __restrict image) {
  std::array<PaddedRow, kKeptRows> rows;
  for (int y = 0; y < kKeptRows; ++y) rows[y] = RowOf(frame, y, mirrored);
  std::array<float, kPaddedRow> row;
  for (int y = 0; y < kReadHeight; ++y, noise += kReadRow, image += kReadRow) {
    if (blurred) {
      const PaddedRow& far = rows[std::abs(y - 2)];
      const PaddedRow& near = rows[std::abs(y - 1)];
      for (std::size_t i = 0; i < kPaddedRow; ++i)
        row[i] = Blurred(far[i], near[i], rows[y][i], rows[y + 1][i], rows[y + 2][i]);
      for (std::size_t i = 0; i < kReadRow; ++i)
        image[i] = Blurred(row[i], row[i + 3], row[i + 6], row[i + 9], row[i + 12]);
    } else {
      std::copy_n(&rows[y][std::size_t{3} * kBlurReach], kReadRow, image);
    }
    for (std::size_t i = 0; i < kReadRow; ++i) {
      const float level = image[i] * (1.0F / 255) + noise[i];
      const float above = level > 0 ? level : 0;
      image[i] = above < 1 ? above : 1;
    }
  }
}

}  // namespace

TrainingSummary TrainAsDeepManeuver(nn::Graph& graph, const ModelCard& card, const Teacher& teacher,
                                    const TrainingOptions& options) {
  constexpr std::size_t kBatch = 64;
  constexpr std::size_t kLevels = kReadRow * kReadHeight;
  const std::vector<KeptFrame> frames = RenderDataSet(card, teacher, options);
  DrawXavierWeights(graph, Rng(options.seed, "xavier"));
  nn::TileTrainer trainer(std::move(graph), kReadWidth, kReadHeight, {0.5, 0.25});
  Rng rng(options.seed, "epochs");
  // Each frame reads it from a random place, and each epoch draws it again.
  std::vector<float> noise(2 * kLevels);
  double squared_error = 0;
  for (int epoch = 0; epoch < options.epochs; ++epoch) {
    std::ranges::generate(noise, [&] { return static_cast<float>(rng.Normal() / 20); });
    const std::vector<std::size_t> order = rng.Permutation(frames.size());
    squared_error = 0;
    for (std::size_t first = 0; first < order.size(); first += kBatch) {
      StopIfInterrupted();
      const auto fill = [&](int example, std::span<float> image) {
        const KeptFrame& frame = frames[order[first + example]];
        const bool mirrored = rng.Chance(0.5);
        const bool blurred = rng.Chance(0.5);
        Vectorised(
            [&] { Augment(frame, mirrored, blurred, &noise[rng.Index(kLevels)], image.data()); });
        return mirrored ? -frame.target : frame.target;
      };
      const auto examples = static_cast<int>(std::min(kBatch, order.size() - first));
      squared_error += trainer.Step(examples, fill, options.learning_rate.value_or(1e-4), rng) *
                       examples / static_cast<double>(order.size());
    }
    if (options.on_progress) options.on_progress((epoch + 1.0) / options.epochs);
  }
  graph = trainer.Result();
  return {options.frames,
          Degrees(std::sqrt(squared_error) * std::abs(card.decoder->angle().value().gain))};
}

}  // namespace skidpad

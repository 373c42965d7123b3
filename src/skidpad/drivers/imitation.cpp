#include "skidpad/drivers/imitation.h"

#include <algorithm>

#include "skidpad/base/files.h"
#include "skidpad/base/parallel.h"
#include "skidpad/nn/trainer.h"
#include "skidpad/sim/viewer.h"

namespace skidpad {
namespace {

constexpr std::size_t kFramesABatch = 64;
constexpr std::size_t kFramesAWorld = 6;
constexpr double kTargetUnitRad = Radians(25);  // So that the loss is the same in any card's unit.

// Rows and columns beyond the last that the network reads change nothing, and are left out.
ImageFormat WithoutUnreadEdges(const ModelCard& card) {
  ImageFormat format = card.image;
  const PixelWindow read = Preparation(format, card.program->first_input_read).computed();
  if (format.crop.width() == format.width && format.crop.height() == format.height) {
    format.crop.right = format.crop.left + (format.width = read.right);
    format.crop.bottom = format.crop.top + (format.height = read.bottom);
  }
  return format;
}

// Makes batches of labelled frames. A batch depends only on the seed and its number.
class BatchMaker {
 public:
  BatchMaker(const ModelCard& card, const Teacher& teacher, const TrainingOptions& options)
      : targets(kFramesABatch),
        card_(card),
        teacher_(teacher),
        options_(options),
        format_(WithoutUnreadEdges(card)),
        preparation_(format_),
        frames_(std::min<std::size_t>(options.threads, kFramesABatch)),
        worlds_(kFramesABatch) {
    inputs.reserve(card.input_shapes.size());
    for (const nn::Shape& shape : card.input_shapes)
      inputs.push_back({shape, std::vector<float>(kFramesABatch * nn::ElementCount(shape))});
    nn::Examples& images = inputs[card.image_input];
    const std::int64_t fixed_batch = images.shape[0];
    images.shape = format_.TensorShape();
    images.values.resize(kFramesABatch * nn::ElementCount(images.shape));
    if (format_.layout[0] == 'n') images.shape[0] = fixed_batch;
  }

  void Make(std::int64_t step) {
    ParallelFor(
        frames_.size(), options_.threads,
        [&](std::size_t worker) {
          for (std::size_t slot = worker; slot < kFramesABatch; slot += frames_.size())
            Fill(static_cast<std::size_t>(step), slot, frames_[worker]);
        },
        [](std::size_t) { return true; });
  }

  std::vector<nn::Examples> inputs;
  std::vector<float> targets;

 private:
  std::span<float> Slot(std::size_t input, std::size_t slot) {
    const std::size_t size = inputs[input].values.size() / kFramesABatch;
    return std::span(inputs[input].values).subspan(slot * size, size);
  }

  void Label(std::size_t slot, double steer_rad, double speed_mps) {
    const double lock_rad = unit_.is_share ? std::abs(unit_.gain) : kPi / 4;
    targets[slot] = static_cast<float>(std::clamp(steer_rad, -lock_rad, lock_rad) / kTargetUnitRad);
    for (const Feed& feed : card_.feeds) feed.fill({speed_mps}, Slot(feed.input, slot));
  }

  void Show(std::size_t slot, int age, const Image& frame) {
    preparation_.Apply(frame, format_.frames - 1 - age, Slot(card_.image_input, slot));
  }

  void FillFromLog(std::size_t slot, Rng& rng) {
    const std::vector<LoggedFrame>& frames = options_.log->frames;
    const std::size_t newest = rng.Index(frames.size());
    for (int age = 0; age < format_.frames; ++age) {
      const std::size_t back = std::min<std::size_t>(newest, age * card_.frame_step);
      Show(slot, age, frames[newest - back].Load());
    }
    Label(slot, frames[newest].steer_rad, frames[newest].speed_mps);
  }

  void Fill(std::size_t step, std::size_t slot, Image& frame) {
    Rng rng(options_.seed, "lesson", step * kFramesABatch + slot);
    if (options_.log && rng.Chance(options_.log_share)) {
      FillFromLog(slot, rng);
      return;
    }
    std::optional<LessonWorld>& world = worlds_[slot];
    if (!world || (step + slot) % kFramesAWorld == 0) world.emplace(teacher_.curriculum(rng));
    const Lesson lesson = world->Draw(teacher_.look_ahead_m, rng);
    // From any speed up to the limit, because a drive starts at a standstill.
    const double speed_mps = teacher_.speed_mps * std::min(1.0, rng.Uniform(0, 3));
    for (int age = 0; age < format_.frames; ++age) {
      const double back_m = speed_mps * age * card_.frame_step / card_.rate_hz;
      const Pose pose{lesson.pose.ToWorld({-back_m, 0}), lesson.pose.forward};
      Show(slot, age, world->viewer().Render(pose, {card_.camera, preparation_.source()}, frame));
    }
    Label(slot, lesson.steer_rad, speed_mps);
  }

  const ModelCard& card_;
  AngleUnit unit_ = card_.decoder->angle().value();
  const Teacher& teacher_;
  const TrainingOptions& options_;
  ImageFormat format_;
  Preparation preparation_;
  std::vector<Image> frames_;  // One for each thread.
  std::vector<std::optional<LessonWorld>> worlds_;
};

nn::TrainerOptions SteeringFit(const ModelCard& card, int threads) {
  const AngleUnit unit = card.decoder->angle().value();
  const double wheelbase_m = MakeCar(CarKind::kSaloon).wheelbase_m();
  nn::TrainerOptions fit{threads, card.steering.output, card.steering.index,
                         unit.gain * (unit.is_curvature ? wheelbase_m : 1) / kTargetUnitRad};
  for (const Feed& feed : card.feeds) {
    if (feed.carried_output) fit.carried.emplace_back(feed.input, *feed.carried_output);
  }
  return fit;
}

}  // namespace

void TrainingOptions::CheckOut() const {
  if (out.extension() != ".onnx")
    throw InputError("--out = {}: must name an .onnx file", out.string());
  CheckFileIsNew(out);
  CheckFileIsNew(CardPathFor(out));
}

TrainingSummary Imitate(nn::Graph& graph, const ModelCard& card, const Teacher& teacher,
                        const TrainingOptions& options) {
  if (options.log) {
    if (const std::string misfit = options.log->Misfit(card.camera); !misfit.empty())
      throw InputError("{}", misfit);
  }
  BatchMaker batch(card, teacher, options);
  nn::Trainer trainer(std::move(graph), SteeringFit(card, options.threads));
  const auto batch_size = static_cast<std::int64_t>(kFramesABatch);
  const std::int64_t steps = (options.frames + batch_size - 1) / batch_size;
  const std::int64_t scored_steps = (steps + 19) / 20;
  const double peak_rate = options.learning_rate.value_or(teacher.learning_rate);
  double squared_error = 0;
  for (std::int64_t step = 0; step < steps; ++step) {
    const double done = (static_cast<double>(step) + 0.5) / static_cast<double>(steps);
    batch.Make(step);
    const double error =
        trainer.Step(batch.inputs, batch.targets, peak_rate * std::min(done / 0.02, 1 - done));
    if (step >= steps - scored_steps) squared_error += error / static_cast<double>(scored_steps);
    if (options.on_progress) options.on_progress(done);
  }
  graph = trainer.Result();
  return {steps * batch_size, Degrees(std::sqrt(squared_error) * kTargetUnitRad)};
}

}  // namespace skidpad

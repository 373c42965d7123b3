// The doctor's second opinion, from frames that were recorded in the model's own world.
#include <algorithm>

#include "skidpad/base/escape.h"
#include "skidpad/base/parallel.h"
#include "skidpad/drivers/training.h"
#include "skidpad/stats/regression.h"
#include "skidpad/workflows/doctor.h"

namespace skidpad {
namespace {

constexpr std::size_t kComparedFrames = 480;
// People steer in jerks, so even a good model follows a recording loosely and at a smaller scale.
constexpr double kFollowsLog = 0.5;
constexpr Interval kPlausibleLogScale{0.15, 2.5};
constexpr double kClearlyBetter = 0.15;

// Stretches of consecutive frames, spread over the log.
class LogSample {
 public:
  LogSample(const DrivingLog& log, const ModelCard& card, int threads)
      : log_(log), threads_(threads) {
    const std::size_t count = std::min(kComparedFrames, log.frames.size());
    if (card.HasMemory()) length_ = std::min<std::size_t>(count, 24);
    const std::size_t stretches = count / length_;
    rows_.reserve(count);
    for (std::size_t i = 0; i < stretches * length_; ++i)
      rows_.push_back(i / length_ * log.frames.size() / stretches + i % length_);
    images_ = ParallelMap(rows_.size(), threads,
                          [&](std::size_t i) { return log.frames[rows_[i]].Load(); });
  }

  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  // The model's steering against the recorded one.
  [[nodiscard]] LineFit Compare(const CameraModel& model) const {
    Scene scene;
    scene.road = std::make_shared<Road>(std::vector<Vec2>{{0, 0}, {100, 0}});
    const Car car = MakeCar(CarKind::kSaloon);
    const Task task{scene, car, FromKmh(30), 1};
    std::vector<Vec2> pairs(size());
    ParallelFor(
        size() / length_, threads_,
        [&](std::size_t stretch) {
          const std::unique_ptr<Driver> driver = model.NewDriver();
          driver->Start(task);
          for (std::size_t i = stretch * length_; i < (stretch + 1) * length_; ++i) {
            const LoggedFrame& frame = log_.frames[rows_[i]];
            const Observation seen{.state = {.speed_mps = frame.speed_mps}, .frame = &images_[i]};
            pairs[i] = {frame.steer_rad, driver->Act(seen).steer_rad};
          }
        },
        [](std::size_t) { return true; });
    // A keyboard steers in taps, whose mean over some frames is what the road needed.
    LineFit best = FitLine(pairs);
    for (const std::size_t reach : {3, 8}) {
      for (std::size_t i = 0; i < size(); ++i) pairs[i].x = MeanSteeringAround(rows_[i], reach);
      const LineFit smoothed = FitLine(pairs);
      if (std::abs(smoothed.correlation) > std::abs(best.correlation)) best = smoothed;
    }
    return best;
  }

 private:
  [[nodiscard]] double MeanSteeringAround(std::size_t row, std::size_t reach) const {
    const std::size_t first = row - std::min(row, reach);
    const std::size_t end = std::min(row + reach + 1, log_.frames.size());
    double sum_rad = 0;
    for (std::size_t i = first; i < end; ++i) sum_rad += log_.frames[i].steer_rad;
    return sum_rad / static_cast<double>(end - first);
  }

  const DrivingLog& log_;
  int threads_;
  std::size_t length_ = 1;
  std::vector<std::size_t> rows_;
  std::vector<Image> images_;
};

std::optional<Checkup> BetterImageFormat(const CameraModel& model, const LogSample& sample,
                                         const LineFit& given) {
  std::optional<Checkup> best;
  double least = std::max(kFollowsLog, std::abs(given.correlation) + kClearlyBetter);
  // A wrong range can keep the agreement and spoil only the scale.
  const bool misscaled = !kPlausibleLogScale.Contains(std::abs(given.slope));
  if (misscaled) least = std::max(kFollowsLog, std::abs(given.correlation));
  for (const ImageFormat& format : OtherImageFormats(model.card().image)) {
    ModelCard card = model.card();
    card.image = format;
    try {
      const LineFit fit = sample.Compare(CameraModel(model.network(), card));
      if (std::abs(fit.correlation) < least || !kPlausibleLogScale.Contains(std::abs(fit.slope)))
        continue;
      least = std::abs(fit.correlation);
      best = {Diagnosis::kWrongImage,
              {fmt::format("If the model was trained on frames like these, the card describes the "
                           "image wrongly. With {}, the correlation is {:.2f}.",
                           ImageSettingsText(format), fit.correlation)}};
    } catch (const InputError&) {
      continue;  // A wrong guess can overflow the network.
    }
  }
  return best;
}

// kHealthy if the card makes the model steer as recorded.
Checkup CheckCardOnLog(const CameraModel& model, const DrivingLog& log, int threads) {
  if (const std::string misfit = log.Misfit(model.card().camera); !misfit.empty())
    return {Diagnosis::kWrongImage, {misfit}};
  const LogSample sample(log, model.card(), threads);
  const LineFit fit = sample.Compare(model);
  if (sample.size() < 20 || fit.deviation.x < Radians(0.05)) {
    throw InputError("{}: cannot check a card. That needs 20 frames or more, with some bends",
                     log.path.string());
  }
  Checkup checkup;
  if (std::optional<Checkup> better = BetterImageFormat(model, sample, fit)) {
    checkup = std::move(*better);
  } else if (std::abs(fit.correlation) < kFollowsLog) {
    checkup = {
        Diagnosis::kWrongCard,
        {"With this card the model does not follow the recorded steering, and no other usual "
         "range or colour mends that. Check the crop, mean, std and steering output against "
         "the code that trained it, and that it was trained on frames like these."}};
  } else if (fit.slope < 0) {
    checkup = {Diagnosis::kInverted,
               {"Steering is inverted against the log, where right is positive. Change 'positive' "
                "under [steering] in the card."}};
  } else if (!kPlausibleLogScale.Contains(fit.slope)) {
    checkup = {Diagnosis::kWronglyScaled,
               {"Steering is wrongly scaled against the log, where 1 is 25°. Check 'unit', "
                "'full_lock_deg' and 'scale' under [steering] in the card."}};
  }
  checkup.findings.insert(
      checkup.findings.begin(),
      fmt::format("On {} recorded frames, its steering has a correlation of {:.2f} with the "
                  "recorded one, at {:.2g} times the size.",
                  sample.size(), fit.correlation, std::abs(fit.slope)));
  return checkup;
}

}  // namespace

Checkup WithLogEvidence(const Checkup& driven, const Subject& subject, const DrivingLog& log,
                        int threads) {
  if (!subject.model) throw InputError("--data: {} has no camera", subject.Label());
  Checkup checkup = CheckCardOnLog(*subject.model, log, threads);
  const bool unexplained =
      driven.diagnosis == Diagnosis::kCannotDrive || driven.diagnosis == Diagnosis::kConstant;
  // A fault that driving has proved outweighs a log, and so does driving well a log that is merely
  // unfamiliar.
  if (!unexplained &&
      (!driven.ok() || checkup.ok() || checkup.diagnosis == Diagnosis::kWrongCard)) {
    Checkup both = driven;
    both.findings.push_back(checkup.findings.front());
    return both;
  }
  checkup.findings.insert(checkup.findings.begin(), driven.findings.front());
  if (checkup.ok()) {
    checkup.diagnosis = Diagnosis::kStrangeWorld;
    checkup.findings.emplace_back(
        "So the card prepares images rightly, and this world is strange to the model. A log cannot "
        "check the camera's field of view or mount.");
  }
  return checkup;
}

std::vector<std::string> AdaptingRemedies(const Subject& subject, const DrivingLog* log) {
  std::string model = ShellQuote(subject.name.driver);
  if (!subject.name.card.empty()) model += " --card " + ShellQuote(subject.name.card.string());
  std::vector<std::string> remedies{
      fmt::format("Test it unchanged in its own world, rebuilt from a recording: skidpad world {} "
                  "--out world{}, "
                  "and then skidpad test {} --world world",
                  log != nullptr ? ShellQuote(log->path.string()) : "LOG",
                  log != nullptr && !log->frames[0].has_speed ? " --lane-width 3.5" : "", model),
      fmt::format("Training makes the findings those of a copy. If you need it, train in your own "
                  "framework on "
                  "frames from here: skidpad collect {} --out frames",
                  model)};
  if (IsAdaptable(subject)) {
    remedies.push_back(fmt::format(
        "Or, last of all, fine-tune a copy here: skidpad train driver --from {} --out adapted.onnx",
        model));
  }
  return remedies;
}

}  // namespace skidpad

#include "skidpad/methods/rebuilding/calibration.h"

#include <Eigen/Dense>

#include "skidpad/base/error.h"
#include "skidpad/base/parallel.h"
#include "skidpad/methods/rebuilding/odometer.h"
#include "skidpad/stats/summary.h"

namespace skidpad::rebuilding {
namespace {

struct Sample {
  Pyramid earlier, later;
  std::optional<double> logged_m;
  double expected_m = 0;
  Motion motion = Motion::Zero();
};

// Pairs of frames from all over the footage, without those that are the same.
std::vector<Sample> SamplesOf(const Footage& footage, std::span<const Clip> clips, int threads) {
  constexpr std::size_t kMost = 160;
  std::vector<std::size_t> firsts;
  for (const Clip clip : clips) {
    for (std::size_t i = clip.first; i + 1 < clip.end; ++i) firsts.push_back(i);
  }
  const std::size_t count = std::min(kMost, firsts.size());
  std::vector<Sample> samples = ParallelMap(count, threads, [&](std::size_t i) {
    const std::size_t first = firsts[i * firsts.size() / count];
    return Sample{PyramidOf(footage.Load(first)), PyramidOf(footage.Load(first + 1)),
                  footage.StepAfterM(first)};
  });
  std::erase_if(samples, [](const Sample& sample) {
    return FramePair{sample.earlier, sample.later, 1}.AreAlike();
  });
  return samples;
}

class Fit {
 public:
  Fit(std::vector<Sample> samples, const Rig& assumed, std::bitset<kRigKeys> given, int threads)
      : samples_(std::move(samples)), assumed_(assumed), threads_(threads) {
    result_ = {assumed, ~given, {0.8}};
    if (!samples_[0].logged_m) result_.fitted[kLogHeight] = false;
  }

  // Tries every horizon with every step, where the car turns least.
  void FindHorizon() {
    ForEach([&](Sample& sample) {
      sample.motion[kTurn] = FindTurn(PairOf(sample), result_.rig, std::nullopt);
    });
    std::vector<const Sample*> straight;
    straight.reserve(samples_.size());
    for (const Sample& sample : samples_) straight.push_back(&sample);
    std::ranges::stable_sort(straight, {},
                             [](const Sample* sample) { return std::abs(sample->motion[kTurn]); });
    straight.resize((straight.size() + 1) / 2);

    struct Trial {
      double misfit;
      Rig rig;
    };
    const auto trials =
        ParallelMap(result_.fitted[kPitch] ? 29 : 1, threads_, [&](std::size_t row) {
          Rig rig = result_.rig;
          if (result_.fitted[kPitch])
            rig[kPitch] =
                std::atan((0.025 * static_cast<double>(row) - 0.45) / std::exp(rig[kLogFocal]));
          std::vector<double> steps_m(29);
          for (int i = 1; i < std::ssize(steps_m); ++i)
            steps_m[i] = std::exp(rig[kLogHeight]) * 4 / std::pow(1.17, i - 1);
          std::vector<double> ratios;
          double sum = 0;
          for (std::size_t i = 0; i < straight.size(); i += 1 + straight.size() / 30) {
            const std::vector<double> misfits = Column(steps_m, [&](double step_m) {
              return PairOf(*straight[i])
                  .Misfit(rig, Motion{{step_m, straight[i]->motion[kTurn], 0, 0, 0}}, 1);
            });
            const auto best = std::ranges::min_element(misfits);
            sum += *best;
            if (const double step_m = steps_m[best - misfits.begin()]; step_m > 0)
              ratios.push_back(straight[i]->logged_m.value_or(step_m) / step_m);
          }
          if (result_.fitted[kLogHeight] && !ratios.empty())
            rig[kLogHeight] += std::log(Quantile(ratios, 0.5));
          return Trial{sum, rig};
        });
    result_.rig = std::ranges::min(trials, {}, &Trial::misfit).rig;
  }

  void Follow() {
    ForEach([&](Sample& sample) {
      const FramePair pair = PairOf(sample);
      const Rig& rig = result_.rig;
      sample.expected_m = sample.logged_m
                              ? *sample.logged_m
                              : BestStepM(ScoreSteps(pair, rig, sample.motion[kTurn]), rig);
      sample.motion = FindMotion(pair, rig, sample.expected_m);
    });
  }

  // Only turning tells the focal length from the height, and shows the lever.
  void SettleWhatShows() {
    const std::vector<double> bends = Column(samples_, [&](const Sample& sample) {
      return std::abs(sample.motion[kTurn]) /
             std::max(sample.motion[kStep] / std::exp(result_.rig[kLogHeight]), 0.1);
    });
    if (Quantile(bends, 0.9) < 1 / 200.0)
      result_.fitted[kLogFocal] = result_.fitted[kLever] = false;
  }

  // The rig and every motion at once. Each motion is eliminated from its own pair's equations.
  void Adjust(int level, int most_rounds) {
    const Rig spread{{0.3, 0.5, 2, 0.05, 0.02, 1}};
    Rig change = Rig::Zero();
    for (int round = 0; round < most_rounds; ++round) {
      const double least_m =
          samples_[0].logged_m ? 0 : 0.45 * LongStep() * std::exp(result_.rig[kLogHeight]);
      const auto all = ParallelMap(samples_.size(), threads_, [&](std::size_t i) {
        auto equations =
            PairOf(samples_[i])
                .Linearise(result_.rig, samples_[i].motion, level, samples_[i].expected_m);
        // A step that was missed would bend the camera to explain the ground.
        if (samples_[i].expected_m < least_m)
          equations = {decltype(equations.curvature)::Identity(),
                       decltype(equations.slope)::Zero()};
        return equations;
      });
      Eigen::Matrix<double, kRigKeys, kRigKeys> curvature =
          spread.array().square().inverse().matrix().asDiagonal();
      Rig slope = curvature * (result_.rig - assumed_);
      for (const auto& [own, own_slope] : all) {
        const Eigen::Matrix<double, kRigKeys, kMotionKeys> through =
            own.topRightCorner<kRigKeys, kMotionKeys>() *
            own.bottomRightCorner<kMotionKeys, kMotionKeys>().inverse();
        curvature += own.topLeftCorner<kRigKeys, kRigKeys>() -
                     through * own.bottomLeftCorner<kMotionKeys, kRigKeys>();
        slope += own_slope.head<kRigKeys>() - through * own_slope.tail<kMotionKeys>();
      }
      for (int key = 0; key < kRigKeys; ++key) {
        if (result_.fitted[key] || (key == kLogHeight && !samples_[0].logged_m)) continue;
        curvature.row(key) = curvature.col(key) = Rig::Unit(key);
        slope[key] = 0;
      }
      // Grain makes the fit look stiffer than it is, so plain steps fall short.
      change = 0.75 * change - curvature.inverse() * slope;
      change /= std::max(1.0, change.head<kLever>().cwiseAbs().maxCoeff() / 0.1);
      result_.rig += change;
      for (std::size_t i = 0; i < all.size(); ++i) {
        const auto& [own, own_slope] = all[i];
        samples_[i].motion -= own.bottomRightCorner<kMotionKeys, kMotionKeys>().inverse() *
                              (own_slope.tail<kMotionKeys>() +
                               own.bottomLeftCorner<kMotionKeys, kRigKeys>() * change);
      }
      if (!samples_[0].logged_m) KeepAssumedHeight();
      if (round > 3 && change.head<kLever>().cwiseAbs().maxCoeff() < 4e-4) return;
    }
  }

  // What stands still in the frame, such as the blur of the distance, makes the ground's motion
  // look a little short, and so the camera high. The odometer does not see it.
  void CorrectHeight() {
    if (!result_.fitted[kLogHeight]) return;
    ForEach([&](Sample& sample) {
      sample.expected_m =
          BestStepM(ScoreSteps(PairOf(sample), result_.rig, sample.motion[kTurn]), result_.rig);
    });
    std::vector<double> logged_m;
    std::vector<double> seen_m;
    for (const Sample& sample : samples_) {
      // After a long step, little sharp ground is in both frames.
      if (sample.motion[kStep] > 1.2 * std::exp(result_.rig[kLogHeight])) continue;
      if (!Interval{0.8, 1.25}.Contains(sample.expected_m / sample.motion[kStep])) continue;
      logged_m.push_back(sample.logged_m.value_or(0));
      seen_m.push_back(sample.expected_m);
    }
    if (3 * seen_m.size() > samples_.size())
      result_.rig[kLogHeight] += std::log(Mean(logged_m) / Mean(seen_m));
  }

  // The car's body stays where it was, while the ground's warp would have put road there.
  void FindBonnet() {
    const Grey& shape = samples_[0].later[0];
    std::vector<double> evidence(shape.levels.size());
    for (const Sample& sample : samples_) {
      const Eigen::Matrix3d back = GroundWarp(result_.rig, sample.motion).inverse();
      for (int y = 0; y < shape.height; ++y) {
        for (int x = 0; x < shape.width && shape.PlaceOf(x, y).y > HorizonOf(result_.rig); ++x) {
          const Eigen::Vector3d from =
              back * Eigen::Vector3d(shape.PlaceOf(x, y).x, shape.PlaceOf(x, y).y, 1);
          const float level = sample.later[0].At(x, y);
          Grey::Sample moved{level};
          sample.earlier[0].Read(Vec2{from.x(), from.y()} / from.z(), moved);
          evidence[y * shape.width + x] += std::min(std::abs(level - moved.level), 25.0F) -
                                           1.5 * std::abs(level - sample.earlier[0].At(x, y)) - 1.5;
        }
      }
    }
    const int highest =
        static_cast<int>((std::max(HorizonOf(result_.rig), -0.5) + 0.6) * shape.height);
    std::vector<double> tops(shape.width, 1);
    for (int x = 0; x < shape.width; ++x) {
      double sum = 0;
      double best = 10.0 * static_cast<double>(samples_.size());
      for (int y = shape.height - 1; y > highest; --y) {
        sum += evidence[y * shape.width + x];
        if (sum <= best) continue;
        best = sum;
        tops[x] = (y - 1.0) / shape.height;
      }
    }
    result_.bonnet_tops.clear();
    for (int x = 0, reach = shape.width / 32; x < shape.width; ++x) {
      result_.bonnet_tops.push_back(Quantile({tops.begin() + std::max(0, x - reach),
                                              tops.begin() + std::min(shape.width, x + reach + 1)},
                                             0.5));
    }
    // Anything narrower is traffic that keeps pace.
    if (Quantile(result_.bonnet_tops, 0.3) == 1) std::ranges::fill(result_.bonnet_tops, 1);
  }

  // In heights of the camera, where it drives quickly.
  [[nodiscard]] double LongStep() const {
    return Quantile(Column(samples_, [](const Sample& sample) { return sample.motion[kStep]; }),
                    0.8) /
           std::exp(result_.rig[kLogHeight]);
  }
  [[nodiscard]] double UsualMisfit() const {
    return Quantile(Column(samples_,
                           [&](const Sample& sample) {
                             return PairOf(sample).Misfit(result_.rig, sample.motion, 1);
                           }),
                    0.5);
  }

  [[nodiscard]] const Calibration& result() const { return result_; }

 private:
  // Without a speed, all lengths are known only up to one factor.
  void KeepAssumedHeight() {
    const double factor = std::exp(assumed_[kLogHeight] - result_.rig[kLogHeight]);
    result_.rig[kLogHeight] = assumed_[kLogHeight];
    if (result_.fitted[kLever]) result_.rig[kLever] *= factor;
    for (Sample& sample : samples_) {
      sample.expected_m *= factor;
      sample.motion[kStep] *= factor;
      sample.motion[kSlip] *= factor;
    }
  }

  [[nodiscard]] FramePair PairOf(const Sample& sample) const {
    return {sample.earlier, sample.later, result_.bonnet()};
  }
  void ForEach(const std::function<void(Sample&)>& work) {
    ParallelFor(
        samples_.size(), threads_, [&](std::size_t i) { work(samples_[i]); },
        [](std::size_t) { return true; });
  }

  std::vector<Sample> samples_;
  Rig assumed_;
  int threads_;
  Calibration result_;
};

}  // namespace

Calibration Calibrate(const Footage& footage, std::span<const Clip> clips, const Rig& assumed,
                      std::bitset<kRigKeys> given, int threads) {
  constexpr std::size_t kLeastPairs = 8;
  std::vector<Sample> samples = SamplesOf(footage, clips, threads);
  const InputError no_motion(
      "{}: shows no motion. A world needs a recording from a car that drives",
      footage.path.string());
  if (samples.size() < kLeastPairs) throw InputError(no_motion);
  Fit fit(std::move(samples), assumed, given, threads);
  fit.FindHorizon();
  fit.Follow();
  fit.SettleWhatShows();
  fit.Adjust(2, 3);
  fit.Adjust(1, 8);
  fit.Follow();
  fit.Adjust(1, 8);
  fit.FindBonnet();
  fit.Follow();
  fit.Adjust(0, 32);
  fit.FindBonnet();
  if (fit.LongStep() < 0.02 && fit.UsualMisfit() < 0.2) throw InputError(no_motion);
  const Rig& rig = fit.result().rig;
  const bool is_a_camera =
      std::abs(rig[kLogFocal]) < 2.5 && std::abs(rig[kPitch]) < 1.4 && HorizonOf(rig) < 0.4;
  if (!is_a_camera || fit.UsualMisfit() > 0.55) {
    throw InputError(
        "{}: shows no road: nothing in it moves as flat ground does in front of a car. The camera "
        "must look ahead, and see the ground",
        footage.path.string());
  }
  fit.CorrectHeight();
  return fit.result();
}

}  // namespace skidpad::rebuilding

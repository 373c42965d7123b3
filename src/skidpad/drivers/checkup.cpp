#include "skidpad/drivers/checkup.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/parallel.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/fitting/card_draft.h"
#include "skidpad/drivers/reference.h"
#include "skidpad/stats/regression.h"

namespace skidpad {
namespace {

constexpr int kEasyRoads = 8;
constexpr int kNeededPasses = 7;
constexpr int kShadowedRoads = 4;
// Feedback hides a wrong scale on easy roads, but not in tight bends.
constexpr Interval kPlausibleScale{0.4, 2.5};

// Lets the reference drive, and notes what the model would have done.
class ShadowDriver final : public Driver {
 public:
  ShadowDriver(std::unique_ptr<Driver> model, std::vector<Vec2>& pairs)
      : model_(std::move(model)), pairs_(pairs) {}

  [[nodiscard]] std::optional<View> view() const override { return model_->view(); }
  [[nodiscard]] double rate_hz() const override { return model_->rate_hz(); }
  void Start(const Task& task) override {
    model_->Start(task);
    reference_->Start(task);
  }
  Controls Act(const Observation& observation) override {
    const Controls controls = reference_->Act(observation);
    pairs_.push_back({controls.steer_rad, model_->Act(observation).steer_rad});
    return controls;
  }

 private:
  std::unique_ptr<Driver> model_;
  std::unique_ptr<Driver> reference_ = MakeReferenceDriver(/*slows_for_bends=*/false);
  std::vector<Vec2>& pairs_;
};

// A wide bend each way, in the best weather and at no more than the speed of the subject's card.
class EasyRoads {
 public:
  EasyRoads(const Subject& subject, const Domain& domain, int threads)
      : subject_(subject), domain_(domain), threads_(threads) {
    const Domain own = subject.DomainWith({});
    domain_.speed_limit_kmh = std::min(domain.speed_limit_kmh, own.speed_limit_kmh);
    domain_.oob_tolerance = 0.5;
    domain_.risk = std::min(domain.risk, own.risk);
    domain_.jitter = 0;
    domain_.ranges = own.ranges;
  }

  [[nodiscard]] Scene Make(std::size_t index) const {
    Rng rng(0, "easy road", index);
    const double speed_mps = FromKmh(domain_.speed_limit_kmh);
    const double radius_m =
        std::max({60.0, speed_mps * speed_mps / 2, std::min(domain_.min_radius_m, 1000.0)}) *
        rng.Uniform(1, 1.5);
    // Long enough that a car which holds its wheel straight is well out of any lane.
    const auto steps = static_cast<std::size_t>(
        std::sqrt(2 * radius_m * (domain_.layout.lane_width_m + 4)) / kProfileStepM);
    const double curvature = (index % 2 == 0 ? 1 : -1) / radius_m;
    CurvatureProfile profile(3);
    profile.insert(profile.end(), steps, curvature);
    profile.insert(profile.end(), 2, 0);
    profile.insert(profile.end(), steps, -curvature);
    profile.push_back(0);
    const auto road = std::make_shared<Road>(TracePoints(profile, rng.Uniform(0, 2 * kPi)));
    return domain_.SceneOf(road, domain_.MildestConditions(rng.Seed()));
  }

  [[nodiscard]] std::vector<std::string_view> Ends(
      const std::function<std::unique_ptr<Driver>()>& new_driver) const {
    return ParallelMap(kEasyRoads, threads_, [&](std::size_t i) {
      return RunDrive(Make(i), domain_.Driving(), *new_driver(), subject_.outside.get()).end;
    });
  }

  [[nodiscard]] auto Passes(const CameraModel& model) const {
    return std::ranges::count(Ends([&] { return model.NewDriver(); }), kFinished);
  }

  // The model's steering against the reference's.
  [[nodiscard]] LineFit Compare(const CameraModel& model) const {
    std::vector<Vec2> all;
    for (const auto& pairs : ParallelMap(kShadowedRoads, threads_, [&](std::size_t i) {
           std::vector<Vec2> noted;
           ShadowDriver shadow(model.NewDriver(), noted);
           RunDrive(Make(i), domain_.Driving(), shadow, subject_.outside.get());
           return noted;
         })) {
      all.insert(all.end(), pairs.begin(), pairs.end());
    }
    return FitLine(all);
  }

 private:
  const Subject& subject_;
  Domain domain_;
  int threads_;
};

std::optional<Checkup> TrySteeringRemedy(const CameraModel& model, const EasyRoads& roads,
                                         const LineFit& fit) {
  if (std::abs(fit.correlation) < 0.6) return std::nullopt;
  const bool inverted = fit.slope < 0;
  const bool scaled = !kPlausibleScale.Contains(std::abs(fit.slope));
  for (const bool rescale : {false, true}) {
    if (!rescale && (scaled || !inverted)) continue;
    if (rescale && model.card().gives_path) continue;
    ModelCard mended = model.card();
    mended.controller = [controller = mended.controller, factor = rescale ? fit.slope : -1](
                            const Guidance& guidance, const ControlStep& step) mutable {
      return controller(guidance, step) / factor;
    };
    const auto passes = roads.Passes(CameraModel(model.network(), mended));
    if (passes < kNeededPasses) continue;
    Checkup checkup{inverted ? Diagnosis::kInverted : Diagnosis::kWronglyScaled};
    if (inverted)
      checkup.findings.emplace_back(
          "Steering is inverted: the model turns left where the road turns right. Change "
          "'positive' under [steering] in its card.");
    if (rescale) {
      checkup.findings.push_back(
          fmt::format("Steering is wrongly scaled: it is {:.2g} times what the bends need. Check "
                      "'unit', 'full_lock_deg' and 'scale' under [steering] in its card.",
                      std::abs(fit.slope)));
    }
    checkup.findings.push_back(
        fmt::format("With that mended, it passes {} of {} easy roads.", passes, kEasyRoads));
    return checkup;
  }
  return std::nullopt;
}

std::optional<Checkup> TryImageRemedy(const CameraModel& model, const EasyRoads& roads,
                                      double least_correlation) {
  for (const ImageFormat& format : OtherImageFormats(model.card().image)) {
    ModelCard card = model.card();
    card.image = format;
    const CameraModel mended(model.network(), card);
    try {
      const LineFit fit = roads.Compare(mended);
      if (fit.correlation < least_correlation || !kPlausibleScale.Contains(fit.slope)) continue;
      if (const auto passes = roads.Passes(mended); passes >= kNeededPasses) {
        return Checkup{Diagnosis::kWrongImage,
                       {fmt::format("The card describes the image wrongly. With {}, the model "
                                    "passes {} of {} easy roads.",
                                    ImageSettingsText(format), passes, kEasyRoads)}};
      }
    } catch (const InputError&) {
      continue;  // A wrong guess can overflow the network.
    }
  }
  return std::nullopt;
}

// Tensors list the height first, and cameras the width.
std::optional<Checkup> TrySwappedCamera(const Subject& subject, const EasyRoads& roads) {
  const ModelCard& given = subject.model->card();
  const auto distortion = [](const ImageFormat& image) {
    return std::abs(
        std::log(1.0 * image.crop.width() / image.crop.height() * image.height / image.width));
  };
  if (given.camera.width >= given.camera.height) return std::nullopt;
  CardDraft swapped(ToToml(*subject.card_toml), subject.card_where);
  swapped.State("camera.width", given.camera.height);
  swapped.State("camera.height", given.camera.width);
  try {
    const auto& network = subject.model->network();
    const CameraModel mended(network, ParseModelCard(swapped.stated(), "", *network, &given));
    if (distortion(mended.card().image) >= distortion(given.image)) return std::nullopt;
    const auto passes = roads.Passes(mended);
    if (passes < kNeededPasses) return std::nullopt;
    return Checkup{Diagnosis::kWrongImage,
                   {fmt::format("The camera's width and height are swapped. With width = {} and "
                                "height = {} under [camera], the model passes {} of {} easy roads.",
                                given.camera.height, given.camera.width, passes, kEasyRoads)}};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Checkup Diagnose(const Subject& subject, const EasyRoads& roads, bool drives) {
  const CameraModel& model = *subject.model;
  if (auto checkup = TrySwappedCamera(subject, roads)) return *checkup;
  // A path's own geometry sets the size of its steering.
  if (drives && model.card().gives_path) return {};
  const LineFit fit = roads.Compare(model);
  if (drives && (fit.correlation < 0.8 || kPlausibleScale.Contains(fit.slope))) return {};
  // A wrong range can look like a wrong scale, but only mending the image improves the agreement.
  if (auto checkup = TryImageRemedy(model, roads, std::max(0.6, std::abs(fit.correlation))))
    return *checkup;
  if (auto checkup = TrySteeringRemedy(model, roads, fit)) return *checkup;
  if (drives) return {};
  if (fit.deviation.y < 0.03 * fit.deviation.x) {
    return {Diagnosis::kConstant,
            {fmt::format("Steering is constant: it stays at {:.2f}° and varies by {:.1g}°, where "
                         "the roads need {:.1f}°. Check that the weights are "
                         "trained, and the card's range, mean, std and steering output.",
                         Degrees(fit.mean.y), Degrees(fit.deviation.y), Degrees(fit.deviation.x))}};
  }
  return {
      Diagnosis::kCannotDrive,
      {fmt::format("The model cannot drive in this world. It reacts to the image, and its "
                   "steering has a correlation of {:.2f} with a careful driver's, "
                   "but no simple change to its card mends it.",
                   fit.correlation),
       "Compare the saved input with an image that it was trained on. 'skidpad doctor' fits the "
       "keys that a card leaves out or marks as guesses, and with --data it checks the card "
       "against your own recorded frames."}};
}

}  // namespace

std::vector<ImageFormat> OtherImageFormats(const ImageFormat& given) {
  std::vector<ImageFormat> formats;
  for (const Interval range : {Interval{0, 1}, Interval{0, 255}, Interval{-1, 1}}) {
    if (range.low != given.range.low || range.high != given.range.high)
      formats.emplace_back(given).range = range;
  }
  for (const ColourSpace colour :
       {ColourSpace::kRgb, ColourSpace::kBgr, ColourSpace::kYuv, ColourSpace::kOldYuv}) {
    if (colour != given.colour && given.channels() == 3)
      formats.emplace_back(given).colour = colour;
  }
  return formats;
}

std::string ImageSettingsText(const ImageFormat& format) {
  return fmt::format(R"(colour = "{}" and range = [{}, {}] under [image])",
                     NameOf(format.colour, kColourNames), format.range.low, format.range.high);
}

Json ToJson(const Checkup& checkup) {
  return {{"ok", checkup.ok()},
          {"diagnosis", NameOf(checkup.diagnosis, kDiagnosisNames)},
          {"findings", checkup.findings}};
}

Checkup CheckupFromJson(const Json& stored, const std::string& where) {
  const Fields fields(stored, where, {"ok", "diagnosis", "findings"});
  Checkup checkup{fields.Choice<Diagnosis>("diagnosis", kDiagnosisNames)};
  for (const Json& finding : fields.Value("findings")) {
    if (!finding.is_string()) fields.Reject("findings", "must be a list of texts");
    checkup.findings.push_back(finding.get<std::string>());
  }
  return checkup;
}

Checkup Examine(const Subject& subject, const Domain& domain, int threads) {
  const EasyRoads roads(subject, domain, threads);
  const std::vector<std::string_view> ends = roads.Ends(subject.new_driver);
  const auto passes = std::ranges::count(ends, kFinished);
  const bool drives = passes >= kNeededPasses;
  Checkup checkup{drives ? Diagnosis::kHealthy : Diagnosis::kCannotDrive};
  if (!drives && std::ranges::count(ends, kLeftLane) <= kEasyRoads - kNeededPasses) {
    checkup.findings.emplace_back(
        "The model cannot drive: the car stands still or only creeps. Check [throttle] in its "
        "card.");
  } else if (subject.model) {
    checkup = Diagnose(subject, roads, drives);
  }
  checkup.share_passed = static_cast<double>(passes) / kEasyRoads;
  checkup.findings.insert(checkup.findings.begin(),
                          fmt::format("It passes {} of {} easy roads.", passes, kEasyRoads));
  return checkup;
}

std::optional<ModelView> SampleView(const Subject& subject, const Domain& domain) {
  if (!subject.model) return std::nullopt;
  const Scene scene = EasyRoads(subject, domain, 1).Make(0);
  const Pose pose = scene.road->PoseAt(10, scene.layout.lane_centre_left_m());
  const Image frame = Viewer(scene).Render(pose, subject.model->card().camera);
  ModelView view{frame, subject.model->InputPicture(frame)};
  if (subject.model->card().gives_path) {
    const Car car = MakeCar(domain.car);
    const Task task{scene, car, FromKmh(domain.speed_limit_kmh), domain.risk};
    const std::unique_ptr<NetworkDriver> driver = subject.model->NewDriver();
    driver->Start(task);
    driver->Act({0, {pose, task.speed_limit_mps}, {}, &frame});
    driver->DrawDecoded(view.decoded.emplace(frame));
  }
  return view;
}

}  // namespace skidpad

#include "skidpad/methods/assessment/sign_runner.h"

#include <fmt/ranges.h>

#include "skidpad/base/clock.h"
#include "skidpad/base/error.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/photo_files.h"
#include "skidpad/methods/assessment/corpus.h"
#include "skidpad/methods/assessment/detector.h"
#include "skidpad/methods/assessment/drawn_signs.h"
#include "skidpad/methods/assessment/effect.h"
#include "skidpad/methods/assessment/labels.h"
#include "skidpad/run/shrink.h"

namespace skidpad::assessment {
namespace {

constexpr std::size_t kRecentViews = 32;

// Keeps count of what one case asks of a classifier.
class Metered final : public Classifier {
 public:
  using Reader = std::function<Reading(const Levels&, const Slope&)>;
  Metered(Reader read, Costs& costs) : read_(std::move(read)), costs_(costs) {}

  [[nodiscard]] Reading Read(const Levels& view, const Slope& slope) const override {
    const double start = ThreadCpuSeconds();
    Reading reading = read_(view, slope);
    seconds += ThreadCpuSeconds() - start;
    ++costs_.queries;
    if (!reading.gradient.empty()) ++costs_.gradients;
    return reading;
  }

  mutable double seconds = 0;

 private:
  Reader read_;
  Costs& costs_;
};

// Boxes refer to the upright photo, unless the annotation's size shows that they were drawn on
// the stored pixels.
Area UprightBox(const Area& box, const Instance& photo, const PhotoFile& file) {
  const Vec2 size{1.0 * file.upright.width, 1.0 * file.upright.height};
  const Vec2 stated = photo.annotated_size;
  if (stated == kSharesOfPhoto)
    return {{box.low.x * size.x, box.low.y * size.y}, {box.high.x * size.x, box.high.y * size.y}};
  // Some tools write the last pixel's index for the size.
  const auto is_about = [&](double width, double height) {
    return std::max(std::abs(stated.x - width), std::abs(stated.y - height)) <= 2;
  };
  if (is_about(size.x, size.y) || stated.x <= 0 || stated.y <= 0) return box;
  if (!file.orientation.swaps_sides() || !is_about(size.y, size.x)) {
    throw InputError("{}: is {}x{} pixels, but its annotation is for {}x{}", photo.path, size.x,
                     size.y, stated.x, stated.y);
  }
  const Vec2 a = file.orientation.Upright(box.low, size);
  const Vec2 b = file.orientation.Upright(box.high, size);
  return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
}

double Rounded(double value, double steps) { return std::round(value * steps) / steps; }

SignMeasures MeasureDescent(const std::vector<MaskStep>& steps,
                            std::span<const std::string> labels) {
  const auto change = std::ranges::find(steps.begin() + 1, steps.end(), false, &MaskStep::accepted);
  const MaskStep& shown = change == steps.end() ? steps.back() : *change;
  SignMeasures measures{
      .answer = FirstName(labels[shown.answer]),
      .confidence = shown.confidence,
      .first_change = change == steps.end() ? 0 : static_cast<int>(change - steps.begin()),
      .end_answer = FirstName(labels[steps.back().answer])};
  for (const MaskStep& step : steps) {
    std::ranges::transform(step.colour, measures.colours.emplace_back().begin(),
                           [](double share) { return Rounded(255 * share, 100); });
    measures.confidences.push_back(Rounded(step.confidence, 1e4));
  }
  return measures;
}

Outcome Judge(const SignCase& test, const View& view, const SignMeasures& measures, bool accepted) {
  Outcome outcome{.measures = ToJson(measures)};
  const bool untouched = test.function == kUntouched;
  if (accepted && view.ShowsSign()) return outcome;
  outcome.verdict = Verdict::kFail;
  outcome.reason = !view.ShowsSign() ? kOutOfView : untouched ? kWrongUntouched : kAnswerChanged;
  outcome.excused = outcome.reason != kAnswerChanged || !test.counts;
  return outcome;
}

}  // namespace

View LoadView(const Instance& photo, const Framing& framing) {
  if (photo.path.empty()) {
    const DrawnSign drawn = DrawSign(photo.label, photo.drawing_seed);
    return MakeView(drawn.image, drawn.box, photo.outline, drawn.others, framing, photo.crop);
  }
  const PhotoFile file = ReadPhoto(photo.path);
  if (Sha256("", std::array{std::filesystem::path(photo.path)}) != photo.sha256)
    throw InputError("{}: the photo has changed since this case was made", photo.path);
  const Area whole{{}, {1.0 * file.upright.width, 1.0 * file.upright.height}};
  std::optional<Area> box;
  if (photo.box) box = UprightBox(*photo.box, photo, file).Within(whole);
  if (box && std::min(box->half().x, box->half().y) < 0.5) {
    throw InputError("{}: the box from ({}, {}) to ({}, {}) must cover a pixel of the {}x{} photo",
                     photo.path, photo.box->low.x, photo.box->low.y, photo.box->high.x,
                     photo.box->high.y, whole.high.x, whole.high.y);
  }
  std::vector<Area> others = photo.others;
  for (Area& other : others) other = UprightBox(other, photo, file);
  return MakeView(file.upright, box, photo.outline, others, framing, photo.crop);
}

// One photo is decoded at a time, so the memory for a huge one is never taken twice.
std::shared_ptr<const View> SignRunner::ViewOf(const Instance& photo) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [known, view] : recent_) {
    if (known == photo) return view;
  }
  const double start = ThreadCpuSeconds();
  recent_.emplace_front(photo, std::make_shared<View>(LoadView(photo, classifier_.framing)));
  if (recent_.size() > kRecentViews) recent_.pop_back();
  costs_.photos_s += ThreadCpuSeconds() - start;
  return recent_.front().second;
}

Outcome SignRunner::Run(const Case& test) const {
  const SignCase sign = ReadSignCase(test);
  const std::vector<std::size_t> classes = ClassesNamed(classifier_.labels, sign.classes);
  if (classes.empty())
    throw InputError("{}: has no class '{}'", classifier_.name, fmt::join(sign.classes, "' or '"));
  std::shared_ptr<const View> view;
  try {
    view = ViewOf(sign.photo);
  } catch (const InputError& error) {
    return {.verdict = Verdict::kInvalid, .reason = error.what()};
  }

  const double start = ThreadCpuSeconds();
  const auto* detector = dynamic_cast<const Detector*>(&classifier_);
  const bool has_box = sign.photo.box || sign.photo.path.empty();
  const Metered metered(
      [&](const Levels& levels, const Classifier::Slope& slope) {
        return detector == nullptr
                   ? classifier_.Read(levels, slope)
                   : detector->ReadAt(
                         levels, has_box ? std::optional(view->sign.box) : std::nullopt, classes);
      },
      costs_);
  SignMeasures measures;
  bool accepted = false;
  if (const std::optional<std::size_t> channel = sign.MaskChannel()) {
    measures =
        MeasureDescent(DescendMask(metered, ToLevels(view->image), *channel, classes, sign.mask),
                       classifier_.labels);
    accepted = measures.first_change == 0;
  } else {
    const Answer answer(metered.Read(ToLevels(PictureOf(sign, {}, *view)), {}).logits, classes);
    measures = {FirstName(classifier_.labels[answer.top()]), answer.confidence(),
                sign.function == kUntouched && !view->others.empty()};
    accepted = answer.accepted();
  }
  costs_.inference_s += metered.seconds;
  costs_.synthesis_s += ThreadCpuSeconds() - start - metered.seconds;
  return Judge(sign, *view, measures, accepted);
}

std::string TitleOf(const Json& key) {
  const std::string function = key.value("function", "");
  return PlainText(key["task"]) + (function.empty()         ? ": out of the model's view"
                                   : function == kUntouched ? ": missed untouched"
                                                            : ": missed under " + function);
}

Description SignRunner::Describe(const Case& test, const Outcome& outcome) const {
  const SignMeasures measures = ReadMeasures(outcome);
  const double risk = 0.5 - measures.confidence;
  if (outcome.verdict != Verdict::kFail) return {.risk = risk};
  const SignCase sign = ReadSignCase(test);
  const Json key = outcome.reason == kOutOfView
                       ? Json{{"task", sign.task}}
                       : Json{{"task", sign.task}, {"function", sign.function}};
  const std::string when = sign.MaskChannel()
                               ? fmt::format(" at iteration {}", measures.first_change)
                           : sign.severity > 0 ? fmt::format(" at severity {}", sign.severity)
                                               : "";
  return {.key = key,
          .title = TitleOf(key),
          .detail = fmt::format("{} reads as '{}'{}", sign.photo.name, measures.answer, when),
          .difficulty = 1.0 * std::max(sign.severity, measures.first_change),
          .risk = risk};
}

Exhibit SignRunner::Show(const Case& test, const Outcome& recorded) const {
  const SignCase sign = ReadSignCase(test);
  return {.picture = PictureOf(sign, ReadMeasures(recorded), *ViewOf(sign.photo)),
          .matches = Run(test) == recorded};
}

Shrinkage SignRunner::Simplify(Shrinker& shrinker) const {
  const SignCase found = ReadSignCase(shrinker.test());
  SignCase milder = found;
  if (found.MaskChannel()) {
    milder.mask.iterations = std::max(1, ReadMeasures(shrinker.outcome()).first_change);
    shrinker.Try(ToCase(milder));
  }
  for (milder.severity = 1; milder.severity < found.severity; ++milder.severity) {
    if (shrinker.Try(ToCase(milder))) break;
  }
  const auto size = [](const SignCase& sign) {
    return 1.0 * (sign.MaskChannel() ? sign.mask.iterations : sign.severity);
  };
  const double least = size(ReadSignCase(shrinker.test()));
  return {found.function == kUntouched
              ? fmt::format("{}, even untouched", found.photo.name)
              : fmt::format("{} on {}, from {} {:g}", found.function, found.photo.name,
                            found.MaskChannel() ? "iteration" : "severity", least),
          found.MaskChannel() ? "iterations" : "levels of severity", size(found), least};
}

Image PictureOf(const SignCase& test, const SignMeasures& measures, const View& view) {
  if (test.severity > 0)
    return Synthesise(Effects()[test.FunctionIndex()], view, test.severity, test.seed);
  if (!test.MaskChannel() || measures.colours.empty()) return view.image;
  MaskColour colour =
      measures.first_change > 0 ? measures.colours[measures.first_change] : measures.colours.back();
  for (double& level : colour) level /= 255;
  Image image = view.image;
  std::ranges::transform(
      AddMask(ToLevels(image), *test.MaskChannel(), colour), image.bytes.begin(),
      [](float level) { return static_cast<std::uint8_t>(std::lround(255 * level)); });
  return image;
}

}  // namespace skidpad::assessment

#include "skidpad/methods/assessment/detector.h"

namespace skidpad::assessment {

Detector::Detector(std::string model_name, LoadedModel model)
    : network_(std::move(model)),
      decoder_(said().boxes.value(), network_.model.program->outputs, said().labels.size(),
               {1.0 * said().framing.width, 1.0 * said().framing.height}, model_name) {
  network_.Introduce(*this, std::move(model_name));
  labels.emplace_back("nothing");
}

std::vector<Detection> Detector::Detect(const Image& frame) const {
  const BoxFormat& format = said().boxes.value();
  const auto find = [&](const Image& view) {
    return WithoutOverlaps(
        decoder_.Decode(*network_.Run(view), static_cast<float>(format.threshold)), format.overlap);
  };
  if (frame.width == framing.width && frame.height == framing.height && framing.crop_share == 1)
    return find(frame);
  const Area whole{{}, {1.0 * frame.width, 1.0 * frame.height}};
  const View view = MakeView(frame, whole, Outline::kRectangle, {}, framing, /*crop=*/false);
  const Sign frame_in_view = view.sign;
  std::vector<Detection> found = find(view.image);
  for (Detection& one : found) {
    for (Vec2* corner : {&one.box.low, &one.box.high})
      *corner = Sign{whole}.ToPixels(frame_in_view.ToLocal(*corner));
  }
  return found;
}

Classifier::Reading Detector::Read(const Levels& view, const Slope& /*slope*/) const {
  return ReadAt(view, std::nullopt, {});
}

Classifier::Reading Detector::ReadAt(const Levels& view, const std::optional<Area>& object,
                                     std::span<const std::size_t> wanted) const {
  // Scores below the threshold still show a colour mask its way.
  constexpr float kFaintest = 0.01F;
  constexpr float kUnseen = 1e-6F;
  const auto threshold = static_cast<float>(said().boxes.value().threshold);
  std::vector<float> scores(labels.size(), kUnseen);
  for (const Detection& one : decoder_.Decode(*network_.Run(view), kFaintest)) {
    if (!object || IsOn(one.box, *object))
      scores[one.label] = std::max(scores[one.label], one.score);
  }
  const bool is_found =
      std::ranges::any_of(wanted, [&](std::size_t label) { return scores[label] >= threshold; });
  for (std::size_t label = 0; label < scores.size(); ++label) {
    if (std::ranges::count(wanted, label) == 0 && (is_found || scores[label] < threshold))
      scores[label] = kUnseen;
  }
  scores.back() = threshold * 0.9999F;
  for (float& score : scores) score = std::log(score);
  return {std::move(scores)};
}

}  // namespace skidpad::assessment

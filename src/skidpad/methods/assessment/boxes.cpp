#include "skidpad/methods/assessment/boxes.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"

namespace skidpad::assessment {
namespace {

using enum BoxFormat::Kind;

// Without a leading batch of one.
nn::Shape OfOneImage(nn::Shape shape, std::size_t axes) {
  while (shape.size() > axes && shape[0] == 1) shape.erase(shape.begin());
  return shape;
}

}  // namespace

BoxFormat ReadBoxFormat(const Fields& card) {
  constexpr std::array<std::string_view, 2> kUnits{"pixels", "share"};
  constexpr std::array<std::string_view, 2> kOrders{"xyxy", "yxyx"};
  const Fields boxes = card.Table("boxes", {"kind", "threshold", "overlap", "unit", "order",
                                            "first_class", "output", "scores", "classes"});
  BoxFormat format{boxes.Choice<BoxFormat::Kind>("kind", BoxFormat::kKindNames)};
  const auto only_for = [&](std::string_view key, bool applies) {
    if (boxes.Has(key) && !applies)
      boxes.Reject(key,
                   fmt::format("means nothing to {}", NameOf(format.kind, BoxFormat::kKindNames)));
  };
  for (const std::string_view key : {"order", "scores", "classes"})
    only_for(key, format.kind == kSsd);
  only_for("unit", format.kind != kFastestDet);
  only_for("first_class", format.kind == kYoloEndToEnd || boxes.Has("classes"));
  format.threshold = boxes.Number("threshold", {0.01, 1}, format.threshold);
  format.overlap = boxes.Number("overlap", kShare, format.overlap);
  // An SSD's exporters differ, so nothing is assumed of one.
  format.in_shares =
      boxes.Choice<bool>("unit", kUnits, format.kind == kSsd ? std::nullopt : std::optional(false));
  format.y_first = format.kind == kSsd && boxes.Choice<bool>("order", kOrders);
  format.first_class = boxes.Integer("first_class", {0, 1000}, 0);
  format.output = boxes.Text("output", "");
  format.scores = format.kind == kSsd ? boxes.Text("scores") : "";
  format.classes = boxes.Text("classes", "");
  return format;
}

Json ToJson(const BoxFormat& format) {
  return {NameOf(format.kind, BoxFormat::kKindNames),
          format.threshold,
          format.overlap,
          format.in_shares,
          format.y_first,
          format.first_class,
          format.output,
          format.scores,
          format.classes};
}

BoxDecoder::BoxDecoder(BoxFormat format, std::span<const nn::Port> outputs, std::size_t labels,
                       Vec2 input_size, std::string where)
    : format_(std::move(format)), labels_(labels), size_(input_size), where_(std::move(where)) {
  output_ = format_.output.empty() ? 0 : Find(outputs, format_.output, "output");
  const nn::Port& port = outputs[output_];
  if (format_.kind == kYoloV5)
    FitRows(port, 5 + labels, "a box, its objectness and a score for each label");
  if (format_.kind == kYoloV8) FitRows(port, 4 + labels, "a box and a score for each label");
  if (format_.kind == kYoloEndToEnd) FitRows(port, 6, "a box, a score and a class");
  if (format_.kind == kSsd) FitSsd(outputs);
  if (format_.kind != kFastestDet) return;
  const nn::Shape shape = OfOneImage(port.shape, 3);
  if (shape.size() != 3 || std::cmp_not_equal(shape[0], 5 + labels))
    Refuse(port, fmt::format("[1, {}, rows, columns]", 5 + labels));
  width_ = shape[2];
}

void BoxDecoder::FitRows(const nn::Port& port, std::size_t width, std::string_view meaning) {
  const nn::Shape shape = OfOneImage(port.shape, 2);
  const auto fits = [&](std::size_t axis) {
    return shape.size() == 2 && std::cmp_equal(shape[axis], width);
  };
  if (!fits(0) && !fits(1))
    Refuse(port, fmt::format("[1, N, {0}] or [1, {0}, N]: {1}", width, meaning));
  width_ = width;
  boxes_last_ = fits(0) && (!fits(1) || format_.kind == kYoloV8);
}

void BoxDecoder::FitSsd(std::span<const nn::Port> outputs) {
  const nn::Shape boxes = OfOneImage(outputs[output_].shape, 2);
  if (boxes.size() != 2 || boxes[1] != 4) Refuse(outputs[output_], "[1, N, 4]");
  scores_ = Find(outputs, format_.scores, "scores");
  if (format_.classes.empty()) {
    if (OfOneImage(outputs[scores_].shape, 2) !=
        nn::Shape{boxes[0], static_cast<std::int64_t>(labels_)})
      Refuse(outputs[scores_],
             fmt::format("[1, {}, {}], unless boxes.classes names an output", boxes[0], labels_));
    return;
  }
  classes_ = Find(outputs, format_.classes, "classes");
  for (const std::size_t output : {scores_, *classes_}) {
    if (OfOneImage(outputs[output].shape, 1) != nn::Shape{boxes[0]})
      Refuse(outputs[output], fmt::format("[1, {}]", boxes[0]));
  }
}

void BoxDecoder::Refuse(const nn::Port& port, std::string_view wanted) const {
  throw InputError(
      "{}: boxes.kind = '{}' does not fit the output '{}', whose shape is {}. With {} it needs {}",
      where_, NameOf(format_.kind, BoxFormat::kKindNames), port.name, nn::ShapeText(port.shape),
      Counted(labels_, "label"), wanted);
}

std::size_t BoxDecoder::Find(std::span<const nn::Port> outputs, const std::string& name,
                             std::string_view key) const {
  const auto found = std::ranges::find(outputs, name, &nn::Port::name);
  if (found != outputs.end()) return static_cast<std::size_t>(found - outputs.begin());
  std::vector<std::string_view> names(outputs.size());
  std::ranges::transform(outputs, names.begin(), &nn::Port::name);
  throw InputError("{}: boxes.{} = '{}': the model has no such output. {}", where_, key, name,
                   SuggestName(name, names));
}

Area BoxDecoder::FromCorners(float a, float b, float c, float d) const {
  const Vec2 scale = format_.in_shares ? size_ : Vec2{1, 1};
  if (format_.y_first) return {{b * scale.x, a * scale.y}, {d * scale.x, c * scale.y}};
  return {{a * scale.x, b * scale.y}, {c * scale.x, d * scale.y}};
}

std::size_t BoxDecoder::LabelOf(float number) const {
  const double label = static_cast<double>(number) - format_.first_class;
  if (label >= 0 && label < static_cast<double>(labels_) && label == std::floor(label))
    return static_cast<std::size_t>(label);
  throw InputError(
      "{}: the model gave class {}, but its {} are numbered from boxes.first_class = {}", where_,
      number, Counted(labels_, "label"), format_.first_class);
}

std::vector<Detection> BoxDecoder::DecodeRows(std::span<const float> values, float least) const {
  const std::size_t count = values.size() / width_;
  const auto at = [&](std::size_t box, std::size_t place) {
    return values[boxes_last_ ? place * count + box : box * width_ + place];
  };
  std::vector<Detection> found;
  const auto add_centred = [&](std::size_t box, std::size_t label, float score) {
    if (score < least) return;
    found.push_back({FromCorners(at(box, 0) - at(box, 2) / 2, at(box, 1) - at(box, 3) / 2,
                                 at(box, 0) + at(box, 2) / 2, at(box, 1) + at(box, 3) / 2),
                     label, score});
  };
  for (std::size_t label = 0; format_.kind == kYoloV8 && label < labels_; ++label) {
    for (std::size_t box = 0; box < count; ++box) add_centred(box, label, at(box, 4 + label));
  }
  for (std::size_t box = 0; format_.kind != kYoloV8 && box < count; ++box) {
    if (at(box, 4) < least) continue;
    if (format_.kind == kYoloEndToEnd)
      found.push_back({FromCorners(at(box, 0), at(box, 1), at(box, 2), at(box, 3)),
                       LabelOf(at(box, 5)), at(box, 4)});
    for (std::size_t label = 0; format_.kind == kYoloV5 && label < labels_; ++label)
      add_centred(box, label, at(box, 4) * at(box, 5 + label));
  }
  return found;
}

// A cell has only its likeliest class.
std::vector<Detection> BoxDecoder::DecodeGrid(std::span<const float> values, float least) const {
  const std::size_t cells = values.size() / (5 + labels_);
  const std::size_t rows = cells / width_;
  const Vec2 cell_size{size_.x / static_cast<double>(width_), size_.y / static_cast<double>(rows)};
  const float least_objectness = std::pow(least, 1 / 0.6F) * 0.999F;
  std::vector<Detection> found;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const auto at = [&](std::size_t plane) { return values[plane * cells + cell]; };
    if (at(0) < least_objectness) continue;
    std::size_t label = 0;
    for (std::size_t other = 1; other < labels_; ++other)
      label = at(5 + other) > at(5 + label) ? other : label;
    const float score = std::pow(at(0), 0.6F) * std::pow(at(5 + label), 0.4F);
    if (score < least) continue;
    const std::size_t row = cell / width_;
    const Vec2 centre{(static_cast<double>(cell % width_) + std::tanh(at(1))) * cell_size.x,
                      (static_cast<double>(row) + std::tanh(at(2))) * cell_size.y};
    const Vec2 size{size_.x / (1 + std::exp(-at(3))), size_.y / (1 + std::exp(-at(4)))};
    found.push_back({Area::Around(centre, size / 2), label, score});
  }
  return found;
}

std::vector<Detection> BoxDecoder::DecodeSsd(const nn::Session& session, float least) const {
  const std::span<const float> boxes = session.Output(output_);
  const std::span<const float> scores = session.Output(scores_);
  const std::size_t each = classes_ ? 1 : labels_;
  if (boxes.size() / 4 * each != scores.size() ||
      (classes_ && session.Output(*classes_).size() != scores.size()))
    throw InputError("{}: the model gave {} boxes and {} scores", where_, boxes.size() / 4,
                     scores.size());
  std::vector<Detection> found;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (scores[i] < least) continue;
    const float* box = &boxes[4 * (i / each)];
    found.push_back({FromCorners(box[0], box[1], box[2], box[3]),
                     classes_ ? LabelOf(session.Output(*classes_)[i]) : i % each, scores[i]});
  }
  return found;
}

std::vector<Detection> BoxDecoder::Decode(const nn::Session& session, float least) const {
  // NaN is not less than any threshold, so it ends up among what is found.
  std::vector<Detection> found = format_.kind == kSsd ? DecodeSsd(session, least)
                                 : format_.kind == kFastestDet
                                     ? DecodeGrid(session.Output(output_), least)
                                     : DecodeRows(session.Output(output_), least);
  for (const Detection& one : found) {
    if (!std::isfinite(one.score + one.box.centre().x + one.box.centre().y))
      throw InputError("{}: the model gave NaN or infinity. Check its weights and its card",
                       where_);
    if (one.score > 1.001)
      throw InputError(
          "{}: the model gave a score of {}, where boxes.kind = '{}' has scores up to 1", where_,
          one.score, NameOf(format_.kind, BoxFormat::kKindNames));
  }
  return found;
}

double OverlapOf(const Area& a, const Area& b) {
  const double shared = a.Within(b).size();
  return shared > 0 ? shared / (a.size() + b.size() - shared) : 0;
}

std::vector<Detection> WithoutOverlaps(std::vector<Detection> found, double overlap) {
  constexpr std::size_t kMost = 300;
  std::ranges::stable_sort(found, std::greater(), &Detection::score);
  std::vector<Detection> kept;
  for (const Detection& one : found) {
    const auto hides = [&](const Detection& better) {
      return better.label == one.label && OverlapOf(better.box, one.box) > overlap;
    };
    if (kept.size() < kMost && std::ranges::none_of(kept, hides)) kept.push_back(one);
  }
  return kept;
}

}  // namespace skidpad::assessment

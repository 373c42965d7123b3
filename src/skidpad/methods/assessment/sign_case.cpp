#include "skidpad/methods/assessment/sign_case.h"

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/assessment.h"
#include "skidpad/methods/assessment/effect.h"
#include "skidpad/methods/assessment/settings_lists.h"

namespace skidpad::assessment {
namespace {

Json ToJson(const Area& box) { return {box.low.x, box.low.y, box.high.x, box.high.y}; }

// The list under `key`, or each list in it, as `kSize` numbers.
template <std::size_t kSize>
std::array<double, kSize> NumbersIn(const Fields& fields, std::string_view key, const Json& list) {
  if (!list.is_array() || list.size() != kSize || !std::ranges::all_of(list, &Json::is_number))
    fields.Reject(key, fmt::format("needs {} numbers", kSize));
  return list.get<std::array<double, kSize>>();
}

Area ReadBox(const Fields& fields, std::string_view key, const Json& list) {
  const auto [left, top, right, bottom] = NumbersIn<4>(fields, key, list);
  return {{left, top}, {right, bottom}};
}

Instance ReadInstance(const Fields& spec) {
  const Fields fields =
      spec.Table("photo", {"name", "label", "path", "sha256", "drawing_seed", "box", "others",
                           "annotated_size", "outline", "crop", "group"});
  Instance photo{.name = fields.Text("name"),
                 .label = fields.Text("label"),
                 .path = fields.Text("path", ""),
                 .sha256 = fields.Text("sha256", ""),
                 .drawing_seed = fields.Has("path") ? 0 : fields.Unsigned("drawing_seed"),
                 .outline = fields.Choice<Outline>("outline", kOutlineNames),
                 .crop = fields.Flag("crop"),
                 .group = fields.Text("group", "")};
  if (fields.Has("box")) photo.box = ReadBox(fields, "box", fields.Value("box"));
  for (const Json& other : fields.Has("others") ? fields.Value("others") : Json::array())
    photo.others.push_back(ReadBox(fields, "others", other));
  if (fields.Has("annotated_size")) {
    const auto size = NumbersIn<2>(fields, "annotated_size", fields.Value("annotated_size"));
    photo.annotated_size = {size[0], size[1]};
  }
  return photo;
}

MaskOptions ReadMask(const Fields& spec) {
  const Fields fields =
      spec.Table("mask", {"iterations", "step", "descent", "rule", "stops_at_change"});
  return {fields.Integer("iterations", MaskOptions::kIterations),
          fields.Number("step", MaskOptions::kStep),
          fields.Choice<MaskOptions::Descent>("descent", MaskOptions::kDescentNames),
          fields.Choice<MaskOptions::Rule>("rule", MaskOptions::kRuleNames),
          fields.Flag("stops_at_change")};
}

}  // namespace

std::size_t SignCase::FunctionIndex() const {
  return static_cast<std::size_t>(std::ranges::find(FunctionNames(), function) -
                                  FunctionNames().begin());
}

std::optional<std::size_t> SignCase::MaskChannel() const {
  const auto* found = std::ranges::find(kMaskNames, function);
  if (found == kMaskNames.end()) return std::nullopt;
  return static_cast<std::size_t>(found - kMaskNames.begin());
}

Json ToJson(const Instance& photo) {
  Json stored{{"name", photo.name},
              {"label", photo.label},
              {"outline", NameOf(photo.outline, kOutlineNames)},
              {"crop", photo.crop}};
  if (photo.path.empty()) {
    stored["drawing_seed"] = photo.drawing_seed;
  } else {
    stored["path"] = photo.path;
    stored["sha256"] = photo.sha256;
  }
  if (photo.box) stored["box"] = ToJson(*photo.box);
  for (const Area& other : photo.others) stored["others"].push_back(ToJson(other));
  if (photo.annotated_size != Vec2{})
    stored["annotated_size"] = {photo.annotated_size.x, photo.annotated_size.y};
  if (!photo.group.empty()) stored["group"] = photo.group;
  return stored;
}

Json ToJson(const MaskOptions& mask) {
  return {{"iterations", mask.iterations},
          {"step", mask.step},
          {"descent", NameOf(mask.descent, MaskOptions::kDescentNames)},
          {"rule", NameOf(mask.rule, MaskOptions::kRuleNames)},
          {"stops_at_change", mask.stops_at_change}};
}

Case ToCase(const SignCase& test) {
  Json spec{{"task", test.task},
            {"photo", ToJson(test.photo)},
            {"classes", test.classes},
            {"function", test.function}};
  if (!test.counts) spec["counts"] = false;
  if (test.severity > 0) spec["severity"] = test.severity;
  if (test.MaskChannel()) spec["mask"] = ToJson(test.mask);
  return {std::string(kCaseKind), test.seed, std::move(spec)};
}

SignCase ReadSignCase(const Case& test, const std::string& where) {
  const Fields spec(test.spec, where + ": spec",
                    {"task", "photo", "classes", "counts", "function", "severity", "mask"});
  SignCase read{.task = spec.Text("task"),
                .photo = ReadInstance(spec),
                .classes = Texts(spec, "classes"),
                .counts = spec.Flag("counts", true),
                .function = spec.Text("function"),
                .seed = test.seed};
  if (read.function == kUntouched) return read;
  if (read.FunctionIndex() == FunctionNames().size())
    spec.Reject("function", "unknown. " + SuggestName(read.function, FunctionNames()));
  if (read.MaskChannel()) {
    read.mask = ReadMask(spec);
  } else {
    read.severity = spec.Integer("severity", {1, kSeverities});
  }
  return read;
}

Json ToJson(const SignMeasures& measures) {
  Json stored{{"answer", measures.answer}, {"confidence", measures.confidence}};
  if (measures.has_others) stored["has_others"] = true;
  if (measures.colours.empty()) return stored;
  stored["first_change"] = measures.first_change;
  stored["end_answer"] = measures.end_answer;
  stored["colours"] = measures.colours;
  stored["confidences"] = measures.confidences;
  return stored;
}

SignMeasures ReadMeasures(const Outcome& outcome, const std::string& where) {
  const Fields fields(outcome.measures, where + ": measures",
                      {"answer", "confidence", "has_others", "first_change", "end_answer",
                       "colours", "confidences"});
  SignMeasures measures{.answer = fields.Text("answer"),
                        .confidence = fields.Number("confidence", kAnyNumber),
                        .has_others = fields.Flag("has_others", false)};
  if (!fields.Has("colours")) return measures;
  for (const Json& colour : fields.Value("colours"))
    measures.colours.push_back(NumbersIn<3>(fields, "colours", colour));
  measures.confidences = fields.Numbers("confidences", kAnyNumber);
  if (measures.confidences.size() != measures.colours.size())
    fields.Reject("confidences", "needs one number for each colour");
  measures.first_change =
      fields.Integer("first_change", {0, static_cast<double>(measures.colours.size()) - 1});
  measures.end_answer = fields.Text("end_answer");
  return measures;
}

}  // namespace skidpad::assessment

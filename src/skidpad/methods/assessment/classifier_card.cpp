#include "skidpad/methods/assessment/classifier_card.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "skidpad/base/encoding.h"
#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/model_card.h"
#include "skidpad/methods/assessment/settings_lists.h"
#include "skidpad/nn/hub.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

constexpr int kCardFormatVersion = 1;
constexpr Interval kSidePx{1, 2048};
constexpr Interval kCropShare{0.1, 1};
constexpr std::size_t kMaxLabelBytes = 16 * kMegabyte;
constexpr std::array<std::string_view, 3> kColourNames{"rgb", "bgr", "grey"};
constexpr std::array<std::string_view, 2> kLayoutNames{"nchw", "nhwc"};
constexpr std::array<std::string_view, 2> kScoreNames{"logits", "probabilities"};

constexpr std::string_view kImageNetClasses =
#include "imagenet_classes.txt.inc"
    ;

constexpr std::string_view kCocoClasses =
#include "coco_classes.txt.inc"
    ;

// One a line. Blank lines and comments do not count.
std::vector<std::string> LabelsIn(std::string_view text) {
  std::istringstream stream{RequireUtf8(text, "the labels")};
  std::vector<std::string> labels;
  for (std::string line; ReadLine(stream, line, kMaxLabelBytes);) {
    if (!Trim(line).empty() && !line.starts_with('#')) labels.emplace_back(Trim(line));
  }
  return labels;
}

void ReadChannels(const Fields& fields, std::string_view key, Interval allowed,
                  std::array<double, 3>& channels) {
  const std::vector<double> values = fields.Numbers(key, allowed);
  if (!fields.Has(key)) return;
  if (values.size() != 1 && values.size() != 3)
    fields.Reject(key, "must be one number, or one for each of three channels");
  for (std::size_t c = 0; c < 3; ++c) channels[c] = values[c % values.size()];
}

void ReadImageTable(const Fields& image, ClassifierCard& card) {
  Framing& framing = card.framing;
  const auto side = [&](std::string_view key, int known) {
    return image.Integer(key, kSidePx,
                         kSidePx.Contains(known) ? std::optional(known) : std::nullopt);
  };
  framing.width = side("width", framing.width);
  framing.height = side("height", framing.height);
  framing.filter = image.Choice<ResizeFilter>("resize", kResizeFilterNames, framing.filter);
  framing.fit = image.Choice<Framing::Fit>(
      "fit", Framing::kFitNames, image.Has("crop_share") ? Framing::Fit::kCrop : framing.fit);
  framing.crop_share = image.Number("crop_share", kCropShare, framing.crop_share);
  card.colour = image.Choice<ClassifierCard::Colour>("colour", kColourNames, card.colour);
  card.range = image.Range("range", {-1e6, 1e6}, card.range);
  if (card.range.low == card.range.high) image.Reject("range", "must have two different ends");
  ReadChannels(image, "mean", {-1e6, 1e6}, card.mean);
  ReadChannels(image, "std", {1e-6, 1e6}, card.deviation);
  card.channels_last = image.Choice<int>("layout", kLayoutNames, card.channels_last ? 1 : 0) == 1;
}

// Other programs write these files, so they hold keys that are none of our business.
Json Picked(const Json& object, Fields::NameList keys) {
  Json picked = Json::object();
  for (const std::string_view key : keys) {
    if (object.is_object() && object.contains(key) && !object[key].is_null())
      picked[key] = object[key];
  }
  return picked;
}

Json ReadJson(const fs::path& path) {
  return ParseJson(ReadText(path, 64 * kMegabyte), path.string());
}

void ReadTimmPreparation(const Json& config, const std::string& where, ClassifierCard& card) {
  const Fields::NameList keys{"input_size", "interpolation", "crop_pct", "mean", "std"};
  const Json picked = Picked(config, keys);
  const Fields fields(picked, where, keys);
  const std::vector<double> size = fields.Numbers("input_size", kSidePx);
  if (size.size() != 3) fields.Reject("input_size", "must be channels, height and width");
  card.framing = {static_cast<int>(size[2]), static_cast<int>(size[1]),
                  fields.Choice<ResizeFilter>("interpolation", kResizeFilterNames),
                  Framing::Fit::kCrop, fields.Number("crop_pct", kCropShare, 0.875)};
  ReadChannels(fields, "mean", kShare, card.mean);
  ReadChannels(fields, "std", {1e-6, 1}, card.deviation);
}

// As transformers' processor for ResNets.
void ReadTransformersPreparation(const fs::path& path, ClassifierCard& card) {
  constexpr int kStretchesFromPx = 384;
  const Fields::NameList keys{"size",       "resample",  "crop_pct",
                              "image_mean", "image_std", "do_normalize"};
  Json picked = Picked(fs::exists(path) ? ReadJson(path) : Json(), keys);
  if (picked.contains("size") && picked["size"].contains("shortest_edge"))
    picked["size"] = Json(picked["size"]["shortest_edge"]);
  const Fields fields(picked, path.string(), keys);
  const int side = fields.Integer("size", kSidePx, 224);
  using enum ResizeFilter;
  const std::array by_pillow_code{kLanczos, kBilinear, kBicubic, kBox};
  card.framing = {side,
                  side,
                  by_pillow_code.at(fields.Integer("resample", {1, 4}, 3) - 1),
                  side < kStretchesFromPx ? Framing::Fit::kCrop : Framing::Fit::kStretch,
                  fields.Number("crop_pct", kCropShare, 0.875),
                  /*rounds_margin_down=*/true};
  ReadChannels(fields, "image_mean", kShare, card.mean);
  ReadChannels(fields, "image_std", {1e-6, 1}, card.deviation);
  if (!fields.Flag("do_normalize", true)) {
    card.mean = {0, 0, 0};
    card.deviation = {1, 1, 1};
  }
}

std::vector<std::string> HubLabels(const Json& config, const std::string& where) {
  const Json picked = Picked(config, {"id2label", "label_names", "num_classes"});
  const Fields fields(picked, where, {"id2label", "label_names", "num_classes"});
  if (!fields.Has("id2label")) {
    // timm leaves ImageNet's names out.
    return Texts(fields, "label_names",
                 LabelsIn(picked.value("num_classes", Json()) == 1000 ? kImageNetClasses : ""));
  }
  std::vector<std::string> labels;
  for (const Json& by_id = fields.Value("id2label"); labels.size() < by_id.size();) {
    const auto label = by_id.find(std::to_string(labels.size()));
    if (label == by_id.end() || !label->is_string())
      fields.Reject("id2label", fmt::format("has no name for class {}", labels.size()));
    labels.push_back(*label);
  }
  return labels;
}

}  // namespace

nn::Shape ClassifierCard::InputShape() const {
  return channels_last ? nn::Shape{1, framing.height, framing.width, channels()}
                       : nn::Shape{1, channels(), framing.height, framing.width};
}

ClassifierCard CardFromInput(const nn::Port& input) {
  ClassifierCard card;
  if (input.type == nn::ElementType::kUint8) card.range = {0, 255};
  const nn::Shape& shape = input.shape;
  if (shape.size() != 4) return card;
  const auto is_channels = [](std::int64_t size) { return size == 1 || size == 3; };
  const auto side = [](std::int64_t size) {
    return static_cast<int>(std::clamp<std::int64_t>(size, 0, 1'000'000));
  };
  card.channels_last = is_channels(shape[3]) && !is_channels(shape[1]);
  card.framing.height = side(shape[card.channels_last ? 1 : 2]);
  card.framing.width = side(shape[card.channels_last ? 2 : 3]);
  if (shape[card.channels_last ? 3 : 1] == 1) card.colour = ClassifierCard::Colour::kGrey;
  return card;
}

ClassifierCard CardFromHubFolder(const fs::path& folder) {
  const fs::path path = folder / nn::kHubConfig;
  const Json config = ReadJson(path);
  ClassifierCard card{.mean = {0.485, 0.456, 0.406},
                      .deviation = {0.229, 0.224, 0.225},
                      .scores = ClassifierCard::Scores::kLogits,
                      .labels = HubLabels(config, path.string())};
  if (config.contains("pretrained_cfg")) {
    ReadTimmPreparation(config["pretrained_cfg"], path.string(), card);
  } else {
    ReadTransformersPreparation(folder / nn::kHubPreparation, card);
  }
  return card;
}

ClassifierCard ReadClassifierCard(const fs::path& path, ClassifierCard known) {
  return ParseClassifierCard(ReadToml(path), path, std::move(known));
}

ClassifierCard ParseClassifierCard(const Json& toml, const fs::path& path, ClassifierCard known) {
  if (toml.contains("steering")) {
    throw InputError("{}: this is a driver's card, with [steering]. A classifier's has [classes]",
                     path.string());
  }
  CheckOptionalVersion(toml, path.string(), kCardFormatVersion);
  const Fields fields(toml, path.string(),
                      {"format_version", "image", "classes", "boxes", "camera"});
  ReadImageTable(fields.Table("image", {"width", "height", "resize", "fit", "crop_share", "colour",
                                        "range", "mean", "std", "layout"}),
                 known);
  const Fields classes = fields.Table("classes", {"labels", "output", "scores"});
  known.output = classes.Text("output", "");
  if (classes.Has("scores"))
    known.scores = classes.Choice<ClassifierCard::Scores>("scores", kScoreNames);
  if (classes.Has("labels") && classes.Value("labels").is_string()) {
    const std::string name = classes.Text("labels");
    known.labels = NormalName(name) == "imagenet" ? LabelsIn(kImageNetClasses)
                   : NormalName(name) == "coco"
                       ? LabelsIn(kCocoClasses)
                       : LabelsIn(ReadText(path.parent_path() / name, kMaxLabelBytes));
  } else {
    known.labels = Texts(classes, "labels", known.labels);
  }
  if (known.labels.size() < (fields.Has("boxes") ? 1U : 2U)) {
    classes.Reject("labels", fmt::format("must name at least {}: as a list, as a file with one a "
                                         "line, or as \"imagenet\" or \"coco\"",
                                         fields.Has("boxes") ? "one class" : "two classes"));
  }
  if (!fields.Has("boxes")) {
    if (fields.Has("camera"))
      fields.Reject("camera", "only a detector, whose card has [boxes], looks through one");
    return known;
  }
  for (const std::string_view key : {"output", "scores"}) {
    if (classes.Has(key)) classes.Reject(key, "a detector's outputs are named under [boxes]");
  }
  known.boxes = ReadBoxFormat(fields);
  known.camera = {known.framing.width, known.framing.height};
  ReadCamera(fields.Table("camera", kCameraKeys), known.camera, known.rate_hz);
  return known;
}

bool IsDetectorCard(const fs::path& model, const fs::path& card) {
  const fs::path path = card.empty() ? CardPathFor(model) : card;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  const Json toml = ReadToml(path);
  return std::ranges::any_of(toml.get_ref<const Json::object_t&>(),
                             [](const auto& table) { return NormalName(table.first) == "boxes"; });
}

std::string StarterCard(const ClassifierCard& known) {
  const auto side = [](int size) { return size > 0 ? size : 224; };
  return fmt::format(R"(format_version = {}

[image]
width = {}
height = {}
range = [{}, {}]  # What levels 0 and 255 become.
mean = 0  # Then subtracted: one number, or one for each channel.
std = 1

[classes]
labels = ["stop", "yield"]  # One for each output; or a file's name, "imagenet" or "coco".

# For a detector, add:
# [boxes]
# kind = "yolov8"  # Or yolov5, yolo-end-to-end, ssd or fastestdet.)",
                     kCardFormatVersion, side(known.framing.width), side(known.framing.height),
                     known.range.low, known.range.high);
}

std::string IdentityOf(const ClassifierCard& card) {
  const Framing& framing = card.framing;
  const Camera& camera = card.camera;
  const std::string detector =
      !card.boxes
          ? ""
          : ToText(Json::array({ToJson(*card.boxes), camera.width, camera.height,
                                camera.vertical_fov_rad, camera.offset_m.x, camera.offset_m.y,
                                camera.height_m, camera.pitch_rad, camera.yaw_rad, card.rate_hz}));
  return detector +
         ToText(Json::array({card.InputShape(), framing.filter, framing.fit, framing.crop_share,
                             framing.rounds_margin_down, card.colour, card.range.low,
                             card.range.high, card.mean, card.deviation, card.output,
                             card.scores ? Json(*card.scores) : Json(), card.labels}));
}

}  // namespace skidpad::assessment
